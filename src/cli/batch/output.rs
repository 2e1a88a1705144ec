//! Where the rows go, and the count of them.

use std::{
    fs::{File, TryLockError},
    io::{self, IsTerminal, Write},
    mem,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use indicatif::{HumanCount, ProgressBar};

use super::rows::{Rows, Tally};
use crate::cli::names::printable;

pub(super) struct Output {
    /// Standard output where absent.
    file: Option<File>,
    /// Waits for the first rows, so that input that is refused whole prints nothing.
    header: Vec<u8>,
    tally: Tally,
    progress: ProgressBar,
}

/// Opens a file to add to, and empties it unless the run `resumes`. The lock keeps a second run from
/// mixing its rows in.
pub(super) fn open(path: &Path, resumes: bool) -> Result<File> {
    let file = File::options().create(true).append(true).read(resumes).open(path)?;
    if !file.metadata()?.is_file() {
        ensure!(!resumes, "--resume needs it to be a regular file");
        return Ok(file);
    }
    ensure!(!matches!(file.try_lock(), Err(TryLockError::WouldBlock)), "another run is writing it");
    if !resumes {
        file.set_len(0)?;
    }
    Ok(file)
}

impl Output {
    /// Goes on after the rows that `tally` counts.
    pub(super) fn new(
        file: Option<File>,
        header: Vec<u8>,
        tally: Tally,
        progress: ProgressBar,
    ) -> Self {
        let header = if tally.questions == 0 { header } else { Vec::new() };
        Self { file, header, tally, progress }
    }

    pub(super) fn tally(&self) -> Tally {
        self.tally
    }

    pub(super) fn write(&mut self, rows: Rows) -> Result<()> {
        for text in [mem::take(&mut self.header), rows.text] {
            self.put(&text).context("cannot write the answers")?;
        }
        self.tally.add(rows.tally);
        self.progress.set_message(HumanCount(self.tally.questions).to_string());
        Ok(())
    }

    fn put(&mut self, text: &[u8]) -> io::Result<()> {
        if let Some(file) = &mut self.file {
            return file.write_all(text);
        }
        let mut out = io::stdout().lock();
        if out.is_terminal() {
            // CSV has no escapes of its own for what would command a terminal.
            let text = String::from_utf8_lossy(text);
            let print = |line| writeln!(out, "{}", printable(line));
            self.progress.suspend(|| text.lines().try_for_each(print))?;
        } else {
            out.write_all(text)?;
        }
        out.flush()
    }
}
