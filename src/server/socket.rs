//! A connection's stream, which is read only while its backlog is paid for, and closes gently.

use std::{
    io::{IoSlice, Result},
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    time::Sleep,
};

use super::backlog::Charge;

pub(super) struct Socket<S> {
    stream: S,
    charge: Charge,
    patience: Option<Pin<Box<Sleep>>>,
}

impl<S: Unpin> Socket<S> {
    pub(super) fn new(stream: S, charge: Charge) -> Self {
        Self { stream, charge, patience: None }
    }

    fn stream(self: Pin<&mut Self>) -> Pin<&mut S> {
        Pin::new(&mut self.get_mut().stream)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Socket<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<Result<()>> {
        let start = buffer.filled().len();
        ready!(self.charge.poll_room(cx))?;
        ready!(self.as_mut().stream().poll_read(cx, buffer))?;
        self.charge.scan(&buffer.filled()[start..]);
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for Socket<S> {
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

    /// Closing a socket with unread input resets it, and the peer may then lose the last answers and
    /// the status. So this goes on reading, for a second at most, until the peer closes.
    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Result<()>> {
        if self.patience.is_none() {
            ready!(self.as_mut().stream().poll_shutdown(cx))?;
        }
        let Self { stream, patience, .. } = &mut *self;
        let patience =
            patience.get_or_insert_with(|| Box::pin(tokio::time::sleep(Duration::from_secs(1))));
        let mut bin = [0; 16 << 10];
        while patience.as_mut().poll(cx).is_pending() {
            let mut bin = ReadBuf::new(&mut bin);
            if ready!(Pin::new(&mut *stream).poll_read(cx, &mut bin)).is_err()
                || bin.filled().is_empty()
            {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}
