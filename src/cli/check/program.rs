//! One run of the program under test: cases in, and the first that it gets wrong out.
//!
//! The cases are a file, so no program can block on a full pipe or wait for more. A command has it
//! as standard input, in JSON, and all that it prints on standard output is answers.
//!
//! A harness opens `cases`, whose lines hold `n`, `x` and the level order with 0 for null. It says
//! `@treegame ready` once the solution has loaded, and then `@treegame ANSWER` for each case, each
//! at once and on a line of its own. All other output is the solution's.

use std::{
    ffi::OsString,
    fs::File,
    io::{BufWriter, Write},
    path::Path,
    process::{Command, ExitStatus},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use indicatif::ProgressBar;
use tempfile::TempDir;

use super::{
    answer::{Answer, Oracle},
    excerpt::Excerpt,
    language::{Language, in_folder},
    process::{Event, Process, Stderr},
};
use crate::cli::{
    generate::{Case, Question, shapes},
    names::printable,
};

const MARK: &str = "@treegame ";
/// The time for a harness to load, beyond the timeout.
const START_TIME: Duration = Duration::from_secs(10);

pub(super) struct Program {
    command_line: Vec<OsString>,
    /// Absent for a command.
    harnessed: Option<Harnessed>,
    folder: TempDir,
    pub(super) question: Question,
}

struct Harnessed {
    language: Language,
    /// The solution's file, as the user named it.
    name: String,
}

/// Where a run went wrong.
pub(super) struct Miss {
    /// The place of the first case without a right answer, or else of the last case.
    pub(super) at: usize,
    pub(super) fault: Fault,
    /// Whether the fault came after a right answer to every case.
    pub(super) has_answered: bool,
    /// The program's errors and debugging prints.
    pub(super) printed: String,
}

pub(super) enum Fault {
    Wrong(Answer),
    Unreadable(String),
    Ended(ExitStatus),
    TimedOut(Duration),
}

impl Program {
    pub(super) fn from_file(file: &Path) -> Result<Self> {
        let (language, folder) = (Language::of(file)?, folder()?);
        let harnessed = Harnessed { language, name: printable(&file.to_string_lossy()).into() };
        let command_line = language
            .build(file, folder.path())
            .map_err(|error| anyhow!(harnessed.rename(&format!("{error:#}"))))?;
        Ok(Self { command_line, harnessed: Some(harnessed), folder, question: Question::Win })
    }

    pub(super) fn from_command(command_line: &[OsString], question: Question) -> Result<Self> {
        Ok(Self { command_line: command_line.into(), harnessed: None, folder: folder()?, question })
    }

    /// Whether answers that it has found may be lost in a crash, or held back during a hang.
    pub(super) fn may_buffer(&self) -> bool {
        self.harnessed.is_none()
    }

    /// Runs a new process on one case or more, and gives it `timeout` for each answer.
    pub(super) fn run(
        &self,
        cases: &[Case],
        timeout: Duration,
        progress: &ProgressBar,
    ) -> Result<Option<Miss>> {
        let mut process = self.start(cases, timeout)?;
        let miss = |process: Process, at, fault, has_answered| {
            Ok(Some(Miss { at, fault, has_answered, printed: self.printed(process) }))
        };
        for (at, case) in cases.iter().enumerate() {
            let fault = match self.next_answer(&mut process, timeout)? {
                Ok(answer) if Oracle::new(case).accepts(answer, self.question) => {
                    if self.harnessed.is_some() {
                        process.printed = Excerpt::default();
                    }
                    progress.inc(1);
                    continue;
                }
                Ok(answer) => Fault::Wrong(answer),
                Err(fault) => fault,
            };
            return miss(process, at, fault, false);
        }
        if self.harnessed.is_some() {
            return Ok(None);
        }
        match self.next_line(&mut process, timeout)? {
            Err(Fault::Ended(status)) if status.success() => Ok(None),
            Err(fault) => miss(process, cases.len() - 1, fault, true),
            Ok(line) => miss(process, cases.len() - 1, Fault::Unreadable(line), true),
        }
    }

    fn start(&self, cases: &[Case], timeout: Duration) -> Result<Process> {
        let file = self.folder.path().join("cases");
        self.write(cases, &file).with_context(|| format!("cannot write {}", file.display()))?;
        let (program, arguments) = (&self.command_line[0], &self.command_line[1..]);
        if self.harnessed.is_none() {
            let mut command = Command::new(program);
            command.args(arguments).stdin(File::open(file)?);
            return Process::start(command, Stderr::Apart);
        }
        let mut command = in_folder(program, self.folder.path());
        command.args(arguments);
        let mut process = Process::start(command, Stderr::Merged)?;
        match self.next_line(&mut process, timeout + START_TIME)? {
            Ok(_ready) => Ok(process),
            Err(Fault::Ended(status)) => match self.printed(process) {
                printed if printed.is_empty() => bail!("it ends while loading, with {status}"),
                printed => bail!("it does not load:\n{printed}"),
            },
            Err(_) => bail!("it does not finish loading:\n{}", self.printed(process)),
        }
    }

    fn write(&self, cases: &[Case], file: &Path) -> Result<()> {
        let mut out = BufWriter::new(File::create(file)?);
        for case in cases {
            if self.harnessed.is_some() {
                write!(out, "{} {}", case.n(), case.x().unwrap_or(0))?;
                for entry in shapes::level_order(&case.uplinks) {
                    write!(out, " {}", entry.map_or(0, |node| case.values[node]))?;
                }
                writeln!(out)?;
            } else {
                writeln!(out, "{case}")?;
            }
        }
        Ok(out.flush()?)
    }

    fn next_answer(
        &self,
        process: &mut Process,
        timeout: Duration,
    ) -> Result<Result<Answer, Fault>> {
        let line = self.next_line(process, timeout)?;
        Ok(line.and_then(|line| Answer::read(&line, self.question).ok_or(Fault::Unreadable(line))))
    }

    /// The next line that is meant for us, or the fault that came in its place.
    fn next_line(&self, process: &mut Process, timeout: Duration) -> Result<Result<String, Fault>> {
        let deadline = Instant::now() + timeout;
        loop {
            match process.next(deadline)? {
                Event::Line(line) if line.is_empty() => {}
                Event::Line(line) if self.harnessed.is_none() => return Ok(Ok(line)),
                Event::Line(line) => match line.strip_prefix(MARK) {
                    Some(said) => return Ok(Ok(said.into())),
                    None => process.printed.push(line),
                },
                Event::Ended(status) => return Ok(Err(Fault::Ended(status))),
                Event::TimedOut => return Ok(Err(Fault::TimedOut(timeout))),
            }
        }
    }

    fn printed(&self, process: Process) -> String {
        let text = process.stop().to_string();
        self.harnessed.as_ref().map(|it| it.rename(&text)).unwrap_or(text)
    }
}

impl Harnessed {
    /// Makes a toolchain's message speak of the user's file rather than of its copy.
    fn rename(&self, message: &str) -> String {
        message.replace(self.language.file_name(), &self.name)
    }
}

fn folder() -> Result<TempDir> {
    TempDir::with_prefix("treegame-check-").context("cannot make a temporary folder")
}
