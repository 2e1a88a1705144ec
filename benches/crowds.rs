//! How smaller callers fare beside large ones, as ratios taken in one run, and how a burst ends.
//!
//! `cargo bench --bench crowds`, or with `-- PROGRAM` for another build of `treegame`. The burst needs
//! h2load, from nghttp2.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::future::join_all;
use support::{server::Server, trees::Shape, *};
use treegame::v1;

const TIME: Duration = Duration::from_secs(4);

/// The nodes of a short search and of a long one.
const SEARCHED: [usize; 2] = [100, 400];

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

fn start(flags: &str) -> Server {
    let program = std::env::args().skip(1).find(|it| it != "--bench");
    let mut program = program.map_or_else(server::treegame, Command::new);
    Server::spawn(program.args(["serve", "--listen", "127.0.0.1:0"]).args(flags.split_whitespace()))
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
    beside_callers_who_fill_the_budget().await;
    beside_two_long_calls().await;
    burst().await;
}

async fn beside_callers_who_fill_the_budget() {
    let mut many = Vec::new();
    let tiny = item(level_order(ELEVEN), 3);
    prost::encoding::message::encode_repeated(1, &vec![tiny.clone(); 1000], &mut many);
    let names = ["New tiny streams", "50,000 nodes", "AnalyzeMany of 1,000"];
    let others = [
        Load("BatchAnalyze", raw::frame(&tiny)),
        on_nodes(50_000),
        Load("AnalyzeMany", raw::frame_bytes(0, &many)),
    ];
    let (server, large) = (start("--memory-budget 128MiB"), on_nodes(2_800_000));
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

    let (server, large) = (start("--memory-budget 1GiB"), on_nodes(3_000_000));
    let (large, small) = crowd(&server, (&large, 4), &[on_nodes(5000)]).await;
    let (large, small) = (large.iter().map(|(_, mean)| *mean).sum::<Duration>() / 4, small[0].1);
    println!(
        "At 1 GiB, 5,000 nodes take {small:.1?} beside four callers of 3M, who take {large:.1?}: {:.3}.",
        small.div_duration_f64(large)
    );
}

/// The mean time of a call, beside two callers who keep the same lane of workers busy.
async fn beside_two_long_calls() {
    let search = |nodes: usize| {
        let shape = Shape::spider(nodes);
        let tips = evaluate(shape.edges(&mut fastrand::Rng::with_seed(1)), &shape.ids[nodes - 7..]);
        Load("Evaluate", raw::frame(&v1::EvaluateRequest { players: Some(8), ..tips }))
    };
    println!("\n| Call | Beside two of | It takes | They take | Ratio |\n|---|---|--:|--:|--:|");
    for (names, large, small) in [
        ("100,000 nodes | 10M nodes", on_nodes(10_000_000), on_nodes(100_000)),
        ("100,000 nodes | Long searches", search(SEARCHED[1]), on_nodes(100_000)),
        ("A short search | Long searches", search(SEARCHED[1]), search(SEARCHED[0])),
    ] {
        let (large, small) = crowd(&start(""), (&large, 2), &[small]).await;
        assert_eq!(small[0].0.refused, 0);
        let (large, small) = ((large[0].1 + large[1].1) / 2, small[0].1);
        println!("| {names} | {small:.1?} | {large:.1?} | {:.3} |", small.div_duration_f64(large));
    }
}

/// 500 connections each make 200 calls of 2,000 nodes at once, while health is checked.
async fn burst() {
    let (server, rng) = (start(""), &mut fastrand::Rng::with_seed(1));
    let body = tempfile::NamedTempFile::new().unwrap();
    let tree = Shape::binary(2000, rng).nodes(true, true, rng);
    std::fs::write(&body, raw::frame(&respond(tree, 1))).unwrap();
    let mut h2load = Command::new("h2load");
    h2load.args("-c 500 -m 200 -n 100000 -T 60 -H content-type:application/grpc -d".split(' '));
    h2load.arg(body.path()).arg(format!("{}/treegame.v1.TreeGameService/Respond", server.url()));
    let (start, mut slowest) = (Instant::now(), Duration::ZERO);
    let mut h2load = h2load.stdout(Stdio::null()).spawn().expect("h2load is not installed");
    while h2load.try_wait().unwrap().is_none() {
        let asked = Instant::now();
        assert_eq!(server::http(&server.address, "GET /healthz", &[], b"").0, 200);
        slowest = slowest.max(asked.elapsed());
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let time = start.elapsed();
    let [answered, put_off] =
        [r#"calls_total{method="Respond",code="OK"#, r#"refusals_total{reason="OVERL"#]
            .map(|series| server.metric_so_far(series).unwrap_or(0.0));
    println!(
        "\nOf 100,000 calls at once, {answered} were answered and {put_off} put off in {time:.1?}. \
         Health took {slowest:.1?} at worst, and memory peaked at {} MiB.",
        server.memory("VmHWM") >> 20
    );
    assert_eq!(answered + put_off, 100_000.0);
}
