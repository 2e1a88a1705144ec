//! The real server against solvers that share no logic with it.

mod board;
mod crowd;
mod expect;
mod flood;
mod large;
mod march;
mod review;
mod rules;
mod search;
#[path = "../support/mod.rs"]
mod support;
mod two;
mod validity;
mod worked;

use futures_util::{TryStreamExt, stream};
use support::{Client, server::Server};
use treegame::v1::{
    self, batch_analyze_request::Question, batch_analyze_response::Answer,
    tree_game_service_client::TreeGameServiceClient,
};

/// Asks about one tree, which is sent either with every question or once and then reused.
fn items(
    tree: &v1::Tree,
    questions: impl IntoIterator<Item = Question>,
    reuse: bool,
) -> impl Iterator<Item = v1::BatchAnalyzeRequest> {
    questions.into_iter().enumerate().map(move |(index, mut question)| {
        let reuse_tree = reuse && index > 0;
        *match &mut question {
            Question::Respond(it) => &mut it.tree,
            Question::Open(it) => &mut it.tree,
            Question::Evaluate(it) => &mut it.tree,
            Question::Review(it) => &mut it.tree,
        } = (!reuse_tree).then(|| tree.clone());
        v1::BatchAnalyzeRequest { id: String::new(), question: Some(question), reuse_tree }
    })
}

/// Questions with the answers that they must get, sent in one batch.
#[derive(Default)]
struct Exam {
    items: Vec<v1::BatchAnalyzeRequest>,
    expected: Vec<Answer>,
}

impl Exam {
    fn add(&mut self, tree: &v1::Tree, cases: Vec<(Question, Answer)>, reuse: bool) {
        let (questions, answers): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        self.items.extend(items(tree, questions, reuse));
        self.expected.extend(answers);
    }

    async fn check(self) {
        let server = Server::start("");
        let mut client = TreeGameServiceClient::connect(server.url()).await.unwrap();
        let responses = client.batch_analyze(stream::iter(self.items.clone())).await.unwrap();
        let answers = responses.into_inner().map_ok(|response| response.answer.unwrap());
        let answers: Vec<_> = answers.try_collect().await.unwrap();
        assert!(!answers.is_empty());
        assert_eq!(answers.len(), self.expected.len());
        for (index, (answer, expected)) in answers.iter().zip(&self.expected).enumerate() {
            let sent = || self.items[..=index].iter().rfind(|item| !item.reuse_tree);
            let item = &self.items[index];
            assert_eq!(answer, expected, "{:.3000}", format!("{item:?}\nafter {:?}", sent()));
        }
    }
}

async fn ask(client: &mut Client, items: Vec<v1::BatchAnalyzeRequest>) -> Vec<Answer> {
    let responses = support::batch(client, items).await.unwrap();
    responses.into_iter().map(|response| response.answer.unwrap()).collect()
}
