//! A request's body as bytes, and the waiting for them.

use std::{sync::Arc, time::Duration};

use bytes::{Buf, Bytes};
use futures_util::FutureExt;
use http_body::Body as _;
use http_body_util::BodyExt;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::{
    refusals::{idle, made_way, too_slow},
    state::Call,
};
use crate::{
    error::{Error, Reason},
    server::scheduler::Activity,
};

/// How much may be read with no lease but the call's own.
pub(crate) const HEAD: usize = 16 << 10;
/// A message has stalled if, at the pace of one period, it would take this many: five minutes.
const PACE_PERIOD: Duration = Duration::from_secs(2);
const MOST_PERIODS: u64 = 150;

pub(crate) struct Body {
    pub(crate) call: Arc<Call>,
    /// Until it ends or is lost.
    incoming: Option<tonic::body::Body>,
    is_lost: bool,
    /// What is left of the latest frame.
    data: Bytes,
    /// When the pace of the message that is arriving is next judged, and the connection's bytes by the
    /// last time. Those count, and not the call's own, since callers on one link take turns.
    pace: Option<(Instant, u64)>,
}

impl Body {
    pub(crate) fn new(call: Arc<Call>, incoming: tonic::body::Body) -> Self {
        let incoming = Some(incoming).filter(|incoming| !incoming.is_end_stream());
        Self { call, incoming, is_lost: false, data: Bytes::new(), pace: None }
    }

    /// How much is yet to be taken, if `content-length` says.
    pub(crate) fn declared_len(&self) -> Option<usize> {
        let len = self.incoming.as_ref().map_or(Some(0), |it| it.size_hint().exact())?;
        Some(usize::try_from(len).unwrap_or(usize::MAX).saturating_add(self.data.len()))
    }

    /// Waits until the call itself has room.
    pub(crate) async fn admit(&mut self) -> Result<(), Error> {
        self.call.clone().admit(|| self.may_pile_up()).await
    }

    /// What the call may take up while nobody reads this.
    pub(crate) fn may_pile_up(&mut self) -> usize {
        self.has_more();
        let is_all_here = self.incoming.as_ref().is_none_or(|it| it.is_end_stream());
        if is_all_here { HEAD + self.data.len() } else { self.call.permit.shares().stream_window() }
    }

    /// Whether all of it has been taken. It fails if the rest will never come.
    pub(crate) fn is_over(&self) -> Result<bool, Error> {
        if self.is_lost {
            return Err(Error::new(Reason::Cancelled, "", "the caller has gone"));
        }
        Ok(self.data.is_empty() && self.incoming.is_none())
    }

    /// Whether `take` would return something.
    pub(crate) fn has_more(&mut self) -> bool {
        if self.data.is_empty() {
            // Even empty, it would keep the connection's read buffer.
            self.data = Bytes::new();
            // Otherwise a task that has used up its time slice would seem to have caught up.
            tokio::task::unconstrained(self.arrival()).now_or_never();
        }
        !self.data.is_empty()
    }

    /// Up to `most` of the bytes that have arrived.
    pub(crate) fn take(&mut self, most: usize) -> Bytes {
        self.has_more();
        self.data.split_to(most.min(self.data.len()))
    }

    /// Moves what has arrived into `buffer`, up to a length of `len`. Returns whether it got there.
    pub(crate) fn fill(&mut self, buffer: &mut Vec<u8>, len: usize) -> bool {
        while buffer.len() < len && self.has_more() {
            let count = self.data.len().min(len - buffer.len());
            buffer.extend_from_slice(&self.data[..count]);
            self.data.advance(count);
        }
        buffer.len() >= len
    }

    /// Returns once there is something to take or the body has ended, however long that takes.
    pub(crate) async fn arrival(&mut self) {
        while self.data.is_empty()
            && let Some(incoming) = &mut self.incoming
        {
            match incoming.frame().await {
                Some(Ok(frame)) => {
                    self.data = frame.into_data().unwrap_or_default();
                    self.call.peer().take_frame(self.data.len());
                }
                end => {
                    self.is_lost = end.is_some();
                    self.incoming = None;
                }
            }
        }
    }

    /// Waits between two messages of a stream, which meanwhile only keeps its memory.
    pub(crate) async fn rest(&mut self) -> Result<(), Error> {
        let (call, idle_timeout) = (self.call.clone(), self.call.idle_timeout());
        self.stop_pacing();
        call.permit.set_activity(Activity::Resting);
        let rested = tokio::select! {
            biased;
            () = call.must_make_way() => Err(made_way()),
            () = self.arrival() => Ok(()),
            () = sleep(idle_timeout) => Err(idle(idle_timeout)),
        };
        call.permit.set_activity(Activity::Busy);
        call.permit.renew();
        rested
    }

    /// Waits for more of a message of `len` bytes. The caller must keep up while others wait.
    pub(crate) async fn wait(&mut self, len: usize) -> Result<(), Error> {
        let call = self.call.clone();
        let deadline = Instant::now() + self.call.idle_timeout();
        loop {
            let (now, received) = (Instant::now(), call.peer().received());
            let (review, before) = *self.pace.get_or_insert((now + PACE_PERIOD, received));
            if now >= review {
                let is_moving = received - before > len as u64 / MOST_PERIODS;
                call.permit.set_activity(if is_moving {
                    Activity::Busy
                } else {
                    Activity::Stalled
                });
                self.pace = None;
                continue;
            }
            if now >= deadline {
                return Err(idle(self.call.idle_timeout()));
            }
            tokio::select! {
                biased;
                () = call.permit.evicted() => return Err(too_slow()),
                () = self.arrival() => return Ok(()),
                () = sleep_until(review.min(deadline)) => {}
            }
        }
    }

    /// Follows `wait` once the caller is no longer the one being waited for.
    pub(crate) fn stop_pacing(&mut self) {
        if self.pace.take().is_some() {
            self.call.permit.set_activity(Activity::Busy);
        }
    }
}

/// Dropping an unfinished body resets its stream, and a proxy may then lose the status that came
/// just before. So the rest is read and thrown away, for a second at most.
impl Drop for Body {
    fn drop(&mut self) {
        let peer = self.call.peer().clone();
        let Some(mut incoming) = self.incoming.take() else { return peer.end_body() };
        tokio::spawn(async move {
            let discard = async {
                while let Some(Ok(frame)) = incoming.frame().await {
                    peer.take_frame(frame.data_ref().map_or(0, Bytes::len));
                }
            };
            _ = timeout(Duration::from_secs(1), discard).await;
            peer.end_body();
        });
    }
}
