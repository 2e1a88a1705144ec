//! The flags of `check`, and the choice of what it prints.

use std::{
    ffi::OsString,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use clap::{Args, ValueEnum};

use super::{serve::DEFAULT_LISTEN, spreadsheet::as_text};
use crate::check::{self, Options, Report, Status, generate::Question};

#[derive(Args)]
#[command(override_usage = "treegame check [OPTIONS] <FILE>...
       treegame check [OPTIONS] -- <COMMAND>...")]
#[command(
    after_help = "A file is confined: it has a scratch folder, and not your files, variables or network. That stops
mistakes and pranks. Hostile code belongs in a container. A command runs as it is.
Exits with 0 if all are right, 1 if one is wrong, and 2 if one could not be checked.

Examples:
  treegame check solution.py
  treegame check class/ --output-format csv --feedback feedback/ > grades.csv
  treegame check --question reply -- ./my-bot"
)]
pub(super) struct Check {
    /// Solutions (.py, .java, .cpp, .js, .go or .rs) or folders of them. Each has LeetCode's
    /// btreeGameWinningMove(root, n, x), or canWin(root, opponentMove) or bestMove(root)
    #[arg(value_name = "FILE", required_unless_present = "command", conflicts_with = "command")]
    files: Vec<PathBuf>,
    /// Any program. It reads a case such as {"root":[1,2,3],"n":3,"x":1} from each line, and prints
    /// an answer on each line: true or false, or else a node or null
    #[arg(last = true)]
    command: Vec<OsString>,
    /// What the command is to answer
    #[arg(long, default_value = "win")]
    question: Question,
    /// The longest wait for an answer, such as 2, 0.5 or 300ms
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = timeout)]
    timeout: Duration,
    /// The most that a solution may hold in memory, and the most it may write to files, such as 256MiB
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = memory)]
    #[arg(conflicts_with = "command")]
    memory: u64,
    /// Run solutions with all your rights, files and variables
    #[arg(long)]
    unconfined: bool,
    /// How to print the verdicts
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: Format,
    /// Short for --output-format json
    #[arg(long, conflicts_with = "output_format")]
    json: bool,
    /// Write there, for each solution, what a check of it alone prints
    #[arg(long, value_name = "FOLDER", conflicts_with = "command")]
    feedback: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A page for one solution, or a line for each of several
    Text,
    /// A line of JSON for each solution
    Json,
    /// A row for each solution: file, verdict, failure, case and message
    Csv,
}

impl Check {
    pub(super) fn run(self) -> ExitCode {
        let status = self.check().unwrap_or_else(|error| {
            _ = writeln!(io::stderr(), "treegame: {error:#}");
            Status::NotChecked as u8
        });
        status.into()
    }

    fn check(self) -> Result<u8> {
        let Self { files: paths, command, question, timeout, memory, unconfined, feedback, .. } =
            self;
        ensure!(
            question == Question::Win || paths.is_empty(),
            "--question is for a program that is given as `-- COMMAND`: \
             a file is asked whatever its functions answer"
        );
        let options =
            Options { question, timeout, memory, unconfined, playground: DEFAULT_LISTEN.into() };
        let check = check::Check { paths, command, feedback, options };
        let format = if self.json { Format::Json } else { self.output_format };
        let is_class = check.is_class();
        let mut header = Some(["file", "verdict", "failure", "case", "message"]);
        check.run(|report| match (format, report.status) {
            (Format::Csv, _) => print_rows(header.take().into_iter().chain([row(report)])),
            (Format::Json, _) => writeln!(io::stdout(), "{}", report.json),
            _ if is_class => writeln!(io::stdout(), "{}: {}", report.name, report.message),
            (_, Status::NotChecked) => write!(io::stderr(), "{}", report.page),
            _ => write!(io::stdout(), "{}", report.page),
        })
    }
}

fn row(report: &Report) -> [&str; 5] {
    let verdict = match report.status {
        Status::Passed => "passed",
        Status::Failed => "failed",
        Status::NotChecked => "not checked",
    };
    let message = report.message.trim_start_matches("not checked: ");
    [&report.name, verdict, &report.failure, &report.case, message]
}

fn print_rows<'a>(rows: impl Iterator<Item = [&'a str; 5]>) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(io::stdout());
    for row in rows {
        table.write_record(row.map(|cell| as_text(cell).into_owned()))?;
    }
    table.flush()
}

fn memory(text: &str) -> Result<u64, &'static str> {
    let bytes = text.parse().map(|size: ByteSize| size.as_u64());
    bytes
        .ok()
        .filter(|&bytes| bytes >= 1_000_000)
        .ok_or("expected 1MB or more, such as 256MiB or 2GiB")
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    let allowed = Duration::from_millis(1)..=Duration::from_hours(24);
    duration.filter(|it| allowed.contains(it)).ok_or("expected 1ms to 24h, such as 2, 0.5 or 300ms")
}
