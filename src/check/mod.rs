//! `check`: tries a solution on many cases, and shows the smallest on which it is wrong.
//!
//! This runs users' code unconfined, so nothing here may be reachable from the server.

mod answer;
mod descendants;
mod drawing;
mod excerpt;
mod folder;
pub(crate) mod generate;
mod interrupt;
mod language;
mod process;
mod program;
mod report;
mod search;
mod shrink;
mod solution;

use std::{
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use self::{
    answer::Task,
    generate::{LEETCODE_NODES, Question, SMALL_NODES},
    program::{Fault, Program},
    report::Verdict,
    search::{Failure, Search},
    solution::Solution,
};

const LARGER_CASES: u64 = 5000;
const WRONG: u8 = 1;
const NOT_CHECKED: u8 = 2;

pub(crate) struct Check {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) command: Vec<OsString>,
    pub(crate) question: Question,
    pub(crate) timeout: Duration,
    pub(crate) json: bool,
    /// Where `treegame serve` listens by default.
    pub(crate) playground: &'static str,
}

impl Check {
    pub(crate) fn run(self) -> ExitCode {
        let status = self.check_all().unwrap_or_else(|error| {
            _ = writeln!(io::stderr(), "treegame: {error:#}");
            NOT_CHECKED
        });
        interrupt::status().unwrap_or(status).into()
    }

    fn check_all(&self) -> Result<u8> {
        if self.question != Question::Win && !self.files.is_empty() {
            bail!(
                "--question is for a program that is given as `-- COMMAND`: \
                 a file is asked whatever its functions answer"
            );
        }
        interrupt::watch()?;
        let files = folder::solutions(&self.files)?;
        let is_list = files.len() > 1 || files != self.files;
        let mut files: Vec<_> = files.iter().map(|file| Some(file.as_path())).collect();
        if files.is_empty() {
            files.push(None);
        }
        let mut status = 0;
        for file in files {
            let verdict = self.judge(file);
            if interrupt::status().is_some() {
                break;
            }
            status = status.max(match verdict.result {
                Ok(None) => 0,
                Ok(Some(_)) => WRONG,
                Err(_) => NOT_CHECKED,
            });
            match self.print(&verdict, is_list) {
                // The status still matters to a caller who has read enough.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
                printed => printed?,
            }
        }
        Ok(status)
    }

    /// Checks a file, or else the command.
    fn judge<'a>(&self, file: Option<&'a Path>) -> Verdict<'a> {
        let (task, functions) = (self.question.into(), Vec::new());
        let mut verdict = Verdict {
            file,
            playground: self.playground,
            functions,
            task,
            cases: 0,
            result: Ok(None),
        };
        let progress = progress_bar();
        verdict.result = match file {
            Some(file) => self.check_file(file, &mut verdict, &progress),
            None => self.check_command(&mut verdict, &progress),
        };
        verdict
    }

    fn check_file(
        &self,
        file: &Path,
        verdict: &mut Verdict,
        progress: &ProgressBar,
    ) -> Result<Option<Failure>> {
        let solution = Solution::load(file, self.timeout)?;
        for target in &solution.targets {
            verdict.functions.push(target.clone());
            let Some(failure) = self.search(&solution.program(target), verdict, progress)? else {
                continue;
            };
            return match (&failure.miss.fault, solution.failed_import) {
                (Fault::Ended(_), Some(error)) => Err(error),
                _ => Ok(Some(failure)),
            };
        }
        Ok(None)
    }

    fn check_command(
        &self,
        verdict: &mut Verdict,
        progress: &ProgressBar,
    ) -> Result<Option<Failure>> {
        let (folder, task) = (solution::temporary_folder()?, Task::from(self.question));
        let program =
            Program { command_line: &self.command, harnessed: None, folder: folder.path(), task };
        self.search(&program, verdict, progress)
    }

    /// Tries a program on all the cases of its task, and counts them in the verdict if it passes.
    fn search(
        &self,
        program: &Program,
        verdict: &mut Verdict,
        progress: &ProgressBar,
    ) -> Result<Option<Failure>> {
        let question = program.task.question();
        let small = question.every_case(1..=SMALL_NODES, 0);
        let larger = question.random_cases(SMALL_NODES + 1..=LEETCODE_NODES, LARGER_CASES, None, 0);
        let cases = Vec::from_iter(small.chain(larger));
        progress.set_position(0);
        progress.set_length(cases.len() as u64);

        verdict.task = program.task;
        let failure =
            Search { program, timeout: self.timeout }.smallest_failure(&cases, progress)?;
        if failure.is_none() {
            verdict.cases += cases.len();
        }
        Ok(failure)
    }

    fn print(&self, verdict: &Verdict, is_list: bool) -> io::Result<()> {
        let out = &mut io::stdout().lock();
        match &verdict.result {
            _ if self.json => verdict.json(out),
            _ if is_list => verdict.line(out),
            Ok(_) => verdict.page(out),
            Err(_) => verdict.page(&mut io::stderr()),
        }
    }
}

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg:9} {wide_bar} {human_pos} cases");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message("starting")
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
