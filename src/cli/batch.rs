//! `batch`: a file of questions to a file of answers, in order and in bounded memory.

mod backlog;
mod checkpoint;
mod chunk;
mod layout;
mod local;
mod output;
mod remote;
mod rows;
mod saved;
mod tally;

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use flate2::read::MultiGzDecoder;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use same_file::Handle;

use self::{
    chunk::Chunk,
    layout::{Format, Layout},
    output::{Output, Sink},
    remote::Remote,
    saved::{Earlier, SavedRows},
    tally::Tally,
};
use super::{
    connection::Connection,
    path::{has_extension, shown},
    questions::Questions,
    solver::WorkLimit,
};
use crate::error::quote;

#[derive(Args)]
#[command(after_help = r#"Each line is a BatchAnalyzeRequest as JSON, or a LeetCode case:
  {"id":"a","respond":{"tree":{"levelOrder":"[1,2,3,4]"},"opponentMove":3}}
  {"id":"b","open":{"maxMoves":2},"reuseTree":true}
  {"id":"c","review":{"history":[3,1,4]},"reuseTree":true}
  root = [1,2,3], n = 3, x = 1
  {"root":[1,2,3],"n":3,"x":1}
  {"root":[1,2,3]}                 (with no x, it asks for the opening)

Examples:
  treegame batch questions.jsonl > answers.jsonl
  treegame batch cases.jsonl.gz --output-format csv --keep x --output answers.csv --resume
  treegame batch - --server http://127.0.0.1:50051 < cases.txt"#)]
pub(super) struct Batch {
    /// The questions: a file, which is gzip if its name ends in .gz, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    layout: Layout,
    /// Write the answers to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Go on after the answers that the --output file has, if they are this run's
    #[arg(long, requires = "output")]
    resume: bool,
    /// Replace the --output file even if it is not empty
    #[arg(long, requires = "output", conflicts_with = "resume")]
    force: bool,
    #[command(flatten)]
    work: WorkLimit,
    #[command(flatten)]
    connection: Connection,
    /// How long to go on trying while every server is gone or overloaded
    #[arg(long, env = "TREEGAME_RETRY_FOR", value_name = "TIME", default_value = "30s")]
    #[arg(value_parser = humantime::parse_duration, help_heading = "Server")]
    retry_for: Duration,
}

impl Batch {
    pub(super) fn run(self) -> Result<()> {
        let start = Instant::now();
        self.layout.check()?;
        let servers = self.connection.servers()?;
        let cannot_read = format!("cannot read {}", shown(&self.file));
        let (input, progress) = open(&self.file).context(cannot_read.clone())?;
        let mut sink = self.open_output()?;

        let layout = Arc::new(self.layout);
        let runs = Questions::new(input).map(move |run| run.with_context(|| cannot_read.clone()));
        let mut chunks = Chunk::chain(runs, layout.clone());
        let (mut answered, mut rest) = (Tally::default(), None);
        if let Sink::File(file) = &mut sink {
            let checkpoint = file.skip_checked()?;
            rest = checkpoint.skip_answered(&mut chunks, &layout)?;
            answered = checkpoint.tally.clone();
        }
        let (chunks, resumed) = (rest.map(Ok).into_iter().chain(chunks), answered.questions);

        let mut output = Output::new(sink, rows::header(&layout), answered, progress.clone());
        let written = if servers.is_empty() {
            local::run(chunks, layout.clone(), self.work.limits(), &mut output)
        } else {
            remote::run(chunks, &layout, Remote::new(servers, self.retry_for), &mut output)
        };
        progress.finish_and_clear();
        written?;
        report(&output.finish()?, &layout, resumed, start.elapsed())
    }

    fn open_output(&self) -> Result<Sink> {
        let Some(path) = self.output.as_ref().filter(|path| path.as_os_str() != "-") else {
            ensure!(!self.resume, "--resume needs --output to be a file");
            ensure!(!self.is_input(Handle::stdout()), "the answers would go among the questions");
            return Ok(Sink::StandardOutput);
        };
        let name = shown(path);
        ensure!(!has_extension(path, "gz"), "--output is not compressed: pipe the answers to gzip");
        if has_extension(path, "csv") && self.layout.format != Format::Csv {
            _ = writeln!(io::stderr(), "note: {name} gets JSON; for CSV, pass --output-format csv");
        }
        self.open_file(path).with_context(|| format!("cannot write {name}"))
    }

    fn open_file(&self, path: &Path) -> Result<Sink> {
        let file = File::options().create(true).append(true).read(self.resume).open(path)?;
        if !file.metadata()?.is_file() {
            ensure!(!self.resume, "--resume needs it to be a regular file");
            return Ok(Sink::Stream(file));
        }
        let handle = file.try_clone().and_then(Handle::from_file);
        ensure!(!self.is_input(handle), "that would replace the questions");
        let earlier = match (self.resume, self.force) {
            (true, _) => Earlier::Resume,
            (_, true) => Earlier::Replace,
            _ => Earlier::Refuse,
        };
        let flags = format!("{} --max-work {}", self.layout, self.work.limits().max_work);
        Ok(Sink::File(SavedRows::new(file, path, earlier, flags)?.into()))
    }

    /// Whether `output` is the file of questions, under any name.
    fn is_input(&self, output: io::Result<Handle>) -> bool {
        let input = match self.file.as_os_str() == "-" {
            true => Handle::stdin(),
            // Opening a named pipe again could wait for ever.
            false if !self.file.is_file() => return false,
            false => Handle::from_path(&self.file),
        };
        // A terminal is both, and loses nothing.
        let is_file = |it: &Handle| it.as_file().metadata().is_ok_and(|it| it.is_file());
        matches!((input, output), (Ok(input), Ok(output)) if input == output && is_file(&input))
    }
}

/// The questions' text, and a bar that follows their reading.
fn open(path: &Path) -> io::Result<(Box<dyn Read + Send>, ProgressBar)> {
    if path.as_os_str() == "-" {
        let progress = progress_bar(None);
        return Ok((Box::new(progress.wrap_read(io::stdin())), progress));
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let progress = progress_bar(metadata.is_file().then_some(metadata.len()));
    let file = progress.wrap_read(file);
    if has_extension(path, "gz") {
        return Ok((Box::new(MultiGzDecoder::new(file)), progress));
    }
    Ok((Box::new(file), progress))
}

fn report(tally: &Tally, layout: &Layout, resumed: u64, time: Duration) -> Result<()> {
    let (answered, failed) = (HumanCount(tally.questions - tally.errors), HumanCount(tally.errors));
    let mut count = format!("{answered} answered, {failed} failed in {:.2} s", time.as_secs_f64());
    if resumed > 0 {
        count += &format!(" ({} were in the file already)", HumanCount(resumed));
    }
    let failure =
        tally.first_error_line.map(|line| format!("; the first failure is on line {line}"));
    let missing = layout.keep.iter().zip(&tally.had_key).filter(|(_, had_key)| !**had_key);
    let missing = missing.map(|(key, _)| format!("; no line has the key {} of --keep", quote(key)));
    let faults = String::from_iter(failure.into_iter().chain(missing));
    ensure!(faults.is_empty(), "{count}{faults}");
    _ = writeln!(io::stderr(), "{count}");
    Ok(())
}

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar(size: Option<u64>) -> ProgressBar {
    let (bar, template) = match size {
        Some(size) => {
            (ProgressBar::new(size), "{wide_bar} {percent:>3}%  {msg} questions, {eta} left")
        }
        None => (ProgressBar::no_length(), "{spinner} {msg} questions in {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    bar.with_style(style).with_message("0").with_finish(ProgressFinish::AndClear)
}
