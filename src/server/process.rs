//! What the system says of this process.

use std::fmt;

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric},
    metrics::{counter::ConstCounter, gauge::ConstGauge},
};
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The metrics that every Prometheus client gives of its process, as far as the system has them.
#[derive(Debug)]
pub(super) struct ProcessMetrics;

impl Collector for ProcessMetrics {
    fn encode(&self, page: DescriptorEncoder) -> fmt::Result {
        let kind = ProcessRefreshKind::nothing().with_memory().with_cpu().with_tasks();
        inspect(kind, |process| encode(process, page)).unwrap_or(Ok(()))
    }
}

fn encode(process: &Process, mut page: DescriptorEncoder) -> fmt::Result {
    let mut add = |name, help, metric: &dyn EncodeMetric| {
        metric.encode(page.encode_descriptor(name, help, None, metric.metric_type())?)
    };
    let cpu = ConstCounter::new(process.accumulated_cpu_time() as f64 / 1e3);
    add("process_cpu_seconds", "User and system time", &cpu)?;
    let count = |count: Option<usize>| count.map(|count| count as u64);
    for (name, help, value) in [
        ("process_resident_memory_bytes", "Resident memory", Some(process.memory())),
        ("process_virtual_memory_bytes", "Virtual memory", Some(process.virtual_memory())),
        ("process_start_time_seconds", "When it started, in Unix time", Some(process.start_time())),
        ("process_open_fds", "Open file descriptors", count(process.open_files())),
        ("process_max_fds", "The limit on them", count(process.open_files_limit())),
        // The list leaves out the main thread.
        ("process_threads", "Threads", count(process.tasks().map(|tasks| tasks.len() + 1))),
    ] {
        let Some(value) = value else { continue };
        add(name, help, &ConstGauge::new(value.try_into().unwrap_or(i64::MAX)))?;
    }
    Ok(())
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
