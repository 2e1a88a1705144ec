//! One run of the program under test: cases in, and the first that it gets wrong out.
//!
//! The cases are a file, so no program can block on a full pipe or wait for more. A command has it
//! as standard input, in JSON, and all that it prints on standard output is answers. A harness keeps
//! to the protocol in `language`.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;

use super::{
    answer::{Answer, Oracle, Task},
    excerpt::Excerpt,
    generate::Case,
    language::{Harness, Target},
    process::{End, Process, Stderr},
    sandbox::{Role, Sandbox},
};

const MARK: &str = "@treegame ";
/// The time for a harness to load, beyond the timeout.
const START_TIME: Duration = Duration::from_secs(10);

pub(super) struct Program<'a> {
    pub(super) command_line: &'a [OsString],
    pub(super) sandbox: &'a Sandbox,
    pub(super) task: Task,
    /// Absent for a command.
    pub(super) function: Option<(&'a Harness, &'a Target)>,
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
    /// A way in which it is run here that its author may not expect, and that may be the cause.
    pub(super) hint: Option<&'static str>,
}

pub(super) enum Fault {
    Wrong(Answer),
    Unreadable(String),
    Ended(End),
}

impl Miss {
    pub(super) fn is_crash(&self) -> bool {
        matches!(self.fault, Fault::Ended(End::Exited(_)))
    }

    pub(super) fn is_timeout(&self) -> bool {
        matches!(self.fault, Fault::Ended(End::TimedOut(_)))
    }
}

impl<'a> Program<'a> {
    pub(super) fn function(harness: &'a Harness, target: &'a Target) -> Self {
        let Harness { command_line, sandbox, .. } = harness;
        Self { command_line, sandbox, task: target.form.task, function: Some((harness, target)) }
    }

    /// Runs a new process on one case or more, and gives it `timeout` for each answer.
    pub(super) fn run(
        &self,
        cases: &[Case],
        timeout: Duration,
        progress: &ProgressBar,
    ) -> Result<Option<Miss>> {
        let mut process = self.start(cases, timeout)?;
        for (at, case) in cases.iter().enumerate() {
            let fault = match self.next_line(&mut process, timeout)? {
                Ok(line) => match Answer::read(&line, self.task) {
                    Some(answer) if Oracle::new(case).accepts(answer, self.task) => {
                        // Only a harness prints in order with its answers.
                        if self.function.is_some() {
                            process.printed = Excerpt::default();
                        }
                        progress.inc(1);
                        continue;
                    }
                    Some(answer) => Fault::Wrong(answer),
                    None => Fault::Unreadable(line),
                },
                Err(end) => Fault::Ended(end),
            };
            return self.miss(process, at, fault).map(Some);
        }
        if self.function.is_some() {
            return Ok(None);
        }
        let fault = match self.next_line(&mut process, timeout)? {
            Err(End::Exited(status)) if status.success() => return Ok(None),
            Err(end) => Fault::Ended(end),
            Ok(line) => Fault::Unreadable(line),
        };
        Ok(Some(Miss { has_answered: true, ..self.miss(process, cases.len() - 1, fault)? }))
    }

    /// Fails unless a harness gets as far as its first case.
    pub(super) fn start(&self, cases: &[Case], timeout: Duration) -> Result<Process<'a>> {
        let Self { sandbox, command_line, .. } = *self;
        sandbox.sweep();
        let file = sandbox.folder().join("cases");
        self.write(cases, &file).with_context(|| format!("cannot write {}", file.display()))?;
        let Some((_, target)) = self.function else {
            let mut command = Command::new(&command_line[0]);
            command.args(&command_line[1..]).stdin(File::open(file)?);
            return Process::start(command, Stderr::Apart, sandbox, sandbox.limit);
        };
        let mut command = sandbox.command(Role::Solution, &command_line[0])?;
        command.args(&command_line[1..]).env("TREEGAME_FUNCTION", &target.name);
        command.env("TREEGAME_ARGUMENTS", target.form.arguments.join(" "));
        let mut process = Process::start(command, Stderr::Merged, sandbox, sandbox.limit)?;
        let Err(end) = self.next_line(&mut process, timeout + START_TIME)? else {
            return Ok(process);
        };
        let Miss { fault, printed, .. } = self.miss(process, 0, Fault::Ended(end))?;
        match fault {
            Fault::Ended(End::OverLimit(excess)) => bail!("it {excess} while loading (--memory)"),
            Fault::Ended(End::Exited(status)) if printed.is_empty() => {
                bail!("it ends while loading, with {status}")
            }
            Fault::Ended(End::Exited(_)) => {
                let hint =
                    sandbox.hint(&printed).map_or(String::new(), |hint| format!(" ({hint})"));
                bail!("it does not load{hint}:\n{printed}")
            }
            _ => bail!("it does not finish loading:\n{printed}"),
        }
    }

    fn write(&self, cases: &[Case], file: &Path) -> io::Result<()> {
        // A link that an earlier run has left must never be followed.
        let mut out = BufWriter::new(File::create_new(file)?);
        for case in cases {
            match self.function {
                Some(_) => writeln!(out, "{}", for_harness(case))?,
                None => writeln!(out, "{case}")?,
            }
        }
        out.flush()
    }

    /// The next line that is meant for the checker.
    fn next_line(&self, process: &mut Process, timeout: Duration) -> Result<Result<String, End>> {
        process.allow(timeout);
        loop {
            match (process.next()?, self.function) {
                (Ok(line), _) if line.is_empty() => {}
                (Ok(line), Some((harness, _))) => match line.strip_prefix(MARK) {
                    Some(said) => return Ok(Ok(said.into())),
                    None if harness.is_noise(&line) => {}
                    None => process.printed.push(line),
                },
                (next, _) => return Ok(next),
            }
        }
    }

    /// Fails where a solution crashed for want of a library, since it may well be right.
    fn miss(&self, process: Process, at: usize, fault: Fault) -> Result<Miss> {
        let printed = process.stop().to_string();
        let mut miss = Miss { at, fault, has_answered: false, printed, hint: None };
        if let Some((harness, _)) = self.function {
            miss.printed = harness.rename(&miss.printed);
            if miss.is_crash() {
                harness.ensure_nothing_missing(&miss.printed)?;
                miss.hint = self.sandbox.hint(&miss.printed);
            }
            miss.hint = miss.hint.or_else(|| harness.hint(&miss.printed));
        }
        Ok(miss)
    }
}

/// The root and x, and then the left child, right child and parent of each value, with 0 for none.
fn for_harness(case: &Case) -> String {
    let mut links = vec![[0; 3]; case.n()];
    for (&child, &(parent, is_right)) in case.values[1..].iter().zip(&case.uplinks) {
        let parent = case.values[parent];
        links[parent as usize - 1][usize::from(is_right)] = child;
        links[child as usize - 1][2] = parent;
    }
    let (mut line, mut digits) =
        (format!("{} {}", case.values[0], case.x().unwrap_or(0)), itoa::Buffer::new());
    for &link in links.as_flattened() {
        line.extend([" ", digits.format(link)]);
    }
    line
}
