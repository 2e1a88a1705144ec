//! What people run from a shell: the command line, Python in its place, and the clients.

use std::{
    io::Write,
    process::{Command, Stdio},
    time::Instant,
};

use fastrand::Rng;
use tempfile::NamedTempFile;

use crate::{
    question,
    support::{
        item, open, raw,
        server::{Server, treegame},
        trees::Shape,
    },
    timing::{Job, Times, interleave, table},
};

pub async fn command_line(mut rng: Rng) {
    const LINES: usize = 1_000_000;
    table("`treegame batch`, a million 11-node questions", "Solved | Time | Lines a second");
    let line = |_| {
        let tree = Shape::binary(11, &mut rng).with_shuffled_ids(&mut rng).level_order();
        serde_json::to_string(&item(tree, rng.i64(1..=11))).unwrap() + "\n"
    };
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(String::from_iter((0..LINES).map(line)).as_bytes()).unwrap();
    let server = Server::start("");
    for (name, flags) in [
        ("in process", &[][..]),
        ("in process, as CSV", &["--output-format", "csv"]),
        ("by a server", &["--server", &server.url()]),
    ] {
        let run = |_| {
            let (mut command, start) = (treegame(), Instant::now());
            command.arg("batch").arg(file.path()).args(flags).stdout(Stdio::null());
            assert!(command.output().unwrap().status.success());
            start.elapsed().as_secs_f64()
        };
        let times = Times::new((0..5).map(run).collect());
        println!("| {name} | {times} | {:.0} |", LINES as f64 / times.median());
    }
}

pub async fn python(mut rng: Rng) {
    table("Python, 100,000 nodes", "Script | Time | Product, over gRPC | Ratio");
    let (server, request) = (Server::start(""), question(100_000, false, &mut rng));
    let mut file = NamedTempFile::new().unwrap();
    serde_json::to_writer(std::io::BufWriter::new(&mut file), &request).unwrap();
    let jobs = [
        Job::new(&server, "Respond", &raw::frame(&request)).await,
        Job::new(&server, "Open", &raw::frame(&open(request.tree))).await,
    ];
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/scripts.py");
    for (name, product) in ["recursive", "networkx"].into_iter().zip(interleave(&jobs, 21).await) {
        let output = Command::new("python3").args([script, name]).arg(file.path()).output();
        let Some(output) = output.ok().filter(|output| output.status.success()) else {
            println!("| {name} | not run: it needs python3 with networkx 3.6 | {product} | |");
            continue;
        };
        let seconds = str::from_utf8(&output.stdout).unwrap().lines().map(|it| it.parse().unwrap());
        let times = Times::new(seconds.collect());
        println!("| {name} | {times} | {product} | {:.0} |", times.median() / product.median());
    }
}

/// The scripts print a way of asking and its seconds for one question, on a line for each run.
pub async fn clients(mut rng: Rng) {
    table(
        "Clients, 11-node questions built, asked and read",
        "Client | Call | Time for one | Questions a second | Against its stream",
    );
    let case = |_| {
        let tree = Shape::binary(11, &mut rng).with_shuffled_ids(&mut rng).level_order();
        format!("[{},{}]", tree.level_order, rng.i64(1..=11))
    };
    let mut file = NamedTempFile::new().unwrap();
    write!(file, "[{}]", Vec::from_iter((0..2000).map(case)).join(",")).unwrap();
    let (server, root) = (Server::start(""), env!("CARGO_MANIFEST_DIR"));
    for (client, program, script, needs) in [
        ("Python", "python3", "clients.py", "`pip install ./clients/python`"),
        ("Node", "node", "clients.mjs", "`npm ci --prefix examples/node`"),
    ] {
        let mut command = Command::new(program);
        command.arg(format!("{root}/benches/speed/{script}")).arg(&server.address).arg(file.path());
        let output = command.stderr(Stdio::inherit()).output();
        let Some(output) = output.ok().filter(|output| output.status.success()) else {
            println!("| {client} | not run: it needs {needs} | | | |");
            continue;
        };
        let lines = str::from_utf8(&output.stdout).unwrap().lines();
        let runs = Vec::from_iter(lines.map(|line| line.rsplit_once(' ').unwrap()));
        let times = |call| {
            let seconds = runs.iter().filter(|run| run.0 == call).map(|run| run.1.parse().unwrap());
            Times::new(seconds.collect())
        };
        let stream = times("BatchAnalyze").median();
        for call in ["unary", "BatchAnalyze", "AnalyzeMany", "ask_many"] {
            if runs.iter().any(|run| run.0 == call) {
                let (times, median) = (times(call), times(call).median());
                let (rate, ratio) = (1.0 / median, stream / median);
                println!("| {client} | {call} | {times} | {rate:.0} | {ratio:.1} |");
            }
        }
    }
}
