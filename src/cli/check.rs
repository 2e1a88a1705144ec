//! The flags of `check`.

use std::{ffi::OsString, path::PathBuf, process::ExitCode, time::Duration};

use clap::Args;

use super::serve::DEFAULT_LISTEN;
use crate::check::{self, generate::Question};

#[derive(Args)]
#[command(override_usage = "treegame check [OPTIONS] <FILE>...
       treegame check [OPTIONS] -- <COMMAND>...")]
#[command(after_help = r#"The code runs unconfined, with your rights: check only what you trust.
Exits with 0 if it is right, 1 if it is wrong, and 2 if it could not be checked.

Examples:
  treegame check solution.py
  treegame check class/ --json
  treegame check --question reply -- ./my-bot"#)]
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
    /// Print one line of JSON for each solution
    #[arg(long)]
    json: bool,
}

impl Check {
    pub(super) fn run(self) -> ExitCode {
        let Self { files, command, question, timeout, json } = self;
        check::Check { files, command, question, timeout, json, playground: DEFAULT_LISTEN }.run()
    }
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    let allowed = Duration::from_millis(1)..=Duration::from_hours(24);
    duration.filter(|it| allowed.contains(it)).ok_or("expected 1ms to 24h, such as 2, 0.5 or 300ms")
}
