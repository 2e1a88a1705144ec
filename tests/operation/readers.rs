//! Callers who read their answers slowly, or not at all.

use crate::{support::server::until, *};

/// Asks for an answer of about 15 bytes for each of `nodes`.
fn listing(nodes: i64) -> v1::RespondRequest {
    v1::RespondRequest { max_moves: u32::MAX, ..respond(path(nodes), 1) }
}

/// A connection on which the server may send 64 KiB of a call's answers before any are read.
async fn narrow(server: &Server) -> Connection {
    Connection::with_window(&server.address, 64 << 10).await
}

#[tokio::test]
async fn an_answer_is_leased_until_it_has_been_read() {
    let server = start("");
    let (mut sender, mut receiver) = narrow(&server).await.call("Respond", &[]).await;
    sender.finish(raw::frame(&listing(60_000)));
    until("only the answer is left", || {
        server.metric("tree_nodes_count") == 1.0 && server.metric("memory_used_bytes") < 1e6
    })
    .await;
    assert!(server.metric("memory_used_bytes") > 8e5);
    assert!(matches!(receiver.drain().await, (1, Ok(()))));
    until_budget_is_free(&server).await;
}

#[tokio::test]
async fn long_answers_that_are_not_read_make_way_and_their_connection_goes_on() {
    let run = async |method, request: Bytes| {
        let server = start("--memory-budget 16MiB --max-wait 4s");
        let (connection, mut unread) = (narrow(&server).await, Vec::new());
        for count in 1..=4 {
            let (mut sender, receiver) = connection.call(method, &[]).await;
            sender.finish(request.clone());
            unread.push(receiver);
            until("it is answered", || server.metric("batch_items") == f64::from(count)).await;
        }
        let answer = connection.unary("Respond", &[], raw::frame(&respond(path(LARGE), 1))).await;
        assert_eq!(best(answer.unwrap()), (2, LARGE - 1, 1));
        assert_eq!(reason(&unread[0].next().await.unwrap_err()), "IDLE");
    };
    let long =
        v1::BatchAnalyzeRequest { id: "x".repeat(2_000_000), ..item(level_order(ELEVEN), 3) };
    let many = v1::AnalyzeManyRequest { requests: vec![long.clone()] };
    tokio::join!(run("AnalyzeMany", raw::frame(&many)), run("BatchAnalyze", raw::frame(&long)));
}

#[tokio::test]
async fn a_stream_that_is_not_read_gives_up_its_tree() {
    let server = start("--memory-budget 16MiB --max-wait 4s");
    let (mut sender, mut unread) = hog(&server).await;
    let long = v1::BatchAnalyzeRequest { id: "x".repeat(10_000), ..item(None, 1) };
    sender.queue(raw::frame(&long).repeat(1000).into());
    until("it is far ahead of its caller", || server.metric("batch_items") > 200.0).await;
    waiting_call(&server).await.await.unwrap();
    until_budget_is_free(&server).await;
    assert_eq!(reason(&unread.drain().await.1.unwrap_err()), "IDLE");
}

#[tokio::test]
async fn an_answer_by_connect_that_is_never_read_breaks_off_at_the_idle_timeout() {
    let server = start("--idle-timeout 500ms");
    let proto = [("content-type", "application/proto")];
    let (mut sender, mut receiver) = narrow(&server).await.call("Respond", &proto).await;
    sender.finish(listing(20_000).encode_to_vec().into());
    until("it is answered", || server.metric("tree_nodes_count") == 1.0).await;
    until_budget_is_free(&server).await;
    assert!(receiver.next().await.unwrap_err().message().contains("connection lost"));
}

#[tokio::test]
async fn an_answer_that_keeps_moving_outlasts_the_idle_timeout() {
    let server = start("--idle-timeout 500ms");
    let (mut sender, receiver) = narrow(&server).await.call("Respond", &[]).await;
    sender.finish(raw::frame(&listing(60_000)));
    // About 55 frames, which take a second longer than an idle connection lasts.
    let answer = receiver.pausing(Duration::from_millis(65)).next().await.unwrap().unwrap();
    assert_eq!(v1::RespondResponse::decode(answer).unwrap().moves.len(), 59_999);
}

/// By default a socket takes megabytes of an answer, and asks for more only when a third has gone.
#[cfg(target_os = "linux")]
#[test]
fn a_steady_reader_behind_a_large_socket_buffer_is_not_idle() {
    use std::io::{Read, Write};

    let server = start("--idle-timeout 1s --max-answer-size 32MiB");
    let long = v1::BatchAnalyzeRequest { id: "x".repeat(10 << 20), ..item(level_order(ELEVEN), 3) };
    let body = v1::AnalyzeManyRequest { requests: vec![long] }.encode_to_vec();
    let head = format!(
        "POST /treegame.v1.TreeGameService/AnalyzeMany HTTP/1.0\r\n\
         content-type: application/proto\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    let mut socket = std::net::TcpStream::connect(&server.address).unwrap();
    socket.write_all(&[head.as_bytes(), &body].concat()).unwrap();
    let mut answer = Vec::new();
    for _ in 0..60 {
        (&socket).take(32 << 10).read_to_end(&mut answer).unwrap();
        std::thread::sleep(Duration::from_millis(50));
    }
    socket.read_to_end(&mut answer).unwrap();
    assert!(answer.len() > 10 << 20, "it broke off after {} bytes", answer.len());
}

#[tokio::test]
async fn a_deadline_that_passes_while_answers_wait_is_counted_as_one() {
    let (server, deadline) = (start(""), [("grpc-timeout", "1S")]);
    let (mut sender, receiver) = narrow(&server).await.call("BatchAnalyze", &deadline).await;
    let long = v1::BatchAnalyzeRequest { id: "x".repeat(10_000), ..item(level_order(ELEVEN), 3) };
    sender.queue(raw::frame(&long).repeat(1000).into());
    until("it has begun", || server.metric("batch_items") > 0.0).await;
    tokio::time::sleep(Duration::from_millis(1500)).await;
    drop((sender, receiver));
    let calls = r#"calls_total{method="BatchAnalyze""#;
    until("it has ended", || server.metric_so_far(calls).is_some()).await;
    assert_eq!(server.metric(&format!(r#"{calls},code="DEADLINE_EXCEEDED""#)), 1.0);
}
