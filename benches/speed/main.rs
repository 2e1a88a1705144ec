//! Prints the tables of `docs/performance.md`. Linux only, as it reads memory from `/proc`.
//!
//! `cargo bench --bench speed -- NAME...` runs only the parts named.

mod players;
mod product;
mod review;
mod rivals;
mod scripts;
#[path = "../../tests/support/mod.rs"]
mod support;
mod timing;

use bytes::Bytes;
use fastrand::Rng;
use futures_util::FutureExt;
use prost::Message;
use support::{raw, server::Server, trees::Shape};
use timing::{Job, interleave, table};
use treegame::v1::{self, batch_analyze_response::Answer};

fn main() {
    match std::env::var(rivals::VARIABLE) {
        Ok(name) => rivals::serve(&name),
        Err(_) => measure(),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn measure() {
    let named: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let rng = &mut Rng::with_seed(1145);
    let parts = [
        ("rivals", against_rivals(rng.fork()).boxed_local()),
        ("shapes", product::shapes(rng.fork()).boxed_local()),
        ("reuse", product::reuse(rng.fork()).boxed_local()),
        ("cores", product::cores(rng.fork()).boxed_local()),
        ("review", review::whole_games(rng.fork()).boxed_local()),
        ("placed", players::placed().boxed_local()),
        ("placing", players::placing().boxed_local()),
        ("command", scripts::command_line(rng.fork()).boxed_local()),
        ("python", scripts::python(rng.fork()).boxed_local()),
        ("clients", scripts::clients(rng.fork()).boxed_local()),
    ];
    for (name, part) in parts {
        if named.is_empty() || named.iter().any(|it| it == name) {
            part.await;
        }
    }
}

/// `Respond` to a random node of a random binary tree, with all three links and its nodes shuffled.
fn question(nodes: usize, sparse: bool, rng: &mut Rng) -> v1::RespondRequest {
    let shape = Shape::binary(nodes, rng);
    let shape = if sparse { shape.with_sparse_ids(rng) } else { shape.with_shuffled_ids(rng) };
    let opponent = shape.ids[rng.usize(..nodes)];
    support::respond(shape.nodes(true, true, rng), opponent)
}

/// `count` batch items, among which a thousand trees at most take turns.
fn stream(nodes: usize, count: usize, rng: &mut Rng) -> Bytes {
    let item = |_| {
        let request = question(nodes, false, rng);
        raw::frame(&support::item(request.tree.clone(), request.opponent_move()))
    };
    let trees = Vec::from_iter((0..count.min(1000)).map(item));
    trees.concat().repeat(count / trees.len()).into()
}

async fn against_rivals(mut rng: Rng) {
    table(
        "Respond, time for one tree",
        "Call | Product | Textbook | Floor | Textbook ÷ product | Product ÷ floor | Peak MiB",
    );
    // Nodes, items in a stream, whether ids are sparse, and rounds.
    for (name, nodes, items, sparse, rounds) in [
        ("stream, 11 nodes", 11, 300_000, false, 15),
        ("stream, 99 nodes", 99, 50_000, false, 15),
        ("unary, 99 nodes", 99, 1, false, 20_000),
        ("unary, 100,000 nodes", 100_000, 1, false, 101),
        ("unary, 1M nodes", 1_000_000, 1, false, 15),
        ("unary, 1M nodes, 63-bit ids", 1_000_000, 1, true, 15),
        ("unary, 10M nodes", 10_000_000, 1, false, 5),
    ] {
        let (method, body) = match items {
            1 => ("Respond", raw::frame(&question(nodes, sparse, &mut rng))),
            _ => ("BatchAnalyze", stream(nodes, items, &mut rng)),
        };
        let servers = [Server::start(""), rivals::start("textbook"), rivals::start("floor")];
        let job = async |server| Job::new(server, method, &body).await;
        let jobs = [job(&servers[0]).await, job(&servers[1]).await, job(&servers[2]).await];

        let can_win = |answer: Bytes| match items {
            1 => v1::RespondResponse::decode(answer).unwrap().can_win,
            _ => match v1::BatchAnalyzeResponse::decode(answer).unwrap().answer {
                Some(Answer::Respond(answer)) => answer.can_win,
                other => panic!("{other:?}"),
            },
        };
        let verdicts =
            async |job: &Job| Vec::from_iter(job.answers().await.into_iter().map(can_win));
        assert_eq!(verdicts(&jobs[0]).await, verdicts(&jobs[1]).await);

        let [product, textbook, floor] = interleave(&jobs, rounds).await.map(|it| it.per(items));
        let (gain, cost) =
            (textbook.median() / product.median(), product.median() / floor.median());
        let peaks = servers.map(|server| (server.memory("VmHWM") >> 20).to_string()).join(", ");
        println!("| {name} | {product} | {textbook} | {floor} | {gain:.1} | {cost:.2} | {peaks} |");
    }
}
