//! Who gets memory and a worker, and when.
//!
//! Each call has a [`Permit`], which is its place in the order of arrival, and takes a [`Lease`] on
//! memory before it allocates. Five rules hold, and `simulation` checks them:
//!
//! 1. **Bound.** Leases never add up to more than the budget, and the threads are fixed.
//! 2. **Whatever fits goes on**, past older waiters and the smallest first. Only tiny calls and new
//!    streams may take the end of the budget, so a full server still answers those.
//! 3. **The oldest waiter never lacks what was taken past it.** Those who pass leave room together
//!    for the largest possible call, and count as passing for as long as they hold it.
//! 4. **Progress.** Whoever cannot grow drops the work that it can redo, and waits too. That leaves
//!    three things in the oldest's way: other waiters, which are displaced at once; stalled senders,
//!    evicted at once; and holders at rest, evicted once it is overdue. So a call times out only
//!    behind busy ones, and one longest wait covers all of a request's waiting.
//! 5. **Leases follow use.** A lease is dropped with what it covers. A waiter leases what may be
//!    buffered for it, and whatever only keeps memory says so, and can be evicted.
//!
//! `ledger` decides, `shares` has the sizes, and `permit` has the clock. `workers` runs
//! questions under a `job`, which stops them where they would have to wait.

mod holder;
mod job;
mod ledger;
mod permit;
mod shares;
#[cfg(test)]
mod simulation;
mod trim;
mod workers;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use prometheus_client::metrics::{
    gauge::Gauge,
    histogram::{Histogram, exponential_buckets},
};
use tokio::time::Instant;

pub(super) use self::{
    holder::Activity,
    job::{Footprint, Job, Need},
    permit::{Lease, Permit},
    shares::Shares,
    workers::{Running, Task, Turns, Workers},
};
use self::{ledger::Ledger, trim::Trimmer};

/// The memory budget and its queue.
#[derive(Debug)]
pub(crate) struct Scheduler {
    pub(super) shares: Shares,
    pub(super) waits: Waits,
    max_wait: Duration,
    /// How long a request waits before it is overdue, and holders at rest must make way.
    grace: Duration,
    ledger: Mutex<Ledger>,
    trimmer: Trimmer,
}

impl Scheduler {
    /// Holders at rest make way after half of `max_wait`, or after `keepalive` if that is less.
    pub(super) fn new(budget: usize, max_wait: Duration, keepalive: Duration) -> Arc<Self> {
        let shares = Shares { budget };
        Arc::new(Self {
            shares,
            waits: Waits::new(),
            max_wait,
            grace: keepalive.min(max_wait / 2),
            ledger: Ledger::new(shares).into(),
            trimmer: Trimmer::default(),
        })
    }

    pub(super) fn used(&self) -> usize {
        self.ledger().used()
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How many calls wait for something now, and how long past waits took.
#[derive(Clone, Debug)]
pub(crate) struct Waits {
    pub(super) count: Gauge,
    pub(super) seconds: Histogram,
}

/// Counts as a wait until it is dropped.
struct Wait(Waits, Instant);

impl Waits {
    fn new() -> Self {
        Self { count: Gauge::default(), seconds: Histogram::new(exponential_buckets(1e-3, 4.0, 8)) }
    }

    fn begin(&self) -> Wait {
        self.count.inc();
        Wait(self.clone(), Instant::now())
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        self.0.count.dec();
        self.0.seconds.observe(self.1.elapsed().as_secs_f64());
    }
}
