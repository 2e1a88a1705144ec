//! `batch`: a file of questions to a file of answers, in order and in bounded memory.

mod backlog;
mod chunk;
mod layout;
mod local;
mod output;
mod remote;
mod resume;
mod rows;

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use flate2::read::MultiGzDecoder;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use self::{
    chunk::Chunk,
    layout::{Format, Layout},
    output::Output,
    remote::Remote,
    rows::Tally,
};
use super::{connection::Connection, names::printable, questions::Questions, solver::WorkLimit};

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
    /// Go on after the answers that the --output file has, instead of replacing it
    #[arg(long, requires = "output")]
    resume: bool,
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
        let file = self.open_output()?;

        let layout = Arc::new(self.layout);
        let runs = Questions::new(input).map(move |run| run.with_context(|| cannot_read.clone()));
        let mut chunks = Chunk::chain(runs, layout.clone());
        let (answered, rest) = match &file {
            Some(file) if self.resume => resume::skip_answered(file, &mut chunks, &layout)?,
            _ => (Tally::default(), None),
        };
        let chunks = rest.map(Ok).into_iter().chain(chunks);

        let mut output = Output::new(file, rows::header(&layout), answered, progress.clone());
        let written = if servers.is_empty() {
            local::run(chunks, layout, self.work.limits(), &mut output)
        } else {
            remote::run(chunks, &layout, Remote::new(servers, self.retry_for), &mut output)
        };
        progress.finish_and_clear();
        written?;
        report(output.finish()?, answered.questions, start.elapsed())
    }

    fn open_output(&self) -> Result<Option<File>> {
        let Some(path) = self.output.as_ref() else { return Ok(None) };
        if path.as_os_str() == "-" {
            ensure!(!self.resume, "--resume needs --output to be a file");
            return Ok(None);
        }
        let name = shown(path);
        ensure!(!is_same_file(path, &self.file), "--output {name} would replace the questions");
        ensure!(!has_extension(path, "gz"), "--output is not compressed: pipe the answers to gzip");
        if has_extension(path, "csv") && self.layout.format != Format::Csv {
            _ = writeln!(io::stderr(), "note: {name} gets JSON; for CSV, pass --output-format csv");
        }
        Ok(Some(output::open(path, self.resume).with_context(|| format!("cannot write {name}"))?))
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

fn report(tally: Tally, resumed: u64, time: Duration) -> Result<()> {
    let (answered, failed) = (HumanCount(tally.questions - tally.errors), HumanCount(tally.errors));
    let mut count = format!("{answered} answered, {failed} failed in {:.2} s", time.as_secs_f64());
    if resumed > 0 {
        count += &format!(" ({} were in the file already)", HumanCount(resumed));
    }
    if let Some(line) = tally.first_error_line {
        bail!("{count}; the first failure is on line {line}");
    }
    _ = writeln!(io::stderr(), "{count}");
    Ok(())
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy()).into()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn is_same_file(output: &Path, input: &Path) -> bool {
    let input = if input.as_os_str() == "-" { Path::new("/dev/stdin") } else { input };
    let paths = (fs::canonicalize(output), fs::canonicalize(input));
    output.is_file() && matches!(paths, (Ok(output), Ok(input)) if output == input)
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
