//! `check`: tries a solution on many cases, and shows the smallest on which it is wrong.
//!
//! This runs users' code unconfined, so nothing here may be reachable from the server.

mod answer;
mod descendants;
mod drawing;
mod excerpt;
mod interrupt;
mod language;
mod process;
mod program;
mod report;
mod search;
mod shrink;

use std::{
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Result, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use self::{
    program::Program,
    report::Verdict,
    search::{Failure, Search},
};
use super::generate::{Case, LEETCODE_NODES, Question, SMALL_NODES};

const LARGER_CASES: u64 = 5000;
const WRONG: u8 = 1;
const NOT_CHECKED: u8 = 2;

#[derive(Args)]
#[command(override_usage = "treegame check [OPTIONS] <FILE>...
       treegame check [OPTIONS] -- <COMMAND>...")]
#[command(after_help = r#"The code runs unconfined, with your rights: check only what you trust.
Exits with 0 if it is right, 1 if it is wrong, and 2 if it could not be checked.

Examples:
  treegame check solution.py
  treegame check class/*.java --json
  treegame check --question reply -- ./my-bot"#)]
pub(super) struct Check {
    /// Solutions as LeetCode's editor holds them: .py, .java, .cpp or .js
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
    /// Print one line of JSON for each solution
    #[arg(long)]
    json: bool,
}

impl Check {
    pub(super) fn run(self) -> ExitCode {
        let status = self.check_all().unwrap_or_else(|error| {
            _ = writeln!(io::stderr(), "treegame: {error:#}");
            NOT_CHECKED
        });
        interrupt::status().unwrap_or(status).into()
    }

    fn check_all(&self) -> Result<u8> {
        if self.question != Question::Win && !self.files.is_empty() {
            bail!(
                "a LeetCode solution answers only --question win: \
                 for the others, give a program as `-- COMMAND`"
            );
        }
        interrupt::watch()?;
        let small = self.question.every_case(1..=SMALL_NODES, 0);
        let sizes = SMALL_NODES + 1..=LEETCODE_NODES;
        let cases: Vec<_> =
            small.chain(self.question.random_cases(sizes, LARGER_CASES, None, 0)).collect();

        let mut files: Vec<_> = self.files.iter().map(|file| Some(file.as_path())).collect();
        if files.is_empty() {
            files.push(None);
        }
        let mut status = 0;
        for file in files {
            let result = self.check(file, &cases);
            if interrupt::status().is_some() {
                break;
            }
            status = status.max(match result {
                Ok(None) => 0,
                Ok(Some(_)) => WRONG,
                Err(_) => NOT_CHECKED,
            });
            match self.print(&Verdict { file, question: self.question, cases: cases.len(), result })
            {
                // The status still matters to a caller who has read enough.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
                printed => printed?,
            }
        }
        Ok(status)
    }

    /// Checks a file, or else the command.
    fn check(&self, file: Option<&Path>, cases: &[Case]) -> Result<Option<Failure>> {
        let progress = progress_bar(cases.len());
        let program = match file {
            Some(file) => Program::from_file(file)?,
            None => Program::from_command(&self.command, self.question)?,
        };
        Search { program: &program, timeout: self.timeout }.smallest_failure(cases, &progress)
    }

    fn print(&self, verdict: &Verdict) -> io::Result<()> {
        let out = &mut io::stdout().lock();
        match &verdict.result {
            _ if self.json => verdict.json(out),
            _ if self.files.len() > 1 => verdict.line(out),
            Ok(_) => verdict.page(out),
            Err(_) => verdict.page(&mut io::stderr()),
        }
    }
}

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar(cases: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg:9} {wide_bar} {human_pos} cases");
    let bar = ProgressBar::new(cases as u64)
        .with_style(style.expect("the template is valid"))
        .with_message("starting")
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    let allowed = Duration::from_millis(1)..=Duration::from_hours(24);
    duration.filter(|it| allowed.contains(it)).ok_or("expected 1ms to 24h, such as 2, 0.5 or 300ms")
}
