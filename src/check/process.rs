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
use bytesize::ByteSize;

use super::{descendants, excerpt::Excerpt, interrupt, sandbox::Sandbox};

/// A longer line comes in pieces.
const LINE_BYTES: u64 = 500;
const QUEUED_LINES: usize = 1024;
/// How often to look for an exit or an interrupt.
const POLL: Duration = Duration::from_millis(5);
/// How often to measure its memory, files and time.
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

/// Why no more lines come.
pub(super) enum End {
    Exited(ExitStatus),
    TimedOut(Duration),
    /// It was killed, because it "took over 1.0 GiB of memory", for example.
    OverLimit(String),
}

enum Output {
    Line(String),
    /// The last line, where no line break ends it.
    Unfinished(String),
    Error(String),
}

pub(super) struct Process<'a> {
    child: Child,
    is_killed: bool,
    output: Receiver<Output>,
    unfinished: Option<String>,
    next_poll: Instant,
    sandbox: &'a Sandbox,
    /// The sandbox's size at the start.
    size_before: u64,
    /// The most that it may hold in memory, or write to files, with its descendants.
    limit: ByteSize,
    excess: Option<String>,
    timeout: Duration,
    time_spent: Duration,
    /// When it was last measured, and its processor time then.
    measured: (Instant, Duration),
    /// The time since then belongs in part to an earlier answer, and is not counted.
    is_time_new: bool,
    /// What it has printed beside its answers.
    pub(super) printed: Excerpt,
}

impl<'a> Process<'a> {
    pub(super) fn start(
        mut command: Command,
        stderr: Stderr,
        sandbox: &'a Sandbox,
        limit: u64,
    ) -> Result<Self> {
        let size_before = sandbox.size();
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
            sandbox,
            size_before,
            limit: ByteSize(limit),
            excess: None,
            timeout: Duration::ZERO,
            time_spent: Duration::ZERO,
            measured: (Instant::now(), Duration::ZERO),
            is_time_new: true,
            printed: Excerpt::default(),
        })
    }

    /// Gives it this long from now, not counting the time that it waits for a core.
    pub(super) fn allow(&mut self, timeout: Duration) {
        (self.timeout, self.time_spent, self.is_time_new) = (timeout, Duration::ZERO, true);
    }

    /// The next line. Fails if the user interrupts.
    pub(super) fn next(&mut self) -> Result<Result<String, End>> {
        loop {
            if Instant::now() >= self.next_poll {
                ensure!(interrupt::status().is_none(), "interrupted");
                if self.measured.0.elapsed() >= MEASURE {
                    self.measure();
                }
                // The descendants of one that has ended would hold the pipes open.
                if self.excess.is_some() || self.child.try_wait()?.is_some() {
                    self.kill();
                }
                self.next_poll = Instant::now() + POLL;
                if self.time_spent >= self.timeout {
                    return Ok(Err(End::TimedOut(self.timeout)));
                }
            }
            match self.output.recv_timeout(POLL) {
                Ok(Output::Line(line)) => return Ok(Ok(line)),
                Ok(Output::Unfinished(line)) => self.unfinished = Some(line),
                Ok(Output::Error(line)) => self.printed.push(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => match (self.child.try_wait()?, &self.excess)
                {
                    (None, _) => thread::sleep(POLL),
                    (_, Some(excess)) => return Ok(Err(End::OverLimit(excess.clone()))),
                    (Some(status), None) => {
                        // After a crash, it may be half a word.
                        let last = self.unfinished.take().filter(|_| status.success());
                        return Ok(last.ok_or(End::Exited(status)));
                    }
                },
            }
        }
    }

    fn measure(&mut self) {
        let (usage, limit) = (descendants::usage(), self.limit);
        let written = self.sandbox.size().saturating_sub(self.size_before);
        if usage.memory > limit.0 {
            self.excess = Some(format!("took over {limit} of memory"));
        } else if written.saturating_add(usage.deleted_files) > limit.0 {
            self.excess = Some(format!("wrote over {limit} of files"));
        }
        let (then, used_then) =
            mem::replace(&mut self.measured, (Instant::now(), usage.processor_time));
        // After a longer gap, the worker was itself waiting for a core, and the child for a reader.
        let passed = then.elapsed().min(2 * MEASURE);
        let used = usage.processor_time.saturating_sub(used_then);
        if !mem::take(&mut self.is_time_new) {
            self.time_spent +=
                if usage.is_busy { used.clamp(passed / MOST_SLOWDOWN, passed) } else { passed };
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

impl Drop for Process<'_> {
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
