//! The leases that a call holds for its input, and for a unary answer. `answer::job` has the rest.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::{Call, Route, refusals::check_size};
use crate::{
    error::Error,
    server::{
        budget::{Budget, FREE, Lease, Purpose},
        lock,
    },
};

/// h2 keeps this much for each unread DATA frame, and frees it only when the connection closes.
const BYTES_PER_FRAME: usize = 256;

pub(super) struct Leases {
    /// Covers the largest message so far, as tonic may keep that buffer, and then a unary answer.
    message: Mutex<Lease>,
    /// Covers what HTTP/2 buffers while a stream is not reading.
    backlog: Mutex<Lease>,
    /// A moving mean of the sizes of the request's DATA frames.
    frame_size: AtomicUsize,
}

impl Leases {
    pub(super) fn new(budget: &Arc<Budget>) -> Self {
        Self {
            message: budget.lease(Purpose::Upload).into(),
            backlog: budget.lease(Purpose::Backlog).into(),
            frame_size: BYTES_PER_FRAME.into(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        lock(&self.message).bytes() + lock(&self.backlog).bytes()
    }

    pub(super) fn note_frame(&self, len: usize) {
        self.frame_size.store((self.frame_size.load(Relaxed) * 3 + len) / 4, Relaxed);
    }
}

impl Call {
    /// Waits until there is room for a message of `len` bytes. Returns whether it had to wait.
    pub(super) async fn lease_message(&self, len: usize) -> Result<bool, Error> {
        let (budget, message) = (&self.shared.budget, &self.leases.message);
        check_size(len, self.shared.config.max_message_size)?;
        lock(message).check(len)?;
        if lock(message).try_grow(len) {
            return Ok(false);
        }
        // Two calls that kept their leases could wait for each other. So the backlog pool covers
        // what a call has while it waits, and the start of the message, which HTTP/2 buffers.
        let mut backlog = budget.lease(Purpose::Backlog);
        if !backlog.try_grow(lock(message).bytes() + len.min(budget.stream_window())) {
            return Err(budget.overloaded());
        }
        lock(message).shrink(0);
        let mut lease = budget.lease(Purpose::Upload);
        Box::pin(lease.grow(len)).await?;
        *lock(message) = lease;
        Ok(true)
    }

    /// Gives back a unary call's message, and keeps its answer's lease until `release`.
    pub(crate) fn keep_answer(&self, lease: Lease) {
        *lock(&self.leases.message) = lease;
    }

    /// Whether a caller who did not read the response would keep memory from others.
    pub(crate) fn may_hold_memory(&self) -> bool {
        matches!(self.route, Route::Stream(_)) || lock(&self.leases.message).bytes() > FREE
    }

    /// Call this before a stream stops reading. HTTP/2 will then buffer a window of its frames.
    pub(crate) fn lease_backlog(&self) -> Result<(), Error> {
        let budget = &self.shared.budget;
        let frames = budget.stream_window() / self.leases.frame_size.load(Relaxed).max(1);
        if lock(&self.leases.backlog).try_grow(budget.stream_window() + frames * BYTES_PER_FRAME) {
            return Ok(());
        }
        budget.make_way.notify_waiters();
        Err(budget.overloaded())
    }

    /// Call this when a stream has caught up. A lease for tiny frames stays, as h2 keeps their room.
    pub(crate) fn release_backlog(&self) {
        if !self.had_tiny_frames() {
            lock(&self.leases.backlog).shrink(0);
        }
    }

    /// Stops the call's work and gives back its leases. After tiny frames, the client is asked to
    /// reconnect, so that h2 frees their room too.
    pub(crate) fn release(&self) {
        self.cancel();
        if self.had_tiny_frames() {
            self.peer.retired.cancel();
        }
        lock(&self.leases.backlog).shrink(0);
        lock(&self.leases.message).shrink(0);
    }

    fn had_tiny_frames(&self) -> bool {
        lock(&self.leases.backlog).bytes() > 2 * self.shared.budget.stream_window()
    }
}
