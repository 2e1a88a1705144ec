//! Where a stream puts its answers, and learns whether they are being read.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use bytes::Bytes;
use tokio::{
    sync::{Notify, mpsc},
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    call::Call,
    refusals::{idle, made_way},
    reply::Content,
};
use crate::{error::Error, server::scheduler::Lease};

/// What a piece of a response takes up beside its bytes, here and in h2.
const BYTES_PER_PIECE: usize = 512;

pub(super) struct Outbox {
    call: Arc<Call>,
    pieces: mpsc::UnboundedSender<Bytes>,
    unsent: Arc<Unsent>,
}

#[derive(Default)]
struct Unsent {
    bytes: AtomicUsize,
    fell: Notify,
}

/// Lives for as long as a piece does.
struct Piece {
    size: usize,
    unsent: Arc<Unsent>,
    _call: Arc<Call>,
    lease: Option<Lease>,
}

impl Outbox {
    /// Runs a stream's task, which goes on while the caller does not read, until its deadline.
    pub(super) fn stream<F>(call: &Arc<Call>, task: impl FnOnce(Self) -> F) -> Content
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let (pieces, receiver) = mpsc::unbounded_channel();
        let task = task(Self { call: call.clone(), pieces, unsent: Arc::default() });
        let call = call.clone();
        let task =
            tokio::spawn(async move { call.in_time(task).await.map_err(|it| call.refuse(it)) });
        Content::Stream(receiver, AbortOnDropHandle::new(task))
    }

    /// Queues whole frames. The caller bounds the queue, with `unsent` and `drain_to`.
    pub(super) fn send(&self, frames: Vec<u8>, lease: Option<Lease>) {
        let size = frames.capacity() + BYTES_PER_PIECE;
        self.unsent.bytes.fetch_add(size, SeqCst);
        let piece = Piece { size, unsent: self.unsent.clone(), _call: self.call.clone(), lease };
        _ = self.pieces.send(self.call.peer().sending(frames, &self.call.permit, piece));
    }

    /// The memory of what has been queued and has not left yet.
    pub(super) fn unsent(&self) -> usize {
        self.unsent.bytes.load(SeqCst)
    }

    /// Waits until no more than `bytes` are unsent.
    pub(super) async fn drain_to(&self, bytes: usize, idle_timeout: Duration) -> Result<(), Error> {
        while self.unsent() > bytes {
            tokio::select! {
                biased;
                fell = timeout(idle_timeout, self.unsent.fell.notified()) => {
                    fell.map_err(|_| idle(idle_timeout))?;
                }
                () = self.call.permit.evicted() => return Err(made_way()),
            }
        }
        Ok(())
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        // Whoever is woken must find the memory free.
        self.lease = None;
        self.unsent.bytes.fetch_sub(self.size, SeqCst);
        self.unsent.fell.notify_one();
    }
}
