//! One memory budget, leased out to calls before they allocate.
//!
//! An eighth is set aside for what HTTP/2 buffers on behalf of calls that wait, and a sixteenth for
//! small calls, which therefore never queue behind large ones.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread::Thread,
    time::Duration,
};

use bytesize::ByteSize;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use super::connection::STREAM_WINDOW;
use crate::error::{Error, Reason};

/// The largest lease that may draw on the share of small calls.
const SMALL: usize = 1 << 20;
/// The most that a request's own call holds beside it, which waiting would never free.
const CALL_BUFFERS: usize = 2 * STREAM_WINDOW + (64 << 10);
const TRIM_STEP: usize = 16 << 20;

#[derive(Debug)]
pub(super) struct Budget {
    total: usize,
    max_wait: Duration,
    used: AtomicUsize,
    freed: Notify,
    waiting_room: Semaphore,
    waiting: AtomicUsize,
    /// Whether the latest new call was turned away, which it is without waiting.
    full: AtomicBool,
    /// All growth of leases so far, and the thread to wake after each `TRIM_STEP` of it.
    grown: AtomicUsize,
    trimmer: Thread,
}

/// Bytes of the budget, given back on drop.
#[derive(Debug)]
pub(super) struct Lease {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Budget {
    pub(super) fn new(total: usize, max_wait: Duration) -> Arc<Self> {
        Arc::new_cyclic(|budget| Self {
            total,
            max_wait,
            used: AtomicUsize::new(0),
            freed: Notify::new(),
            waiting_room: Semaphore::new(total / 8 / STREAM_WINDOW),
            waiting: AtomicUsize::new(0),
            full: AtomicBool::new(false),
            grown: AtomicUsize::new(0),
            trimmer: super::trim::start(budget.clone()),
        })
    }

    pub(super) fn empty_lease(self: &Arc<Self>) -> Lease {
        Lease { budget: self.clone(), bytes: 0 }
    }

    pub(super) fn total(&self) -> usize {
        self.total
    }

    pub(super) fn used(&self) -> usize {
        self.used.load(SeqCst)
    }

    /// The most that one request can get.
    pub(super) fn largest_lease(&self) -> usize {
        self.ceiling(usize::MAX) - CALL_BUFFERS
    }

    /// Whether anyone is going without.
    pub(super) fn is_contended(&self) -> bool {
        self.waiting.load(SeqCst) > 0 || self.full.load(SeqCst)
    }

    /// Refuses a need that no amount of waiting could meet.
    pub(super) fn check(&self, bytes: usize) -> Result<(), Error> {
        if bytes <= self.largest_lease() {
            return Ok(());
        }
        let [needed, most, total] =
            [bytes, self.largest_lease(), self.total].map(|bytes| ByteSize(bytes as u64));
        let message = format!(
            "the request needs {needed} of memory or more, and one request may have {most} of this \
             server's {total} (--memory-budget): send a smaller tree or ask for less"
        );
        Err(Error::new(Reason::ExceedsMemoryBudget, "", message))
    }

    fn ceiling(&self, lease: usize) -> usize {
        self.total / 16 * if lease <= SMALL { 14 } else { 13 }
    }

    fn overloaded(&self) -> Error {
        let message = format!(
            "other requests are using this server's {} of memory (--memory-budget): \
             try again in a second, and back off if it stays busy",
            ByteSize(self.total as u64)
        );
        Error::new(Reason::Overloaded, "", message)
    }
}

impl Lease {
    /// Grows to `bytes` if there is room now.
    pub(super) fn try_grow(&mut self, bytes: usize) -> bool {
        let Some(more @ 1..) = bytes.checked_sub(self.bytes) else { return true };
        let ceiling = self.budget.ceiling(bytes);
        let add = |used: usize| used.checked_add(more).filter(|&used| used <= ceiling);
        let has_room = self.budget.used.fetch_update(SeqCst, SeqCst, add).is_ok();
        if has_room {
            self.bytes = bytes;
            if self.budget.grown.fetch_add(more, SeqCst) % TRIM_STEP + more >= TRIM_STEP {
                self.budget.trimmer.unpark();
            }
        }
        has_room
    }

    /// Grows to what a new call takes up, or refuses at once.
    pub(super) fn admit(&mut self, bytes: usize) -> Result<(), Error> {
        let has_room = self.try_grow(bytes);
        self.budget.full.store(!has_room, SeqCst);
        if has_room { Ok(()) } else { Err(self.budget.overloaded()) }
    }

    /// Grows to `bytes`, waiting a bounded time for room.
    pub(super) async fn grow(&mut self, bytes: usize) -> Result<(), Error> {
        struct Waiting<'a>(&'a AtomicUsize);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, SeqCst);
            }
        }

        if self.try_grow(bytes) {
            return Ok(());
        }
        let budget = self.budget.clone();
        budget.check(bytes)?;
        let _seat = budget.waiting_room.try_acquire().map_err(|_| budget.overloaded())?;
        budget.waiting.fetch_add(1, SeqCst);
        let _waiting = Waiting(&budget.waiting);
        let wait = async {
            loop {
                let freed = budget.freed.notified();
                if self.try_grow(bytes) {
                    break;
                }
                freed.await;
            }
        };
        tokio::time::timeout(budget.max_wait, wait).await.map_err(|_| budget.overloaded())
    }

    /// Sets the size whether or not there is room, for memory that exists already.
    pub(super) fn set(&mut self, bytes: usize) {
        let before = std::mem::replace(&mut self.bytes, bytes);
        self.budget.used.fetch_add(bytes.wrapping_sub(before), SeqCst);
        if bytes < before && self.budget.waiting.load(SeqCst) > 0 {
            self.budget.freed.notify_waiters();
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.set(0);
    }
}

/// Keeps a stream's large items from waiting for memory that the stream itself holds.
pub(super) struct ReadAhead {
    /// In KiB. An item that needs all of it has the pipeline to itself.
    room: Arc<Semaphore>,
    size: usize,
    remembered: AtomicUsize,
}

impl ReadAhead {
    pub(super) fn new(budget: &Budget) -> Self {
        let size = (budget.largest_lease() / 4 / 1024).min(1 << 28);
        Self { room: Semaphore::new(size).into(), size, remembered: 0.into() }
    }

    pub(super) fn remember(&self, bytes: usize) {
        self.remembered.store(bytes, SeqCst);
    }

    /// Waits for earlier items to make room for one that needs `bytes`. Returns its place, and what
    /// it needs beyond the remembered tree, which it is about to free.
    pub(super) async fn admit(&self, bytes: usize) -> (Option<OwnedSemaphorePermit>, usize) {
        let place =
            self.room.clone().acquire_many_owned((bytes / 1024).min(self.size) as u32).await;
        (place.ok(), bytes.saturating_sub(self.remembered.load(SeqCst)))
    }
}
