//! No call is held up for long by another, or by itself.

use futures_util::future::join_all;

use crate::{
    faults::{SLOW_QUESTIONS, start_long_work},
    support::server::until,
    *,
};

#[tokio::test]
async fn long_batches_take_turns_with_other_callers() {
    let (server, mut streams) = (Server::start("--memory-budget 64GiB"), Vec::new());
    for _ in 0..std::thread::available_parallelism().unwrap().get() {
        let (sender, mut receiver) = start_long_work(&server, &[]).await;
        receiver.answer().await.unwrap();
        receiver.answer().await.unwrap();
        streams.push((sender, receiver));
    }
    server.client().await.open(open(path(50_000))).await.unwrap();
    assert!(server.metric("batch_items") < (streams.len() * SLOW_QUESTIONS / 4) as f64);
}

#[tokio::test]
async fn a_stream_never_waits_for_memory_that_it_holds_itself() {
    let server = Server::start("--memory-budget 64MiB --max-wait 1s");
    let tree = item(path(800_000), 1);
    let answers = batch(&mut server.client().await, vec![tree.clone(); 4]).await.unwrap();
    assert_eq!(Vec::from_iter(answers.iter().map(verdict)), [Ok((2, 799_999, 1)); 4]);

    let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
    for _ in 0..3 {
        sender.queue(raw::frame(&tree));
        assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Ok((2, 799_999, 1)));
    }
}

#[tokio::test]
async fn calls_that_wait_leave_room_on_their_connection_for_those_admitted() {
    let server = Server::start("--memory-budget 1GiB --max-wait 1d");
    let (connection, frame) = (server.raw().await, raw::frame(&respond(path(300_000), 1)));
    let hog = stall(&connection, 250 << 20, 100_000).await;
    until("it is admitted", || server.metric("memory_used_bytes") > 250e6).await;
    let waiting = join_all((0..2).map(|_| stall(&connection, 250 << 20, 100_000))).await;
    until("others wait", || server.metric("calls_waiting{on=\"memory") > 0.0).await;
    let calls = join_all((0..100).map(|_| connection.unary("Respond", &[], frame.clone())));
    for answer in calls.await {
        assert_eq!(best(answer.unwrap()), (2, 299_999, 1));
    }
    drop((hog, waiting));
}

#[tokio::test]
async fn idle_streams_and_unread_answers_give_way_when_memory_is_short() {
    let server = Server::start("--memory-budget 128MiB --max-wait 1d --keepalive 5s");
    let connection = server.raw().await;
    let (mut sender, mut idle) = connection.call("BatchAnalyze", &[]).await;
    sender.queue(raw::frame(&item(path(400_000), 1)));
    idle.answer().await.unwrap();
    let mut unread = Vec::new();
    let listing = v1::RespondRequest { max_moves: 170_000, ..respond(path(170_000), 1) };
    for answered in (2..12).map(f64::from) {
        let (mut sender, receiver) = server.raw().await.call("Respond", &[]).await;
        sender.finish(raw::frame(&listing));
        unread.push((sender, receiver));
        until("it is answered", || server.metric("tree_nodes_count") == answered).await;
    }

    // This one needs nearly all of the budget.
    server.client().await.respond(respond(path(1_950_000), 1)).await.unwrap();
    assert_eq!(reason(&idle.answer().await.unwrap_err()), "IDLE");
    let mut lost = 0;
    for (_, receiver) in &mut unread {
        lost += usize::from(receiver.drain().await.1.is_err());
    }
    assert!((1..10).contains(&lost), "only those in the way are closed, not {lost}");
    until_budget_is_free(&server).await;
}
