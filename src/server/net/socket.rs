//! A connection's stream, which is read no faster than h2 can take it, and closes gently.

use std::{
    io::{IoSlice, Result},
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf},
    time::{Instant, Sleep, sleep_until},
};

use super::{
    backlog::{Backlog, Scanner},
    joiner::Joiner,
};
use crate::server::scheduler::{Lease, Permit};

/// h2's slots of 256 bytes lie in one list, which never shrinks, and is copied as it doubles.
const BYTES_PER_SLOT: usize = 384;
const FREE_SLOTS: usize = 256;
/// A stream's tail in the joiner counts as this many slots.
const SLOTS_PER_TAIL: usize = 6;
/// Half as many as make h2 close the connection.
const MOST_SLOTS: usize = 1 << 21;
/// Calls take up memory before they can lease it, so a burst is let in only as fast as they begin.
/// Reading pauses while this many have not been taken up, or not begun.
const NEW_REQUESTS: usize = 8;
/// For the same reason, one read goes no further than this past the frame that it is in.
const READ_AHEAD: u64 = 2 << 10;
/// More small frames than one read can bring, which is how far the backlog may pass its slots.
const SLOTS_PER_READ: usize = 256;
/// How long a closing socket waits for the peer, and how much longer for each byte on its way there.
const LINGER: Duration = Duration::from_secs(1);
const LINGER_PER_BYTE: Duration = Duration::from_micros(20);

pub(super) struct Socket<S> {
    stream: S,
    joiner: Joiner,
    scanner: Scanner,
    backlog: Arc<Backlog>,
    new_requests: usize,
    permit: Arc<Permit>,
    slots: usize,
    lease: Lease,
    /// When all that was written will have crossed a link of 50 kB/s.
    delivered: Instant,
    lingering: Option<Pin<Box<Sleep>>>,
}

impl<S: Unpin> Socket<S> {
    pub(super) fn new(stream: S, backlog: Arc<Backlog>, permit: Arc<Permit>) -> Self {
        Self {
            stream,
            joiner: Joiner::default(),
            scanner: Scanner::new(),
            backlog,
            new_requests: 0,
            slots: FREE_SLOTS,
            lease: permit.lease(),
            permit,
            delivered: Instant::now(),
            lingering: None,
        }
    }

    fn stream(self: Pin<&mut Self>) -> Pin<&mut S> {
        Pin::new(&mut self.get_mut().stream)
    }

    /// Leases slots for the backlog and an eighth more, up to a quarter of the budget. False where it
    /// cannot. That eighth is for the joiner's tails, and for small frames that it cannot join.
    fn lease_slots(&mut self) -> bool {
        let most = MOST_SLOTS.min(self.permit.shares().budget / 4 / BYTES_PER_SLOT);
        while self.slots < self.backlog.frames() * 9 / 8 {
            let doubled = 2 * self.slots;
            if doubled > most {
                return false;
            }
            self.permit.renew();
            if !self.lease.try_grow(doubled * BYTES_PER_SLOT) {
                return false;
            }
            self.slots = doubled;
        }
        true
    }
}

impl<S: AsyncRead + Unpin> Socket<S> {
    /// Reads the stream as it is, or through the joiner while slots are short. Nothing wakes it when
    /// slots come free: the connection is polled as its calls answer, and at each tick.
    fn poll_input(&mut self, context: &mut Context, buffer: &mut ReadBuf) -> Poll<Result<()>> {
        let has_slots = self.lease_slots();
        while !self.joiner.has_output() {
            let is_joining = !has_slots || self.joiner.holds_input();
            let most = self.scanner.rest_of_frame() + if is_joining { 0 } else { READ_AHEAD };
            if most > 0 {
                return pin!((&mut self.stream).take(most)).poll_read(context, buffer);
            }
            let taken = self.backlog.frames() + SLOTS_PER_TAIL * self.joiner.tails();
            if has_slots && self.scanner.is_between_frames() {
                self.joiner.release();
            } else if taken < self.slots + SLOTS_PER_READ {
                ready!(self.joiner.poll_frame(Pin::new(&mut self.stream), context))?;
            } else {
                return Poll::Pending;
            }
        }
        Poll::Ready(self.joiner.take_output(buffer))
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Socket<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<Result<()>> {
        // h2 reads all that it can before it takes up a request, and closes the connection if too many
        // were cancelled by then. It takes one up each time that reading yields.
        if self.new_requests > NEW_REQUESTS {
            self.new_requests -= 1;
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        ready!(self.backlog.poll_calls_begun(context, NEW_REQUESTS));
        let start = buffer.filled().len();
        if self.poll_input(context, buffer)?.is_pending() {
            self.new_requests = self.new_requests.saturating_sub(1);
            return Poll::Pending;
        }
        let Self { scanner, backlog, new_requests, .. } = &mut *self;
        *new_requests += scanner.scan(&buffer.filled()[start..], backlog);
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for Socket<S> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<Result<usize>> {
        let len = ready!(self.as_mut().stream().poll_write_vectored(context, slices))?;
        self.delivered = self.delivered.max(Instant::now()) + LINGER_PER_BYTE * len as u32;
        Poll::Ready(Ok(len))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        self.stream().poll_flush(context)
    }

    /// Input to a closed socket resets it, and the peer then loses the answers that are still on
    /// their way. So this goes on reading until the peer closes, or must have them all.
    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        if self.lingering.is_none() {
            ready!(self.as_mut().stream().poll_shutdown(context))?;
        }
        let Self { stream, lingering, delivered, .. } = &mut *self;
        let lingering = lingering
            .get_or_insert_with(|| Box::pin(sleep_until(Instant::now().max(*delivered) + LINGER)));
        let mut bin = [0; 16 << 10];
        while lingering.as_mut().poll(context).is_pending() {
            let mut bin = ReadBuf::new(&mut bin);
            if ready!(Pin::new(&mut *stream).poll_read(context, &mut bin)).is_err()
                || bin.filled().is_empty()
            {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}
