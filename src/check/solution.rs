//! A file that has been built, and is known to load.

use std::{ffi::OsString, fs, path::Path, time::Duration};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use super::{
    language::{Language, Source, Target},
    program::{Harnessed, Program},
};
use crate::printable::printable;

pub(super) struct Solution {
    language: &'static Language,
    /// As the user named it.
    file: String,
    folder: TempDir,
    command_line: Vec<OsString>,
    /// One at least.
    pub(super) targets: Vec<Target>,
    /// Why it runs without a node type that it imports. A crash may then be no fault of its own.
    pub(super) failed_import: Option<anyhow::Error>,
}

impl Solution {
    /// Takes the file whole and in its project, or else alone.
    pub(super) fn load(file: &Path, timeout: Duration) -> Result<Self> {
        if file.is_dir() {
            fs::read_dir(file).context("cannot read it")?;
        }
        let (language, source) = (Language::of(file)?, Source::open(file)?);
        let file = file.to_string_lossy();
        let load = |source: &Source| Self::build(language, source, &printable(&file), timeout);
        load(&source).or_else(|error| match source.alone(language) {
            Some(alone) if alone.is_marked_part => load(&alone),
            Some(alone) => match load(&alone) {
                Ok(it) if alone.may_lack_names => Ok(Self { failed_import: Some(error), ..it }),
                Ok(it) => Ok(it),
                // What its imports would have given is missing too, so the first error says more.
                Err(_) => Err(error),
            },
            None => Err(error),
        })
    }

    fn build(
        language: &'static Language,
        source: &Source,
        file: &str,
        timeout: Duration,
    ) -> Result<Self> {
        let folder = temporary_folder()?;
        let (command_line, targets) = language
            .build(source, folder.path())
            .map_err(|error| anyhow!(language.rename(&format!("{error:#}"), file)))?;
        let solution = Self {
            language,
            file: file.into(),
            folder,
            command_line,
            targets,
            failed_import: None,
        };
        solution.program(&solution.targets[0]).load(timeout)?;
        Ok(solution)
    }

    pub(super) fn program<'a>(&'a self, target: &'a Target) -> Program<'a> {
        Program {
            command_line: &self.command_line,
            harnessed: Some(Harnessed { language: self.language, file: &self.file, target }),
            folder: self.folder.path(),
            task: target.form.task,
        }
    }
}

pub(super) fn temporary_folder() -> Result<TempDir> {
    TempDir::with_prefix("treegame-check-").context("cannot make a temporary folder")
}
