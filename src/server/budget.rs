//! The memory budget. Whoever is about to allocate takes a [`Lease`] from one of three pools.
//!
//! A pool is a semaphore, so it serves its waiters in order of arrival. Small leases may pass them
//! through a reserve, and tiny ones are free. There is one rule for making room: once a call has
//! waited for half of `--max-wait`, calls that hold much and wait on their callers must end.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use bytesize::ByteSize;
use tokio::{
    sync::{Notify, Semaphore},
    time::{Instant, sleep, sleep_until},
};

use super::metrics::Waits;
use crate::error::{Error, Reason};

/// The start of every lease takes nothing from its pool, so tiny calls never wait.
pub(super) const FREE: usize = 16 << 10;
/// The part of the backlog pool that lies outside the budget, so that a small budget has one too.
const SPARE_BACKLOG: usize = 48 << 20;
/// How often a call that has waited for long asks the others to make way.
const REMINDER: Duration = Duration::from_millis(250);
/// A permit of a semaphore stands for this many bytes.
const KIB: usize = 1024;

/// What a lease is for. Each purpose has a pool of its own: with one pool, messages could fill it,
/// and then none of their calls would find room to work.
#[derive(Clone, Copy, Debug)]
pub(super) enum Purpose {
    /// Messages, as they were sent.
    Upload,
    /// Trees, the work on them, and answers that have not left yet.
    Work,
    /// What a call that has stopped reading holds, or has HTTP/2 buffer for it.
    Backlog,
}

#[derive(Debug)]
pub(crate) struct Budget {
    pub(crate) bytes: usize,
    pub(super) make_way: Notify,
    waits: Waits,
    max_wait: Duration,
    pools: [Pool; 3],
    /// All the bytes that were ever leased, and all that came back.
    lent: AtomicUsize,
    returned: AtomicUsize,
}

#[derive(Debug)]
struct Pool {
    main: Semaphore,
    /// A sixteenth of the pool, for leases of `small` bytes at most.
    reserve: Semaphore,
    small: usize,
    /// The most that one lease can have.
    largest: usize,
}

impl Pool {
    fn new(bytes: usize) -> Self {
        let permits = (bytes / KIB).min(u32::MAX as usize);
        let (main, reserve) = (permits / 16 * 15, permits / 16);
        let (small, largest) = (reserve / 4 * KIB, main * KIB);
        Self { main: Semaphore::new(main), reserve: Semaphore::new(reserve), small, largest }
    }
}

impl Budget {
    pub(super) fn new(bytes: usize, max_wait: Duration, waits: Waits) -> Arc<Self> {
        let sixteenth = bytes / 16;
        Arc::new(Self {
            bytes,
            waits,
            make_way: Notify::new(),
            max_wait,
            pools: [3 * sixteenth, 12 * sixteenth, sixteenth + SPARE_BACKLOG].map(Pool::new),
            lent: 0.into(),
            returned: 0.into(),
        })
    }

    /// A new lease, which covers only the `FREE` bytes until it grows.
    pub(super) fn lease(self: &Arc<Self>, purpose: Purpose) -> Lease {
        Lease { budget: self.clone(), purpose, main: 0, reserve: 0 }
    }

    /// The bytes that are leased now.
    pub(crate) fn used(&self) -> usize {
        let returned = self.returned.load(Relaxed);
        self.lent().saturating_sub(returned)
    }

    /// The bytes that have been leased since the start.
    pub(crate) fn lent(&self) -> usize {
        self.lent.load(Relaxed)
    }

    /// HTTP/2's window for each call. A wider one speeds up distant callers, and makes for larger
    /// backlogs.
    pub(super) fn stream_window(&self) -> usize {
        (self.bytes / 2048).clamp(256 << 10, 1 << 20)
    }

    pub(super) fn overloaded(&self) -> Error {
        let message = format!(
            "other requests are using this server's {} of memory (--memory-budget): \
             try again in a second, and back off if it stays busy",
            ByteSize(self.bytes as u64)
        );
        Error::new(Reason::Overloaded, "", message)
    }

    /// Returns after `--max-wait`, and asks others to make way through its second half.
    async fn lose_patience(&self) {
        let end = Instant::now() + self.max_wait;
        sleep(self.max_wait / 2).await;
        self.make_way.notify_waiters();
        while Instant::now() < end {
            sleep_until(end.min(Instant::now() + REMINDER)).await;
            self.make_way.notify_waiters();
        }
    }
}

/// Bytes of a pool, given back on drop.
#[derive(Debug)]
pub(super) struct Lease {
    budget: Arc<Budget>,
    purpose: Purpose,
    /// The permits that it has of each semaphore.
    main: usize,
    reserve: usize,
}

impl Lease {
    pub(super) fn bytes(&self) -> usize {
        FREE + (self.main + self.reserve) * KIB
    }

    /// Refuses a size that no amount of waiting would make room for.
    #[inline]
    pub(super) fn check(&self, bytes: usize) -> Result<(), Error> {
        if bytes <= self.pool().largest { Ok(()) } else { Err(self.exceeds(bytes)) }
    }

    #[cold]
    fn exceeds(&self, bytes: usize) -> Error {
        let sizes = [bytes, self.pool().largest, self.budget.bytes];
        let [needed, most, budget] = sizes.map(|bytes| ByteSize(bytes as u64));
        let (part, advice) = match self.purpose {
            Purpose::Work => ("work", "send a smaller tree or ask for less"),
            _ => ("message", "send a smaller tree, or use edges or gzip"),
        };
        let message = format!(
            "the request's {part} needs {needed} of memory or more, and may have {most} of this \
             server's {budget} (--memory-budget): {advice}"
        );
        Error::new(Reason::ExceedsMemoryBudget, "", message)
    }

    /// Grows to `bytes` if that takes no waiting, and returns whether it has them.
    pub(super) fn try_grow(&mut self, bytes: usize) -> bool {
        let more @ 1.. = self.lacks(bytes) else { return true };
        let pool = self.pool();
        let take = |semaphore: &Semaphore| {
            let permits =
                u32::try_from(more).ok().and_then(|it| semaphore.try_acquire_many(it).ok());
            permits.map(|permits| permits.forget()).is_some()
        };
        if take(&pool.main) {
            self.add(more, 0);
        } else if bytes <= pool.small && take(&pool.reserve) {
            self.add(0, more);
        }
        self.bytes() >= bytes
    }

    /// Grows to `bytes`, or to the most that a lease may have, waiting for `--max-wait` at most.
    pub(super) async fn grow(&mut self, bytes: usize) -> Result<(), Error> {
        let bytes = bytes.min(self.pool().largest);
        if self.try_grow(bytes) {
            return Ok(());
        }
        let (pool, more) = (self.pool(), self.lacks(bytes));
        let wait = self.budget.waits.begin();
        let (permits, main, reserve) = tokio::select! {
            biased;
            Ok(it) = pool.main.acquire_many(more as u32) => (it, more, 0),
            Ok(it) = pool.reserve.acquire_many(more as u32), if bytes <= pool.small => (it, 0, more),
            () = self.budget.lose_patience() => return Err(self.budget.overloaded()),
        };
        permits.forget();
        drop(wait);
        self.add(main, reserve);
        Ok(())
    }

    /// How much to wait for, if work needs `needed` now and is guessed to need `expected` in the end.
    /// The guess is cut down so that a small lease can still use the reserve, and so that a large
    /// one does not wait for the whole pool.
    pub(super) fn plenty(&self, needed: usize, expected: usize) -> usize {
        let Pool { small, largest, .. } = *self.pool();
        let most = if needed <= small { small } else { largest / 4 * 3 };
        expected.min(most).max(needed)
    }

    /// Gives back all above `bytes`.
    pub(super) fn shrink(&mut self, bytes: usize) {
        let spare = (self.main + self.reserve).saturating_sub(permits_for(bytes));
        let (main, reserve) = self.remove(spare);
        if spare > 0 {
            self.pool().main.add_permits(main);
            self.pool().reserve.add_permits(reserve);
            self.budget.returned.fetch_add(spare * KIB, Relaxed);
        }
    }

    /// Moves up to `bytes` into a lease of their own.
    pub(super) fn split(&mut self, bytes: usize) -> Self {
        let (main, reserve) = self.remove(permits_for(bytes));
        Self { budget: self.budget.clone(), purpose: self.purpose, main, reserve }
    }

    fn pool(&self) -> &Pool {
        &self.budget.pools[self.purpose as usize]
    }

    fn lacks(&self, bytes: usize) -> usize {
        permits_for(bytes).saturating_sub(self.main + self.reserve)
    }

    fn add(&mut self, main: usize, reserve: usize) {
        self.main += main;
        self.reserve += reserve;
        self.budget.lent.fetch_add((main + reserve) * KIB, Relaxed);
    }

    /// Takes up to `count` permits out, those of the reserve first.
    fn remove(&mut self, count: usize) -> (usize, usize) {
        let reserve = count.min(self.reserve);
        let main = (count - reserve).min(self.main);
        self.main -= main;
        self.reserve -= reserve;
        (main, reserve)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.shrink(0);
    }
}

fn permits_for(bytes: usize) -> usize {
    bytes.saturating_sub(FREE).div_ceil(KIB)
}
