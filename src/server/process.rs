//! What the system says of this process.

use std::time::Duration;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub(super) struct Figures {
    pub(super) cpu: Duration,
    pub(super) resident_bytes: u64,
    pub(super) virtual_bytes: u64,
    /// In seconds of Unix time.
    pub(super) start_time: u64,
    pub(super) open_files: Option<u64>,
    pub(super) max_files: Option<u64>,
    pub(super) threads: Option<u64>,
}

pub(super) fn figures() -> Option<Figures> {
    let kind = ProcessRefreshKind::nothing().with_memory().with_cpu().with_tasks();
    inspect(kind, |process| Figures {
        cpu: Duration::from_millis(process.accumulated_cpu_time()),
        resident_bytes: process.memory(),
        virtual_bytes: process.virtual_memory(),
        start_time: process.start_time(),
        open_files: process.open_files().map(|count| count as u64),
        max_files: process.open_files_limit().map(|count| count as u64),
        // The list leaves out the main thread.
        threads: process.tasks().map(|tasks| tasks.len() as u64 + 1),
    })
}

pub(crate) fn resident_bytes() -> Option<usize> {
    let kind = ProcessRefreshKind::nothing().with_memory().without_tasks();
    inspect(kind, |process| process.memory() as usize)
}

/// The machine's memory, or the limit of the process's control group if that is less.
pub(super) fn available_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own_group = inspect(ProcessRefreshKind::nothing(), Process::cgroup_limits).flatten();
    let limits = [system.cgroup_limits(), own_group].into_iter().flatten();
    let limits = limits.map(|limits| limits.total_memory);
    limits.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}

fn inspect<T>(kind: ProcessRefreshKind, read: impl FnOnce(&Process) -> T) -> Option<T> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, kind);
    system.process(own).map(read)
}
