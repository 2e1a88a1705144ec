//! The two servers that the product is measured against, each in a process of its own.

use std::{
    collections::HashMap,
    convert::Infallible,
    future::{Ready, ready},
    process::Command,
};

use futures_util::{FutureExt, TryStreamExt};
use prost::Message;
use tonic::{
    Request, Response, Status, Streaming,
    body::Body,
    server::Grpc,
    transport::{self, server::TcpIncoming},
};
use tonic_prost::ProstCodec;
use tower::service_fn;

use crate::support::server::Server;

pub const VARIABLE: &str = "SERVE_AS";

pub fn start(name: &str) -> Server {
    Server::spawn(Command::new(std::env::current_exe().unwrap()).env(VARIABLE, name))
}

#[tokio::main]
pub async fn serve(name: &str) {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
    println!("{name} is listening on {}\ntry:", incoming.local_addr().unwrap());
    let is_textbook = name == "textbook";
    let service = service_fn(move |call: http::Request<Body>| {
        let is_stream = call.uri().path().ends_with("BatchAnalyze");
        let response = async move {
            match (is_textbook, is_stream) {
                (true, false) => unary(call, can_win).await,
                (true, true) => {
                    stream(call, |Item { respond }| Reply { respond: respond.map(can_win) }).await
                }
                // The floor skips each message's one field, and sends an empty message back.
                (false, false) => unary(call, |()| ()).await,
                (false, true) => stream(call, |()| ()).await,
            }
        };
        response.map(Ok::<_, Infallible>)
    });
    transport::Server::builder().serve_with_incoming(service, incoming).await.unwrap();
}

// The textbook's messages have only the fields that it uses.

#[derive(Message)]
struct Node {
    #[prost(int64, tag = 1)]
    id: i64,
    #[prost(int64, optional, tag = 3)]
    left: Option<i64>,
    #[prost(int64, optional, tag = 4)]
    right: Option<i64>,
}

#[derive(Message)]
struct Tree {
    #[prost(message, repeated, tag = 1)]
    nodes: Vec<Node>,
}

#[derive(Message)]
struct Question {
    #[prost(message, required, tag = 1)]
    tree: Tree,
    #[prost(int64, tag = 2)]
    opponent_move: i64,
}

#[derive(Message)]
struct Verdict {
    #[prost(bool, optional, tag = 1)]
    can_win: Option<bool>,
}

#[derive(Message)]
struct Item {
    #[prost(message, optional, tag = 2)]
    respond: Option<Question>,
}

#[derive(Message)]
struct Reply {
    #[prost(message, optional, tag = 2)]
    respond: Option<Verdict>,
}

/// A `HashMap`, a count of the opponent's two subtrees, and no validation.
fn can_win(Question { tree, opponent_move }: Question) -> Verdict {
    let nodes: HashMap<i64, &Node> = tree.nodes.iter().map(|node| (node.id, node)).collect();
    let count = |root: Option<i64>| {
        let (mut stack, mut count) = (Vec::from_iter(root), 0);
        while let Some(id) = stack.pop() {
            let node = nodes[&id];
            stack.extend([node.left, node.right].into_iter().flatten());
            count += 1;
        }
        count
    };
    let opponent = nodes[&opponent_move];
    let (left, right) = (count(opponent.left), count(opponent.right));
    let largest = left.max(right).max(nodes.len() - 1 - left - right);
    Verdict { can_win: Some(2 * largest > nodes.len()) }
}

fn grpc<In, Out>() -> Grpc<ProstCodec<Out, In>>
where
    In: Message + Default + 'static,
    Out: Message + 'static,
{
    Grpc::new(ProstCodec::default()).max_decoding_message_size(usize::MAX)
}

fn answered<T>(answer: T) -> Ready<Result<Response<T>, Status>> {
    ready(Ok(answer.into()))
}

async fn unary<In, Out>(call: http::Request<Body>, answer: fn(In) -> Out) -> http::Response<Body>
where
    In: Message + Default + 'static,
    Out: Message + 'static,
{
    grpc().unary(service_fn(|it: Request<In>| answered(answer(it.into_inner()))), call).await
}

async fn stream<In, Out>(call: http::Request<Body>, answer: fn(In) -> Out) -> http::Response<Body>
where
    In: Message + Default + 'static,
    Out: Message + 'static,
{
    let answers = move |it: Request<Streaming<In>>| answered(it.into_inner().map_ok(answer));
    grpc().streaming(service_fn(answers), call).await
}
