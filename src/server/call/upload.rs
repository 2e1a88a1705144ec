//! A request's body, which must keep coming, and is thrown away gently if it is refused.

use std::{
    error::Error as _,
    iter, mem,
    sync::{Arc, atomic::Ordering::Relaxed},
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
    refusals::{gone, too_slow},
};
use crate::error::Error;

/// A caller counts as paused until it has sent this much more.
const PROGRESS: usize = 16 << 10;
/// How long the rest of a refused body is read and thrown away.
const DISCARD_TIME: Duration = Duration::from_secs(10);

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

    /// Call this at a message's first byte. The time since a stream's last message does not count.
    pub(crate) fn begin_message(&mut self) {
        self.waiting_since = None;
        self.call.is_arriving.store(true, Relaxed);
    }

    /// Waits for room for a message of `len` bytes. That time does not count against the caller.
    pub(crate) async fn admit(&mut self, len: usize) -> Result<(), Error> {
        if self.call.lease_message(len).await? {
            self.waiting_since = None;
        }
        Ok(())
    }

    /// The next bytes, however long they take. They are never empty.
    pub(crate) async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        while let Some(frame) = self.body.frame().await {
            let data = frame.map_err(|status| self.fail(status))?.into_data().unwrap_or_default();
            if !data.is_empty() {
                self.call.leases.note_frame(data.len());
                return Ok(Some(data));
            }
        }
        self.body = Body::empty();
        Ok(None)
    }

    /// The next bytes. A caller who pauses for too long gets `SLOW_SENDER` or `IDLE`.
    pub(crate) async fn next_soon(&mut self) -> Result<Option<Bytes>, Error> {
        let since = *self.waiting_since.get_or_insert_with(Instant::now);
        let call = self.call.clone();
        let data = call.wait_for_caller(since, 0, too_slow, self.next()).await??;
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
