//! A request's body, and the leases on it.

use std::{
    error::Error as _,
    iter, mem,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use bytes::Bytes;
use futures_util::FutureExt;
use http_body::Body as _;
use http_body_util::BodyExt;
use tokio::time::{Instant, sleep, timeout};
use tonic::{Code, Status, body::Body};

use super::{
    Call, PATIENCE,
    refusals::{check_size, gone, too_slow},
};
use crate::{
    error::Error,
    server::{
        budget::{Budget, Lease, Purpose},
        lock,
    },
};

/// A caller has kept an upload waiting for as long as it takes to send this much.
const PROGRESS: usize = 16 << 10;
/// h2 keeps this much for each unread DATA frame, and frees it only when the connection closes.
const BYTES_PER_FRAME: usize = 256;
/// How long the rest of a refused body is read and thrown away.
const DISCARD_TIME: Duration = Duration::from_secs(10);

/// What a call holds for its input.
pub(crate) struct Intake {
    /// Covers the call's largest message, as tonic may keep that buffer.
    message: Mutex<Lease>,
    backlog: Mutex<Lease>,
    /// A moving mean of the sizes of its DATA frames.
    frame_size: AtomicUsize,
    /// Whether a message has begun to arrive, and is not whole yet.
    pub(crate) is_arriving: AtomicBool,
}

impl Intake {
    pub(super) fn new(budget: &Arc<Budget>) -> Self {
        Self {
            message: budget.lease(Purpose::Upload).into(),
            backlog: budget.lease(Purpose::Backlog).into(),
            frame_size: BYTES_PER_FRAME.into(),
            is_arriving: false.into(),
        }
    }

    pub(super) fn held(&self) -> usize {
        lock(&self.message).bytes() + lock(&self.backlog).bytes()
    }
}

impl Call {
    /// Comes before a stream stops reading. HTTP/2 will then buffer a window of its frames.
    pub(crate) fn lease_backlog(&self) -> Result<(), Error> {
        let budget = &self.shared.budget;
        let frames = budget.stream_window() / self.intake.frame_size.load(Relaxed).max(1);
        if lock(&self.intake.backlog).try_grow(budget.stream_window() + frames * BYTES_PER_FRAME) {
            return Ok(());
        }
        budget.make_way.notify_waiters();
        Err(budget.overloaded())
    }

    /// Follows when a stream has caught up. What tiny frames took stays taken.
    pub(crate) fn release_backlog(&self) {
        if !self.had_tiny_frames() {
            lock(&self.intake.backlog).shrink(0);
        }
    }

    /// Follows a stream's last answer. After tiny frames, the client is asked to reconnect.
    pub(crate) fn release_intake(&self) {
        if self.had_tiny_frames() {
            self.peer.retired.cancel();
        }
        lock(&self.intake.backlog).shrink(0);
        lock(&self.intake.message).shrink(0);
    }

    fn had_tiny_frames(&self) -> bool {
        lock(&self.intake.backlog).bytes() > 2 * self.shared.budget.stream_window()
    }
}

pub(crate) struct Upload {
    pub(crate) call: Arc<Call>,
    pub(crate) body: Body,
    /// The error of a layer around the service, which the caller is to get as it is.
    pub(crate) foreign_error: Option<Status>,
    /// Since when the caller has been waited for, and what it has sent meanwhile.
    waiting_since: Option<Instant>,
    received: usize,
}

impl Upload {
    pub(crate) fn new(call: Arc<Call>, body: Body) -> Self {
        Self { call, body, foreign_error: None, waiting_since: None, received: 0 }
    }

    /// Follows a message's first byte. The time since a stream's last message does not count.
    pub(crate) fn begin_message(&mut self) {
        self.waiting_since = None;
        self.call.intake.is_arriving.store(true, Relaxed);
    }

    /// Comes before reading a message of `len` bytes, and waits until there is room for it.
    pub(crate) async fn admit(&mut self, len: usize) -> Result<(), Error> {
        let (budget, message) = (&self.call.shared.budget, &self.call.intake.message);
        check_size(len, self.call.shared.config.max_message_size)?;
        lock(message).check(len)?;
        if lock(message).try_grow(len) {
            return Ok(());
        }
        // While the call waits, HTTP/2 buffers the start of the message.
        let mut backlog = budget.lease(Purpose::Backlog);
        if !backlog.try_grow(len.min(budget.stream_window())) {
            return Err(budget.overloaded());
        }
        let mut lease = lock(message).split(usize::MAX);
        Box::pin(lease.grow(len)).await?;
        lock(message).merge(lease);
        self.waiting_since = None;
        Ok(())
    }

    /// The next bytes, however long they take. They are never empty.
    pub(crate) async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        while let Some(frame) = self.body.frame().await {
            let data = frame.map_err(|status| self.fail(status))?.into_data().unwrap_or_default();
            if !data.is_empty() {
                let mean = &self.call.intake.frame_size;
                mean.store((mean.load(Relaxed) * 3 + data.len()) / 4, Relaxed);
                return Ok(Some(data));
            }
        }
        self.body = Body::empty();
        Ok(None)
    }

    /// The next bytes, from a caller who must not dawdle.
    pub(crate) async fn next_soon(&mut self) -> Result<Option<Bytes>, Error> {
        let since = *self.waiting_since.get_or_insert_with(Instant::now);
        let call = self.call.clone();
        // Boxed, as are other waits that are rare, to keep every call's future small.
        let neglected = async { Box::pin(call.neglected(since, 0, too_slow)).await };
        let data = tokio::select! {
            biased;
            data = self.next() => data?,
            error = neglected => return Err(error),
        };
        self.received += data.as_ref().map_or(0, Bytes::len);
        if self.received >= PROGRESS {
            (self.waiting_since, self.received) = (None, 0);
        }
        Ok(data)
    }

    fn fail(&mut self, status: Status) -> Error {
        self.body = Body::empty();
        let mut causes = iter::successors(status.source(), |&cause| cause.source());
        if status.code() == Code::Cancelled || causes.any(|cause| cause.is::<hyper::Error>()) {
            self.call.cancel();
        } else {
            self.foreign_error = Some(status);
        }
        gone()
    }
}

/// Dropping an unfinished body resets its stream. A proxy may then lose the status that came just
/// before, and h2 holds the frames still on their way against the connection.
impl Drop for Upload {
    fn drop(&mut self) {
        if self.body.is_end_stream() {
            return;
        }
        let (mut body, stopping) = (mem::take(&mut self.body), self.call.shared.stopping.clone());
        tokio::spawn(timeout(DISCARD_TIME, async move {
            tokio::select! {
                biased;
                () = async { while let Some(Ok(_)) = body.frame().await {} } => {}
                () = stopping.cancelled().then(|()| sleep(PATIENCE)) => {}
            }
        }));
    }
}
