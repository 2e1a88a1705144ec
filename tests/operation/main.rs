//! The real server under strain: limits, memory, faults, shutdown, TLS, metrics and logs.
#![cfg(unix)]

mod fairness;
mod faults;
mod limits;
mod many;
#[cfg(target_os = "linux")]
mod memory;
mod mounted;
mod readers;
mod shutdown;
mod signs;
#[path = "../support/mod.rs"]
mod support;
mod tls;
mod work;

use std::{process::Command, time::Duration};

use bytes::Bytes;
use prost::Message;
use support::{raw::Connection, server::Server, *};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Status};
use treegame::v1::{self, batch_analyze_request::Question};

const REFLECTION: &str = "grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
const GZIP: &[(&str, &str)] = &[("grpc-encoding", "gzip")];

/// After this long a test's server is killed, which fails whatever still waits for it.
const TIME_LIMIT: Duration = Duration::from_secs(120);
const WAITING: &str = r#"calls_waiting{on="memory"}"#;

fn start(flags: &str) -> Server {
    Server::start(flags).killed_after(TIME_LIMIT)
}

fn spawn(command: &mut Command) -> Server {
    Server::spawn(command).killed_after(TIME_LIMIT)
}

/// What a server says as it refuses to start.
async fn refusal_to_start(flags: &[&str]) -> String {
    let mut server = Server::launch(server::treegame().arg("serve").args(flags));
    assert!(server.address.is_empty(), "it started");
    assert_eq!(server.exit().await.code(), Some(1));
    server.logs()
}

/// The path from 1 to `nodes`, where the best reply to 1 is 2 and scores all the rest.
fn path(nodes: i64) -> v1::Tree {
    let edges = v1::Edges { sources: (1..nodes).collect(), targets: (2..=nodes).collect() };
    v1::Tree { edges: Some(edges), ..Default::default() }
}

/// The best move in an encoded answer to `Respond`.
fn best(answer: Bytes) -> (i64, i64, i64) {
    rating(&v1::RespondResponse::decode(answer).unwrap().best.unwrap())
}

/// Asks a small question on a new connection.
async fn ask(server: &Server) -> Result<(), Status> {
    let frame = raw::frame(&respond(level_order(ELEVEN), 3));
    let answer = server.raw().await.unary("Respond", &[], frame).await?;
    assert_eq!(best(answer), (1, 8, 3));
    Ok(())
}

/// Starts a call that declares a message of `len` bytes and sends only the first `sent`.
async fn stall(connection: &Connection, len: usize, sent: usize) -> (raw::Sender, raw::Receiver) {
    let (mut sender, receiver) = connection.call("Respond", &[]).await;
    sender.queue([raw::prefix(0, len), vec![0; sent].into()].concat().into());
    (sender, receiver)
}

/// Like `stall`, but the message goes on arriving, slowly, until the result is dropped.
async fn trickle(connection: &Connection, len: usize) -> AbortOnDropHandle<()> {
    let (mut sender, receiver) = stall(connection, len, 0).await;
    AbortOnDropHandle::new(tokio::spawn(async move {
        let _receiver = receiver;
        while sender.send(vec![0; 2000].into()).await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }))
}

/// With a budget of 16 MiB, one call on a path this long fits, but not beside a `hog`.
const LARGE: i64 = 200_000;

/// Opens a stream that remembers a path of `LARGE` nodes, and has reused it.
async fn hog(server: &Server) -> (raw::Sender, raw::Receiver) {
    let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
    for tree in [Some(path(LARGE)), None] {
        sender.queue(raw::frame(&item(tree, 1)));
        assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Ok((2, LARGE - 1, 1)));
    }
    (sender, receiver)
}

/// Starts a call on a path of `LARGE` nodes, and returns once it waits for memory.
async fn waiting_call(server: &Server) -> tokio::task::JoinHandle<()> {
    let (connection, frame) = (server.raw().await, raw::frame(&respond(path(LARGE), 1)));
    let call = tokio::spawn(async move {
        assert_eq!(best(connection.unary("Respond", &[], frame).await.unwrap()), (2, LARGE - 1, 1));
    });
    server::until("it waits", || server.metric(WAITING) == 1.0).await;
    call
}

async fn until_budget_is_free(server: &Server) {
    server::until("the budget is free", || server.metric("memory_used_bytes") == 0.0).await;
}

#[track_caller]
fn assert_exhausted(status: &Status, expected: &str, flag: &str) {
    assert_eq!((status.code(), &*reason(status)), (Code::ResourceExhausted, expected));
    assert!(status.message().contains(flag), "{status}");
}
