//! One run of the program under test: cases in, and the first that it gets wrong out.
//!
//! The cases are a file, so no program can block on a full pipe or wait for more. A command has it
//! as standard input, in JSON, and all that it prints on standard output is answers.
//!
//! A harness keeps to the protocol in `language`.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{BufWriter, Write},
    path::Path,
    process::{Command, ExitStatus},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use bytesize::ByteSize;
use indicatif::ProgressBar;

use super::{
    answer::{Answer, Oracle, Task},
    excerpt::Excerpt,
    language::{Language, Target},
    process::{Event, Process, Stderr},
    sandbox::{Role, Sandbox},
};
use crate::check::generate::Case;

const MARK: &str = "@treegame ";
/// The time for a harness to load, beyond the timeout.
const START_TIME: Duration = Duration::from_secs(10);

pub(super) struct Program<'a> {
    pub(super) command_line: &'a [OsString],
    /// Absent for a command.
    pub(super) harnessed: Option<Harnessed<'a>>,
    pub(super) sandbox: &'a Sandbox,
    pub(super) task: Task,
}

pub(super) struct Harnessed<'a> {
    pub(super) language: &'a Language,
    /// The solution's file, as the user named it.
    pub(super) file: &'a str,
    pub(super) text: &'a str,
    pub(super) target: &'a Target,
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
    OutOfMemory(ByteSize),
}

impl Program<'_> {
    /// Fails unless a harness gets as far as its first case.
    pub(super) fn load(&self, timeout: Duration) -> Result<()> {
        self.start(&[], timeout).map(drop)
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
            let printed = self.printed(process);
            if let Fault::Ended(_) = fault {
                self.ensure_nothing_missing(&printed)?;
            }
            Ok(Some(Miss { at, fault, has_answered, printed }))
        };
        for (at, case) in cases.iter().enumerate() {
            let fault = match self.next_answer(&mut process, timeout)? {
                Ok(answer) if Oracle::new(case).accepts(answer, self.task) => {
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
        let file = self.sandbox.folder().join("cases");
        self.write(cases, &file).with_context(|| format!("cannot write {}", file.display()))?;
        let (program, arguments) = (&self.command_line[0], &self.command_line[1..]);
        let Some(Harnessed { target, .. }) = self.harnessed else {
            let mut command = Command::new(program);
            command.args(arguments).stdin(File::open(file)?);
            return Process::start(command, Stderr::Apart, self.sandbox.memory);
        };
        let mut command = self.sandbox.command(Role::Solution, program)?;
        command.args(arguments).env("TREEGAME_FUNCTION", &target.name);
        command.env("TREEGAME_ARGUMENTS", target.form.arguments.join(" "));
        let mut process = Process::start(command, Stderr::Merged, self.sandbox.memory)?;
        match self.next_line(&mut process, timeout + START_TIME)? {
            Ok(_ready) => Ok(process),
            Err(Fault::Ended(status)) => match self.printed(process) {
                printed if printed.is_empty() => bail!("it ends while loading, with {status}"),
                printed => {
                    self.ensure_nothing_missing(&printed)?;
                    let hint = self.sandbox.hint(&printed).map(|hint| format!(" ({hint})"));
                    bail!("it does not load{}:\n{printed}", hint.unwrap_or_default())
                }
            },
            Err(Fault::OutOfMemory(most)) => bail!("it takes over {most} while loading (--memory)"),
            Err(_) => bail!("it does not finish loading:\n{}", self.printed(process)),
        }
    }

    fn write(&self, cases: &[Case], file: &Path) -> Result<()> {
        // An earlier run may have left a link here, to a file that only the checker can write.
        _ = fs::remove_file(file);
        let mut out = BufWriter::new(File::create_new(file)?);
        for case in cases {
            if self.harnessed.is_some() {
                write!(out, "{} {}", case.values[0], case.x().unwrap_or(0))?;
                for [left, right, parent] in links(case) {
                    write!(out, " {left} {right} {parent}")?;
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
        Ok(line.and_then(|line| Answer::read(&line, self.task).ok_or(Fault::Unreadable(line))))
    }

    /// The next line that is meant for us, or the fault that came in its place.
    fn next_line(&self, process: &mut Process, timeout: Duration) -> Result<Result<String, Fault>> {
        process.allow(timeout);
        loop {
            match process.next()? {
                Event::Line(line) if line.is_empty() => {}
                Event::Line(line) => match (&self.harnessed, line.strip_prefix(MARK)) {
                    (None, _) => return Ok(Ok(line)),
                    (_, Some(said)) => return Ok(Ok(said.into())),
                    (Some(it), _) if (it.language.is_noise)(&line) => {}
                    _ => process.printed.push(line),
                },
                Event::Ended(status) => return Ok(Err(Fault::Ended(status))),
                Event::OutOfMemory => {
                    return Ok(Err(Fault::OutOfMemory(ByteSize(self.sandbox.memory))));
                }
                Event::TimedOut => return Ok(Err(Fault::TimedOut(timeout))),
            }
        }
    }

    fn printed(&self, process: Process) -> String {
        let text = process.stop().to_string();
        self.harnessed
            .as_ref()
            .map(|it| it.language.rename(&text, it.file, self.sandbox))
            .unwrap_or(text)
    }

    /// A solution that ends for want of a library, or of another version of its language, may well be right.
    fn ensure_nothing_missing(&self, printed: &str) -> Result<()> {
        match self.harnessed.as_ref().and_then(|it| it.language.missing(it.text, printed)) {
            Some(missing) => bail!("it needs {missing}:\n{printed}"),
            None => Ok(()),
        }
    }
}

/// The left child, right child and parent of each value from 1 up, with 0 for none.
fn links(case: &Case) -> Vec<[i64; 3]> {
    let mut links = vec![[0; 3]; case.n()];
    for (&child, &(parent, is_right)) in case.values[1..].iter().zip(&case.uplinks) {
        let parent = case.values[parent];
        links[parent as usize - 1][usize::from(is_right)] = child;
        links[child as usize - 1][2] = parent;
    }
    links
}
