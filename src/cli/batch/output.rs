//! Where the rows go, and the count of them.

use std::{
    fs::{File, TryLockError},
    io::{self, IsTerminal, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use indicatif::{HumanCount, ProgressBar};

use super::rows::{Rows, Tally};
use crate::cli::names::printable;

const CANNOT_WRITE: &str = "cannot write the answers";

pub(super) struct Output {
    /// Standard output where absent.
    file: Option<File>,
    /// Waits for the first rows, so that a run that fails before them prints and replaces nothing.
    header: Option<Vec<u8>>,
    tally: Tally,
    progress: ProgressBar,
}

/// Opens a file to add to. The lock keeps a second run from mixing its rows in.
pub(super) fn open(path: &Path, resumes: bool) -> Result<File> {
    let file = File::options().create(true).append(true).read(resumes).open(path)?;
    if !file.metadata()?.is_file() {
        ensure!(!resumes, "--resume needs it to be a regular file");
        return Ok(file);
    }
    ensure!(!matches!(file.try_lock(), Err(TryLockError::WouldBlock)), "another run is writing it");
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
        Self { file, header: (tally.questions == 0).then_some(header), tally, progress }
    }

    pub(super) fn tally(&self) -> Tally {
        self.tally
    }

    pub(super) fn write(&mut self, rows: Rows) -> Result<()> {
        if rows.tally.questions > 0 {
            self.begin().and_then(|()| self.put(&rows.text)).context(CANNOT_WRITE)?;
        }
        self.tally.add(rows.tally);
        self.progress.set_message(HumanCount(self.tally.questions).to_string());
        Ok(())
    }

    /// Follows a run that got to its end. A table with no rows has its header too.
    pub(super) fn finish(mut self) -> Result<Tally> {
        self.begin().context(CANNOT_WRITE)?;
        Ok(self.tally)
    }

    /// Before the first rows, puts the header in place of what the file holds.
    fn begin(&mut self) -> io::Result<()> {
        let Some(header) = self.header.take() else { return Ok(()) };
        if let Some(file) = &self.file
            && file.metadata()?.is_file()
        {
            file.set_len(0)?;
        }
        self.put(&header)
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
