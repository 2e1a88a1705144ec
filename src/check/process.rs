//! A child process that is read line by line in bounded memory, and ends with all that it started.

use std::{
    io::{self, BufRead, BufReader, Read},
    mem,
    process::{Child, Command, ExitStatus},
    sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{descendants, excerpt::Excerpt, interrupt, usage::Usage};

/// A longer line comes in pieces.
const LINE_BYTES: u64 = 500;
const QUEUED_LINES: usize = 1024;
/// How often to look for an exit or an interrupt.
const POLL: Duration = Duration::from_millis(5);
/// How often to measure its memory and time.
const MEASURE: Duration = Duration::from_millis(20);
/// A busy process's time runs at most this many times slower than the clock, so that it always ends.
const MOST_SLOWDOWN: u32 = 20;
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
    /// It was killed for its memory, and all its output has been read.
    OutOfMemory,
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
    is_killed: bool,
    output: Receiver<Output>,
    unfinished: Option<String>,
    next_poll: Instant,
    /// The most bytes that it may hold, with its descendants.
    memory: u64,
    is_out_of_memory: bool,
    time_left: Duration,
    /// When it was last measured, and its processor time then.
    measured: (Instant, Duration),
    /// The time since then belongs in part to an earlier answer, and is not counted.
    is_time_new: bool,
    /// What it has printed beside its answers.
    pub(super) printed: Excerpt,
}

impl Process {
    pub(super) fn start(mut command: Command, stderr: Stderr, memory: u64) -> Result<Self> {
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
        descendants::track(&mut command);
        let child = command.stdout(out).spawn();
        let child = child.with_context(|| format!("cannot run {:?}", command.get_program()))?;
        Ok(Self {
            child,
            is_killed: false,
            output,
            unfinished: None,
            next_poll: Instant::now(),
            memory,
            is_out_of_memory: false,
            time_left: Duration::ZERO,
            measured: (Instant::now(), Duration::ZERO),
            is_time_new: true,
            printed: Excerpt::default(),
        })
    }

    /// Gives it this long from now, not counting the time that it waits for a core.
    pub(super) fn allow(&mut self, time: Duration) {
        (self.time_left, self.is_time_new) = (time, true);
    }

    /// Fails if the user interrupts.
    pub(super) fn next(&mut self) -> Result<Event> {
        loop {
            let now = Instant::now();
            if now >= self.next_poll {
                self.next_poll = now + POLL;
                ensure!(interrupt::status().is_none(), "interrupted");
                if now >= self.measured.0 + MEASURE {
                    self.measure(now);
                }
                // The descendants of one that has ended would hold the pipes open.
                if self.is_out_of_memory || self.child.try_wait()?.is_some() {
                    self.kill();
                }
                if self.time_left.is_zero() {
                    return Ok(Event::TimedOut);
                }
            }
            match self.output.recv_timeout(POLL) {
                Ok(Output::Line(line)) => return Ok(Event::Line(line)),
                Ok(Output::Unfinished(line)) => self.unfinished = Some(line),
                Ok(Output::Error(line)) => self.printed.push(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => match self.child.try_wait()? {
                    Some(_) if self.is_out_of_memory => return Ok(Event::OutOfMemory),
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

    fn measure(&mut self, now: Instant) {
        let usage = Usage::now();
        let (then, used_then) = mem::replace(&mut self.measured, (now, usage.processor_time));
        self.is_out_of_memory |= usage.memory > self.memory;
        // After a longer gap, this process was kept waiting itself, and may have kept the other.
        let passed = (now - then).min(2 * MEASURE);
        let used = usage.processor_time.saturating_sub(used_then);
        let spent = if usage.is_busy { used.clamp(passed / MOST_SLOWDOWN, passed) } else { passed };
        if !mem::take(&mut self.is_time_new) {
            self.time_left = self.time_left.saturating_sub(spent);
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
        mem::take(&mut self.printed)
    }

    fn kill(&mut self) {
        if !mem::replace(&mut self.is_killed, true) {
            descendants::kill(&mut self.child);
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
