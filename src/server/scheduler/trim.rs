//! Hands freed memory back to the system before it can take the process past its budget, and
//! once the server is idle.
//!
//! The allocator keeps freed memory for some seconds, which spares the next large tree its page
//! faults. But a tree of another size may not fit there, and then both count as resident.

use std::{
    mem,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread::{self, Thread},
    time::Duration,
};

use super::Scheduler;

/// What the program takes before any call.
const BASE: usize = 24 << 20;
/// It looks each time that leases have grown by this much, and otherwise now and then.
const STEP: usize = 16 << 20;
const LEAST_PURGE_KIB: std::ffi::c_long = 64;
const IDLE_PERIOD: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub(super) struct Trimmer {
    grown: AtomicUsize,
    thread: OnceLock<Thread>,
}

impl Trimmer {
    pub(super) fn note_growth(&self, bytes: usize) {
        if self.grown.fetch_add(bytes, Relaxed) % STEP + bytes >= STEP
            && let Some(thread) = self.thread.get()
        {
            thread.unpark();
        }
    }
}

impl Scheduler {
    /// Starts a thread, which ends with the scheduler. `resident` measures the process.
    pub(crate) fn start_trimming(
        self: &Arc<Self>,
        resident: impl Fn() -> Option<usize> + Send + 'static,
    ) {
        // Where it uses huge pages, it would otherwise keep each 2 MiB that has one byte in use.
        mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, LEAST_PURGE_KIB);
        let scheduler = Arc::downgrade(self);
        let trim = move || {
            let mut grown = 0;
            loop {
                thread::park_timeout(IDLE_PERIOD);
                let Some(scheduler) = scheduler.upgrade() else { return };
                // At worst all that is resident is free, and all that is leased is yet to be touched.
                let budget = scheduler.shares.budget;
                let may_pass = resident().unwrap_or(budget) + scheduler.used() > budget + BASE;
                let before = mem::replace(&mut grown, scheduler.trimmer.grown.load(Relaxed));
                mimalloc::collect(may_pass || grown == before);
            }
        };
        self.trimmer.thread.get_or_init(|| thread::spawn(trim).thread().clone());
    }
}
