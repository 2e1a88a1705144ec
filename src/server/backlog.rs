//! Charges the budget for the small DATA frames that lie unread on a connection.
//!
//! HTTP/2's windows bound bytes, but h2 also keeps a slot for each frame: a window full of tiny
//! questions, each flushed alone, takes 32 times its size. Neither h2 nor hyper tells how many frames
//! wait, so this counts their headers as they come in, and each `Inbox` counts them out.

use std::{
    io::{Error, Result},
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
};

use futures_util::future::BoxFuture;

use super::{Server, budget::Lease, connection::Peer};

const SMALL: Range<usize> = 1..1024;
/// h2's slots of 256 bytes lie in one list, which never shrinks, and is copied as it doubles.
const BYTES_PER_SLOT: usize = 384;
const FREE_SLOTS: usize = 256;
/// About as many as h2 lets a connection have, and so a bound on what miscounting can cost.
const MOST_SLOTS: usize = 1 << 20;

/// Frames that h2 discards are never counted out, so the count starts afresh between requests.
#[derive(Default)]
pub(crate) struct Backlog {
    frames: AtomicUsize,
    ended_requests: AtomicUsize,
}

impl Backlog {
    pub(super) fn take_frame(&self, len: usize) {
        if SMALL.contains(&len) {
            _ = self.frames.fetch_update(Relaxed, Relaxed, |frames| frames.checked_sub(1));
        }
    }

    pub(super) fn end_request(&self) {
        self.ended_requests.fetch_add(1, Relaxed);
    }
}

/// Finds the frames in a stream of HTTP/2. In HTTP/1 it finds next to none.
pub(crate) struct Scanner {
    skip: usize,
    header: [u8; 9],
    filled: usize,
    begun_requests: usize,
}

impl Scanner {
    pub(crate) fn new() -> Self {
        const PREFACE: usize = 24;
        Self { skip: PREFACE, header: [0; 9], filled: 0, begun_requests: 0 }
    }

    pub(crate) fn scan(&mut self, mut bytes: &[u8], backlog: &Backlog) {
        const DATA: u8 = 0;
        const HEADERS: u8 = 1;
        if backlog.ended_requests.load(Relaxed) == self.begun_requests {
            backlog.frames.store(0, Relaxed);
        }
        let mut frames = 0;
        while let Some((&byte, rest)) = bytes.get(self.skip..).and_then(<[u8]>::split_first) {
            (self.header[self.filled], self.skip, bytes) = (byte, 0, rest);
            self.filled = (self.filled + 1) % self.header.len();
            if let (0, [a, b, c, kind, ..]) = (self.filled, self.header) {
                self.skip = u32::from_be_bytes([0, a, b, c]) as usize;
                frames += usize::from(kind == DATA && SMALL.contains(&self.skip));
                self.begun_requests += usize::from(kind == HEADERS);
            }
        }
        self.skip -= bytes.len();
        backlog.frames.fetch_add(frames, Relaxed);
    }
}

/// What a connection has leased for its backlog.
pub(super) struct Charge {
    server: Arc<Server>,
    peer: Arc<Peer>,
    scanner: Scanner,
    /// One for each time that the slots have doubled.
    leases: Vec<Lease>,
    waiting: Option<BoxFuture<'static, Result<Lease>>>,
}

impl Charge {
    pub(super) fn new(server: Arc<Server>, peer: Arc<Peer>) -> Self {
        Self { server, peer, scanner: Scanner::new(), leases: Vec::new(), waiting: None }
    }

    /// Ready once the backlog is paid for, or with an error after `--max-wait`.
    pub(super) fn poll_room(&mut self, cx: &mut Context) -> Poll<Result<()>> {
        while let slots = FREE_SLOTS << self.leases.len()
            && slots < self.peer.backlog.frames.load(Relaxed).min(MOST_SLOTS)
        {
            let waiting = self.waiting.get_or_insert_with(|| {
                let server = self.server.clone();
                Box::pin(async move {
                    let mut lease = server.budget.empty_lease();
                    let grown = lease.grow(slots * BYTES_PER_SLOT).await;
                    let grown = grown.inspect_err(|error| server.metrics.refusal(error.reason()));
                    grown.map(|()| lease).map_err(Error::other)
                })
            });
            let lease = ready!(waiting.as_mut().poll(cx));
            self.waiting = None;
            self.leases.push(lease?);
        }
        self.waiting = None;
        Poll::Ready(Ok(()))
    }

    pub(super) fn scan(&mut self, bytes: &[u8]) {
        self.scanner.scan(bytes, &self.peer.backlog);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_counted_however_reads_cut_them_and_forgotten_between_calls() {
        let frame =
            |kind, len: u32| [&len.to_be_bytes()[1..], &[kind; 6], &vec![0; len as usize]].concat();
        let frames = [(4, 0), (1, 30), (0, 14), (0, 0), (0, 5000), (8, 4), (0, 1), (0, 1023)];
        let bytes = [vec![0; 24], frames.map(|(kind, len)| frame(kind, len)).concat()].concat();
        for size in 1..100 {
            let (mut scanner, backlog) = (Scanner::new(), Backlog::default());
            bytes.chunks(size).for_each(|read| scanner.scan(read, &backlog));
            assert_eq!(backlog.frames.load(Relaxed), 3);
            backlog.end_request();
            scanner.scan(&[], &backlog);
            assert_eq!(backlog.frames.load(Relaxed), 0);
        }
    }
}
