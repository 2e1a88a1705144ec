//! `Review` of a whole game through the real server, beside one `Evaluate` of its final position.
//! `cargo bench --bench review` prints Markdown.

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use bytes::Bytes;
use fastrand::Rng;
use prost::Message;
use support::{raw, server::Server, trees::Shape};
use treegame::v1;

const NODES: usize = 1_000_000;
const ROUNDS: usize = 7;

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

async fn time(connection: &raw::Connection, method: &str, request: &Bytes) -> (Duration, Bytes) {
    let start = Instant::now();
    let answer = connection.unary(method, &[], request.clone()).await.unwrap();
    (start.elapsed(), answer)
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // The mistakes on the caterpillar are more than the default answer holds.
    let server = Server::start("--max-answer-size 64MiB");
    let connection = server.raw().await;
    let rng = &mut Rng::with_seed(1);
    let shapes = [
        ("Star", Shape::star(NODES)),
        ("Path", Shape::path(NODES)),
        ("Caterpillar", Shape::caterpillar(NODES)),
        ("Random binary", Shape::binary(NODES, rng)),
    ];
    println!("A random game of {NODES} moves from the two ends of a tree, with `only_mistakes`.");
    println!("Medians of {ROUNDS} interleaved calls.\n");
    println!("| Tree | Ids | Mistakes | Evaluate | Review | Ratio |\n|---|---|---|---|---|---|");
    for (name, shape) in shapes {
        let shuffled = shape.clone().with_shuffled_ids(rng);
        for (ids, shape) in [("In order", shape), ("Shuffled", shuffled)] {
            let history = random_game(&shape, [0, NODES - 1], rng);
            let evaluate = support::evaluate(shape.edges(rng), &history);
            // The two requests have their tree and their history under the same numbers.
            let mut review = v1::ReviewRequest::decode(&*evaluate.encode_to_vec()).unwrap();
            review.only_mistakes = true;
            let (evaluate, review) = (raw::frame(&evaluate), raw::frame(&review));

            let (mut evaluations, mut reviews, mut mistakes) = (Vec::new(), Vec::new(), 0);
            for _ in 0..ROUNDS {
                evaluations.push(time(&connection, "Evaluate", &evaluate).await.0);
                let (elapsed, answer) = time(&connection, "Review", &review).await;
                reviews.push(elapsed);
                mistakes = v1::ReviewResponse::decode(answer).unwrap().turns.len();
            }
            let (evaluation, review) = (median(evaluations), median(reviews));
            println!(
                "| {name} | {ids} | {mistakes} | {evaluation:.1?} | {review:.1?} | {:.1}x |",
                review.div_duration_f64(evaluation)
            );
        }
    }
}
