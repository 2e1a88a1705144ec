//! What every language needs in order to build: a folder, its toolchain, and a way to run that.

use std::{
    env,
    ffi::OsString,
    fs,
    ops::Range,
    path::{self, Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};

use super::{entry::Entry, outline::Outline, source::Source};
use crate::check::process::{Event, Process, Stderr};

const COMPILE_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct Build<'a> {
    pub(super) source: &'a Source,
    pub(super) outline: &'a Outline<'a>,
    /// One at least.
    pub(super) entries: &'a [Entry<'a>],
    /// A temporary one.
    pub(super) folder: &'a Path,
}

impl Build<'_> {
    pub(super) fn write(&self, name: &str, text: &str) -> Result<()> {
        let file = self.folder.join(name);
        fs::write(&file, text).with_context(|| format!("cannot write {}", file.display()))
    }

    pub(super) fn command(&self, program: &Path) -> Command {
        in_folder(program, self.folder)
    }

    /// Where a compiler is to leave the program.
    pub(super) fn executable(&self) -> PathBuf {
        self.folder.join(format!("harness{}", env::consts::EXE_SUFFIX))
    }
}

/// A command whose files, temporary ones included, land in `folder`.
pub(in crate::check) fn in_folder(program: impl Into<OsString>, folder: &Path) -> Command {
    let mut command = Command::new(program.into());
    command.current_dir(folder).env("TMPDIR", folder).stdin(Stdio::null());
    command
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

pub(super) fn compile(command: Command) -> Result<()> {
    let mut compiler = Process::start(command, Stderr::Merged)?;
    let deadline = Instant::now() + COMPILE_TIMEOUT;
    loop {
        match compiler.next(deadline)? {
            Event::Line(line) => compiler.printed.push(line),
            Event::Ended(status) if status.success() => return Ok(()),
            Event::Ended(_) => bail!("it does not compile:\n{}", compiler.stop()),
            Event::TimedOut => bail!("it did not compile in {COMPILE_TIMEOUT:?}"),
        }
    }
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
