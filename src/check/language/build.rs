//! What every language needs in order to build: a folder, its toolchain, and a way to run that.

use std::{
    env, fs,
    ops::Range,
    path::{self, Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, bail};

use super::{entry::Entry, outline::Outline, source::Source};
use crate::check::{
    process::{End, Process, Stderr},
    sandbox::{Role, Sandbox},
};

const COMPILE_TIMEOUT: Duration = Duration::from_secs(120);
const START_TIMEOUT: Duration = Duration::from_secs(3);
/// Without a limit, `#include "/dev/zero"` would have a compiler take all the machine's memory.
const COMPILER_MEMORY: u64 = 2 << 30;

pub(super) struct Build<'a> {
    pub(super) source: &'a Source,
    pub(super) outline: &'a Outline<'a>,
    /// One at least.
    pub(super) entries: &'a [Entry<'a>],
    pub(super) sandbox: &'a mut Sandbox,
}

impl Build<'_> {
    pub(super) fn write(&self, name: &str, text: &str) -> Result<()> {
        let file = self.sandbox.folder().join(name);
        fs::write(&file, text).with_context(|| format!("cannot write {}", file.display()))
    }

    pub(super) fn compiler(&self, program: &Path) -> Result<Command> {
        self.sandbox.command(Role::Compiler, program)
    }

    pub(super) fn compile(&self, command: Command) -> Result<()> {
        self.run(command, "it does not compile", COMPILE_TIMEOUT).map(drop)
    }

    /// Whether a program that holds none of the solution's code runs and ends well.
    pub(super) fn starts(&self, program: &Path) -> bool {
        self.compiler(program).and_then(|it| self.run(it, "it fails", START_TIMEOUT)).is_ok()
    }

    /// What a toolchain prints about itself. This runs with the user's own variables, so that a
    /// launcher such as pyenv's or rustup's says which installation it stands for.
    pub(super) fn ask(&self, program: &Path, arguments: &[&str]) -> Result<Vec<String>> {
        let mut command = self.sandbox.trusted(program);
        command.args(arguments);
        self.run(command, &format!("{} does not work", program.display()), COMPILE_TIMEOUT)
    }

    /// Returns the first lines that it printed.
    fn run(&self, command: Command, complaint: &str, timeout: Duration) -> Result<Vec<String>> {
        const KEPT_LINES: usize = 200;
        let limit = self.sandbox.limit.max(COMPILER_MEMORY);
        let mut tool = Process::start(command, Stderr::Merged, self.sandbox, limit)?;
        let mut lines = Vec::new();
        tool.allow(timeout);
        loop {
            match tool.next()? {
                Ok(line) => {
                    lines.extend((lines.len() < KEPT_LINES).then(|| line.clone()));
                    tool.printed.push(line);
                }
                Err(End::Exited(status)) if status.success() => return Ok(lines),
                Err(End::Exited(_)) => bail!("{complaint}:\n{}", tool.stop()),
                Err(End::OverLimit(excess)) => {
                    bail!("{complaint}: its toolchain {excess} (--memory)")
                }
                Err(End::TimedOut(_)) => bail!("{complaint} in {timeout:?}"),
            }
        }
    }

    /// Where a compiler is to leave the program.
    pub(super) fn executable(&self) -> PathBuf {
        self.sandbox.folder().join(format!("harness{}", env::consts::EXE_SUFFIX))
    }
}

/// The first of `names` that is on the PATH.
pub(super) fn find(toolchain: &str, names: &[&str]) -> Result<PathBuf> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let mut paths = names.iter().flat_map(|name| {
        folders.iter().map(move |folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX)))
    });
    match paths.find(|path| path.is_file()) {
        Some(path) => Ok(path::absolute(path)?),
        None => bail!("it needs {toolchain}, and there is no {} on the PATH", names.join(" or ")),
    }
}

/// The absolute paths among a toolchain's lines, which may hold its warnings too.
pub(super) fn paths<const N: usize>(lines: &[String]) -> Result<[PathBuf; N]> {
    let paths = Vec::from_iter(lines.iter().map(PathBuf::from).filter(|it| it.is_absolute()));
    paths.try_into().ok().context("its toolchain does not say where it is installed")
}

/// `text` with ranges of its bytes replaced. An edit that overlaps an earlier one is left out.
pub(super) fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut done) = (String::new(), 0);
    for (range, replacement) in edits {
        if let Some(kept) = text.get(done..range.start) {
            result.extend([kept, &replacement]);
            done = range.end;
        }
    }
    result + &text[done..]
}
