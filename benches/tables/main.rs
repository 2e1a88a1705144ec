//! A large table from its file to the best opening, against a polars and numpy script. Linux only.
//!
//! `python3` must have the polars and numpy of `tests/requirements.txt`.

use std::{
    fs,
    io::{BufWriter, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;
use tempfile::NamedTempFile;

const ROWS: usize = 2_000_000;
const ROUNDS: usize = 5;

fn main() {
    let (file, ids) = table();
    println!("| Two million rows, with UUIDs | Product | Script | Script ÷ product | Peak MiB |");
    println!("|---|---|---|---|---|");
    for weights in [None, Some("cost")] {
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            let commands = [product(file.path(), weights), script(file.path(), weights)];
            let [product, script] = commands.map(Run::of);
            let (verdict, rest) =
                product.output.split_once(": the best opening is Person ").unwrap();
            let row: usize = rest.split_once(',').unwrap().0.parse().unwrap();
            let points = verdict.split(' ').nth(2).unwrap().replace('.', "");
            assert_eq!(script.output, format!("{} {points}\n", ids[row]));
            runs[0].push(product);
            runs[1].push(script);
        }
        let [product, script] = runs.map(|mut runs| {
            runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            runs.swap_remove(ROUNDS / 2)
        });
        println!(
            "| `open FILE{}` | {:.2} s | {:.2} s | {:.1} | {}, {} |",
            weights.map_or(String::new(), |column| format!(" --weight-column {column}")),
            product.seconds,
            script.seconds,
            script.seconds / product.seconds,
            product.peak_kib >> 10,
            script.peak_kib >> 10,
        );
    }
}

/// Each node hangs from a random earlier one, and the rows are shuffled. Also gives each one's id.
fn table() -> (NamedTempFile, Vec<String>) {
    let mut rng = Rng::with_seed(1145);
    let uuid = |_| {
        [8, 4, 4, 4, 12]
            .map(|length| (0..length).map(|_| rng.digit(16)).collect::<String>())
            .join("-")
    };
    let ids = Vec::from_iter((0..ROWS).map(uuid));
    let mut rows = Vec::from_iter(0..ROWS);
    rng.shuffle(&mut rows);
    let mut file = BufWriter::new(NamedTempFile::new().unwrap());
    writeln!(file, "id,parent,name,cost").unwrap();
    for row in rows {
        let parent = if row == 0 { "" } else { &ids[rng.usize(..row)] };
        let (units, cents) = (rng.u32(..10_000), rng.u32(..100));
        writeln!(file, "{},{parent},Person {row},{units}.{cents:02}", ids[row]).unwrap();
    }
    (file.into_inner().unwrap(), ids)
}

fn product(table: &Path, weights: Option<&str>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_treegame"));
    command.arg("open").arg(table).args(weights.map(|column| format!("--weight-column={column}")));
    command.env_remove("TREEGAME_SERVER");
    command
}

fn script(table: &Path, weights: Option<&str>) -> Command {
    let mut command = Command::new("python3");
    let rival = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/tables/rival.py");
    command.arg(rival).arg(table).args(weights);
    command
}

/// A whole process, from its start to its end.
struct Run {
    seconds: f64,
    peak_kib: u64,
    output: String,
}

impl Run {
    fn of(mut command: Command) -> Self {
        let start = Instant::now();
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut peak_kib = 0;
        while child.try_wait().unwrap().is_none() {
            peak_kib = peak(child.id()).unwrap_or(peak_kib);
            thread::sleep(Duration::from_millis(5));
        }
        let (seconds, output) = (start.elapsed().as_secs_f64(), child.wait_with_output().unwrap());
        assert!(output.status.success(), "{command:?} failed");
        Self { seconds, peak_kib, output: String::from_utf8(output.stdout).unwrap() }
    }
}

fn peak(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
