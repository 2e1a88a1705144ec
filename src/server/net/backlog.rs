//! Counts what lies unread on a connection, from the frame headers as they come in.
//!
//! HTTP/2's windows bound bytes, but h2 also keeps a slot for each frame: a window full of tiny
//! questions, each flushed alone, takes 32 times its size. Neither h2 nor hyper tells how many frames
//! wait, so the [`Scanner`] counts them in, and whoever reads a body counts them out.

use std::{
    sync::atomic::{
        AtomicBool, AtomicUsize,
        Ordering::{Relaxed, SeqCst},
    },
    task::{Context, Poll},
};

use futures_util::task::AtomicWaker;

use super::frame::{HEADER_LEN, HEADERS, Header, SMALL_FRAME};

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// Frames that h2 discards are never counted out, so the count starts afresh between requests.
#[derive(Default)]
pub(crate) struct Backlog {
    frames: AtomicUsize,
    ended_requests: AtomicUsize,
    is_http2: AtomicBool,
    /// Calls that have been read and wait for a thread, and the socket that waits for them.
    queued_calls: AtomicUsize,
    socket: AtomicWaker,
}

impl Backlog {
    /// How many small DATA frames lie unread.
    pub(super) fn frames(&self) -> usize {
        self.frames.load(Relaxed)
    }

    /// Whether the client has sent HTTP/2's preface. tonic's sends no more until it is next polled.
    pub(super) fn is_http2(&self) -> bool {
        self.is_http2.load(Relaxed)
    }

    pub(super) fn take_frame(&self, len: usize) {
        if SMALL_FRAME.contains(&len) {
            _ = self.frames.fetch_update(Relaxed, Relaxed, |frames| frames.checked_sub(1));
        }
    }

    pub(super) fn queue_call(&self) {
        self.queued_calls.fetch_add(1, SeqCst);
    }

    pub(super) fn begin_call(&self) {
        if self.queued_calls.fetch_sub(1, SeqCst) == 1 {
            self.socket.wake();
        }
    }

    /// Ready if no more than `most` calls are queued. Otherwise it wakes once all have begun.
    pub(super) fn poll_calls_begun(&self, context: &Context, most: usize) -> Poll<()> {
        if self.queued_calls.load(SeqCst) <= most {
            return Poll::Ready(());
        }
        self.socket.register(context.waker());
        if self.queued_calls.load(SeqCst) == 0 { Poll::Ready(()) } else { Poll::Pending }
    }

    pub(super) fn end_request(&self) {
        self.ended_requests.fetch_add(1, Relaxed);
    }
}

/// Finds the frames in a stream of HTTP/2, and none in anything else.
pub(crate) struct Scanner {
    /// What is yet to come of the preface, unless something else came.
    preface: Option<&'static [u8]>,
    /// What is yet to come of the current frame's payload.
    payload: usize,
    header: [u8; HEADER_LEN],
    filled: usize,
    begun_requests: usize,
}

impl Scanner {
    pub(crate) fn new() -> Self {
        Self {
            preface: Some(PREFACE),
            payload: 0,
            header: [0; HEADER_LEN],
            filled: 0,
            begun_requests: 0,
        }
    }

    /// How many bytes are known to come before the next frame. In HTTP/1, there is none.
    pub(super) fn rest_of_frame(&self) -> u64 {
        let header = (HEADER_LEN - self.filled) % HEADER_LEN;
        if self.preface.is_some() { (header + self.payload) as u64 } else { u32::MAX.into() }
    }

    /// Whether any frame may come next.
    pub(super) fn is_between_frames(&self) -> bool {
        self.rest_of_frame() == 0 && !Header::from_bytes(self.header).is_continued()
    }

    /// Returns how many requests begin in `bytes`.
    pub(crate) fn scan(&mut self, bytes: &[u8], backlog: &Backlog) -> usize {
        let Some(mut bytes) = self.after_preface(bytes) else { return 0 };
        backlog.is_http2.store(true, Relaxed);
        if backlog.ended_requests.load(Relaxed) == self.begun_requests {
            backlog.frames.store(0, Relaxed);
        }
        let mut frames = 0;
        let mut requests = 0;
        while let Some((&byte, rest)) = bytes.get(self.payload..).and_then(<[u8]>::split_first) {
            bytes = rest;
            self.payload = 0;
            self.header[self.filled] = byte;
            self.filled = (self.filled + 1) % self.header.len();
            if self.filled == 0 {
                let header = Header::from_bytes(self.header);
                self.payload = header.len;
                frames += usize::from(header.is_small_data());
                requests += usize::from(header.kind == HEADERS);
            }
        }
        self.payload -= bytes.len();
        self.begun_requests += requests;
        backlog.frames.fetch_add(frames, Relaxed);
        requests
    }

    /// What follows the preface in `bytes`, once all of that has come.
    fn after_preface<'a>(&mut self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let preface = self.preface?;
        let (start, rest) = bytes.split_at(preface.len().min(bytes.len()));
        self.preface = preface.strip_prefix(start);
        self.preface?.is_empty().then_some(rest)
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
        let bytes = [PREFACE, &frames.map(|(kind, len)| frame(kind, len)).concat()].concat();
        for size in 1..100 {
            let (mut scanner, backlog) = (Scanner::new(), Backlog::default());
            let requests: usize = bytes.chunks(size).map(|read| scanner.scan(read, &backlog)).sum();
            assert_eq!((requests, backlog.frames(), backlog.is_http2()), (1, 3, true));
            backlog.end_request();
            scanner.scan(&[], &backlog);
            assert_eq!(backlog.frames(), 0);

            let (mut scanner, backlog) = (Scanner::new(), Backlog::default());
            let requests: usize =
                bytes[1..].chunks(size).map(|it| scanner.scan(it, &backlog)).sum();
            assert_eq!((requests, backlog.frames(), backlog.is_http2()), (0, 0, false));
        }
    }
}
