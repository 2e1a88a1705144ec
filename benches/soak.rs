//! Mixed good, bad, weighted, gzipped, huge and cancelled calls for some minutes. It fails on a wrong answer, and if
//! memory grows or passes the budget by 128 MiB. Linux only.
//!
//! `cargo bench --bench soak -- SECONDS`, 300 by default.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use bytes::Bytes;
use fastrand::Rng;
use futures_util::future::join_all;
use prost::Message;
use support::{raw::Connection, server::Server, trees::Shape, *};
use tokio::time::{sleep, timeout};
use tonic::Code;
use treegame::v1;

const BUDGET_MIB: usize = 512;
const PERIODS: u32 = 10;
const GZIP: (&str, &str) = ("grpc-encoding", "gzip");

/// A question in both wrappings, and its best reply's score or its error's reason.
struct Case {
    unary: Bytes,
    item: Bytes,
    is_gzip: bool,
    expected: Result<i64, &'static str>,
}

impl Case {
    fn new(nodes: usize, rng: &mut Rng) -> Self {
        let shape = Shape::binary(nodes, rng);
        let shape =
            if rng.bool() { shape.with_sparse_ids(rng) } else { shape.with_shuffled_ids(rng) };
        let opponent = rng.usize(..nodes.min(20));
        let is_weighted = nodes < 2_000_000 && rng.u8(..3) == 0;
        let weights =
            Vec::from_iter((0..nodes).map(|_| if is_weighted { rng.i64(0..99) } else { 1 }));
        let mut sizes = weights.clone();
        for (child, parent) in Vec::from_iter(shape.links()).into_iter().rev() {
            sizes[parent] += sizes[child];
        }
        let below =
            shape.links().filter(|&(_, parent)| parent == opponent).map(|(it, _)| sizes[it]);
        let mut expected = Ok(below.fold(sizes[0] - sizes[opponent], i64::max));
        let mut tree = match rng.u8(..3) {
            0 => shape.nodes(true, true, rng),
            1 => shape.edges(rng),
            _ => shape.level_order(),
        };
        if is_weighted {
            tree.weights = shape.ids.iter().copied().zip(weights).collect();
        }
        if !tree.nodes.is_empty() && rng.bool() {
            tree.nodes.push(tree.nodes[0]);
            expected = Err("DUPLICATE_ID");
        }
        let is_gzip = rng.u8(..3) == 0;
        let frame = |message: Vec<u8>| match is_gzip {
            true => raw::frame_bytes(1, &raw::gzip(&message)),
            false => raw::frame_bytes(0, &message),
        };
        let unary = frame(respond(tree.clone(), shape.ids[opponent]).encode_to_vec());
        let item = frame(item(tree, shape.ids[opponent]).encode_to_vec());
        Self { unary, item, is_gzip, expected }
    }

    /// Whether it was answered, as opposed to put off.
    fn check(&self, answer: Result<i64, &str>) -> bool {
        let is_put_off = matches!(answer, Err("OVERLOADED" | "SLOW_SENDER" | "IDLE"));
        assert!(is_put_off || answer == self.expected, "{answer:?} is not {:?}", self.expected);
        !is_put_off
    }
}

#[derive(Default)]
struct Tally {
    checked: Cell<u64>,
    put_off: Cell<u64>,
    cancelled: Cell<u64>,
}

impl Tally {
    fn count(&self, is_answered: bool) {
        if is_answered { &self.checked } else { &self.put_off }.update(|count| count + 1);
    }
}

async fn call(connection: &Connection, cases: &[Case], tally: &Tally, rng: &mut Rng) {
    if rng.bool() {
        let case = rng.choice(cases).unwrap();
        let has_deadline = rng.u8(..10) == 0;
        let mut headers = Vec::from_iter(has_deadline.then_some(("grpc-timeout", "20m")));
        headers.extend(case.is_gzip.then_some(GZIP));
        match connection.unary("Respond", &headers, case.unary.clone()).await {
            Ok(answer) => {
                let best = v1::RespondResponse::decode(answer).unwrap().best.unwrap();
                tally.count(case.check(Ok(best.score())));
            }
            Err(status) if status.code() == Code::DeadlineExceeded && has_deadline => {
                tally.cancelled.update(|count| count + 1);
            }
            Err(status) => tally.count(case.check(Err(&reason(&status)))),
        }
        return;
    }
    let picked = Vec::from_iter((0..rng.usize(1..20)).map(|_| rng.choice(cases).unwrap()));
    let (mut sender, mut receiver) = connection.call("BatchAnalyze", &[GZIP]).await;
    picked.iter().for_each(|case| sender.queue(case.item.clone()));
    sender.finish(Bytes::new());
    for case in picked {
        match receiver.answer().await {
            Ok(answer) => tally.count(case.check(verdict(&answer.unwrap()).map(|best| best.1))),
            Err(status) => return tally.count(case.check(Err(&reason(&status)))),
        }
    }
    assert_eq!(receiver.next().await.unwrap(), None);
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let seconds = std::env::args().find_map(|it| it.parse().ok()).unwrap_or(300);
    let (length, rng) = (Duration::from_secs(seconds), &mut Rng::with_seed(1145));
    let mut cases = |sizes: std::ops::Range<usize>, count| {
        Vec::from_iter((0..count).map(|_| Case::new(rng.usize(sizes.clone()), rng)))
    };
    let kinds = [cases(2..200, 500), cases(1000..100_000, 50), cases(500_000..3_000_000, 12)];
    let server = Server::start(&format!("--memory-budget {BUDGET_MIB}MiB"));
    let (tally, start) = (Tally::default(), Instant::now());

    let caller = async |number: usize| {
        let (mut connection, rng) = (server.raw().await, &mut Rng::with_seed(number as u64));
        while start.elapsed() < length {
            let patience =
                Duration::from_micros(if rng.u8(..5) == 0 { 1 << rng.u8(..19) } else { u64::MAX });
            if timeout(patience, call(&connection, &kinds[number % 3], &tally, rng)).await.is_err()
            {
                tally.cancelled.update(|count| count + 1);
                connection = server.raw().await;
            }
        }
    };
    let watch = async {
        let mut medians = Vec::new();
        for _ in 0..PERIODS {
            let mut samples = Vec::new();
            for _ in 0..100 {
                sleep(length / PERIODS / 100).await;
                samples.push(server.memory("VmRSS") >> 20);
            }
            samples.sort_unstable();
            println!("{:4} s: median {} MiB resident", start.elapsed().as_secs(), samples[50]);
            medians.push(samples[50]);
        }
        medians
    };
    let (_, medians) = tokio::join!(join_all((0..12).map(caller)), watch);

    server::until("the budget is free", || server.metric("memory_used_bytes") == 0.0).await;
    let peak = server.memory("VmHWM") >> 20;
    let [checked, put_off, cancelled] =
        [tally.checked, tally.put_off, tally.cancelled].map(Cell::into_inner);
    println!(
        "{checked} answers checked, {put_off} put off, {cancelled} cancelled; peak {peak} MiB"
    );
    let (early, late) = medians.split_at(medians.len() / 2);
    assert!(*late.iter().min().unwrap() <= early.iter().max().unwrap() + 16, "memory grows");
    assert!(peak <= BUDGET_MIB + 128, "memory passed its bound");
}
