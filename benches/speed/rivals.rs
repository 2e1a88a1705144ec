//! The two servers that the product is measured against, each in a process of its own.

use std::{
    collections::HashMap,
    convert::Infallible,
    process::Command,
    task::{Context, Poll},
};

use futures_util::{StreamExt, TryStreamExt, future::BoxFuture, stream::BoxStream};
use tonic::{
    Request, Response, Status, Streaming,
    body::Body,
    codegen::Service,
    server::Grpc,
    transport::{self, server::TcpIncoming},
};
use tonic_prost::ProstCodec;
use treegame::proto::{
    batch_analyze_request::Question,
    batch_analyze_response::Answer,
    tree_game_service_server::{TreeGameService, TreeGameServiceServer},
    *,
};

use crate::support::server::Server;

pub const VARIABLE: &str = "SERVE_AS";

pub fn start(name: &str) -> Server {
    Server::spawn(Command::new(std::env::current_exe().unwrap()).env(VARIABLE, name))
}

#[tokio::main]
pub async fn serve(name: &str) {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
    println!("{name} is listening on {}\ntry:", incoming.local_addr().unwrap());
    let server = transport::Server::builder();
    let textbook = TreeGameServiceServer::new(Textbook).max_decoding_message_size(usize::MAX);
    match name {
        "textbook" => server.serve_with_incoming(textbook, incoming).await.unwrap(),
        _ => server.serve_with_incoming(Floor, incoming).await.unwrap(),
    }
}

/// prost's structs, a `HashMap`, one count of the three branches, and no validation.
struct Textbook;

fn can_win(request: RespondRequest) -> RespondResponse {
    let nodes = request.tree.unwrap().nodes;
    let nodes: HashMap<i64, Node> = nodes.into_iter().map(|node| (node.id(), node)).collect();
    let count = |root: Option<i64>| {
        let (mut stack, mut count) = (Vec::from_iter(root), 0);
        while let Some(id) = stack.pop() {
            let node = &nodes[&id];
            stack.extend([node.left, node.right].into_iter().flatten());
            count += 1;
        }
        count
    };
    let opponent = &nodes[&request.opponent_move.unwrap()];
    let (left, right) = (count(opponent.left), count(opponent.right));
    let largest = left.max(right).max(nodes.len() - 1 - left - right);
    RespondResponse { can_win: Some(2 * largest > nodes.len()), ..Default::default() }
}

type Reply<T> = Result<Response<T>, Status>;

#[tonic::async_trait]
impl TreeGameService for Textbook {
    type BatchAnalyzeStream = BoxStream<'static, Result<BatchAnalyzeResponse, Status>>;

    async fn respond(&self, request: Request<RespondRequest>) -> Reply<RespondResponse> {
        Ok(can_win(request.into_inner()).into())
    }

    async fn batch_analyze(
        &self,
        request: Request<Streaming<BatchAnalyzeRequest>>,
    ) -> Reply<Self::BatchAnalyzeStream> {
        let answer = |item: BatchAnalyzeRequest| {
            let Some(Question::Respond(request)) = item.question else { unimplemented!() };
            let answer = Some(Answer::Respond(can_win(request)));
            BatchAnalyzeResponse { id: item.id, answer, index: None }
        };
        Ok(request.into_inner().map_ok(answer).boxed().into())
    }

    async fn open(&self, _: Request<OpenRequest>) -> Reply<OpenResponse> {
        Err(Status::unimplemented(""))
    }

    async fn evaluate(&self, _: Request<EvaluateRequest>) -> Reply<EvaluateResponse> {
        Err(Status::unimplemented(""))
    }

    async fn parse_tree(&self, _: Request<ParseTreeRequest>) -> Reply<ParseTreeResponse> {
        Err(Status::unimplemented(""))
    }
}

/// tonic receiving each message, skipping its one field, and sending an empty one back.
#[derive(Clone)]
struct Floor;

impl Service<http::Request<Body>> for Floor {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let mut grpc =
            Grpc::new(ProstCodec::<(), ()>::default()).max_decoding_message_size(usize::MAX);
        Box::pin(async move {
            Ok(match request.uri().path().ends_with("BatchAnalyze") {
                true => grpc.streaming(Echo, request).await,
                false => grpc.unary(Echo, request).await,
            })
        })
    }
}

struct Echo;

impl<T> Service<Request<T>> for Echo {
    type Response = Response<T>;
    type Error = Status;
    type Future = std::future::Ready<Reply<T>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Status>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<T>) -> Self::Future {
        std::future::ready(Ok(request.into_inner().into()))
    }
}
