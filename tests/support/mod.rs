//! What the tests and the benchmarks share: a real server, clients for it, and trees to send.
#![allow(dead_code, reason = "each test binary uses its own part")]

pub mod authority;
pub mod raw;
pub mod server;
pub mod trees;

use tonic::{Status, transport::Channel};
use tonic_types::StatusExt;
use treegame::v1::{
    self, batch_analyze_request::Question, tree_game_service_client::TreeGameServiceClient,
};

pub type Client = TreeGameServiceClient<Channel>;

pub const ELEVEN: &str = "[1,2,3,4,5,6,7,8,9,10,11]";

pub fn level_order(text: &str) -> v1::Tree {
    v1::Tree { level_order: text.into(), ..Default::default() }
}

pub fn respond(tree: impl Into<Option<v1::Tree>>, opponent: i64) -> v1::RespondRequest {
    v1::RespondRequest { tree: tree.into(), opponent_move: Some(opponent), ..Default::default() }
}

pub fn open(tree: impl Into<Option<v1::Tree>>) -> v1::OpenRequest {
    v1::OpenRequest { tree: tree.into(), ..Default::default() }
}

pub fn evaluate(tree: impl Into<Option<v1::Tree>>, history: &[i64]) -> v1::EvaluateRequest {
    v1::EvaluateRequest { tree: tree.into(), history: history.into(), ..Default::default() }
}

/// A batch item, about the last tree sent where the question has none.
pub fn asking(question: Question) -> v1::BatchAnalyzeRequest {
    let (Question::Respond(v1::RespondRequest { tree, .. })
    | Question::Open(v1::OpenRequest { tree, .. })
    | Question::Evaluate(v1::EvaluateRequest { tree, .. })
    | Question::Review(v1::ReviewRequest { tree, .. })) = &question;
    let reuse_tree = tree.is_none();
    v1::BatchAnalyzeRequest { id: String::new(), question: Some(question), reuse_tree }
}

/// A batch item that asks `Respond`.
pub fn item(tree: impl Into<Option<v1::Tree>>, opponent: i64) -> v1::BatchAnalyzeRequest {
    asking(Question::Respond(respond(tree, opponent)))
}

/// A move's node, score and opponent's score.
pub fn rating(rated: &v1::Move) -> (i64, i64, i64) {
    (rated.node.unwrap(), rated.score.unwrap(), rated.opponent_score.unwrap())
}

/// The best move in a batch's answer to `Respond`, or the reason that it failed with.
pub fn verdict(response: &v1::BatchAnalyzeResponse) -> Result<(i64, i64, i64), &str> {
    use v1::batch_analyze_response::Answer;
    match &response.answer {
        Some(Answer::Respond(answer)) => Ok(rating(&answer.best.unwrap())),
        Some(Answer::Error(error)) => Err(&error.reason),
        other => panic!("unexpected answer: {other:?}"),
    }
}

pub fn reason(status: &Status) -> String {
    status.get_details_error_info().unwrap_or_else(|| panic!("no reason in {status:?}")).reason
}

pub fn field(status: &Status) -> String {
    let violations = status.get_details_bad_request().map(|it| it.field_violations);
    violations.map_or(String::new(), |violations| violations[0].field.clone())
}

/// Every answer to `items`, read while they are sent.
pub async fn batch(
    client: &mut Client,
    items: Vec<v1::BatchAnalyzeRequest>,
) -> Result<Vec<v1::BatchAnalyzeResponse>, Status> {
    use futures_util::{TryStreamExt, stream};
    client.batch_analyze(stream::iter(items)).await?.into_inner().try_collect().await
}
