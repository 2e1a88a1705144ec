//! Three players or more through the real server: the time beside that for two, and how far the
//! default work limit reaches.

use std::time::Instant;

use bytes::Bytes;
use fastrand::Rng;
use treegame::v1;

use crate::{
    support::{self, raw, server::Server, trees::Shape},
    timing::{Times, duration, table},
};

const MILLION: usize = 1_000_000;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Path,
    Star,
    /// A path with a leaf on every node.
    Caterpillar,
    /// A path that turns into a caterpillar, so that many places to stop are worth the same.
    Lopsided,
    /// A path that ends in a star.
    Broom,
    /// Seven equal legs.
    Spider,
    /// Grown at random places, and so of depth O(log n).
    RandomBinary,
    /// Any labeled tree as likely as any other, and so of depth O(√n).
    RandomUniform,
}

use Kind::*;

const KINDS: [Kind; 8] =
    [Path, Star, Caterpillar, Lopsided, Broom, Spider, RandomBinary, RandomUniform];

/// A tree as shuffled edges, and ways to make the first claims on it.
struct Board {
    tree: v1::Tree,
    placements: Vec<Vec<i64>>,
}

impl Board {
    fn new(kind: Kind, nodes: usize) -> Self {
        let mut rng = Rng::with_seed(1);
        let shape = match kind {
            Path => Shape::path(nodes),
            Star => Shape::star(nodes),
            Caterpillar => Shape::caterpillar(nodes),
            Lopsided => Shape::lopsided(nodes),
            Broom => Shape::broom(nodes),
            Spider => Shape::spider(nodes),
            RandomBinary => Shape::binary(nodes, &mut rng),
            RandomUniform => {
                Shape::new((1..nodes).map(|node| (rng.usize(..nodes).min(node - 1), false)))
            }
        }
        .with_shuffled_ids(&mut rng);

        // Between two far ends, around a hub, all on tips, and at random.
        let last = nodes - 1;
        let starts = [vec![nodes / 5, 0, last], vec![last, nodes / 2, 0], vec![]];
        let fill = |mut claims: Vec<usize>| {
            let tips: Vec<_> = (0..nodes).rev().filter(|it| !claims.contains(it)).take(8).collect();
            claims.extend(tips);
            claims
        };
        let mut placements = Vec::from(starts.map(fill));
        placements.push(rng.choose_multiple(0..nodes, 8));
        let ids = |nodes: Vec<usize>| nodes.into_iter().map(|node| shape.ids[node]).collect();
        Self { placements: placements.into_iter().map(ids).collect(), tree: shape.edges(&mut rng) }
    }

    /// Every move is rated however few are listed, and listing more would only dilute the ratios.
    fn request(&self, players: usize, history: &[i64]) -> Bytes {
        let request = support::evaluate(self.tree.clone(), history);
        let players = Some(players as u32);
        raw::frame(&v1::EvaluateRequest { players, max_moves: 10, ..request })
    }
}

/// Seconds to the answer, or `None` if it is refused for too much work.
async fn time(connection: &raw::Connection, request: &Bytes) -> Option<f64> {
    let start = Instant::now();
    if let Err(status) = connection.unary("Evaluate", &[], request.clone()).await {
        assert_eq!(support::reason(&status), "TOO_MUCH_WORK", "{status}");
        return None;
    }
    Some(start.elapsed().as_secs_f64())
}

/// The median of three calls.
async fn median(connection: &raw::Connection, request: &Bytes) -> Option<f64> {
    let mut seconds = Vec::new();
    for _ in 0..3 {
        seconds.push(time(connection, request).await?);
    }
    Some(Times::new(seconds).median())
}

pub async fn placed() {
    table(
        "A million nodes once all have placed: the worst of 4 placements ÷ its first two claims",
        "Tree | 3 players | 4 | 8",
    );
    let server = Server::start("");
    let connection = server.raw().await;
    for kind in KINDS {
        let (board, mut worst) = (Board::new(kind, MILLION), [0_f64; 3]);
        for claims in &board.placements {
            let duel = median(&connection, &board.request(2, &claims[..2])).await.unwrap();
            for (worst, players) in worst.iter_mut().zip([3, 4, 8]) {
                let crowd = median(&connection, &board.request(players, &claims[..players])).await;
                *worst = worst.max(crowd.map_or(f64::INFINITY, |crowd| crowd / duel));
            }
        }
        let cell = |it: f64| if it.is_finite() { format!("{it:.1}") } else { "refused".into() };
        println!("| {kind:?} | {} |", worst.map(cell).join(" | "));
    }
}

/// The slowest answer over two placements and the stages of placing, unless one is refused.
async fn slowest(connection: &raw::Connection, board: &Board, players: usize) -> Option<f64> {
    let mut slowest = 0_f64;
    for claims in board.placements.iter().step_by(2) {
        for placed in (0..players).rev() {
            let request = board.request(players, &claims[..placed]);
            slowest = slowest.max(time(connection, &request).await?);
        }
    }
    Some(slowest)
}

pub async fn placing() {
    table("The slowest answer while players are placing", "Tree | Players | Nodes | Time");
    let server = Server::start("");
    let connection = server.raw().await;
    let three = KINDS.map(|kind| (kind, 3, &[2000, 100_000, MILLION][..]));
    let sizes = &[100, 10_000, 100_000, MILLION][..];
    let eight = [RandomBinary, RandomUniform].map(|kind| (kind, 8, sizes));
    for (kind, players, sizes) in three.into_iter().chain(eight) {
        for &nodes in sizes {
            let seconds = slowest(&connection, &Board::new(kind, nodes), players).await;
            let time = seconds.map_or("refused".into(), duration);
            println!("| {kind:?} | {players} | {nodes} | {time} |");
            if seconds.is_none() {
                break;
            }
        }
    }
}
