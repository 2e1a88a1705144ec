//! Each limit admits what is within it, and names its flag when it refuses.

use fastrand::Rng;
use futures_util::FutureExt;
use tonic_types::StatusExt;

use crate::{
    support::{server::until, trees::Shape},
    *,
};

#[tokio::test]
async fn a_message_is_refused_by_its_declared_or_inflated_size() {
    let server = Server::start("--max-message-size 1KiB");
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
    let (server, rng) = (Server::start("--max-nodes 100"), &mut Rng::with_seed(1));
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
    let server = Server::start("");
    let mut client = Client::new(server.channel().await);
    let listing = |max_moves| v1::RespondRequest { max_moves, ..respond(path(500_000), 1) };
    assert_eq!(client.respond(listing(200_000)).await.unwrap().get_ref().moves.len(), 200_000);
    let status = client.respond(listing(u32::MAX)).await.unwrap_err();
    assert_exhausted(&status, "ANSWER_TOO_LARGE", "--max-answer-size");

    let question = Some(v1::batch_analyze_request::Question::Respond(listing(u32::MAX)));
    let long_id = v1::BatchAnalyzeRequest { id: "x".repeat(5 << 20), ..item(None, 1) };
    let items =
        vec![v1::BatchAnalyzeRequest { question, ..Default::default() }, long_id, item(None, 1)];
    let answers = batch(&mut client, items).await.unwrap();
    let expected = [Err("ANSWER_TOO_LARGE"), Err("ANSWER_TOO_LARGE"), Ok((2, 499_999, 1))];
    assert_eq!(Vec::from_iter(answers.iter().map(verdict)), expected);
}

#[tokio::test]
async fn clients_are_told_how_many_streams_they_may_open() {
    let server = Server::start("--max-streams 2");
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
    let server = Server::start("--max-connections 2 --admin-listen 127.0.0.1:0");
    let (first, _second) = (server.raw().await, server.raw().await);
    let status = ask(&server).await.unwrap_err();
    assert_eq!((status.code(), &*reason(&status)), (Code::Unavailable, "TOO_MANY_CONNECTIONS"));
    assert!(status.message().contains("--max-connections"));
    drop(first);
    until("a seat is free", || server.metric("connections") == 1.0).await;
    ask(&server).await.unwrap();
}

#[tokio::test]
async fn what_could_never_fit_the_budget_does_not_wait() {
    let server = Server::start("--memory-budget 32MiB --max-wait 1d");
    let connection = server.raw().await;
    let (_sender, mut receiver) = stall(&connection, 40 << 20, 0).await;
    let too_much_work = connection.unary("Open", &[], raw::frame(&open(path(1_500_000)))).await;
    for status in [receiver.next().await.unwrap_err(), too_much_work.unwrap_err()] {
        assert_exhausted(&status, "EXCEEDS_MEMORY_BUDGET", "--memory-budget");
        assert!(status.get_details_retry_info().is_none());
    }

    let items = vec![item(path(6_000_000), 1), item(path(1_500_000), 1), item(path(9), 1)];
    let answers = batch(&mut server.client().await, items).await.unwrap();
    let expected = [Err("EXCEEDS_MEMORY_BUDGET"), Err("EXCEEDS_MEMORY_BUDGET"), Ok((2, 8, 1))];
    assert_eq!(Vec::from_iter(answers.iter().map(verdict)), expected);
}

/// Fills most of a budget of 64 MiB with a tree that a stream remembers.
async fn hog(server: &Server) -> (raw::Sender, raw::Receiver) {
    let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
    sender.queue(raw::frame(&item(path(900_000), 1)));
    assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Ok((2, 899_999, 1)));
    (sender, receiver)
}

#[tokio::test]
async fn over_budget_a_request_gets_retry_advice_while_small_ones_go_on() {
    let server = Server::start("--memory-budget 64MiB --max-wait 100ms");
    // A message that keeps arriving gives way to nobody.
    let (mut hog, _receiver) = stall(&server.raw().await, 49 << 20, 100_000).await;
    until("the budget is taken", || server.metric("memory_used_bytes") > 50e6).await;
    tokio::spawn(async move {
        while hog.send(vec![0; 50_000].into()).await {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    });
    let status = server.client().await.respond(respond(path(900_000), 1)).await.unwrap_err();
    assert_exhausted(&status, "OVERLOADED", "--memory-budget");
    assert!(status.get_details_retry_info().unwrap().retry_delay.is_some());
    ask(&server).await.unwrap();
}

#[tokio::test]
async fn a_waiting_request_goes_on_once_memory_is_free() {
    let server = Server::start("--memory-budget 64MiB --max-wait 1d");
    let (hog, mut client) = (hog(&server).await, server.client().await);
    let mut waiting = tokio::spawn(async move { client.respond(respond(path(900_000), 1)).await });
    assert!(tokio::time::timeout(std::time::Duration::from_secs(2), &mut waiting).await.is_err());
    drop(hog);
    assert_eq!(rating(&waiting.await.unwrap().unwrap().get_ref().best.unwrap()), (2, 899_999, 1));
}

#[tokio::test]
async fn a_stalled_sender_gives_way_to_a_request_that_waits() {
    let server = Server::start("--memory-budget 64MiB --max-wait 1d");
    let (_sender, mut receiver) = stall(&server.raw().await, 49 << 20, 100_000).await;
    until("the budget is taken", || server.metric("memory_used_bytes") > 50e6).await;
    server.client().await.open(open(path(500_000))).await.unwrap();
    assert_exhausted(&receiver.next().await.unwrap_err(), "SLOW_SENDER", "--memory-budget");
}

#[tokio::test]
async fn a_resting_stream_gives_way_after_half_of_the_wait() {
    let server = Server::start("--memory-budget 64MiB --max-wait 8s");
    let (_sender, mut resting) = hog(&server).await;
    server.client().await.respond(respond(path(900_000), 1)).await.unwrap();
    assert_eq!(reason(&resting.next().await.unwrap_err()), "IDLE");
    assert!(server.metric("wait_seconds_sum{on=\"memory") >= 4.0);
}

#[tokio::test]
async fn an_item_that_finds_no_memory_fails_alone() {
    let server = Server::start("--memory-budget 64MiB --max-wait 0s");
    let _hog = hog(&server).await;
    let items = vec![item(path(9), 1), item(path(900_000), 1), item(None, 1), item(path(9), 1)];
    let answers = batch(&mut server.client().await, items).await.unwrap();
    let expected = [Ok((2, 8, 1)), Err("OVERLOADED"), Err("NO_TREE_TO_REUSE"), Ok((2, 8, 1))];
    assert_eq!(Vec::from_iter(answers.iter().map(verdict)), expected);
}

#[test]
fn a_long_body_that_comes_with_its_head_is_read_whole() {
    let server = Server::start("");
    let line = "POST /treegame.v1.TreeGameService/Open";
    for padding in [10_000, 25_000, 40_000, 400_000] {
        let body = format!(r#"{{"tree":{{"levelOrder":"[1]{}"}}}}"#, " ".repeat(padding));
        let json = ["content-type: application/json"];
        assert_eq!(server::http(&server.address, line, &json, body.as_bytes()).0, 200);
    }
}
