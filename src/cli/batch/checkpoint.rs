//! How far a run has come, kept in a file beside its output until it has finished.
//!
//! It only saves work. Where it is missing, or does not describe the output, `--resume` answers the
//! questions again and compares the rows.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{chunk::Chunk, layout::Layout, tally::Tally};

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Checkpoint {
    /// The flags that decide what a row says.
    pub(super) flags: String,
    pub(super) tally: Tally,
    pub(super) output_length: u64,
    pub(super) output_hash: u64,
}

impl Checkpoint {
    /// Passes over the questions that are answered, and returns what is left of the last chunk read.
    pub(super) fn skip_answered(
        &self,
        chunks: &mut impl Iterator<Item = Result<Chunk>>,
        layout: &Layout,
    ) -> Result<Option<Chunk>> {
        let (mut left, mut hash, mut rest) = (self.tally.questions as usize, 0u64, None);
        while left > 0
            && let Some(mut chunk) = chunks.next().transpose()?
        {
            rest = (left < chunk.entries.len()).then(|| chunk.split_off(left, layout));
            left -= chunk.entries.len();
            hash = chunk.entries.iter().fold(hash, |sum, entry| sum.wrapping_add(entry.hash()));
        }
        ensure!(
            hash == self.tally.input_hash,
            another_run(&format!("its {} questions have been edited", self.tally.questions))
        );
        Ok(rest)
    }
}

pub(super) fn another_run(evidence: &str) -> String {
    format!(
        "--resume found another run's output, as {evidence}. \
         Give that run's input and flags, or pass --force instead to replace the output"
    )
}

/// Where the checkpoint of one output is kept.
pub(super) struct CheckpointFile {
    path: PathBuf,
    file: Option<File>,
}

impl CheckpointFile {
    pub(super) fn beside(output: &Path) -> io::Result<Self> {
        let path = fs::canonicalize(output)?.with_added_extension("treegame-checkpoint");
        Ok(Self { path, file: None })
    }

    pub(super) fn read(&self) -> Option<Checkpoint> {
        let text = fs::read(&self.path).ok()?;
        // The end of a longer checkpoint may follow it.
        serde_json::Deserializer::from_slice(&text).into_iter().next()?.ok()
    }

    /// One small write in place, which a kill cannot cut short.
    pub(super) fn write(&mut self, checkpoint: &Checkpoint) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(File::create(&self.path)?),
        };
        file.rewind()?;
        file.write_all(&serde_json::to_vec(checkpoint)?)
    }

    pub(super) fn remove(self) {
        drop(self.file);
        _ = fs::remove_file(self.path);
    }
}
