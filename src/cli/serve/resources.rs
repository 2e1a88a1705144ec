//! What `treegame serve` asks of its allocator and of the system. A library must leave these alone.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use crate::server::{budget::Budget, process::resident_bytes};

/// What the program takes before any call.
const BASE: usize = 24 << 20;
/// Resident memory is looked at each time that this much has been leased, and otherwise now and then.
const STEP: usize = 16 << 20;
const TICK: Duration = Duration::from_millis(25);
const IDLE_PERIOD: Duration = Duration::from_secs(5);

pub(super) fn tune_memory(budget: &Arc<Budget>) {
    // Huge pages speed up large trees, but under many streams some 40 MiB of them lie half empty.
    #[cfg(target_os = "linux")]
    if budget.bytes < 256 << 20 {
        _ = rustix::thread::disable_transparent_huge_pages(true);
    }
    // With huge pages, mimalloc would keep each 2 MiB that has one byte in use. This is in KiB.
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, 64);
    let budget = budget.clone();
    thread::spawn(move || trim(&budget));
}

/// Hands freed memory back to the system before it can take the process past its budget, and once
/// the server is idle.
///
/// The allocator keeps freed memory for some seconds, which spares the next large tree its page
/// faults. But a tree of another size may not fit there, and then both count as resident.
fn trim(budget: &Budget) -> ! {
    loop {
        let (lent, since) = (budget.lent(), Instant::now());
        while budget.lent() - lent < STEP && since.elapsed() < IDLE_PERIOD {
            thread::sleep(TICK);
        }
        // At worst all that is resident is free, and all that is leased is yet to be touched.
        let most = resident_bytes().unwrap_or(budget.bytes) + budget.used();
        mimalloc::collect(most > budget.bytes + BASE || budget.lent() == lent);
    }
}

/// Raises the soft limit on open files, which is 256 on macOS, to what the connections need.
#[cfg(unix)]
pub(super) fn allow_connections(count: usize) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    const OTHER_FILES: u64 = 64;

    let (needed, limit) = (count as u64 + OTHER_FILES, getrlimit(Resource::Nofile));
    if limit.current.is_none_or(|current| current >= needed) {
        return;
    }
    let allowed = needed.min(limit.maximum.unwrap_or(needed));
    let raised = setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), ..limit });
    if raised.is_err() || allowed < needed {
        tracing::warn!(
            "the server may need {needed} open files, which the system does not allow: \
             raise `ulimit -Hn`, or lower --max-connections"
        );
    }
}
