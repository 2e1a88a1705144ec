//! A connection's stream, which can be cut from outside tonic, and otherwise closes gently.

use std::{
    convert::Infallible,
    io::{ErrorKind, IoSlice, Result},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use futures_util::{FutureExt, future::Fuse, future::FusedFuture};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    sync::oneshot,
    time::{Instant, Sleep, sleep_until},
};
use tonic::transport::server::Connected;

use crate::server::call::Peer;

/// h2 buffers all that it can read. So after this much, calls and other connections get a turn.
const TURN: usize = 256 << 10;
/// How long a closing socket waits for the peer, and how much longer for each byte on its way there.
const LINGER: Duration = Duration::from_secs(1);
const LINGER_PER_BYTE: Duration = Duration::from_micros(20);

pub(super) struct Socket<S> {
    stream: S,
    peer: Arc<Peer>,
    cut: Fuse<oneshot::Receiver<Infallible>>,
    read_this_turn: usize,
    /// When all that was written will have crossed a link of 50 kB/s.
    delivered: Instant,
    lingering: Option<Pin<Box<Sleep>>>,
}

impl<S> Socket<S> {
    /// The socket works until the second result is dropped.
    pub(super) fn new(stream: S, peer: Arc<Peer>) -> (Self, impl Send + use<S>) {
        let (line, cut) = oneshot::channel();
        let (cut, delivered) = (cut.fuse(), Instant::now());
        (Self { stream, peer, cut, read_this_turn: 0, delivered, lingering: None }, line)
    }

    fn open(&mut self, context: &mut Context) -> Result<Pin<&mut S>>
    where
        S: Unpin,
    {
        if self.cut.is_terminated() || self.cut.poll_unpin(context).is_ready() {
            return Err(ErrorKind::ConnectionAborted.into());
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl<S> Connected for Socket<S> {
    type ConnectInfo = Arc<Peer>;

    fn connect_info(&self) -> Arc<Peer> {
        self.peer.clone()
    }
}

/// When the connection ends, this stops its tonic server, which would otherwise wait for another.
impl<S> Drop for Socket<S> {
    fn drop(&mut self) {
        self.peer.retired.cancel();
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Socket<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<Result<()>> {
        if self.read_this_turn >= TURN {
            self.read_this_turn = 0;
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        let before = buffer.filled().len();
        let read = self.open(context)?.poll_read(context, buffer);
        let len = buffer.filled().len() - before;
        self.read_this_turn = if read.is_ready() { self.read_this_turn + len } else { 0 };
        read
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
        // HTTP/2 answers a client's preface at once, though no call may follow for long.
        _ = self.peer.greeted.set(());
        let len = ready!(self.open(context)?.poll_write_vectored(context, slices))?;
        self.delivered = self.delivered.max(Instant::now()) + LINGER_PER_BYTE * len as u32;
        Poll::Ready(Ok(len))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        self.open(context)?.poll_flush(context)
    }

    /// Input to a closed socket resets it, and the peer then loses the answers that are still on
    /// their way. So this goes on reading until the peer closes, or has had time to get them all.
    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        if self.lingering.is_none() {
            ready!(self.open(context)?.poll_shutdown(context))?;
        }
        let (end, mut bin) = (Instant::now().max(self.delivered) + LINGER, [0; 16 << 10]);
        let linger = || Box::pin(sleep_until(end));
        while self.lingering.get_or_insert_with(linger).poll_unpin(context).is_pending() {
            let mut bin = ReadBuf::new(&mut bin);
            if ready!(self.as_mut().poll_read(context, &mut bin)).is_err()
                || bin.filled().is_empty()
            {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}
