//! Hands freed memory back to the system before it can take the process past its budget.
//!
//! The allocator keeps freed memory for some seconds, which spares the next large tree its page
//! faults. But a tree of another size may not fit there, and then both count as resident.

use std::{
    sync::Weak,
    thread::{self, Thread},
    time::Duration,
};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::budget::Budget;

/// What the program takes before any call.
const BASE: usize = 24 << 20;
const IDLE_PERIOD: Duration = Duration::from_secs(5);

/// Starts a thread, which the budget wakes as its leases grow.
pub(super) fn start(budget: Weak<Budget>) -> Thread {
    let trim = move || {
        let mut system = System::new().ok();
        loop {
            thread::park_timeout(IDLE_PERIOD);
            let Some(budget) = budget.upgrade() else { continue };
            // At worst all that is resident is free, and all that is leased is yet to be touched.
            let resident = system.as_mut().and_then(resident).unwrap_or(budget.total());
            mimalloc::collect(resident + budget.used() > budget.total() + BASE);
        }
    };
    thread::spawn(trim).thread().clone()
}

fn resident(system: &mut System) -> Option<usize> {
    let (own, memory) =
        (sysinfo::get_current_pid().ok()?, ProcessRefreshKind::nothing().with_memory());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        memory.without_tasks(),
    );
    Some(system.process(own)?.memory() as usize)
}
