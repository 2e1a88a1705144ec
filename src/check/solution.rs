//! A file that has been built, and is known to load.

use std::{ffi::OsString, fs, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{
    excerpt::summary,
    language::{Language, Source, Target},
    options::Options,
    program::{Fault, Harnessed, Miss, Program},
    sandbox::Sandbox,
};
use crate::printable::printable;

pub(super) struct Solution {
    language: &'static Language,
    /// As the user named it.
    file: String,
    text: String,
    sandbox: Sandbox,
    command_line: Vec<OsString>,
    /// One at least.
    pub(super) targets: Vec<Target>,
    /// What it was built without, and why.
    pub(super) left_out: Option<String>,
    /// Why it runs without a node type that it imports. A crash may then be no fault of its own.
    pub(super) failed_import: Option<anyhow::Error>,
}

impl Solution {
    /// Takes the file whole and in its project, or else alone.
    pub(super) fn load(file: &Path, options: &Options) -> Result<Self> {
        if file.is_dir() {
            fs::read_dir(file).context("cannot read it")?;
            ensure!(
                !file.is_symlink(),
                "it is a link to a folder, which is followed only if named"
            );
            bail!("it is a folder with no file to check");
        }
        fs::metadata(file).context("cannot read it")?;
        let language = Language::of(file)?;
        let source = language.open(file)?;
        let file = file.to_string_lossy();
        let load = |source: &Source| Self::build(language, source, &printable(&file), options);
        load(&source).or_else(|error| {
            let Some(alone) = source.alone(language) else { return Err(error) };
            let solution = match load(&alone.source) {
                Ok(solution) => solution,
                Err(error) if alone.is_marked_part => return Err(error),
                // What its imports would have given is missing too, so the first error says more.
                Err(_) => return Err(error),
            };
            let left_out =
                format!("checked without {}, since otherwise {}", alone.left_out, summary(&error));
            let failed_import = alone.may_lack_names.then_some(error);
            Ok(Self { left_out: Some(left_out), failed_import, ..solution })
        })
    }

    fn build(
        language: &'static Language,
        source: &Source,
        file: &str,
        options: &Options,
    ) -> Result<Self> {
        let mut sandbox = Sandbox::new(options)?;
        let (command_line, targets) = language
            .build(source, &mut sandbox)
            .map_err(|error| anyhow!(language.rename(&format!("{error:#}"), file, &sandbox)))?;
        let solution = Self {
            language,
            file: file.into(),
            text: source.text.clone(),
            sandbox,
            command_line,
            targets,
            left_out: None,
            failed_import: None,
        };
        solution.program(&solution.targets[0]).load(options.timeout)?;
        Ok(solution)
    }

    pub(super) fn program<'a>(&'a self, target: &'a Target) -> Program<'a> {
        Program {
            command_line: &self.command_line,
            harnessed: Some(Harnessed {
                language: self.language,
                file: &self.file,
                text: &self.text,
                target,
            }),
            sandbox: &self.sandbox,
            task: target.form.task,
        }
    }

    /// A way in which the solution is run here that its author may not expect, and that may explain a miss.
    pub(super) fn hint(&self, miss: &Miss) -> Option<&'static str> {
        let denial =
            self.sandbox.hint(&miss.printed).filter(|_| matches!(miss.fault, Fault::Ended(_)));
        denial.or_else(|| (self.language.hint)(&self.text, &miss.printed))
    }
}
