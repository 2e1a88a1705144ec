//! While a large call waits for memory, whatever fits goes on.
//!
//! No wait here ever ends by itself, so a caller that is held up fails its test.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use crate::{support::server::until, *};

const PATIENT: &str = "--memory-budget 128MiB --max-wait 1d --keepalive 1d";
const WAITING: &str = r#"calls_waiting{on="memory"}"#;

/// The limit is there to end a hang, not to time anything.
async fn goes_on<T>(work: impl Future<Output = T>) -> T {
    timeout(Duration::from_secs(60), work).await.expect("it is held up")
}

/// Opens a stream that remembers a path.
async fn remember(server: &Server, nodes: i64) -> (raw::Sender, raw::Receiver) {
    let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
    sender.queue(raw::frame(&item(path(nodes), 1)));
    let answer = goes_on(receiver.answer()).await.unwrap().unwrap();
    assert_eq!(verdict(&answer), Ok((2, nodes - 1, 1)));
    (sender, receiver)
}

/// Starts a call that needs nearly all of the budget, and returns once it waits.
async fn large_call(server: &Server) -> tokio::task::JoinHandle<(i64, i64, i64)> {
    let (connection, frame) = (server.raw().await, raw::frame(&respond(path(1_900_000), 1)));
    let call = async move { best(connection.unary("Respond", &[], frame).await.unwrap()) };
    let call = tokio::spawn(call);
    until("it waits", || server.metric(WAITING) == 1.0).await;
    call
}

async fn assert_smaller_work_goes_on(server: &Server) {
    remember(server, 9).await;
    remember(server, 50_000).await;
    let mut many = Vec::new();
    prost::encoding::message::encode_repeated(1, &vec![item(path(99), 1); 1000], &mut many);
    let connection = server.raw().await;
    goes_on(connection.unary("AnalyzeMany", &[], raw::frame_bytes(0, &many))).await.unwrap();
    assert!(server.metric(WAITING) >= 1.0, "they did not pass anyone");
}

#[tokio::test]
async fn smaller_work_passes_uploads_that_wait_for_each_other() {
    let server = Server::start(PATIENT);
    for _ in 0..4 {
        let (mut sender, receiver) = stall(&server.raw().await, 18_000_000, 100_000).await;
        tokio::spawn(async move {
            let _receiver = receiver;
            while sender.send(vec![0; 10_000].into()).await {
                sleep(Duration::from_millis(50)).await;
            }
        });
    }
    until("some wait", || server.metric(WAITING) >= 1.0).await;
    assert_smaller_work_goes_on(&server).await;
}

#[tokio::test]
async fn smaller_work_passes_a_call_that_waits_for_a_search() {
    let server = Server::start(&format!("{PATIENT} --max-work {}", u64::MAX));
    let (mut sender, search) = server.raw().await.call("Evaluate", &[]).await;
    sender.finish(raw::frame(&work::spider(600_000, false)));
    until("it searches", || server.metric("memory_used_bytes") > 25e6).await;
    let large = large_call(&server).await;
    assert_smaller_work_goes_on(&server).await;
    drop((sender, search));
    assert_eq!(goes_on(large).await.unwrap(), (2, 1_899_999, 1));
}

#[tokio::test]
async fn tiny_questions_do_not_stall_their_connection() {
    let server = Server::start(PATIENT);
    let _in_the_way = remember(&server, 1_000_000).await;
    let _large = large_call(&server).await;

    let connection = server.raw().await;
    let (mut sender, mut receiver) = connection.call("BatchAnalyze", &[]).await;
    (0..1000).for_each(|_| sender.queue(raw::frame(&item(level_order(ELEVEN), 3))));
    sender.finish(Bytes::new());
    let (mut check, mut health) = connection.call_path("grpc.health.v1.Health/Check", &[]).await;
    check.finish(raw::prefix(0, 0));
    assert!(matches!(goes_on(health.drain()).await, (1, Ok(()))));
    assert!(matches!(goes_on(receiver.drain()).await, (1000, Ok(()))));
}

#[tokio::test]
async fn those_who_pass_never_take_what_the_waiter_needs() {
    let server = Server::start(PATIENT);
    let in_the_way = remember(&server, 1_000_000).await;
    let large = large_call(&server).await;
    let mut passers = join_all((0..20).map(|_| server.raw())).await;
    let mut streams = Vec::new();
    for connection in passers.drain(..) {
        let (mut sender, receiver) = connection.call("BatchAnalyze", &[]).await;
        sender.queue(raw::frame(&item(path(50_000), 1)));
        streams.push((sender, receiver));
    }
    until("some have passed", || server.metric("batch_items") >= 3.0).await;
    until("the others wait", || server.metric(WAITING) > 5.0).await;
    drop(in_the_way);
    assert_eq!(goes_on(large).await.unwrap(), (2, 1_899_999, 1));
}

fn evaluate_again() -> Bytes {
    let question = v1::batch_analyze_request::Question::Evaluate(evaluate(None, &[1, 999_999]));
    raw::frame(&v1::BatchAnalyzeRequest { question: Some(question), ..item(None, 1) })
}

#[tokio::test]
async fn a_stream_whose_tree_is_in_the_way_ends_with_a_reason_to_send_again() {
    let server = Server::start(PATIENT);
    let (mut sender, mut receiver) = remember(&server, 1_000_000).await;
    let large = large_call(&server).await;
    sender.queue(evaluate_again());
    let status = goes_on(receiver.answer()).await.unwrap_err();
    assert_exhausted(&status, "OVERLOADED", "--memory-budget");
    assert_eq!(goes_on(large).await.unwrap(), (2, 1_899_999, 1));
}

#[tokio::test]
async fn an_item_that_reuses_a_tree_keeps_it_when_refused_for_memory() {
    let server = Server::start("--memory-budget 128MiB --max-wait 0s");
    let (mut sender, mut receiver) = remember(&server, 1_000_000).await;
    let others = [remember(&server, 1_000_000).await, remember(&server, 600_000).await];
    sender.queue(evaluate_again());
    assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Err("OVERLOADED"));

    drop(others);
    until("the others have gone", || server.metric("memory_used_bytes") < 50e6).await;
    sender.queue(evaluate_again());
    let answer = receiver.answer().await.unwrap().unwrap().answer;
    assert!(matches!(answer, Some(v1::batch_analyze_response::Answer::Evaluate(_))), "{answer:?}");
}

#[tokio::test]
async fn no_message_is_let_in_that_the_others_would_push_out() {
    let server = Server::start(PATIENT);
    let mut uploads = Vec::new();
    for _ in 0..3 {
        uploads.push(stall(&server.raw().await, 21_300_000, 100_000).await);
    }
    // The tree in each takes 77 MB more, which leaves room for one other message.
    until("one waits", || server.metric("wait_seconds_count") + server.metric(WAITING) > 0.0).await;
}
