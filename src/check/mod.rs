//! `check`: tries solutions on many cases, and shows the smallest on which each is wrong.
//!
//! This runs users' code, so nothing here may be reachable from the server. Three kinds of process
//! take part:
//!
//! - The checker, in this file, lists the solutions and hands out the reports in order.
//! - A `worker` for each solution builds and judges it. It ends all that it started and removes its
//!   files, even where the checker is killed.
//! - Each compiler and each run of the solution starts in `confine`, which gives up its rights.

mod answer;
mod confine;
mod descendants;
mod drawing;
mod excerpt;
mod explain;
mod feedback;
mod folder;
pub(crate) mod generate;
mod interrupt;
mod language;
mod options;
mod process;
mod program;
mod report;
mod sandbox;
mod search;
mod shrink;
mod solution;
mod system;
mod usage;
mod worker;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    io::{self, Write},
    num::NonZero,
    path::PathBuf,
    process::ExitCode,
    sync::{Mutex, mpsc},
    thread,
};

use anyhow::{Context, Result};
use clap::Parser;

use self::{
    feedback::Feedback,
    worker::{Job, progress_bar},
};
pub(crate) use self::{
    options::Options,
    report::{Report, Status},
};

pub(crate) struct Check {
    /// Solutions, and folders of them.
    pub(crate) paths: Vec<PathBuf>,
    /// A program to check in their place.
    pub(crate) command: Vec<OsString>,
    /// The folder that gets a page for each solution.
    pub(crate) feedback: Option<PathBuf>,
    pub(crate) options: Options,
}

impl Check {
    pub(crate) fn is_class(&self) -> bool {
        self.paths.len() > 1 || self.paths.iter().any(|path| path.is_dir())
    }

    /// Returns the status to exit with: that of the worst report, or of the signal that came.
    pub(crate) fn run(&self, mut print: impl FnMut(&Report) -> io::Result<()>) -> Result<u8> {
        if self.command.is_empty() && !self.options.unconfined {
            confine::ensure_available().context(
                "to run solutions with all your rights, pass --unconfined. They cannot be confined here",
            )?;
        }
        let job = |file| Job {
            file,
            command: self.command.clone(),
            options: self.options.clone(),
            progress: !self.is_class(),
        };
        let jobs = match self.paths[..] {
            [] => vec![job(None)],
            _ => folder::submissions(&self.paths).into_iter().map(Some).map(job).collect(),
        };
        let feedback =
            self.feedback.as_ref().map(|it| Feedback::new(it, &self.paths)).transpose()?;
        let progress = progress_bar("solutions", self.is_class());
        progress.set_length(jobs.len() as u64);
        let mut worst = Status::Passed;
        run_jobs(&jobs, |job, report| {
            worst = worst.max(report.status);
            if let (Some(feedback), Some(file)) = (&feedback, &job.file) {
                feedback.write(file, &report.page)?;
            }
            progress.inc(1);
            match progress.suspend(|| print(&report)) {
                // The status still matters to a caller who has read enough.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                printed => Ok(printed?),
            }
        })?;
        Ok(interrupt::status().unwrap_or(worst as u8))
    }
}

/// Runs a worker on each core, and delivers the reports in the order of the jobs.
fn run_jobs(jobs: &[Job], mut deliver: impl FnMut(&Job, Report) -> Result<()>) -> Result<()> {
    // Workers stop when this pipe closes, as it does on a signal or with this process.
    let (lifeline, held_end) = io::pipe()?;
    interrupt::watch(held_end)?;
    let waiting = Mutex::new(jobs.iter().enumerate());
    let next_job = || waiting.lock().ok()?.next().filter(|_| interrupt::status().is_none());
    thread::scope(|scope| {
        let (send, reports) = mpsc::channel();
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            let (send, lifeline) = (send.clone(), &lifeline);
            scope.spawn(move || {
                while let Some((place, job)) = next_job()
                    && send.send((place, job.run_in_worker(lifeline))).is_ok()
                {}
            });
        }
        drop(send);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (place, report) in reports.iter().take_while(|_| interrupt::status().is_none()) {
            early.insert(place, report);
            while let Some(report) = early.remove(&due) {
                deliver(&jobs[due], report)?;
                due += 1;
            }
        }
        Ok(())
    })
}

/// The hidden subcommands with which a check starts this program again.
#[derive(Parser)]
pub(crate) enum Helper {
    CheckWorker(Job),
    CheckConfined(confine::Confined),
}

impl Helper {
    pub(crate) fn run(self) -> ExitCode {
        let result = match self {
            Self::CheckWorker(job) => job.work(),
            Self::CheckConfined(confined) => confine::exec(confined).map(|never| match never {}),
        };
        result.unwrap_or_else(|error| {
            _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        })
    }
}
