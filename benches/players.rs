//! Three players or more through the real server: the time beside that for two, and how far the
//! default work limit reaches. `cargo bench --bench players` prints Markdown.

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use bytes::Bytes;
use fastrand::Rng;
use support::{raw, server::Server, trees::Shape};
use treegame::v1;

const MILLION: usize = 1_000_000;
const ROUNDS: usize = 3;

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
        let hang = |parent: &mut dyn FnMut(usize) -> usize| {
            Shape::new((1..nodes).map(|node| (parent(node), false)))
        };
        let shape = match kind {
            Path => Shape::path(nodes),
            Star => Shape::star(nodes),
            Caterpillar => Shape::caterpillar(nodes),
            Lopsided => Shape::lopsided(nodes),
            Broom => Shape::broom(nodes),
            Spider => Shape::spider(nodes),
            RandomBinary => Shape::binary(nodes, &mut rng),
            RandomUniform => hang(&mut |node| rng.usize(..nodes).min(node - 1)),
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

/// The time to the answer, or to the refusal for too much work.
async fn time(connection: &raw::Connection, request: &Bytes) -> Result<Duration, Duration> {
    let start = Instant::now();
    let answer = connection.unary("Evaluate", &[], request.clone()).await;
    let elapsed = start.elapsed();
    answer.map(|_| elapsed).map_err(|status| {
        assert_eq!(support::reason(&status), "TOO_MUCH_WORK", "{status}");
        elapsed
    })
}

fn millis(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

async fn placed(connection: &raw::Connection) {
    println!("Once all have placed, on {MILLION} nodes: the worst of 4 placements, as a multiple");
    println!(
        "of the time for its first two claims alone. Medians of {ROUNDS} interleaved calls.\n"
    );
    println!("| Tree | 2 players | 3 | 4 | 8 |\n|---|---|---|---|---|");
    for kind in KINDS {
        let (board, counts) = (Board::new(kind, MILLION), [2, 3, 4, 8]);
        let (mut worst, mut duels) = ([0_f64; 4], Vec::new());
        for claims in &board.placements {
            let requests = counts.map(|players| board.request(players, &claims[..players]));
            let mut samples = counts.map(|_| Vec::new());
            for _ in 0..ROUNDS {
                for (request, samples) in requests.iter().zip(&mut samples) {
                    // A refusal would only repeat itself.
                    if samples.last() != Some(&Duration::MAX) {
                        samples.push(time(connection, request).await.unwrap_or(Duration::MAX));
                    }
                }
            }
            let medians = samples.map(median);
            for (worst, median) in worst.iter_mut().zip(medians) {
                let ratio = median.div_duration_f64(medians[0]);
                *worst = worst.max(if median == Duration::MAX { f64::INFINITY } else { ratio });
            }
            duels.push(medians[0]);
        }
        let cell = |it: &f64| if it.is_finite() { format!("{it:.1}x") } else { "refused".into() };
        let ratios: Vec<_> = worst[1..].iter().map(cell).collect();
        println!("| {kind:?} | {} | {} |", millis(median(duels)), ratios.join(" | "));
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// The slowest answer over the placements and the stages of placing, or the first refusal.
async fn slowest(
    connection: &raw::Connection,
    board: &Board,
    players: usize,
) -> Result<Duration, Duration> {
    let mut slowest = Duration::ZERO;
    for claims in board.placements.iter().step_by(2) {
        for placed in (0..players).rev() {
            let request = board.request(players, &claims[..placed]);
            slowest = slowest.max(time(connection, &request).await?);
        }
    }
    Ok(slowest)
}

async fn placing(connection: &raw::Connection) {
    println!("\nWhile placing: the slowest of 2 placements at every stage, one call each.\n");
    println!("| Tree | Players | Target | Largest answered | Smallest refused |");
    println!("|---|---|---|---|---|");
    let three = KINDS.map(|kind| (kind, 3, &[2000, 100_000, MILLION][..]));
    let sizes = &[100, 10_000, 100_000, MILLION][..];
    let eight = [RandomBinary, RandomUniform].map(|kind| (kind, 8, sizes));
    for (kind, players, sizes) in three.into_iter().chain(eight) {
        let mut cells = ["-"; 3].map(String::from);
        for &nodes in sizes {
            let result = slowest(connection, &Board::new(kind, nodes), players).await;
            let (Ok(time) | Err(time)) = result;
            let cell = format!("{nodes} nodes, {}", millis(time));
            if result.is_err() {
                cells[2] = cell;
                break;
            } else if nodes == sizes[0] {
                cells[0] = cell.clone();
            }
            cells[1] = cell;
        }
        println!("| {kind:?} | {players} | {} |", cells.join(" | "));
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let server = Server::start("");
    let connection = server.raw().await;
    placed(&connection).await;
    placing(&connection).await;
}
