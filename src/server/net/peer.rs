//! What the requests on one connection share.

use std::{
    mem,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use bytes::Bytes;
use slab::Slab;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::backlog::Backlog;
use crate::server::scheduler::{Permit, Turns};

/// An answer that has not left after this long counts as unread.
pub(crate) const SENDING_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Service,
    /// Health and metrics only.
    Admin,
    /// Over the connection limit, and served only to be told so.
    Surplus,
}

pub(crate) struct Peer {
    pub(crate) address: String,
    /// The name in its certificate.
    pub(crate) name: Option<String>,
    pub(crate) role: Role,
    pub(crate) turns: Turns,
    /// Cancelled when the server stops, and streams must end.
    pub(crate) closing: CancellationToken,
    /// Cancelled once a waiter needs the connection's own memory. That is freed only when it closes,
    /// so its calls must not linger.
    pub(crate) reclaimed: CancellationToken,
    pub(super) backlog: Arc<Backlog>,
    /// Bytes of request bodies so far.
    received: AtomicU64,
    open_requests: AtomicUsize,
    requests: AtomicU64,
    unsent: Mutex<Slab<Unsent>>,
    was_dropped: AtomicBool,
    deferred: Mutex<Vec<Deferred>>,
}

type Deferred = Box<dyn FnOnce(&Peer) + Send>;

struct Unsent {
    permit: Arc<Permit>,
    since: Instant,
    is_unread: bool,
}

impl Peer {
    pub(crate) fn new(
        address: String,
        name: Option<String>,
        role: Role,
        turns: Turns,
        closing: CancellationToken,
    ) -> Self {
        Self {
            address,
            name,
            role,
            turns,
            closing,
            reclaimed: CancellationToken::new(),
            backlog: Arc::default(),
            received: 0.into(),
            open_requests: 0.into(),
            requests: 0.into(),
            unsent: Mutex::default(),
            was_dropped: false.into(),
            deferred: Mutex::default(),
        }
    }

    /// Notes that a frame of a request's body has been taken from the connection's buffers.
    pub(crate) fn take_frame(&self, len: usize) {
        self.received.fetch_add(len as u64, Relaxed);
        self.backlog.take_frame(len);
    }

    /// Notes that no more frames of a request's body will be taken.
    pub(crate) fn end_body(&self) {
        self.backlog.end_request();
    }

    pub(crate) fn received(&self) -> u64 {
        self.received.load(Relaxed)
    }

    /// Wraps part of an answer, so that `keep` lives until the last of it has left the send buffers.
    /// Only closing the connection frees it sooner.
    pub(crate) fn sending(
        self: &Arc<Self>,
        bytes: impl AsRef<[u8]> + Send + 'static,
        permit: &Arc<Permit>,
        keep: impl Send + 'static,
    ) -> Bytes {
        let unsent = Unsent { permit: permit.clone(), since: Instant::now(), is_unread: false };
        let key = self.unsent().insert(unsent);
        Bytes::from_owner(Sending { bytes, _keep: keep, peer: self.clone(), key })
    }

    /// Tells the scheduler of answers that lie unread. Returns whether one has to go: because it has
    /// lain for `idle_timeout`, or because a waiter needs its memory.
    pub(super) fn must_drop_an_answer(&self, idle_timeout: Duration) -> bool {
        let must_drop = self.unsent().iter_mut().any(|(_, unsent)| {
            let age = unsent.since.elapsed();
            if age < SENDING_TIME {
                return false;
            }
            unsent.is_unread = true;
            unsent.permit.set_unread(true);
            age > idle_timeout || unsent.permit.is_evicted()
        });
        self.was_dropped.store(must_drop, Relaxed);
        must_drop
    }

    /// Whether the server has closed the connection over an answer that lay unread.
    pub(crate) fn was_dropped(&self) -> bool {
        self.was_dropped.load(Relaxed)
    }

    /// Puts off work that no caller waits for, until the connection has sent what it can.
    pub(crate) fn after_sending(&self, work: impl FnOnce(&Self) + Send + 'static) {
        self.deferred().push(Box::new(work));
    }

    pub(super) fn run_deferred(&self) {
        let deferred = mem::take(&mut *self.deferred());
        deferred.into_iter().for_each(|work| work(self));
    }

    pub(super) fn has_open_requests(&self) -> bool {
        self.open_requests.load(Relaxed) > 0
    }

    /// How many requests have begun.
    pub(super) fn requests(&self) -> u64 {
        self.requests.load(Relaxed)
    }

    fn unsent(&self) -> MutexGuard<'_, Slab<Unsent>> {
        self.unsent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn deferred(&self) -> MutexGuard<'_, Vec<Deferred>> {
        self.deferred.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.run_deferred();
    }
}

/// Keeps its connection from counting as idle.
pub(crate) struct OpenRequest {
    pub(crate) peer: Arc<Peer>,
}

impl OpenRequest {
    pub(crate) fn new(peer: Arc<Peer>) -> Self {
        peer.requests.fetch_add(1, Relaxed);
        peer.open_requests.fetch_add(1, Relaxed);
        Self { peer }
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        self.peer.open_requests.fetch_sub(1, Relaxed);
    }
}

struct Sending<B, K> {
    bytes: B,
    _keep: K,
    peer: Arc<Peer>,
    key: usize,
}

impl<B: AsRef<[u8]>, K> AsRef<[u8]> for Sending<B, K> {
    fn as_ref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

impl<B, K> Drop for Sending<B, K> {
    fn drop(&mut self) {
        let unsent = self.peer.unsent().remove(self.key);
        if unsent.is_unread {
            unsent.permit.set_unread(false);
        }
    }
}
