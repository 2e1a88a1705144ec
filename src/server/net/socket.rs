//! A connection's stream, which is read no faster than h2 can take it, and closes gently.

use std::{
    io::{Error, IoSlice, Result},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use futures_util::future::BoxFuture;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    time::Sleep,
};

use super::backlog::{Backlog, Scanner};
use crate::server::scheduler::{Lease, Permit};

/// h2's slots of 256 bytes lie in one list, which never shrinks, and is copied as it doubles.
const BYTES_PER_SLOT: usize = 384;
const FREE_SLOTS: usize = 256;
/// About as many as h2 lets a connection have, and so a bound on what miscounting can cost.
const MOST_SLOTS: usize = 1 << 20;
/// Reading pauses while more requests than this have been read and not taken up.
const NEW_REQUESTS: usize = 64;

pub(super) struct Socket<S> {
    stream: S,
    scanner: Scanner,
    backlog: Arc<Backlog>,
    new_requests: usize,
    permit: Arc<Permit>,
    /// One for each time that the slots have doubled.
    slots: Vec<Lease>,
    more_slots: Option<BoxFuture<'static, Result<Lease>>>,
    lingering: Option<Pin<Box<Sleep>>>,
}

impl<S: Unpin> Socket<S> {
    pub(super) fn new(stream: S, backlog: Arc<Backlog>, permit: Arc<Permit>) -> Self {
        Self {
            stream,
            scanner: Scanner::new(),
            backlog,
            new_requests: 0,
            permit,
            slots: Vec::new(),
            more_slots: None,
            lingering: None,
        }
    }

    fn stream(self: Pin<&mut Self>) -> Pin<&mut S> {
        Pin::new(&mut self.get_mut().stream)
    }

    /// Ready once the slots of the backlog are leased, or with an error where they are refused.
    fn poll_slots(&mut self, context: &mut Context) -> Poll<Result<()>> {
        while let slots = FREE_SLOTS << self.slots.len()
            && slots < self.backlog.frames().min(MOST_SLOTS)
        {
            let growth = self.more_slots.get_or_insert_with(|| {
                self.permit.restart_wait();
                let mut lease = self.permit.lease();
                Box::pin(async move {
                    lease.grow(slots * BYTES_PER_SLOT, 0).await.map_err(Error::other)?;
                    Ok(lease)
                })
            });
            let lease = ready!(growth.as_mut().poll(context));
            self.more_slots = None;
            self.slots.push(lease?);
        }
        self.more_slots = None;
        Poll::Ready(Ok(()))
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
        ready!(self.poll_slots(context))?;
        let start = buffer.filled().len();
        if self.as_mut().stream().poll_read(context, buffer)?.is_pending() {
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
        self.stream().poll_write(context, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<Result<usize>> {
        self.stream().poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        self.stream().poll_flush(context)
    }

    /// Closing a socket with unread input resets it, and the peer may then lose the last answers and
    /// the status. So this goes on reading, for a second at most, until the peer closes.
    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        if self.lingering.is_none() {
            ready!(self.as_mut().stream().poll_shutdown(context))?;
        }
        let Self { stream, lingering, .. } = &mut *self;
        let lingering =
            lingering.get_or_insert_with(|| Box::pin(tokio::time::sleep(Duration::from_secs(1))));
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
