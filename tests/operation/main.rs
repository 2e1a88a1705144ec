//! The real server under strain: limits, memory, faults, shutdown, TLS, metrics and logs.
#![cfg(unix)]

mod backfill;
mod fairness;
mod faults;
mod limits;
mod many;
#[cfg(target_os = "linux")]
mod memory;
mod mounted;
mod shutdown;
mod signs;
#[path = "../support/mod.rs"]
mod support;
mod tls;
mod work;

use bytes::Bytes;
use prost::Message;
use support::{raw::Connection, server::Server, *};
use tonic::{Code, Status};
use treegame::v1;

const REFLECTION: &str = "grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
const GZIP: &[(&str, &str)] = &[("grpc-encoding", "gzip")];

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

async fn until_budget_is_free(server: &Server) {
    server::until("the budget is free", || server.metric("memory_used_bytes") == 0.0).await;
}

#[track_caller]
fn assert_exhausted(status: &Status, expected: &str, flag: &str) {
    assert_eq!((status.code(), &*reason(status)), (Code::ResourceExhausted, expected));
    assert!(status.message().contains(flag), "{status}");
}
