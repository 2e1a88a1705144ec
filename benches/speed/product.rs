//! The product against itself.

use std::time::Instant;

use fastrand::Rng;
use treegame::v1::{self, batch_analyze_request::Question};

use crate::{
    stream,
    support::{item, open, raw, respond, server::Server, trees::Shape},
    timing::{Job, interleave, table},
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
