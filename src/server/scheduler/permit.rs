//! A holder's handle on the ledger, its leases, and its waiting.

use std::{
    future::poll_fn,
    mem,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::Poll,
    time::Duration,
};

use bytesize::ByteSize;
use tokio::time::{Instant, timeout};

use super::{
    Activity, Scheduler, Shares,
    holder::{Demand, Holder, Turn},
    ledger::Key,
    shares::Kind,
};
use crate::error::{Error, Reason};

/// One holder of memory: a call, or a connection. Only one task may wait on it.
#[derive(Debug)]
pub(crate) struct Permit {
    scheduler: Arc<Scheduler>,
    pub(super) key: Key,
    /// How long its current request has waited so far.
    waited: Mutex<Duration>,
    is_cancelled: AtomicBool,
}

/// Bytes of the budget, given back on drop.
#[derive(Debug)]
pub(crate) struct Lease {
    pub(super) permit: Arc<Permit>,
    bytes: usize,
}

impl Permit {
    pub(crate) fn new(scheduler: &Arc<Scheduler>) -> Arc<Self> {
        let key = scheduler.ledger().enter();
        Arc::new(Self {
            scheduler: scheduler.clone(),
            key,
            waited: Duration::ZERO.into(),
            is_cancelled: false.into(),
        })
    }

    pub(crate) fn shares(&self) -> Shares {
        self.scheduler.shares
    }

    /// A lease on nothing yet.
    pub(crate) fn lease(self: &Arc<Self>) -> Lease {
        Lease { permit: self.clone(), bytes: 0 }
    }

    /// Begins the holder's next request, as the youngest and with all of its wait ahead.
    pub(crate) fn renew(&self) {
        *self.waited() = Duration::ZERO;
        self.scheduler.ledger().renew(self.key);
    }

    /// The sum of its leases.
    pub(crate) fn held(&self) -> usize {
        self.scheduler.ledger().holder(self.key).bytes
    }

    pub(crate) fn set_activity(&self, activity: Activity) {
        self.update(|holder| holder.activity = activity);
    }

    /// Says whether the caller is leaving an answer unread.
    pub(crate) fn set_unread(&self, has_unread: bool) {
        self.update(|holder| holder.has_unread = has_unread);
    }

    /// Whether the holder has been told to end, so that a waiter can have its memory.
    pub(crate) fn is_evicted(&self) -> bool {
        self.scheduler.ledger().holder(self.key).is_evicted
    }

    /// Whether its last demand was refused because an older waiter needs what it holds.
    pub(crate) fn is_displaced(&self) -> bool {
        matches!(self.scheduler.ledger().holder(self.key).turn, Turn::Displaced)
    }

    pub(crate) async fn evicted(&self) {
        self.until(|holder| holder.is_evicted).await;
    }

    /// Tells the holder's work on other threads to stop.
    pub(crate) fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    /// Refuses a request that no amount of waiting would make room for.
    pub(crate) fn check(&self, bytes: usize) -> Result<(), Error> {
        if bytes <= self.shares().largest_request() { Ok(()) } else { Err(self.exceeds(bytes)) }
    }

    /// The refusal of a request for which others leave no room.
    pub(crate) fn overloaded(&self) -> Error {
        let message = format!(
            "other requests are using this server's {} of memory (--memory-budget): \
             try again in a second, and back off if it stays busy",
            ByteSize(self.shares().budget as u64)
        );
        Error::new(Reason::Overloaded, "", message)
    }

    /// Stops counting as tiny, which may mean waiting for room among the large.
    pub(super) async fn begin_search(self: &Arc<Self>, buffer: usize) -> Result<(), Error> {
        self.update(|holder| holder.is_searching = true);
        if self.scheduler.ledger().holder(self.key).kind == Kind::Large {
            return Ok(());
        }
        self.lease().demand(Demand { buffer, ..Demand::default() }).await
    }

    fn exceeds(&self, bytes: usize) -> Error {
        let sizes = [bytes, self.shares().largest_request(), self.shares().budget];
        let [needed, most, budget] = sizes.map(|bytes| ByteSize(bytes as u64));
        let message = format!(
            "the request needs {needed} of memory or more, and one request may have {most} of this \
             server's {budget} (--memory-budget): send a smaller tree or ask for less"
        );
        Error::new(Reason::ExceedsMemoryBudget, "", message)
    }

    fn update(&self, change: impl FnOnce(&mut Holder)) {
        self.scheduler.ledger().update(self.key, change);
    }

    async fn until(&self, holds: impl Fn(&Holder) -> bool) {
        poll_fn(|context| {
            let mut ledger = self.scheduler.ledger();
            if holds(ledger.holder(self.key)) {
                return Poll::Ready(());
            }
            ledger.watch(self.key, context.waker());
            Poll::Pending
        })
        .await;
    }

    fn waited(&self) -> MutexGuard<'_, Duration> {
        self.waited.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.scheduler.ledger().leave(self.key);
    }
}

impl Lease {
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Grows to `bytes` if that takes no waiting.
    pub(crate) fn try_grow(&mut self, bytes: usize) -> bool {
        bytes <= self.bytes
            || self.try_demand(Demand { more: bytes - self.bytes, ..Demand::default() })
    }

    /// Grows to `bytes`, waiting if need be. `buffer` is what may pile up for the holder meanwhile.
    pub(crate) async fn grow(&mut self, bytes: usize, buffer: usize) -> Result<(), Error> {
        if bytes <= self.bytes {
            return Ok(());
        }
        self.demand(Demand { more: bytes - self.bytes, headroom: 0, buffer }).await
    }

    /// Like `grow`, for a message of `len` bytes. It also waits for room to work on that.
    pub(crate) async fn admit(&mut self, len: usize, buffer: usize) -> Result<(), Error> {
        self.permit.check(len)?;
        let headroom = self.permit.shares().headroom(len);
        self.demand(Demand { more: len.saturating_sub(self.bytes), headroom, buffer }).await
    }

    /// Gives back all above `bytes`.
    pub(crate) fn shrink(&mut self, bytes: usize) {
        if let Some(less @ 1..) = self.bytes.checked_sub(bytes) {
            self.bytes = bytes;
            self.permit.update(|holder| holder.bytes -= less);
        }
    }

    /// Moves up to `bytes` into a lease of their own.
    pub(crate) fn split(&mut self, bytes: usize) -> Self {
        let bytes = bytes.min(self.bytes);
        self.bytes -= bytes;
        Self { permit: self.permit.clone(), bytes }
    }

    /// Takes over another lease of the same holder.
    pub(crate) fn join(&mut self, mut other: Self) {
        self.bytes += mem::take(&mut other.bytes);
    }

    fn try_demand(&mut self, demand: Demand) -> bool {
        let is_granted = self.permit.scheduler.ledger().try_grow(self.permit.key, demand);
        if is_granted {
            self.add(demand.more);
        }
        is_granted
    }

    async fn demand(&mut self, demand: Demand) -> Result<(), Error> {
        if self.try_demand(demand) {
            return Ok(());
        }
        let permit = self.permit.clone();
        let Scheduler { max_wait, grace, .. } = *permit.scheduler;
        let waited = *permit.waited();
        {
            let mut ledger = permit.scheduler.ledger();
            if !ledger.fits_alone(permit.key, demand) {
                return Err(permit.overloaded());
            }
            ledger.wait(permit.key, demand);
        }
        let _wait = permit.scheduler.waits.begin();
        let mut place = Place { lease: Some(self), more: demand.more, since: Instant::now() };

        let decided = || permit.until(|holder| holder.demand().is_none());
        if timeout(grace.saturating_sub(waited), decided()).await.is_err() {
            permit.update(|holder| {
                if let Turn::Waiting { is_overdue, .. } = &mut holder.turn {
                    *is_overdue = max_wait > grace;
                }
            });
            _ = timeout(max_wait.saturating_sub(waited + place.since.elapsed()), decided()).await;
        }
        if place.leave() { Ok(()) } else { Err(permit.overloaded()) }
    }

    fn add(&mut self, more: usize) {
        self.bytes += more;
        self.permit.scheduler.trimmer.note_growth(more);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.shrink(0);
    }
}

/// A place in the queue. It is left however the wait ends, also where its future is dropped.
struct Place<'a> {
    lease: Option<&'a mut Lease>,
    more: usize,
    since: Instant,
}

impl Place<'_> {
    /// Returns whether the demand had been granted.
    fn leave(&mut self) -> bool {
        let Some(lease) = self.lease.take() else { return false };
        *lease.permit.waited() += self.since.elapsed();
        let mut is_granted = false;
        lease.permit.update(|holder| match holder.turn {
            Turn::Granted => is_granted = true,
            Turn::Waiting { .. } => holder.turn = Turn::Refused,
            Turn::Refused | Turn::Displaced => {}
        });
        if is_granted {
            lease.add(self.more);
        }
        is_granted
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.leave();
    }
}
