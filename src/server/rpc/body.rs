//! A request's body as pieces of bytes, and the waiting for them.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::FutureExt;
use http_body::Body as _;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::{
    call::Call,
    refusals::{idle, made_way, too_slow},
};
use crate::{
    error::{Error, Reason},
    server::scheduler::{Activity, Pace},
};

pub(super) struct Body {
    call: Arc<Call>,
    idle_timeout: Duration,
    /// Until it ends or is lost.
    incoming: Option<Incoming>,
    is_lost: bool,
    /// What is left of the latest piece.
    piece: Bytes,
    /// For the message that is arriving.
    pace: Option<Pace>,
}

impl Body {
    pub(super) fn new(call: Arc<Call>, incoming: Incoming, idle_timeout: Duration) -> Self {
        let incoming = Some(incoming).filter(|incoming| !incoming.is_end_stream());
        Self { call, idle_timeout, incoming, is_lost: false, piece: Bytes::new(), pace: None }
    }

    /// What `content-length` says, before any of it is read.
    pub(super) fn declared_len(&self) -> Option<usize> {
        let len = self.incoming.as_ref().map_or(Some(0), |it| it.size_hint().exact())?;
        Some(usize::try_from(len).unwrap_or(usize::MAX))
    }

    /// Whether more may come, and so pile up while nobody reads.
    pub(super) fn is_open(&self) -> bool {
        self.incoming.is_some()
    }

    /// Whether all of it has been taken. It fails if the rest will never come.
    pub(super) fn is_over(&self) -> Result<bool, Error> {
        match self.is_lost {
            true => Err(Error::new(Reason::Cancelled, "", "the caller has gone")),
            false => Ok(self.piece.is_empty() && !self.is_open()),
        }
    }

    /// Whether `take` would return something.
    pub(super) fn has_more(&mut self) -> bool {
        if self.piece.is_empty() {
            // Otherwise a task that has used up its time slice would seem to have caught up.
            tokio::task::unconstrained(self.arrival()).now_or_never();
        }
        !self.piece.is_empty()
    }

    /// Up to `most` of the bytes that have arrived.
    pub(super) fn take(&mut self, most: usize) -> Bytes {
        self.has_more();
        self.piece.split_to(most.min(self.piece.len()))
    }

    /// Returns once there is something to take or the body has ended, however long that takes.
    pub(super) async fn arrival(&mut self) {
        while self.piece.is_empty()
            && let Some(incoming) = &mut self.incoming
        {
            match incoming.frame().await {
                Some(Ok(frame)) => {
                    self.piece = frame.into_data().unwrap_or_default();
                    self.call.peer().take_piece(self.piece.len());
                }
                end => {
                    self.is_lost = end.is_some();
                    self.incoming = None;
                }
            }
        }
    }

    /// Waits between two messages of a stream, which meanwhile only keeps its memory.
    pub(super) async fn rest(&mut self) -> Result<(), Error> {
        let (call, idle_timeout) = (self.call.clone(), self.idle_timeout);
        call.permit.set_activity(Activity::Resting);
        let rested = tokio::select! {
            biased;
            () = call.must_make_way() => Err(made_way()),
            () = self.arrival() => Ok(()),
            () = sleep(idle_timeout) => Err(idle(idle_timeout)),
        };
        call.permit.set_activity(Activity::Busy);
        rested
    }

    /// Waits for more of a message of `len` bytes. The caller must keep up while others wait.
    pub(super) async fn wait(&mut self, len: usize) -> Result<(), Error> {
        let call = self.call.clone();
        let deadline = Instant::now() + self.idle_timeout;
        loop {
            let (now, received) = (Instant::now(), call.peer().received());
            let pace = self.pace.get_or_insert_with(|| Pace::new(now, received));
            if let Some(activity) = pace.review(now, received, len) {
                call.permit.set_activity(activity);
            }
            if now >= deadline {
                return Err(idle(self.idle_timeout));
            }
            let next_look = pace.next_review().min(deadline);
            tokio::select! {
                biased;
                () = call.permit.evicted() => return Err(too_slow()),
                () = self.arrival() => return Ok(()),
                () = sleep_until(next_look) => {}
            }
        }
    }

    /// Follows `wait` once the caller is no longer the one being waited for.
    pub(super) fn stop_pacing(&mut self) {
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
                    peer.take_piece(frame.data_ref().map_or(0, Bytes::len));
                }
            };
            _ = timeout(Duration::from_secs(1), discard).await;
            peer.end_body();
        });
    }
}
