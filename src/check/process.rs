//! A child process that is read line by line in bounded memory, and ends with all that it started.

use std::{
    io::{self, BufRead, BufReader, Read},
    process::{Child, Command, ExitStatus},
    sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{descendants::Descendants, excerpt::Excerpt, interrupt};

/// A longer line comes in pieces.
const LINE_BYTES: u64 = 500;
const QUEUED_LINES: usize = 1024;
/// How often to look for an exit or an interrupt.
const POLL: Duration = Duration::from_millis(5);
/// The longest wait for a killed process's last words.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stderr {
    /// It comes as lines, in order with standard output.
    Merged,
    /// It goes to [`Process::printed`].
    Apart,
}

pub(super) enum Event {
    Line(String),
    /// It has ended, and all its output has been read.
    Ended(ExitStatus),
    TimedOut,
}

enum Output {
    Line(String),
    /// The last line, where no line break ends it.
    Unfinished(String),
    Error(String),
}

pub(super) struct Process {
    child: Child,
    /// Absent once they are killed.
    descendants: Option<Descendants>,
    output: Receiver<Output>,
    unfinished: Option<String>,
    next_poll: Instant,
    /// What it has printed beside its answers.
    pub(super) printed: Excerpt,
}

impl Process {
    pub(super) fn start(mut command: Command, stderr: Stderr) -> Result<Self> {
        let (send, output) = mpsc::sync_channel(QUEUED_LINES);
        let (lines, out) = io::pipe()?;
        if stderr == Stderr::Merged {
            command.stderr(out.try_clone()?);
            forward(lines, send, Output::Line, Output::Line);
        } else {
            let (errors, err) = io::pipe()?;
            command.stderr(err);
            forward(errors, send.clone(), Output::Error, Output::Error);
            forward(lines, send, Output::Line, Output::Unfinished);
        }
        let descendants = Some(Descendants::track(&mut command));
        let child = command.stdout(out).spawn();
        let child = child.with_context(|| format!("cannot run {:?}", command.get_program()))?;
        let (next_poll, printed) = (Instant::now(), Excerpt::default());
        Ok(Self { child, descendants, output, unfinished: None, next_poll, printed })
    }

    /// Fails if the user interrupts.
    pub(super) fn next(&mut self, deadline: Instant) -> Result<Event> {
        loop {
            let now = Instant::now();
            if now >= self.next_poll {
                self.next_poll = now + POLL;
                ensure!(interrupt::status().is_none(), "interrupted");
                if self.child.try_wait()?.is_some() {
                    // They would hold the pipes open.
                    self.kill();
                }
                if now >= deadline {
                    return Ok(Event::TimedOut);
                }
            }
            match self.output.recv_timeout(POLL) {
                Ok(Output::Line(line)) => return Ok(Event::Line(line)),
                Ok(Output::Unfinished(line)) => self.unfinished = Some(line),
                Ok(Output::Error(line)) => self.printed.push(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => match self.child.try_wait()? {
                    Some(status) => {
                        // After a crash, it may be half a word.
                        let last = self.unfinished.take().filter(|_| status.success());
                        return Ok(last.map_or(Event::Ended(status), Event::Line));
                    }
                    None => thread::sleep(POLL),
                },
            }
        }
    }

    /// Kills it, and returns what it printed beside its answers.
    pub(super) fn stop(mut self) -> Excerpt {
        self.kill();
        while let Ok(output) = self.output.recv_timeout(GRACE) {
            if let Output::Error(line) = output {
                self.printed.push(line);
            }
            if self.next_poll.elapsed() > GRACE {
                break;
            }
        }
        std::mem::take(&mut self.printed)
    }

    fn kill(&mut self) {
        if let Some(descendants) = self.descendants.take() {
            descendants.kill(&mut self.child);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Sends a pipe's lines from a thread, until either side is closed.
fn forward(
    pipe: io::PipeReader,
    send: SyncSender<Output>,
    whole: fn(String) -> Output,
    unfinished: fn(String) -> Output,
) {
    thread::spawn(move || {
        let (mut pipe, mut bytes) = (BufReader::new(pipe), Vec::new());
        while let Ok(length @ 1..) = pipe.by_ref().take(LINE_BYTES).read_until(b'\n', &mut bytes) {
            let is_whole = bytes.ends_with(b"\n") || length as u64 == LINE_BYTES;
            let line = String::from_utf8_lossy(bytes.trim_ascii_end()).into_owned();
            if send.send(if is_whole { whole(line) } else { unfinished(line) }).is_err() {
                break;
            }
            bytes.clear();
        }
    });
}
