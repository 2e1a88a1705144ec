//! How smaller callers fare beside large ones, as ratios taken in one run.
//!
//! `cargo bench --bench crowds`, or with `-- PROGRAM` for another build of `treegame`.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    process::Command,
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::future::join_all;
use support::{server::Server, *};

const TIME: Duration = Duration::from_secs(8);

/// A method, and the whole body of a call to it.
#[derive(Clone)]
struct Load(&'static str, Bytes);

#[derive(Default)]
struct Tally {
    answered: usize,
    refused: usize,
}

/// A complete binary tree.
fn on_nodes(nodes: usize) -> Load {
    let tree = level_order(&format!("{:?}", Vec::from_iter(1..=nodes)).replace(' ', ""));
    Load("Respond", raw::frame(&respond(tree, 1)))
}

fn start(budget: &str) -> Server {
    let program = std::env::args().skip(1).find(|it| it != "--bench");
    let mut program = program.map_or_else(server::treegame, Command::new);
    Server::spawn(program.args(["serve", "--listen", "127.0.0.1:0", "--memory-budget", budget]))
}

/// Makes the call over and over, with a pause after each.
async fn repeat(server: &Server, Load(method, body): &Load, pause: Duration) -> (Tally, Duration) {
    let (connection, start) = (server.raw().await, Instant::now());
    let (mut tally, mut in_calls) = (Tally::default(), Duration::ZERO);
    while start.elapsed() < TIME {
        let began = Instant::now();
        let (mut sender, mut receiver) = connection.call(method, &[]).await;
        sender.finish(body.clone());
        match receiver.drain().await {
            (1, Ok(())) => tally.answered += 1,
            _ => tally.refused += 1,
        }
        in_calls += began.elapsed();
        tokio::time::sleep(pause).await;
    }
    let mean = in_calls / (tally.answered + tally.refused) as u32;
    (tally, mean)
}

/// Runs some callers of `large` beside one of each of `others`, and returns the large ones first.
async fn crowd(
    server: &Server,
    (large, callers): (&Load, usize),
    others: &[Load],
) -> (Vec<(Tally, Duration)>, Vec<(Tally, Duration)>) {
    let pause = Duration::from_millis(2);
    let large = join_all((0..callers).map(|_| repeat(server, large, Duration::ZERO)));
    tokio::join!(large, join_all(others.iter().map(|load| repeat(server, load, pause))))
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut many = Vec::new();
    let tiny = item(level_order(ELEVEN), 3);
    prost::encoding::message::encode_repeated(1, &vec![tiny.clone(); 1000], &mut many);
    let names = ["New tiny streams", "50,000 nodes", "AnalyzeMany of 1,000"];
    let others = [
        Load("BatchAnalyze", raw::frame(&tiny)),
        on_nodes(50_000),
        Load("AnalyzeMany", raw::frame_bytes(0, &many)),
    ];
    let (server, large) = (start("128MiB"), on_nodes(2_800_000));
    let (_, beside_one) = crowd(&server, (&large, 1), &others).await;
    let (large, beside_three) = crowd(&server, (&large, 3), &others).await;
    println!(
        "| Calls answered, at 128 MiB | Beside one caller of 2.8M nodes | Beside three | Ratio |"
    );
    println!("|---|--:|--:|--:|");
    for ((name, (one, _)), (three, _)) in names.iter().zip(beside_one).zip(beside_three) {
        let ratio = three.answered as f64 / one.answered as f64;
        println!("| {name} | {} | {} | {ratio:.2} |", one.answered, three.answered);
    }
    let answered: usize = large.iter().map(|(tally, _)| tally.answered).sum();
    let refused: usize = large.iter().map(|(tally, _)| tally.refused).sum();
    println!("\nThe three had {answered} calls answered and {refused} refused.");

    let (server, large) = (start("1GiB"), on_nodes(3_000_000));
    let (large, small) = crowd(&server, (&large, 4), &[on_nodes(5000)]).await;
    let (large, small) = (large.iter().map(|(_, mean)| *mean).sum::<Duration>() / 4, small[0].1);
    println!(
        "At 1 GiB, 5,000 nodes take {small:.1?} beside four callers of 3M, who take {large:.1?}: {:.3}.",
        small.div_duration_f64(large)
    );
}
