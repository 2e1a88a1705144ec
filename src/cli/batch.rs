//! `batch`: one thread reads questions while another writes their answers, a few chunks behind.

mod codec;
mod remote;

use std::{
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::PathBuf,
    sync::mpsc::{self, SyncSender},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use self::remote::{Backlog, Remote};
use super::{
    connection::Connection,
    names::printable,
    questions::{self, Chunk, Ticket},
    solver::WorkLimit,
};
use crate::{
    api::Session,
    meter::Unmetered,
    v1::{BatchAnalyzeResponse, batch_analyze_response::Answer},
};

/// How many chunks may await their answers: enough to fill a network, and a bound on memory.
const CHUNKS_IN_FLIGHT: usize = 32;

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
  treegame batch - --server http://127.0.0.1:50051 < cases.txt"#)]
pub(super) struct Batch {
    /// The questions: a file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    work: WorkLimit,
    #[command(flatten)]
    connection: Connection,
    /// How long to go on trying while the server is gone or overloaded
    #[arg(long, env = "TREEGAME_RETRY_FOR", value_name = "TIME", default_value = "30s")]
    #[arg(value_parser = humantime::parse_duration, help_heading = "Server")]
    retry_for: Duration,
}

#[derive(Default)]
struct Tally {
    questions: u64,
    errors: u64,
    first_error_line: Option<usize>,
}

impl Batch {
    pub(super) fn run(self) -> Result<()> {
        let start = Instant::now();
        let in_file = || format!("cannot read {}", printable(&self.file.to_string_lossy()));
        let (input, size) = self.open().with_context(in_file)?;
        let progress = progress_bar(size);
        let (send_chunks, chunks) = mpsc::sync_channel(CHUNKS_IN_FLIGHT);
        let mut remote = Remote::new(&self.connection, self.retry_for);
        let backlog = remote.as_ref().map(Remote::backlog);
        let input = progress.wrap_read(input);
        // A failure below does not wait for this thread, which may be waiting for input.
        let reader = thread::spawn(move || read(input, backlog, send_chunks));

        let mut tally = Tally::default();
        let (mut session, limits) = (Session::default(), self.work.limits());
        let answer = |request: &Bytes, index| match &mut remote {
            Some(remote) => remote.answer(request, index),
            None => Ok(session.answer(request, index, &limits, &Unmetered)),
        };
        let written = tally.write(chunks.iter(), answer, &progress);
        progress.finish_and_clear();
        written?;
        reader.join().expect("reading does not panic").with_context(in_file)?;

        let (answered, seconds) =
            (HumanCount(tally.questions - tally.errors), start.elapsed().as_secs_f64());
        let count =
            format!("{answered} answered, {} failed in {seconds:.2} s", HumanCount(tally.errors));
        match tally.first_error_line {
            Some(line) => bail!("{count}; the first failure is on line {line}"),
            None => _ = writeln!(io::stderr(), "{count}"),
        }
        Ok(())
    }

    fn open(&self) -> io::Result<(Box<dyn Read + Send>, Option<u64>)> {
        if self.file.as_os_str() == "-" {
            return Ok((Box::new(io::stdin()), None));
        }
        let file = File::open(&self.file)?;
        let size = Some(file.metadata()?).filter(|it| it.is_file()).map(|it| it.len());
        Ok((Box::new(file), size))
    }
}

/// A server gets its requests through the `backlog`, well before their answers are wanted.
fn read(input: impl Read, backlog: Option<Backlog>, chunks: SyncSender<Chunk>) -> io::Result<()> {
    let read = questions::read(input, |chunk| {
        if let Some(backlog) = &backlog {
            backlog.extend(chunk.iter().map(|ticket| ticket.request.clone()));
        }
        chunks.send(chunk).is_ok()
    });
    if let Some(backlog) = backlog {
        backlog.complete();
    }
    read
}

impl Tally {
    fn write(
        &mut self,
        chunks: impl Iterator<Item = Chunk>,
        mut answer: impl FnMut(&Bytes, u64) -> Result<BatchAnalyzeResponse>,
        progress: &ProgressBar,
    ) -> Result<()> {
        let mut text = Vec::new();
        for chunk in chunks {
            let answered = chunk.into_iter().try_for_each(|ticket| {
                let answer = answer(&ticket.request, self.questions)
                    .with_context(|| unanswered(ticket.line))?;
                self.record(ticket, answer, &mut text)
            });
            // Even after a failure: every line before the one that it names has its answer.
            let write = || io::stdout().write_all(&text).and_then(|()| io::stdout().flush());
            if io::stdout().is_terminal() { progress.suspend(write) } else { write() }?;
            text.clear();
            answered?;
            progress.set_message(HumanCount(self.questions).to_string());
        }
        Ok(())
    }

    fn record(
        &mut self,
        ticket: Ticket,
        mut answer: BatchAnalyzeResponse,
        text: &mut Vec<u8>,
    ) -> Result<()> {
        self.questions += 1;
        if let Some(fault) = ticket.fault {
            answer.answer = Some(Answer::Error(fault.into()));
        }
        let is_error = matches!(answer.answer, Some(Answer::Error(_)));
        // Only an id or an error repeats the user's text.
        if !is_error && answer.id.bytes().all(|byte| byte < 0x7F) {
            serde_json::to_writer(&mut *text, &answer)?;
        } else {
            text.extend(printable(&serde_json::to_string(&answer)?).bytes());
        }
        if is_error {
            self.errors += 1;
            self.first_error_line.get_or_insert(ticket.line);
            text.pop();
            write!(text, ",\"line\":{}}}", ticket.line)?;
        }
        text.push(b'\n');
        Ok(())
    }
}

fn unanswered(line: usize) -> String {
    format!("line {line} and those after it are unanswered")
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
