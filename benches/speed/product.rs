//! The product against itself.

use std::time::{Duration, Instant};

use bytes::Bytes;
use fastrand::Rng;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use treegame::v1::{self, batch_analyze_request::Question};

use crate::{
    question, stream,
    support::{item, open, raw, respond, server::Server, trees::Shape},
    timing::{Job, Times, duration, interleave, table},
};

pub async fn shapes(mut rng: Rng) {
    table(
        "Shapes and forms, time for one node",
        "Tree | Respond, 1M | Respond, 10M | 10M ÷ 1M | Open ÷ Respond, 1M | 10M | Peak bytes a node",
    );
    let rng = &mut rng;
    let all = ["nodes", "edges", "level_order"];
    for (shape, forms) in [("random", &all[..]), ("path", &all), ("star", &all[..2])] {
        let shapes = [1_000_000, 10_000_000].map(|nodes| match shape {
            "random" => Shape::binary(nodes, rng),
            "path" => Shape::path(nodes),
            _ => Shape::star(nodes),
        });
        let shapes = shapes.map(|shape| shape.with_shuffled_ids(rng));
        for &form in forms {
            let (server, mut jobs) = (Server::start(""), Vec::new());
            for it in &shapes {
                let tree = match form {
                    "nodes" => it.nodes(true, shape != "star", rng),
                    "edges" => it.edges(rng),
                    _ => it.level_order(),
                };
                let request = respond(tree, it.ids[0]);
                jobs.push(Job::new(&server, "Respond", &raw::frame(&request)).await);
                jobs.push(Job::new(&server, "Open", &raw::frame(&open(request.tree))).await);
            }
            let [small, open_small, large, open_large] =
                interleave(jobs.as_array().unwrap(), 7).await;
            let open_small = open_small.median() / small.median();
            let open_large = open_large.median() / large.median();
            let (small, large) = (small.per(1_000_000), large.per(10_000_000));
            let (growth, peak) =
                (large.median() / small.median(), server.memory("VmHWM") / 10_000_000);
            println!(
                "| {shape}, `{form}` | {small} | {large} | {growth:.2} | {open_small:.2} | {open_large:.2} | {peak} |"
            );
        }
    }
}

pub async fn reuse(mut rng: Rng) {
    const COUNT: usize = 2_000_000;
    table(
        "`reuse_tree`, time for one question",
        "Question | 11 nodes | 1M random | 1M star | Slowest ÷ 11 nodes",
    );
    let (server, rng) = (Server::start(""), &mut rng);
    let shapes = [Shape::binary(11, rng), Shape::binary(1_000_000, rng), Shape::star(1_000_000)];
    let shapes = shapes.map(|shape| shape.with_shuffled_ids(rng));
    for name in ["Respond to any node", "Respond to the root or hub", "Open"] {
        let mut jobs = Vec::new();
        for shape in &shapes {
            let mut body = raw::frame(&item(shape.edges(rng), 1)).to_vec();
            for _ in 1..COUNT {
                let question = Some(match name {
                    "Open" => Question::Open(open(None)),
                    "Respond to any node" => {
                        Question::Respond(respond(None, rng.i64(1..=shape.ids.len() as i64)))
                    }
                    _ => Question::Respond(respond(None, shape.ids[0])),
                });
                body.extend(raw::frame(&v1::BatchAnalyzeRequest { question, ..item(None, 1) }));
            }
            jobs.push(Job::new(&server, "BatchAnalyze", &body.into()).await);
        }
        let [few, random, star] =
            interleave(jobs.as_array().unwrap(), 7).await.map(|it| it.per(COUNT));
        let ratio = random.median().max(star.median()) / few.median();
        println!("| {name} | {few} | {random} | {star} | {ratio:.2} |");
    }
    assert_eq!(server.metric_so_far("refusals_total"), None);
}

pub async fn cores(mut rng: Rng) {
    table(
        "One stream of mid-sized trees",
        "Nodes | Time for one tree | Cores that the server keeps busy",
    );
    let server = Server::start("");
    for (nodes, count) in [(1000, 10_000), (10_000, 1000), (100_000, 100)] {
        let jobs = [Job::new(&server, "BatchAnalyze", &stream(nodes, count, &mut rng)).await];
        let (start, before) = (Instant::now(), processor_seconds(&server));
        let [time] = interleave(&jobs, 9).await.map(|it| it.per(count));
        let busy = (processor_seconds(&server) - before) / start.elapsed().as_secs_f64();
        println!(
            "| {nodes} | {time} | {busy:.2} of {} |",
            std::thread::available_parallelism().unwrap()
        );
    }
}

fn processor_seconds(server: &Server) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", server.id())).unwrap();
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

pub async fn load(mut rng: Rng) {
    table(
        "Small calls beside large ones",
        "Call | Idle p50 | Idle p99 | Loaded p50 | Loaded p99 | p99 ratio",
    );
    let server = Server::start("");
    let small = Job::new(&server, "Respond", &raw::frame(&question(99, false, &mut rng))).await;
    let large = raw::frame(&question(1_000_000, false, &mut rng));
    let mut health = HealthClient::new(server.channel().await);
    let mut samples: [[Vec<f64>; 2]; 2] = Default::default();
    for is_loaded in [false, true].repeat(4) {
        let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
        let (address, large) = (server.address.clone(), large.clone());
        let callers = is_loaded.then(|| std::thread::spawn(|| saturate(address, large, stopped)));
        tokio::time::sleep(Duration::from_millis(300)).await;
        for _ in 0..600 {
            tokio::time::sleep(Duration::from_millis(1)).await;
            samples[0][usize::from(is_loaded)].push(small.time().await);
            tokio::time::sleep(Duration::from_millis(1)).await;
            let start = Instant::now();
            health.check(HealthCheckRequest::default()).await.unwrap();
            samples[1][usize::from(is_loaded)].push(start.elapsed().as_secs_f64());
        }
        drop(stop);
        callers.into_iter().for_each(|callers| callers.join().unwrap());
    }
    for (name, samples) in ["Respond, 99 nodes", "Health check"].into_iter().zip(samples) {
        let times = samples.map(Times::new);
        let cells =
            times.iter().flat_map(|it| [0.5, 0.99].map(|share| duration(it.quantile(share))));
        let ratio = times[1].quantile(0.99) / times[0].quantile(0.99);
        println!("| {name} | {} | {ratio:.1} |", Vec::from_iter(cells).join(" | "));
    }
}

/// Two callers for each core send `frame` back to back.
#[tokio::main(flavor = "current_thread")]
async fn saturate(address: String, frame: Bytes, stopped: tokio::sync::oneshot::Receiver<()>) {
    for _ in 0..2 * std::thread::available_parallelism().unwrap().get() {
        let (connection, frame) = (raw::Connection::open(&address).await, frame.clone());
        tokio::spawn(async move {
            loop {
                connection.unary("Respond", &[], frame.clone()).await.unwrap();
            }
        });
    }
    _ = stopped.await;
}
