//! What the processes below this one use, as Linux's `/proc` tells. Elsewhere they seem to use nothing.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use super::system::listing;

/// The unit of times in `/proc`.
const TICK: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Usage {
    /// Resident bytes. Reserved ones say nothing: the JVM, Go and AddressSanitizer reserve gigabytes.
    pub(super) memory: u64,
    /// On all cores, since they started.
    pub(super) processor_time: Duration,
    /// Whether any thread is running, or waiting for a core or a disk, and so is not asleep.
    pub(super) is_busy: bool,
}

impl Usage {
    pub(super) fn now() -> Self {
        let (mut usage, mut pending) = (Self::default(), children(Path::new("/proc/self")));
        while let Some(id) = pending.pop() {
            let process = PathBuf::from(format!("/proc/{id}"));
            let status = read(&process.join("status"));
            let mut words = status.split_whitespace().skip_while(|&word| word != "VmRSS:");
            usage.memory += words.nth(1).and_then(|kib| kib.parse().ok()).unwrap_or(0) << 10;

            // Its own time and that of the children that have ended, in the kernel and outside.
            let stat = stat(&process);
            let ticks = stat.split(' ').skip(11).take(4).flat_map(str::parse::<u32>);
            usage.processor_time += ticks.map(|ticks| ticks * TICK).sum();
            usage.is_busy = usage.is_busy || threads(&process).any(|it| is_busy(&it));
            pending.extend(children(&process));
        }
        usage
    }
}

/// The ids of the children of a process, given its folder in `/proc`.
pub(super) fn children(process: &Path) -> Vec<i32> {
    let lists = String::from_iter(threads(process).map(|thread| read(&thread.join("children"))));
    lists.split(' ').flat_map(str::parse).collect()
}

fn threads(process: &Path) -> impl Iterator<Item = PathBuf> {
    listing(&process.join("task"))
}

fn is_busy(thread: &Path) -> bool {
    stat(thread).starts_with(['R', 'D'])
}

/// The fields of `stat` from the state on. The name before them may hold anything.
fn stat(folder: &Path) -> String {
    read(&folder.join("stat")).rsplit(") ").next().unwrap_or_default().into()
}

/// Nothing, for a process that has just ended.
fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into()
}
