//! Whatever callers do, resident memory stays within the budget plus 128 MiB.

use fastrand::Rng;
use futures_util::future::join_all;
use tokio::time::timeout;

use crate::{support::trees::Shape, *};

fn with_budget(mebibytes: usize) -> Server {
    start(&format!("--memory-budget {mebibytes}MiB --max-wait 1m"))
}

/// Once the callers have gone, the peak was within bounds and the server is as good as new.
async fn assert_unharmed(server: &Server) {
    until_budget_is_free(server).await;
    let (peak, budget) = (server.memory("VmHWM"), server.metric("memory_budget_bytes") as usize);
    println!("peak {} MiB with a budget of {} MiB", peak >> 20, budget >> 20);
    assert!(peak <= budget + (128 << 20));
    ask(server).await.unwrap();
}

#[tokio::test]
async fn thirty_two_callers_each_need_a_tenth_of_the_budget() {
    let (server, rng) = (with_budget(128), &mut Rng::with_seed(1));
    let frame = raw::frame(&respond(Shape::path(250_000).nodes(true, true, rng), 1));
    let call = async |_| server.raw().await.unary("Respond", &[], frame.clone()).await;
    for answer in join_all((0..32).map(call)).await {
        assert_eq!(best(answer.unwrap()), (2, 249_999, 1));
    }
    assert_unharmed(&server).await;
}

#[tokio::test]
async fn a_message_holds_nothing_but_empty_nodes() {
    let server = with_budget(128);
    for (nodes, expected) in [(1 << 20, "MISSING_ID"), (10 << 20, "EXCEEDS_MEMORY_BUDGET")] {
        let mut request = Vec::new();
        prost::encoding::bytes::encode(1, &[0x0a, 0].repeat(nodes), &mut request);
        let answer = server.raw().await.unary("Open", &[], raw::frame_bytes(0, &request)).await;
        assert_eq!(reason(&answer.unwrap_err()), expected);
    }
    assert_unharmed(&server).await;
}

#[tokio::test]
async fn small_gzip_messages_inflate_hugely() {
    let server = with_budget(16);
    let honest = raw::gzip(&vec![0; 1 << 20]).repeat(200);
    let understated = [&honest[..honest.len() - 4], &(40u32 << 20).to_le_bytes()].concat();
    for bomb in [honest, understated] {
        let frame = raw::frame_bytes(1, &bomb);
        let call = async |_| server.raw().await.unary("Open", GZIP, frame.clone()).await;
        for answer in join_all((0..8).map(call)).await {
            assert_eq!(reason(&answer.unwrap_err()), "EXCEEDS_MEMORY_BUDGET");
        }
    }
    assert_unharmed(&server).await;
}

#[tokio::test]
async fn many_calls_declare_a_large_message_and_stall() {
    let (server, mut stalled) = (start("--memory-budget 256MiB --max-wait 4s"), Vec::new());
    for sent in [0, 0, 100_000, 2 << 20, 2 << 20] {
        let connection = server.raw().await;
        for _ in 0..200 {
            stalled.push(stall(&connection, 20 << 20, sent).await);
        }
    }
    let slow = "refusals_total{reason=\"SLOW";
    server::until("some give way", || server.metric_so_far(slow).is_some()).await;
    ask(&server).await.unwrap();
    drop(stalled);
    assert_unharmed(&server).await;
}

/// Sends `frame` over and over without reading, until the server stops reading too.
async fn flood(server: &Server, frame: Bytes) -> (raw::Sender, raw::Receiver) {
    let (mut sender, receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
    sender.queue(raw::frame(&item(path(2000), 1)));
    while timeout(Duration::from_secs(1), sender.send(frame.clone())).await == Ok(true) {}
    (sender, receiver)
}

#[tokio::test]
async fn batch_callers_send_and_never_read() {
    let server = with_budget(64);
    let listing = v1::RespondRequest { max_moves: 2000, ..respond(None, 1) };
    let long_answers = raw::frame(&asking(Question::Respond(listing)));
    let large_tree = v1::BatchAnalyzeRequest { id: "x".repeat(50_000), ..item(path(50_000), 1) };
    let kinds = [long_answers.repeat(1000).into(), raw::frame(&large_tree)];
    drop(join_all(kinds.iter().cycle().take(12).map(|it| flood(&server, Bytes::clone(it)))).await);
    assert_unharmed(&server).await;
}

#[tokio::test]
async fn hundreds_of_streams_send_faster_than_they_are_answered() {
    let server = with_budget(64);
    // Negative ids take ten bytes each.
    let edges = v1::Edges { sources: (-200..-1).collect(), targets: (-199..0).collect() };
    let tree = v1::Tree { edges: Some(edges), ..Default::default() };
    let items = Bytes::from(raw::frame(&item(tree, -1)).repeat(150));
    let stream = async |connection: Connection| {
        let (mut sender, mut receiver) = connection.call("BatchAnalyze", &[]).await;
        sender.finish(items.clone());
        match receiver.drain().await {
            (answers, Ok(())) => assert_eq!(answers, 150),
            (_, Err(status)) => assert_eq!(reason(&status), "OVERLOADED"),
        }
    };
    let connections = join_all((0..4).map(|_| server.raw())).await;
    join_all(connections.iter().cycle().take(400).cloned().map(stream)).await;
    assert!(server.metric("calls_total{method=\"BatchAnalyze\",code=\"OK") >= 20.0);
    assert_unharmed(&server).await;
}

#[tokio::test]
async fn batch_callers_flush_every_tiny_question_and_never_read() {
    let server = start("--memory-budget 64MiB --max-wait 1s");
    drop(join_all((0..16).map(|_| flood(&server, raw::frame(&item(None, 1))))).await);
    assert_unharmed(&server).await;
}

#[tokio::test]
async fn json_is_built_to_take_far_more_than_its_length() {
    let server = with_budget(256);
    let nested = format!("{}0{},", "[".repeat(120), "]".repeat(120)).repeat(40_000);
    let unprintable = |len| format!(r#"{{"tree":"{}"}}"#, "\x7f".repeat(len));
    for (body, expected) in [
        (format!(r#"{{"x":[{nested}0]}}"#), 400),
        (unprintable(20 << 20), 400),
        (unprintable(50 << 20), 429),
    ] {
        let (status, response) = server::post(&server.address, "Open", &body);
        assert_eq!(status, expected);
        assert!(response.len() < 4096);
    }
    assert_unharmed(&server).await;
}

/// What a client sends to open a connection and make 200 tiny calls. A real one would be slower than
/// the server, and make no burst.
fn two_hundred_calls() -> Vec<u8> {
    const DATA: [u8; 2] = [0, 1];
    const HEADERS: [u8; 2] = [1, 4];
    const SETTINGS: [u8; 2] = [4, 0];
    let frame = |kind_and_flags: [u8; 2], stream: u32, payload: &[u8]| {
        let len = (payload.len() as u32).to_be_bytes();
        [&len[1..], &kind_and_flags, &stream.to_be_bytes(), payload].concat()
    };
    // In HPACK: POST, http, and then the path, the authority and the content type.
    let headers =
        b"\x83\x86\x04\x24/treegame.v1.TreeGameService/Respond\x01\x01t\x0f\x10\x10application/grpc";
    let question = raw::frame(&respond(level_order(ELEVEN), 3));
    let mut bytes = [&b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..], &frame(SETTINGS, 0, &[])].concat();
    for stream in (1..400).step_by(2) {
        bytes.extend([frame(HEADERS, stream, headers), frame(DATA, stream, &question)].concat());
    }
    bytes
}

#[tokio::test]
async fn a_burst_of_tiny_calls_on_every_connection_is_answered_and_given_back() {
    let (server, calls) = (start("--memory-budget 64MiB"), two_hundred_calls());
    let connections = Vec::from_iter((0..120).map(|_| {
        let mut connection = std::net::TcpStream::connect(&server.address).unwrap();
        std::io::Write::write_all(&mut connection, &calls).unwrap();
        connection
    }));
    let ended = || server.metric_so_far("calls_total{method=\"Respond\"");
    server::until("all have ended", || ended() == Some(24_000.0)).await;
    assert!(server.metric("calls_total{method=\"Respond\",code=\"OK") > 23_800.0);

    drop(connections);
    assert_unharmed(&server).await;
    server::until("it is given back", || server.memory("VmRSS") < 96 << 20).await;
}

#[tokio::test]
async fn idle_streams_keep_no_buffer_of_the_small_questions_that_they_sent_together() {
    let (server, mut streams) = (with_budget(128), Vec::new());
    // Padded with an unknown field, which takes no time to read.
    let mut question = item(level_order("[1]"), 1).encode_to_vec();
    prost::encoding::bytes::encode(99, &vec![0; 4000], &mut question);
    let question = raw::frame_bytes(0, &question);
    for _ in 0..4 {
        let connection = server.raw().await;
        for _ in 0..200 {
            let (mut sender, mut receiver) = connection.call("BatchAnalyze", &[]).await;
            sender.queue(question.repeat(30).into());
            for _ in 0..30 {
                receiver.answer().await.unwrap();
            }
            streams.push((sender, receiver));
        }
    }
    server::until("little is resident", || server.memory("VmRSS") < 100 << 20).await;
}
