//! Callers who give up, vanish or fall silent, and a machine that runs short.

use std::net::TcpStream;

use futures_util::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::{support::server::until, *};

/// Questions that each take a pass over a million nodes: minutes of work, from one parcel.
pub const SLOW_QUESTIONS: usize = 7000;

pub async fn start_long_work(
    server: &Server,
    headers: &[(&str, &str)],
) -> (raw::Sender, raw::Receiver) {
    let slow = asking(Question::Evaluate(evaluate(None, &[1, 999_999])));
    let (mut sender, receiver) = server.raw().await.call("BatchAnalyze", headers).await;
    sender.queue(raw::frame(&item(path(1_000_000), 1)));
    sender.finish(raw::frame(&slow).repeat(SLOW_QUESTIONS).into());
    (sender, receiver)
}

/// Work holds its lease until it ends, so a free budget means that it has stopped.
async fn assert_work_stopped(server: &Server, code: &str) {
    until_budget_is_free(server).await;
    assert_eq!(
        server.metric(&format!("calls_total{{method=\"BatchAnalyze\",code=\"{code}\"")),
        1.0
    );
    let (answered, cancelled) = (server.metric("batch_items"), server.metric_so_far("refusals"));
    assert!(answered - cancelled.unwrap_or(0.0) < (SLOW_QUESTIONS / 2) as f64, "{answered}");
}

#[tokio::test]
async fn a_passed_deadline_stops_the_work() {
    let server = start("");
    let (_sender, mut receiver) = start_long_work(&server, &[("grpc-timeout", "1S")]).await;
    assert_eq!(receiver.drain().await.1.unwrap_err().code(), Code::DeadlineExceeded);
    assert_work_stopped(&server, "DEADLINE_EXCEEDED").await;

    let frame = raw::frame(&open(path(500_000)));
    let late = server.raw().await.unary("Open", &[("grpc-timeout", "1m")], frame).await;
    assert_eq!(late.unwrap_err().code(), Code::DeadlineExceeded);
}

#[tokio::test]
async fn gzip_that_inflates_to_nothing_is_stopped_like_other_work() {
    let (server, nothing) = (start(""), raw::gzip(&[]));
    let frame = raw::frame_bytes(1, &nothing.repeat((200 << 20) / nothing.len()));
    let (mut sender, mut receiver) = server.raw().await.call("Open", GZIP).await;
    sender.finish(frame);
    until("it is being inflated", || server.metric(r#"wait_seconds_count{on="worker"}"#) > 0.0)
        .await;
    tokio::select! {
        ended = receiver.next() => panic!("it is too little work to show anything: {ended:?}"),
        () = tokio::time::sleep(Duration::from_millis(100)) => {}
    }
    let before = server.cpu_seconds();
    drop((sender, receiver));
    until_budget_is_free(&server).await;
    // All of it takes half a minute.
    assert!(server.cpu_seconds() - before < 3.0);
}

#[tokio::test]
async fn a_vanished_caller_stops_the_work() {
    let server = start("");
    let (sender, mut receiver) = start_long_work(&server, &[]).await;
    receiver.answer().await.unwrap();
    drop((sender, receiver));
    assert_work_stopped(&server, "CANCELLED").await;
}

#[tokio::test]
async fn dead_and_idle_connections_are_closed() {
    const GREETING: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
    let is_closed = async |server: &Server, said| {
        let mut stream = tokio::net::TcpStream::connect(&server.address).await.unwrap();
        stream.write_all(said).await.unwrap();
        _ = stream.read_to_end(&mut Vec::new()).await;
    };
    let with_defaults = start("");
    let cases = [
        ("--keepalive 100ms --idle-timeout 1d", GREETING),
        ("--idle-timeout 100ms", GREETING),
        ("--idle-timeout 100ms", b""),
        ("--idle-timeout 100ms", b"GET /healthz HTTP/1.1\r\nhost: loc"),
    ];
    // A connection that began earlier, with no flags, must be the one that lasts.
    let race = async |(flags, said)| {
        let server = start(flags);
        let later = async {
            tokio::time::sleep(Duration::from_secs(1)).await;
            is_closed(&server, said).await;
        };
        tokio::select! {
            () = is_closed(&with_defaults, said) => panic!("{flags} had no effect"),
            () = later => {}
        }
    };
    join_all(cases.map(race)).await;
}

#[tokio::test]
async fn an_idle_stream_gives_up_its_tree() {
    let server = start("--idle-timeout 1s");
    let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
    sender.queue(raw::frame(&item(path(1000), 1)));
    let (answers, end) = receiver.drain().await;
    assert_eq!((answers, &*reason(&end.unwrap_err())), (1, "IDLE"));
    until_budget_is_free(&server).await;
}

#[tokio::test]
async fn the_server_outlasts_a_shortage_of_file_descriptors() {
    let script = "ulimit -n 32 && exec \"$0\" serve --listen 127.0.0.1:0";
    let mut shell = Command::new("sh");
    let server = spawn(shell.args(["-c", script, env!("CARGO_BIN_EXE_treegame")]));
    let crowd = Vec::from_iter((0..64).map(|_| TcpStream::connect(&server.address).unwrap()));
    until("none are left", || server.logs().contains("cannot accept")).await;
    assert!(server.logs().contains("ulimit -Hn"));
    drop(crowd);
    ask(&server).await.unwrap();
}

#[tokio::test]
async fn a_low_soft_limit_on_open_files_is_raised() {
    let script = "ulimit -Sn 256 && exec \"$0\" serve --listen 127.0.0.1:0";
    let server = spawn(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_treegame")]));
    // Unlike silent sockets, these are not closed after a while.
    let crowd = join_all((0..300).map(|_| server.raw())).await;
    until("all are accepted", || server.metric("connections") > crowd.len() as f64).await;
    assert_eq!(server::http(&server.address, "GET /healthz", &[], b"").0, 200);
}

/// h2 closes a connection on which too many small frames lie unread, unless its window is wide.
#[tokio::test]
async fn many_tiny_questions_flushed_behind_a_slow_tree_are_all_answered() {
    let server = start("");
    flush_behind_a_slow_tree(server.raw().await.call("BatchAnalyze", &[]).await, 100_000).await;
}

/// Asks for the best replies on the stream's last tree.
fn tiny_listing(opponent: i64, max_moves: u32) -> Bytes {
    let listing = v1::RespondRequest { max_moves, ..respond(None, opponent) };
    raw::frame(&asking(Question::Respond(listing)))
}

/// Long answers that nobody reads stop each stream. The backlog pool has room for some, but not all.
#[tokio::test]
async fn a_flood_of_tiny_questions_is_answered_or_put_off_and_its_connection_is_replaced() {
    const QUESTIONS: i64 = 16_000;
    let server = start("--memory-budget 64MiB --admin-listen 127.0.0.1:0");
    let (connection, mut streams) = (server.raw().await, Vec::new());
    let opponent = |index: i64| index % 50 + 1;
    let listing = |index| tiny_listing(opponent(index), if index < 120 { 2000 } else { 0 });
    let questions = Vec::from_iter((1..=QUESTIONS).map(listing));
    for _ in 0..14 {
        let (mut sender, receiver) = connection.call("BatchAnalyze", &[]).await;
        sender.queue(raw::frame(&item(path(2000), 1)));
        questions.iter().for_each(|question| sender.queue(question.clone()));
        sender.finish(Bytes::new());
        streams.push(receiver);
    }
    until("the pool is full", || server.metric("memory_used_bytes") > 44e6).await;

    let read = async |mut receiver: raw::Receiver| {
        for opponent in (0..=QUESTIONS).map(opponent) {
            let expected = Ok((opponent + 1, 2000 - opponent, opponent));
            match receiver.answer().await {
                Ok(answer) => assert_eq!(verdict(&answer.unwrap()), expected),
                Err(status) => return assert!(matches!(&*reason(&status), "OVERLOADED" | "IDLE")),
            }
        }
        assert_eq!(receiver.next().await.unwrap(), None);
    };
    join_all(streams.into_iter().map(read)).await;
    until("the connection has closed", || server.metric("connections") == 0.0).await;
    until_budget_is_free(&server).await;
}

#[tokio::test]
async fn a_busy_stream_is_not_idle_for_a_message_that_once_came_in_parts() {
    let server = start("--idle-timeout 2s");
    let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
    let question = raw::frame(&item(level_order(ELEVEN), 3));
    for cut in [9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2] {
        for part in [question.slice(..cut), question.slice(cut..)] {
            if !part.is_empty() {
                sender.queue(part);
            }
            tokio::time::sleep(Duration::from_millis(110)).await;
        }
        assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Ok((1, 8, 3)));
    }
}

pub async fn flush_behind_a_slow_tree(call: (raw::Sender, raw::Receiver), questions: u64) {
    const NODES: i64 = 1_000_000;
    let (mut sender, mut receiver) = call;
    let opponent = |index: u64| index as i64 % 100 + 1;
    let send = async {
        sender.queue(raw::frame(&item(path(NODES), 1)));
        for index in 1..=questions {
            assert!(sender.send(raw::frame(&item(None, opponent(index)))).await);
        }
        sender.finish(Bytes::new());
    };
    let receive = async {
        for index in 0..=questions {
            let (answer, opponent) = (receiver.answer().await.unwrap().unwrap(), opponent(index));
            let expected = Ok((opponent + 1, NODES - opponent, opponent));
            assert_eq!((answer.index, verdict(&answer)), (Some(index), expected));
        }
        assert_eq!(receiver.next().await.unwrap(), None);
    };
    tokio::join!(send, receive);
}

#[tokio::test]
async fn an_old_connection_is_replaced_and_its_open_calls_go_on() {
    let server = start("--max-connection-age 200ms --log-format json");
    let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
    let (mut client, mut peers) = (server.client().await, std::collections::HashSet::new());
    for _ in 0..2000 {
        // tonic's client fails a call that it had queued just as the server said to go.
        _ = client.open(open(level_order(ELEVEN))).await;
        peers.extend(server.log_events().iter().filter_map(|it| Some(it.get("peer")?.to_string())));
        if peers.len() == 3 {
            break;
        }
        tokio::time::sleep(Duration::from_millis(30)).await;
    }
    assert_eq!(peers.len(), 3, "the client was not asked to reconnect");
    sender.finish(raw::frame(&item(level_order(ELEVEN), 3)));
    assert!(matches!(receiver.drain().await, (1, Ok(()))));
}
