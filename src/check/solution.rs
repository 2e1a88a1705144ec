//! The check of a file: built whole and in its project or else alone, and then tried on each function.

use std::path::Path;

use anyhow::{Error, Result};
use indicatif::ProgressBar;

use super::{
    Options,
    excerpt::summary,
    language::{Harness, Source},
    program::Program,
    sandbox::Sandbox,
    search::Trial,
};

/// Returns a trial for each function, and what the file was built without.
pub(super) fn check(
    file: &Path,
    options: &Options,
    progress: &ProgressBar,
) -> Result<(Vec<Trial>, Option<String>)> {
    let source = Source::open(file)?;
    let explain = |error: Error| match source.withheld.first() {
        Some(import) if !options.unconfined => error.context(format!(
            "it may not import {import:?}, which belongs with another solution \
             (shared code needs a folder without solutions)"
        )),
        _ => error,
    };
    let load = |source: &Source| -> Result<Harness> {
        let mut sandbox = Sandbox::new(options.memory)?;
        if !options.unconfined {
            sandbox.confine(&source.path);
        }
        let harness = Harness::build(source, file, sandbox)?;
        Program::function(&harness, &harness.targets[0]).start(&[], options.timeout)?;
        Ok(harness)
    };
    let try_all = |harness: Harness| {
        let programs = harness.targets.iter().map(|target| Program::function(&harness, target));
        let trials = programs.map(|program| Trial::run(&program, options.timeout, progress));
        Vec::from_iter(trials.map(|trial| Trial { result: trial.result.map_err(explain), ..trial }))
    };
    let error = match load(&source) {
        Ok(harness) => return Ok((try_all(harness), None)),
        Err(error) => explain(error),
    };

    let Some(alone) = source.alone() else { return Err(error) };
    let trials = match load(&alone.source) {
        Ok(harness) => try_all(harness),
        Err(error) if alone.is_marked_part => return Err(explain(error)),
        // What its imports would have given is missing too, so the first error says more.
        Err(_) => return Err(error),
    };
    // The stock node may lack a method of the one that was to be imported.
    if alone.may_lack_names && trials.iter().flat_map(Trial::failure).any(|it| it.miss.is_crash()) {
        return Err(error);
    }
    let note = format!("checked without {}, since otherwise {}", alone.left_out, summary(&error));
    Ok((trials, Some(note)))
}
