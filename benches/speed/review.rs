//! `Review` of a whole game through the real server, beside one `Evaluate` of its final position.

use fastrand::Rng;
use prost::Message;
use treegame::v1;

use crate::{
    support::{evaluate, raw, server::Server, trees::Shape},
    timing::{Job, interleave, table},
};

const NODES: usize = 1_000_000;

/// The ids of a game in which two players make the `first` claims, and then any move at random.
fn random_game(shape: &Shape, first: [usize; 2], rng: &mut Rng) -> Vec<i64> {
    let mut neighbors = vec![Vec::new(); shape.ids.len()];
    for (child, parent) in shape.links() {
        neighbors[child].push(parent);
        neighbors[parent].push(child);
    }
    let mut is_claimed = vec![false; shape.ids.len()];
    let mut frontiers = first.map(|node| vec![node]);
    let mut history = Vec::new();
    while history.len() < shape.ids.len() {
        for frontier in &mut frontiers {
            while !frontier.is_empty() {
                let node = frontier.swap_remove(rng.usize(..frontier.len()));
                if !std::mem::replace(&mut is_claimed[node], true) {
                    history.push(shape.ids[node]);
                    frontier.extend(&neighbors[node]);
                    break;
                }
            }
        }
    }
    history
}

pub async fn whole_games(mut rng: Rng) {
    table(
        "A random game of a million moves from the two ends of a tree, with `only_mistakes`",
        "Tree | Ids | Mistakes | Evaluate | Review | Ratio",
    );
    // The mistakes on the caterpillar are more than the default answer holds.
    let (server, rng) = (Server::start("--max-answer-size 64MiB"), &mut rng);
    for (name, shape) in [
        ("Star", Shape::star(NODES)),
        ("Path", Shape::path(NODES)),
        ("Caterpillar", Shape::caterpillar(NODES)),
        ("Random binary", Shape::binary(NODES, rng)),
    ] {
        let shuffled = shape.clone().with_shuffled_ids(rng);
        for (ids, shape) in [("In order", shape), ("Shuffled", shuffled)] {
            let history = random_game(&shape, [0, NODES - 1], rng);
            let evaluate = evaluate(shape.edges(rng), &history);
            let tree = evaluate.tree.clone();
            let review =
                v1::ReviewRequest { tree, history, only_mistakes: true, ..Default::default() };
            let jobs = [
                Job::new(&server, "Evaluate", &raw::frame(&evaluate)).await,
                Job::new(&server, "Review", &raw::frame(&review)).await,
            ];
            let answer = jobs[1].answers().await.remove(0);
            let mistakes = v1::ReviewResponse::decode(answer).unwrap().turns.len();
            let [evaluation, review] = interleave(&jobs, 7).await;
            let ratio = review.median() / evaluation.median();
            println!("| {name} | {ids} | {mistakes} | {evaluation} | {review} | {ratio:.1} |");
        }
    }
}
