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
const ROUNDS: usize = 7;

fn main() {
    println!("| Two million UUIDs | Product | Script | Script ÷ product | Peak MiB |");
    println!("|---|---|---|---|---|");
    for header in ["id,parent", "id,parent,name"] {
        let file = table(header);
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            let [product, script] = [product(file.path()), script(file.path())].map(Run::of);
            let answer: serde_json::Value = serde_json::from_str(&product.output).unwrap();
            let [node, score] = ["node", "score"].map(|key| answer["best"][key].as_str().unwrap());
            let label = answer["labels"][node].as_str().unwrap();
            assert_eq!(script.output, format!("{label} {score}\n"));
            runs[0].push(product);
            runs[1].push(script);
        }
        let [product, script] = runs.map(|mut runs| {
            runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            runs.swap_remove(ROUNDS / 2)
        });
        println!(
            "| `{header}` | {:.2} s | {:.2} s | {:.1} | {}, {} |",
            product.seconds,
            script.seconds,
            script.seconds / product.seconds,
            product.peak_kib >> 10,
            script.peak_kib >> 10,
        );
    }
}

/// Each node hangs from a random earlier one, and the rows are shuffled.
fn table(header: &str) -> NamedTempFile {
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
    writeln!(file, "{header}").unwrap();
    for row in rows {
        let parent = if row == 0 { "" } else { &ids[rng.usize(..row)] };
        let name = if header.ends_with("name") { format!(",Person {row}") } else { String::new() };
        writeln!(file, "{},{parent}{name}", ids[row]).unwrap();
    }
    file.into_inner().unwrap()
}

fn product(table: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_treegame"));
    command.arg("open").arg(table).args(["--json", "--labels", "answer"]);
    command.env_remove("TREEGAME_SERVER");
    command
}

fn script(table: &Path) -> Command {
    let mut command = Command::new("python3");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/tables/rival.py")).arg(table);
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
