//! One solution's check, in a process of its own. Every process below a worker is the solution's or
//! its toolchain's, so all can be measured and killed while other checks go on.

use std::{
    ffi::OsString,
    io::{self, PipeReader},
    path::{Path, PathBuf},
    process::{ExitCode, Stdio},
    time::Duration,
};

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{
    generate::{LEETCODE_NODES, SMALL_NODES},
    interrupt,
    options::Options,
    program::{Fault, Program},
    report::{Report, Trial, Verdict},
    sandbox::Sandbox,
    search::Search,
    solution::Solution,
    system::this_program,
};

const LARGER_CASES: u64 = 5000;

/// A file to check, or else a command.
#[derive(Args)]
pub(crate) struct Job {
    #[arg(long, allow_hyphen_values = true)]
    pub(super) file: Option<PathBuf>,
    #[arg(last = true)]
    pub(super) command: Vec<OsString>,
    #[command(flatten)]
    pub(super) options: Options,
    /// Whether to draw a progress bar.
    #[arg(long)]
    pub(super) progress: bool,
}

impl Job {
    /// Starts a worker, which stops early if the other end of `lifeline` is closed.
    pub(super) fn run_in_worker(&self, lifeline: &PipeReader) -> Report {
        self.ask_worker(lifeline).unwrap_or_else(|error| self.not_checked(error).report())
    }

    fn ask_worker(&self, lifeline: &PipeReader) -> Result<Report> {
        let Options { question, timeout, memory, unconfined, playground } = &self.options;
        let question = question.to_possible_value().expect("each question has a name");
        let mut worker = this_program()?;
        worker.args([
            "check-worker",
            "--question",
            question.get_name(),
            "--playground",
            playground,
        ]);
        worker.args([format!("--timeout={}ns", timeout.as_nanos()), format!("--memory={memory}")]);
        worker.args(unconfined.then_some("--unconfined"));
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
        let progress = progress_bar("cases", self.progress).with_message("starting");
        let verdict = match &self.file {
            Some(file) => self.check_file(file, &progress),
            None => self.check_command(&progress),
        };
        let report = verdict.unwrap_or_else(|error| self.not_checked(error)).report();
        if let Some(status) = interrupt::status() {
            return Ok(status.into());
        }
        serde_json::to_writer(io::stdout().lock(), &report)?;
        Ok(ExitCode::SUCCESS)
    }

    fn check_file(&self, file: &Path, progress: &ProgressBar) -> Result<Verdict<'_>> {
        let mut solution = Solution::load(file, &self.options)?;
        let mut trials = Vec::new();
        for target in &solution.targets {
            let mut trial = self.try_program(&solution.program(target), progress);
            trial.function = Some(target.clone());
            if let Ok(Some(failure)) = &trial.result {
                trial.hint = solution.hint(&failure.miss);
                if let (Fault::Ended(_), Some(error)) =
                    (&failure.miss.fault, &solution.failed_import)
                {
                    return Err(anyhow!("{error:#}"));
                }
            }
            trials.push(trial);
        }
        Ok(self.verdict(trials, solution.left_out.take()))
    }

    fn check_command(&self, progress: &ProgressBar) -> Result<Verdict<'_>> {
        let (sandbox, task) = (&Sandbox::unconfined()?, self.options.question.into());
        let program = Program { command_line: &self.command, harnessed: None, sandbox, task };
        Ok(self.verdict(vec![self.try_program(&program, progress)], None))
    }

    /// Tries a program on all the cases of its task.
    fn try_program(&self, program: &Program, progress: &ProgressBar) -> Trial {
        let question = program.task.question();
        let small = question.every_case(1..=SMALL_NODES, 0);
        let larger = question.random_cases(SMALL_NODES + 1..=LEETCODE_NODES, LARGER_CASES, None, 0);
        let cases = Vec::from_iter(small.chain(larger));
        progress.set_position(0);
        progress.set_length(cases.len() as u64);
        let search = Search { program, timeout: self.options.timeout };
        let result = search.smallest_failure(&cases, progress);
        Trial { function: None, task: program.task, cases: cases.len(), result, hint: None }
    }

    fn not_checked(&self, error: anyhow::Error) -> Verdict<'_> {
        let task = self.options.question.into();
        self.verdict(
            vec![Trial { function: None, task, cases: 0, result: Err(error), hint: None }],
            None,
        )
    }

    fn verdict(&self, trials: Vec<Trial>, left_out: Option<String>) -> Verdict<'_> {
        let (file, playground) = (self.file.as_deref(), &self.options.playground);
        Verdict { file, playground, trials, left_out }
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
