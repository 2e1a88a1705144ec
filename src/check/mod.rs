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
mod excerpt;
mod explain;
mod feedback;
mod folder;
pub(crate) mod generate;
mod interrupt;
mod language;
mod process;
mod program;
mod report;
mod sandbox;
mod search;
mod shrink;
mod solution;
mod system;
mod worker;

use std::{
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
    report::{Report, Status},
    worker::Options,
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
        let job = |file, obstacle| Job {
            file,
            obstacle,
            command: self.command.clone(),
            options: self.options.clone(),
            progress: !self.is_class(),
        };
        let submissions = self.paths.iter().flat_map(|path| folder::submissions(path));
        let mut jobs = Vec::from_iter(submissions.map(|it| job(Some(it.path), it.obstacle)));
        if self.paths.is_empty() {
            jobs.push(job(None, None));
        }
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
    let (senders, receivers): (Vec<_>, Vec<_>) = jobs.iter().map(|_| mpsc::channel()).unzip();
    let waiting = Mutex::new(jobs.iter().zip(senders));
    let next_job = || waiting.lock().ok()?.next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let Some((job, send)) = next_job()
                    && interrupt::status().is_none()
                    && send.send(job.run_in_worker(&lifeline)).is_ok()
                {}
            });
        }
        for (job, receiver) in jobs.iter().zip(receivers) {
            match receiver.recv() {
                Ok(report) if interrupt::status().is_none() => deliver(job, report)?,
                _ => break,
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
            Self::CheckConfined(confined) => confine::exec(confined),
        };
        result.unwrap_or_else(|error| {
            _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        })
    }
}
