//! Who gets memory and a worker, and when.
//!
//! Each call has a [`Permit`], which is its place in the order of arrival, and takes a [`Lease`] on
//! memory before it allocates. Five rules hold, and `simulation` checks them:
//!
//! 1. **Bound.** Leases never add up to more than the budget, and the threads are fixed. A lease grows
//!    only through `Ledger::grant`, which asks `Shares::allow`.
//! 2. **Progress.** The oldest waiter goes next. Younger calls cannot grow meanwhile, so each ends, or
//!    drops the work that it can redo and waits too. That leaves three things in the way: other
//!    waiters, which are refused at once; stalled senders, evicted at once; and holders at rest,
//!    evicted after half of the longest wait. So a call times out only behind busy ones.
//! 3. **Order.** Waiters are served by age, and one longest wait covers all of a request's waiting.
//! 4. **Small calls pass.** Brief calls have a pool and a queue of their own to fall back on, which
//!    streams and searches never use. Searches also have threads of their own.
//! 5. **Leases follow use.** A lease is dropped with what it covers. A waiter leases what may be
//!    buffered for it, and whatever only keeps memory says so, and can be evicted.
//!
//! `ledger` decides, `shares` has the sizes, and `permit` and `pace` have the clocks. `workers` runs
//! questions under a `job`, which stops them where they would have to wait.

mod job;
mod ledger;
mod pace;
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
    job::{Footprint, Job, Need},
    ledger::Activity,
    pace::Pace,
    permit::{Lease, Permit, Span},
    shares::Shares,
    workers::{Running, Task, Turns, Workers},
};
use self::{ledger::Ledger, trim::Trimmer};

/// The memory budget and its queue.
#[derive(Debug)]
pub(super) struct Scheduler {
    pub(super) shares: Shares,
    pub(super) waits: Waits,
    max_wait: Duration,
    /// How long a request waits before holders at rest must make way for it.
    patience: Duration,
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
            patience: keepalive.min(max_wait / 2),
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
pub(super) struct Waits {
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
