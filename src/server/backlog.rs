//! Charges the budget for the small DATA frames that lie unread on a connection.
//!
//! HTTP/2's windows bound bytes, but h2 also keeps a slot for each frame: a window full of tiny
//! questions, each flushed alone, takes 32 times its size. Neither h2 nor hyper tells how many frames
//! wait, so this counts their headers as they come in, and each `Inbox` counts them out.

use std::{
    io::{Error, IoSlice, Result},
    ops::Range,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
};

use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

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

/// A connection that is not read while the budget has no room for its backlog, and that fails if
/// that lasts for `--max-wait`.
pub(super) struct Charged<S> {
    stream: S,
    server: Arc<Server>,
    peer: Arc<Peer>,
    scanner: Scanner,
    /// One for each time that the slots have doubled.
    leases: Vec<Lease>,
    waiting: Option<BoxFuture<'static, Result<Lease>>>,
}

impl<S: Unpin> Charged<S> {
    pub(super) fn new(stream: S, server: Arc<Server>, peer: Arc<Peer>) -> Self {
        Self { stream, server, peer, scanner: Scanner::new(), leases: Vec::new(), waiting: None }
    }

    fn poll_room(&mut self, cx: &mut Context) -> Poll<Result<()>> {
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

    fn stream(self: Pin<&mut Self>) -> Pin<&mut S> {
        Pin::new(&mut self.get_mut().stream)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Charged<S> {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<Result<()>> {
        let (this, start) = (self.get_mut(), buffer.filled().len());
        ready!(this.poll_room(cx))?;
        ready!(Pin::new(&mut this.stream).poll_read(cx, buffer))?;
        this.scanner.scan(&buffer.filled()[start..], &this.peer.backlog);
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Charged<S> {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<Result<usize>> {
        self.stream().poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<Result<usize>> {
        self.stream().poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context) -> Poll<Result<()>> {
        self.stream().poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context) -> Poll<Result<()>> {
        self.stream().poll_shutdown(cx)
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
