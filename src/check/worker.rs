//! One solution's check, in a process of its own. Every process below a worker is the solution's or
//! its toolchain's, so all can be measured and killed while other checks go on.

use std::{
    ffi::OsString,
    io::{self, PipeReader},
    path::PathBuf,
    process::{ExitCode, Stdio},
    time::Duration,
};

use anyhow::{Error, Result, bail, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::{Deserialize, Serialize};

use super::{
    generate::Question,
    interrupt,
    program::Program,
    report::{Report, Verdict},
    sandbox::Sandbox,
    search::Trial,
    solution,
    system::this_program,
};

/// What holds for every solution of a check.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Options {
    /// What a command is to answer.
    pub(crate) question: Question,
    pub(crate) timeout: Duration,
    /// In bytes.
    pub(crate) memory: u64,
    pub(crate) unconfined: bool,
    /// The address in a failure's link.
    pub(crate) playground: String,
}

/// A file to check, or else a command.
#[derive(Args)]
pub(crate) struct Job {
    #[arg(value_parser = |json: &str| serde_json::from_str::<Options>(json))]
    pub(super) options: Options,
    #[arg(long, allow_hyphen_values = true)]
    pub(super) file: Option<PathBuf>,
    #[arg(last = true)]
    pub(super) command: Vec<OsString>,
    /// Whether to draw a progress bar.
    #[arg(long)]
    pub(super) progress: bool,
    /// Why it is not checked, where that is known without a worker.
    #[arg(skip)]
    pub(super) obstacle: Option<&'static str>,
}

impl Job {
    /// Starts a worker, which stops early if the other end of `lifeline` is closed.
    pub(super) fn run_in_worker(&self, lifeline: &PipeReader) -> Report {
        self.ask_worker(lifeline).unwrap_or_else(|error| self.not_checked(error))
    }

    fn ask_worker(&self, lifeline: &PipeReader) -> Result<Report> {
        if let Some(obstacle) = self.obstacle {
            bail!(obstacle);
        }
        let mut worker = this_program()?;
        worker.args(["check-worker", &serde_json::to_string(&self.options)?]);
        worker.args(self.progress.then_some("--progress"));
        match &self.file {
            Some(file) => worker.arg("--file").arg(file),
            None => worker.arg("--").args(&self.command),
        };
        // What kills the checker's whole group must leave the worker to clean up.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut worker, 0);
        let output = worker.stdin(lifeline.try_clone()?).stderr(Stdio::inherit()).output()?;
        ensure!(
            output.status.success(),
            "the process that checked it ended with {}",
            output.status
        );
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    /// The worker's side. Prints the report as JSON.
    pub(super) fn work(self) -> Result<ExitCode> {
        interrupt::watch(())?;
        interrupt::watch_stdin();
        let report = self.check().unwrap_or_else(|error| self.not_checked(error));
        if let Some(status) = interrupt::status() {
            return Ok(status.into());
        }
        serde_json::to_writer(io::stdout().lock(), &report)?;
        Ok(ExitCode::SUCCESS)
    }

    fn check(&self) -> Result<Report> {
        let progress = progress_bar("cases", self.progress).with_message("starting");
        if let Some(file) = &self.file {
            let (trials, left_out) = solution::check(file, &self.options, &progress)?;
            return Ok(self.report(trials, left_out));
        }
        let (sandbox, task) = (&Sandbox::new(u64::MAX)?, self.options.question.into());
        let program = Program { command_line: &self.command, sandbox, task, function: None };
        Ok(self.report(vec![Trial::run(&program, self.options.timeout, &progress)], None))
    }

    fn not_checked(&self, error: Error) -> Report {
        let task = self.options.question.into();
        self.report(vec![Trial { function: None, task, cases: 0, result: Err(error) }], None)
    }

    fn report(&self, trials: Vec<Trial>, left_out: Option<String>) -> Report {
        let (file, playground) = (self.file.as_deref(), &self.options.playground);
        Verdict { file, playground, trials, left_out }.report()
    }
}

/// Drawn on standard error, and only if that is a terminal.
pub(super) fn progress_bar(unit: &'static str, is_wanted: bool) -> ProgressBar {
    if !is_wanted {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{spinner} {msg:9} {wide_bar} {human_pos} {prefix}");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message("checking")
        .with_prefix(unit)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
