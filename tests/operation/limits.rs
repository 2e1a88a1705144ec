//! Each limit admits what is within it, and names its flag when it refuses.

use fastrand::Rng;
use futures_util::{FutureExt, future::join_all};
use tonic_types::StatusExt;

use crate::{
    support::{server::until, trees::Shape},
    *,
};

#[tokio::test]
async fn a_message_is_refused_by_its_declared_or_inflated_size() {
    let server = start("--max-message-size 1KiB");
    let connection = server.raw().await;
    let sized = |len: usize| respond(level_order(&format!("{ELEVEN:0$}", len - 8)), 3);
    assert_eq!(sized(1024).encoded_len(), 1024);
    let zipped = |len| raw::frame_bytes(1, &raw::gzip(&sized(len).encode_to_vec()));
    for frame in [raw::frame(&sized(1024)), zipped(1024)] {
        assert_eq!(best(connection.unary("Respond", GZIP, frame).await.unwrap()), (1, 8, 3));
    }
    let (_sender, mut receiver) = stall(&connection, 1025, 0).await;
    let inflated = connection.unary("Respond", GZIP, zipped(1025)).await.unwrap_err();
    for status in [receiver.next().await.unwrap_err(), inflated] {
        assert_exhausted(&status, "MESSAGE_TOO_LARGE", "--max-message-size");
    }

    let (mut sender, mut receiver) = connection.call("BatchAnalyze", GZIP).await;
    let good = raw::frame(&item(level_order(ELEVEN), 3));
    sender.queue([zipped(2000), good, raw::prefix(0, 1025)].concat().into());
    assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Err("MESSAGE_TOO_LARGE"));
    assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Ok((1, 8, 3)));
    assert_eq!(reason(&receiver.answer().await.unwrap_err()), "MESSAGE_TOO_LARGE");
}

#[tokio::test]
async fn nodes_are_limited_in_every_form() {
    let (server, rng) = (start("--max-nodes 100"), &mut Rng::with_seed(1));
    let mut client = server.client().await;
    let mut forms =
        |shape: Shape| [shape.nodes(true, true, rng), shape.edges(rng), shape.level_order()];
    for (within, past) in forms(Shape::path(100)).into_iter().zip(forms(Shape::path(101))) {
        client.open(open(within)).await.unwrap();
        let status = client.open(open(past)).await.unwrap_err();
        assert_exhausted(&status, "TOO_MANY_NODES", "--max-nodes");
    }
}

#[tokio::test]
async fn an_answer_too_large_for_clients_fails_alone() {
    let server = start("");
    let mut client = Client::new(server.channel().await);
    let listing = |max_moves| v1::RespondRequest { max_moves, ..respond(path(300_000), 1) };
    assert_eq!(client.respond(listing(200_000)).await.unwrap().get_ref().moves.len(), 200_000);
    let status = client.respond(listing(u32::MAX)).await.unwrap_err();
    assert_exhausted(&status, "ANSWER_TOO_LARGE", "--max-answer-size");

    let long_id = v1::BatchAnalyzeRequest { id: "x".repeat(5 << 20), ..item(None, 1) };
    let items = vec![asking(Question::Respond(listing(u32::MAX))), long_id, item(None, 1)];
    let answers = batch(&mut client, items).await.unwrap();
    let expected = [Err("ANSWER_TOO_LARGE"), Err("ANSWER_TOO_LARGE"), Ok((2, 299_999, 1))];
    assert_eq!(Vec::from_iter(answers.iter().map(verdict)), expected);
}

#[tokio::test]
async fn clients_are_told_how_many_streams_they_may_open() {
    let server = start("--max-streams 2");
    let connection = server.raw().await;
    let frame = raw::frame(&respond(level_order(ELEVEN), 3));
    connection.unary("Respond", &[], frame.clone()).await.unwrap();
    let (first, _second) = (stall(&connection, 9, 0).await, stall(&connection, 9, 0).await);
    let mut third = Box::pin(connection.unary("Respond", &[], frame));
    for _ in 0..10 {
        assert!((&mut third).now_or_never().is_none());
        ask(&server).await.unwrap();
    }
    drop(first);
    assert_eq!(best(third.await.unwrap()), (1, 8, 3));
}

#[tokio::test]
async fn a_connection_too_many_is_told_so() {
    let server = start("--max-connections 2 --admin-listen 127.0.0.1:0");
    let (first, _second) = (server.raw().await, server.raw().await);
    let status = ask(&server).await.unwrap_err();
    assert_eq!((status.code(), &*reason(&status)), (Code::Unavailable, "TOO_MANY_CONNECTIONS"));
    assert!(status.message().contains("--max-connections"));
    drop(first);
    until("a seat is free", || server.metric("connections") == 1.0).await;
    ask(&server).await.unwrap();
}

#[tokio::test]
async fn a_call_too_many_is_put_off_while_health_answers() {
    let server = start("--memory-budget 16MiB --max-streams 2000");
    let connection = server.raw().await;
    // Until it has had an answer, the client may not know how many streams it may open.
    connection.unary("Respond", &[], raw::frame(&respond(level_order(ELEVEN), 3))).await.unwrap();
    let mut calls = join_all((0..1030).map(|_| stall(&connection, 9, 0))).await;
    until("all but 1,024 are put off", || server.metric_so_far("refusals_total") == Some(6.0))
        .await;
    assert_exhausted(&ask(&server).await.unwrap_err(), "OVERLOADED", "--memory-budget");
    assert_eq!(server::http(&server.address, "GET /healthz", &[], b"").0, 200);
    calls.clear();
    until("they have ended", || server.metric(r#"calls_in_flight{method="Respond"}"#) == 0.0).await;
    ask(&server).await.unwrap();
}

#[tokio::test]
async fn what_could_never_fit_the_budget_does_not_wait() {
    let server = start("--memory-budget 16MiB --max-wait 1d");
    let connection = server.raw().await;
    let (_sender, mut receiver) = stall(&connection, 3 << 20, 0).await;
    let too_much_work = connection.unary("Open", &[], raw::frame(&open(path(2 * LARGE)))).await;
    for status in [receiver.next().await.unwrap_err(), too_much_work.unwrap_err()] {
        assert_exhausted(&status, "EXCEEDS_MEMORY_BUDGET", "--memory-budget");
        assert!(status.get_details_retry_info().is_none());
    }

    // Too much work fails alone. An item that cannot even be read ends its stream.
    let (mut sender, mut receiver) = connection.call("BatchAnalyze", &[]).await;
    [2 * LARGE, 9, 3 * LARGE].iter().for_each(|&it| sender.queue(raw::frame(&item(path(it), 1))));
    assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Err("EXCEEDS_MEMORY_BUDGET"));
    assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Ok((2, 8, 1)));
    assert_eq!(reason(&receiver.answer().await.unwrap_err()), "EXCEEDS_MEMORY_BUDGET");
}

#[tokio::test]
async fn exceeding_the_budget_is_final_for_a_question_about_a_remembered_tree() {
    let server = start("--memory-budget 16MiB");
    let mut client = server.client().await;
    // The search closes in on the largest answer that fits, where the last allocation decides.
    let (mut fits, mut exceeds) = (0, 75_000);
    while exceeds - fits > 100 {
        let max_moves = u32::midpoint(fits, exceeds);
        let again = asking(Question::Open(v1::OpenRequest { max_moves, ..open(None) }));
        let items = vec![item(path(75_000), 1), again.clone(), again];
        let answers = batch(&mut client, items).await.unwrap();
        match [1, 2].map(|index| match &answers[index].answer {
            Some(v1::batch_analyze_response::Answer::Error(error)) => &*error.reason,
            _ => "OK",
        }) {
            ["OK", "OK"] => fits = max_moves,
            ["EXCEEDS_MEMORY_BUDGET", "EXCEEDS_MEMORY_BUDGET"] => exceeds = max_moves,
            other => panic!("{other:?} with {max_moves} moves"),
        }
    }
    assert!(fits > 0 && exceeds < 75_000, "{fits} moves fit, and {exceeds} do not");
}

#[tokio::test]
async fn an_item_that_cannot_be_inflated_beside_the_remembered_tree_takes_its_place() {
    let server = start("--memory-budget 16MiB");
    let padded = item(level_order(&format!("{ELEVEN}{}", " ".repeat(8 << 20))), 3);
    let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", GZIP).await;
    sender.queue([raw::frame(&item(path(LARGE), 1)), raw::frame(&item(None, 1))].concat().into());
    sender.finish(raw::frame_bytes(1, &raw::gzip(&padded.encode_to_vec())));
    for expected in [(2, LARGE - 1, 1), (2, LARGE - 1, 1), (1, 8, 3)] {
        assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Ok(expected));
    }
}

#[tokio::test]
async fn over_budget_a_request_gets_retry_advice_while_small_ones_go_on() {
    let server = start("--memory-budget 256MiB --max-wait 100ms");
    // A message that keeps arriving gives way to nobody.
    let _upload = trickle(&server.raw().await, 44 << 20).await;
    until("the budget is taken", || server.metric("memory_used_bytes") > 44e6).await;
    let status = server.client().await.respond(respond(path(LARGE), 1)).await.unwrap_err();
    assert_exhausted(&status, "OVERLOADED", "--memory-budget");
    assert!(status.get_details_retry_info().unwrap().retry_delay.is_some());
    ask(&server).await.unwrap();
}

#[tokio::test]
async fn a_stalled_sender_makes_way_for_a_request_that_waits() {
    let server = start("--memory-budget 16MiB --max-wait 4s");
    let (_sender, mut receiver) = stall(&server.raw().await, 2 << 20, 100_000).await;
    until("the budget is taken", || server.metric("memory_used_bytes") > 2e6).await;
    waiting_call(&server).await.await.unwrap();
    assert_exhausted(&receiver.next().await.unwrap_err(), "SLOW_SENDER", "--memory-budget");
}

#[tokio::test]
async fn a_resting_stream_makes_way_after_half_of_the_wait_unless_it_holds_little() {
    let server = start("--memory-budget 16MiB --max-wait 4s");
    let (mut small, mut answers) = server.raw().await.call("BatchAnalyze", &[]).await;
    small.queue(raw::frame(&item(level_order(ELEVEN), 3)));
    let (_sender, mut resting) = hog(&server).await;
    waiting_call(&server).await.await.unwrap();
    assert_eq!(reason(&resting.next().await.unwrap_err()), "IDLE");
    assert!(server.metric("wait_seconds_sum{on=\"memory") >= 2.0);
    small.finish(raw::frame(&item(None, 3)));
    assert!(matches!(answers.drain().await, (2, Ok(()))));
}

#[tokio::test]
async fn an_item_that_finds_no_memory_fails_alone_unless_its_stream_holds_a_tree() {
    let server = start("--memory-budget 16MiB --max-wait 0s");
    // While its next message keeps arriving, the stream makes way for nobody.
    let (mut sender, _receiver) = hog(&server).await;
    sender.queue(raw::prefix(0, 1 << 20));
    let keep_sending = async {
        while sender.send(vec![0; 2000].into()).await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let other = async {
        let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
        for (item, expected) in [
            (item(path(LARGE), 1), Err("OVERLOADED")),
            (item(None, 1), Err("NO_TREE_TO_REUSE")),
            (item(path(125_000), 1), Ok((2, 124_999, 1))),
        ] {
            sender.queue(raw::frame(&item));
            assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), expected);
        }
        sender.queue(raw::frame(&asking(Question::Evaluate(evaluate(None, &[1, 9])))));
        assert_exhausted(&receiver.answer().await.unwrap_err(), "OVERLOADED", "--memory-budget");
    };
    tokio::select! {
        () = keep_sending => panic!("the stream in the way has ended"),
        () = other => {}
    }
}

#[test]
fn a_long_body_that_comes_with_its_head_is_read_whole() {
    let server = start("");
    for padding in [10_000, 25_000, 40_000, 400_000] {
        let body = format!(r#"{{"tree":{{"levelOrder":"[1]{}"}}}}"#, " ".repeat(padding));
        assert_eq!(server::post(&server.address, "Open", &body).0, 200);
    }
}
