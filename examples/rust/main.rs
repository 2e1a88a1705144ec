//! A tonic client, on `treegame::v1`. Messages end with `..Default::default()`, as they may gain fields.
//!
//! `cargo run --example rust 127.0.0.1:50051`

use anyhow::{Context, Result, bail};
use tonic_types::StatusExt;
use treegame::v1::{
    BatchAnalyzeRequest, Move, Node, OpenRequest, RespondRequest, Tree,
    batch_analyze_request::Question, batch_analyze_response::Answer,
    tree_game_service_client::TreeGameServiceClient,
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:50051".into());
    let mut client = TreeGameServiceClient::connect(format!("http://{address}")).await?;
    let tree = Tree { level_order: "[1,2,3,4,5,6,7,8,9,10,11]".into(), ..Default::default() };

    let reply = client.respond(respond_to(3, Some(tree.clone()))).await?;
    println!("respond: {}", describe(reply.into_inner().best)?);
    let opening = client.open(open(tree.clone())).await?;
    println!("open: {}", describe(opening.into_inner().best)?);

    // The tree travels once. It has no node 12.
    let mut unsent = Some(tree);
    let questions = [1, 12, 2].into_iter().map(move |node| BatchAnalyzeRequest {
        id: node.to_string(),
        reuse_tree: unsent.is_none(),
        question: Some(Question::Respond(respond_to(node, unsent.take()))),
    });
    // The connection's task sends while this one reads.
    let mut items = client.batch_analyze(futures_util::stream::iter(questions)).await?.into_inner();
    while let Some(item) = items.message().await? {
        let answer = match item.answer {
            Some(Answer::Respond(reply)) => describe(reply.best)?,
            Some(Answer::Error(error)) => format!("{} at {}", error.reason, error.field),
            other => bail!("that was not the question: {other:?}"),
        };
        println!("batch {}: {answer}", item.id);
    }

    let node = Node { id: Some(1), left: Some(2), ..Default::default() };
    let tree = Tree { nodes: vec![node], ..Default::default() };
    if let Err(status) = client.open(open(tree)).await {
        let info = status.get_details_error_info().context(status.clone())?;
        let violations = status.get_details_bad_request().context(status)?.field_violations;
        let fields: Vec<_> = violations.into_iter().map(|it| it.field).collect();
        println!("error: {} at {}", info.reason, fields.join(", "));
    }
    Ok(())
}

fn respond_to(node: i64, tree: Option<Tree>) -> RespondRequest {
    RespondRequest { tree, opponent_move: Some(node), ..Default::default() }
}

fn open(tree: Tree) -> OpenRequest {
    OpenRequest { tree: Some(tree), ..Default::default() }
}

fn describe(best: Option<Move>) -> Result<String> {
    let best = best.context("no node is left to claim")?;
    Ok(format!("node {} ends {} to {}", best.node(), best.score(), best.opponent_score()))
}
