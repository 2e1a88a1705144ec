//! A TCP stream that closes without losing what it has sent.

use std::{
    io::{IoSlice, Result},
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    time::Sleep,
};

/// Closing a socket with unread input resets it, and the peer may then lose the last answers and
/// the status. So shutting this down goes on reading, for a second at most, until the peer closes.
pub(super) struct Lingering {
    stream: TcpStream,
    patience: Option<Pin<Box<Sleep>>>,
}

impl Lingering {
    pub(super) fn new(stream: TcpStream) -> Self {
        Self { stream, patience: None }
    }

    fn stream(self: Pin<&mut Self>) -> Pin<&mut TcpStream> {
        Pin::new(&mut self.get_mut().stream)
    }
}

impl AsyncRead for Lingering {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<Result<()>> {
        self.stream().poll_read(cx, buffer)
    }
}

impl AsyncWrite for Lingering {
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

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Result<()>> {
        if self.patience.is_none() {
            ready!(self.as_mut().stream().poll_shutdown(cx))?;
        }
        let Self { stream, patience } = &mut *self;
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
