//! The file that `--output` names. Without `--force`, it is only ever added to.
//!
//! Under `--resume`, rows are compared with what the file has, and are added once it runs out. So a
//! row that a kill has cut short gets its end, and another run's file stays as it is.

use std::{
    fs::{File, TryLockError},
    hash::Hasher,
    io::{self, BufRead, BufReader, Read, Seek, Write},
    mem,
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use twox_hash::XxHash3_64;

use super::{
    checkpoint::{Checkpoint, CheckpointFile, another_run},
    tally::Tally,
};

/// What to do with the rows that the file has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Earlier {
    Refuse,
    Replace,
    Resume,
}

pub(super) struct SavedRows {
    file: File,
    must_clear: bool,
    /// How many bytes of an earlier run are still to be compared.
    unchecked: u64,
    /// Has seen every byte that has been compared or written.
    hasher: XxHash3_64,
    checkpoint: Checkpoint,
    checkpoint_file: CheckpointFile,
}

impl SavedRows {
    /// `file` is open to add to, and under `--resume` to read.
    pub(super) fn new(file: File, path: &Path, earlier: Earlier, flags: String) -> Result<Self> {
        let is_locked = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        ensure!(!is_locked, "another run is writing it");
        let length = file.metadata()?.len();
        ensure!(
            length == 0 || earlier != Earlier::Refuse,
            "it is not empty: pass --resume to go on after its rows, or --force to replace them"
        );
        Ok(Self {
            file,
            must_clear: earlier == Earlier::Replace,
            unchecked: if earlier == Earlier::Resume { length } else { 0 },
            hasher: XxHash3_64::new(),
            checkpoint: Checkpoint { flags, ..Checkpoint::default() },
            checkpoint_file: CheckpointFile::beside(path)?,
        })
    }

    /// Passes over the rows that a checkpoint vouches for, and returns it.
    pub(super) fn skip_checked(&mut self) -> Result<&Checkpoint> {
        let has_rows = |it: &Checkpoint| (1..=self.unchecked).contains(&it.output_length);
        if let Some(found) = self.checkpoint_file.read().filter(has_rows) {
            let hasher = hash((&self.file).take(found.output_length))?;
            if hasher.finish() == found.output_hash {
                let evidence = format!("that run had {}", found.flags);
                ensure!(found.flags == self.checkpoint.flags, another_run(&evidence));
                self.unchecked -= found.output_length;
                (self.hasher, self.checkpoint) = (hasher, found);
            } else {
                self.file.rewind()?;
            }
        }
        Ok(&self.checkpoint)
    }

    /// `tally` counts all rows so far, those in `text` too.
    pub(super) fn write(&mut self, text: &[u8], tally: &Tally) -> Result<()> {
        let (old, new) = text.split_at(self.unchecked.min(text.len() as u64) as usize);
        self.compare(old)?;
        self.append(new).context("cannot write the answers")?;
        self.hasher.write(text);
        self.checkpoint.output_length += text.len() as u64;
        // While rows are unchecked, the file may be another run's, whose checkpoint must stay.
        if self.unchecked == 0 && tally.questions > 0 {
            self.checkpoint.output_hash = self.hasher.finish();
            self.checkpoint.tally.clone_from(tally);
            // A folder that takes no new file costs only time, at the next `--resume`.
            _ = self.checkpoint_file.write(&self.checkpoint);
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        ensure!(self.unchecked == 0, another_run("it has more rows than there are questions"));
        self.checkpoint_file.remove();
        Ok(())
    }

    fn compare(&mut self, expected: &[u8]) -> Result<()> {
        let mut found = vec![0; expected.len()];
        self.file.read_exact(&mut found)?;
        self.unchecked -= found.len() as u64;
        let Some(same) = found.iter().zip(expected).position(|(a, b)| a != b) else {
            return Ok(());
        };
        self.file.rewind()?;
        let before = (&self.file).take(self.checkpoint.output_length + same as u64);
        // The `?` stands for the byte that differs, so that its line is counted even if it starts there.
        let line = BufReader::new(before.chain(&b"?"[..])).split(b'\n').count();
        bail!(another_run(&format!("its line {line} is not what this run writes there")))
    }

    fn append(&mut self, text: &[u8]) -> io::Result<()> {
        if mem::take(&mut self.must_clear) {
            self.file.set_len(0)?;
        }
        self.file.write_all(text)
    }
}

fn hash(bytes: impl Read) -> io::Result<XxHash3_64> {
    let (mut bytes, mut hasher) = (BufReader::new(bytes), XxHash3_64::new());
    while let length @ 1.. = bytes.fill_buf()?.len() {
        hasher.write(bytes.buffer());
        bytes.consume(length);
    }
    Ok(hasher)
}
