//! A program written against the first release, in all the ways that an addition could break.
//!
//! It names every field, matches every case and implements the service. If it stops compiling, so
//! do users' programs: mend the library and not this.

mod library;
mod messages;
#[path = "../support/mod.rs"]
mod support;

use std::pin::Pin;

use futures_util::{Stream, StreamExt, stream};
use serde_json::json;
use support::{ELEVEN, level_order, server::Server};
use tonic::{Request, Response, Status, Streaming, transport::server::TcpIncoming};
use treegame::proto::{
    batch_analyze_response::Answer,
    tree_game_service_client::TreeGameServiceClient,
    tree_game_service_server::{TreeGameService, TreeGameServiceServer},
    *,
};

type Reply<T> = Result<Response<T>, Status>;

/// Passes every call on to today's server.
struct Proxy(support::Client);

#[tonic::async_trait]
impl TreeGameService for Proxy {
    type BatchAnalyzeStream =
        Pin<Box<dyn Stream<Item = Result<BatchAnalyzeResponse, Status>> + Send>>;

    async fn respond(&self, request: Request<RespondRequest>) -> Reply<RespondResponse> {
        self.0.clone().respond(request.into_inner()).await
    }

    async fn open(&self, request: Request<OpenRequest>) -> Reply<OpenResponse> {
        self.0.clone().open(request.into_inner()).await
    }

    async fn evaluate(&self, request: Request<EvaluateRequest>) -> Reply<EvaluateResponse> {
        self.0.clone().evaluate(request.into_inner()).await
    }

    async fn batch_analyze(
        &self,
        request: Request<Streaming<BatchAnalyzeRequest>>,
    ) -> Reply<Self::BatchAnalyzeStream> {
        let items = request.into_inner().map(Result::unwrap);
        Ok(self.0.clone().batch_analyze(items).await?.map(StreamExt::boxed))
    }

    async fn parse_tree(&self, request: Request<ParseTreeRequest>) -> Reply<ParseTreeResponse> {
        self.0.clone().parse_tree(request.into_inner()).await
    }
}

#[tokio::test]
async fn its_client_and_its_service_work_with_todays_server() {
    let server = Server::start("");
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", incoming.local_addr().unwrap());
    let proxy = TreeGameServiceServer::new(Proxy(server.client().await));
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(proxy, incoming));
    let mut client = TreeGameServiceClient::connect(url).await.unwrap();

    let tree = client.parse_tree(messages::parse(ELEVEN)).await.unwrap().into_inner();
    let items = stream::iter(messages::questions(messages::parsed(tree)));
    let answers = client.batch_analyze(items).await.unwrap().into_inner();
    let said: Vec<_> = answers.map(|answer| messages::say(answer.unwrap())).collect().await;
    assert_eq!(said, ["1 wins 8 to 3, upward", "2 wins 7 to 4", "2 wins 8 to 3", "UNKNOWN_MOVE"]);
}

#[test]
fn its_answers_ignore_the_json_that_is_new_and_its_requests_do_not() {
    let server = Server::start("");
    let tree = level_order(ELEVEN);
    let requests = json!({"requests": [
        {"respond": {"tree": tree, "opponentMove": 12}},
        {"review": {"tree": tree, "history": [3]}},
    ]});
    let (line, header) =
        ("POST /treegame.v1.TreeGameService/AnalyzeMany", "content-type: application/json");
    let (_, text) =
        support::server::http(&server.address, line, &[header], requests.to_string().as_bytes());
    let today: serde_json::Value =
        serde_json::from_str(&text[text.find("{\"").unwrap()..]).unwrap();
    assert_eq!(today["responses"][0]["error"]["node"], "12");

    let [refused, reviewed]: [BatchAnalyzeResponse; 2] =
        serde_json::from_value(today["responses"].clone()).unwrap();
    assert!(matches!(refused.answer, Some(Answer::Error(it)) if it.reason == "UNKNOWN_MOVE"));
    assert_eq!((reviewed.index, reviewed.answer), (Some(1), None));

    let parsed = json!({"format": "table", "columns": ["id"], "weightDecimals": 2});
    assert_eq!(serde_json::from_value::<ParseTreeResponse>(parsed).unwrap().format, "table");
    let rated: Move = serde_json::from_value(json!({"outcome": "OUTCOME_NEW"})).unwrap();
    assert_eq!(rated.outcome(), Outcome::Unspecified);
    assert!(serde_json::from_value::<OpenRequest>(json!({"maxMove": 1})).is_err());
}
