//! The server's logs. A thread of their own writes them, so that a full pipe holds up no call.

use std::{
    io::{self, IsTerminal, Write},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, Receiver, SyncSender},
    },
    time::Duration,
};

use tracing_subscriber::{EnvFilter, filter::LevelFilter};

/// Lines that may wait to be written. Any more are dropped, and counted.
const BACKLOG: usize = 16_384;
/// Lines gather for this long, so that a busy server wakes the thread seldom.
const PAUSE: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

/// Waits briefly on drop for the last lines to be written.
pub(super) struct Logs {
    queue: Arc<Queue>,
    written: Receiver<()>,
}

struct Queue {
    /// An empty line is the last.
    lines: SyncSender<Vec<u8>>,
    dropped: AtomicU64,
}

pub(super) fn start(format: Format) -> Logs {
    let (lines, unwritten) = mpsc::sync_channel(BACKLOG);
    let (queue, (done, written)) = (Arc::new(Queue { lines, dropped: 0.into() }), mpsc::channel());
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into());
    let subscriber = tracing_subscriber::fmt()
        .with_env_filter(filter.from_env_lossy())
        .with_target(false)
        .with_writer(queue.clone());
    match format {
        Format::Text => subscriber.with_ansi(io::stderr().is_terminal()).init(),
        Format::Json => subscriber.json().flatten_event(true).init(),
    }

    let logs = Logs { queue: queue.clone(), written };
    std::thread::spawn(move || {
        while let Ok(first) = unwritten.recv() {
            std::thread::sleep(PAUSE);
            let mut lines: Vec<_> =
                [first].into_iter().chain(unwritten.try_iter().take(BACKLOG)).collect();
            // The warning is a line too, and now the queue has room for it.
            if let count @ 1.. = queue.dropped.swap(0, Relaxed) {
                tracing::warn!(
                    lines = count,
                    "dropped log lines, as standard error was not being read"
                );
                lines.extend(unwritten.try_iter().take(BACKLOG));
            }
            _ = io::stderr().write_all(&lines.concat());
            if lines.iter().any(Vec::is_empty) {
                _ = done.send(());
            }
        }
    });
    logs
}

impl Write for &Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.lines.try_send(line.to_vec()).is_err() {
            self.dropped.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Logs {
    fn drop(&mut self) {
        if self.queue.lines.try_send(Vec::new()).is_ok() {
            _ = self.written.recv_timeout(10 * PAUSE);
        }
    }
}
