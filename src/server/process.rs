//! What the system says of this process.

use std::time::Duration;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// A metric's name, its meaning, and its value where the system gives one.
type Figure = (&'static str, &'static str, Option<u64>);

/// The CPU time so far, and the other figures that every Prometheus client gives of its process.
pub(super) fn figures() -> Option<(Duration, [Figure; 6])> {
    let kind = ProcessRefreshKind::nothing().with_memory().with_cpu().with_tasks();
    let count = |count: Option<usize>| count.map(|count| count as u64);
    inspect(kind, |it| {
        let figures = [
            ("process_resident_memory_bytes", "Resident memory", Some(it.memory())),
            ("process_virtual_memory_bytes", "Virtual memory", Some(it.virtual_memory())),
            ("process_start_time_seconds", "When it started, in Unix time", Some(it.start_time())),
            ("process_open_fds", "Open file descriptors", count(it.open_files())),
            ("process_max_fds", "The limit on them", count(it.open_files_limit())),
            // The list leaves out the main thread.
            ("process_threads", "Threads", count(it.tasks().map(|tasks| tasks.len() + 1))),
        ];
        (Duration::from_millis(it.accumulated_cpu_time()), figures)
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
