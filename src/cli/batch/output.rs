//! Where the rows go, and the count of them.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use indicatif::{HumanCount, ProgressBar};

use super::{rows::Rows, saved::SavedRows, tally::Tally};
use crate::printable::printable;

pub(super) enum Sink {
    StandardOutput,
    /// A pipe or a device that `--output` names.
    Stream(std::fs::File),
    File(Box<SavedRows>),
}

pub(super) struct Output {
    sink: Sink,
    /// Waits for the first rows, so that a run that fails before them prints and replaces nothing.
    header: Option<Vec<u8>>,
    tally: Tally,
    progress: ProgressBar,
}

impl Output {
    /// Goes on after the rows that `tally` counts.
    pub(super) fn new(sink: Sink, header: Vec<u8>, tally: Tally, progress: ProgressBar) -> Self {
        Self { sink, header: (tally.questions == 0).then_some(header), tally, progress }
    }

    pub(super) fn questions(&self) -> u64 {
        self.tally.questions
    }

    pub(super) fn write(&mut self, rows: Rows) -> Result<()> {
        if rows.tally.questions > 0 {
            self.begin()?;
            self.tally.add(rows.tally);
            self.put(&rows.text)?;
            self.progress.set_message(HumanCount(self.tally.questions).to_string());
        }
        Ok(())
    }

    /// Follows a run that got to its end. A table with no rows has its header too.
    pub(super) fn finish(mut self) -> Result<Tally> {
        self.begin()?;
        if let Sink::File(file) = self.sink {
            file.finish()?;
        }
        Ok(self.tally)
    }

    fn begin(&mut self) -> Result<()> {
        self.header.take().map_or(Ok(()), |header| self.put(&header))
    }

    fn put(&mut self, text: &[u8]) -> Result<()> {
        let written = match &mut self.sink {
            Sink::File(file) => return file.write(text, &self.tally),
            Sink::Stream(stream) => stream.write_all(text),
            Sink::StandardOutput => self.print(text),
        };
        written.context("cannot write the answers")
    }

    fn print(&self, text: &[u8]) -> io::Result<()> {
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
