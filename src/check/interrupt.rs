//! Notes Ctrl-C and its kin, so that a check can end its processes and remove its files first.

use std::{io, sync::OnceLock, thread};

use tokio::{signal, task::JoinSet};

const HANGUP: u8 = 1;

/// The number of the signal that came.
static SIGNAL: OnceLock<u8> = OnceLock::new();

/// The status to exit with, once a signal has come.
pub(super) fn status() -> Option<u8> {
    SIGNAL.get().map(|number| 128 + number)
}

/// Drops `held` when a signal comes.
pub(super) fn watch(held: impl Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _context = runtime.enter();
    #[cfg(unix)]
    let signals = {
        use signal::unix::SignalKind as Kind;
        [Kind::hangup(), Kind::interrupt(), Kind::quit(), Kind::terminate()]
            .map(|kind| (kind.as_raw_value() as u8, signal::unix::signal(kind)))
    };
    #[cfg(windows)]
    let signals = [(2, signal::windows::ctrl_c())];
    let mut watchers = JoinSet::new();
    for (number, signal) in signals {
        let mut signal = signal?;
        watchers.spawn(async move {
            signal.recv().await;
            _ = SIGNAL.set(number);
        });
    }
    thread::spawn(move || {
        runtime.block_on(watchers.join_next());
        drop(held);
    });
    Ok(())
}

/// Takes the end of standard input for a hangup.
pub(super) fn watch_stdin() {
    thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        _ = SIGNAL.set(HANGUP);
    });
}
