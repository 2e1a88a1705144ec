//! Measuring and killing all that a worker has started. Beyond a process group, that needs Linux's
//! `/proc`: elsewhere the descendants seem to use nothing.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command},
    time::Duration,
};

use super::system::listing;

/// The unit of times in `/proc`.
const TICK: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Usage {
    /// Resident bytes. Reserved ones say nothing: the JVM, Go and AddressSanitizer reserve gigabytes.
    pub(super) memory: u64,
    /// The bytes in files that are open, but no longer in any folder.
    pub(super) deleted_files: u64,
    /// On all cores, since they started.
    pub(super) processor_time: Duration,
    /// Whether any thread is running, or waiting for a core or a disk, and so is not asleep.
    pub(super) is_busy: bool,
}

pub(super) fn usage() -> Usage {
    let (mut usage, mut pending) = (Usage::default(), children(Path::new("/proc/self")));
    while let Some(id) = pending.pop() {
        let process = PathBuf::from(format!("/proc/{id}"));
        let status = read(&process.join("status"));
        let mut words = status.split_whitespace().skip_while(|&word| word != "VmRSS:");
        usage.memory += words.nth(1).and_then(|kib| kib.parse().ok()).unwrap_or(0) << 10;

        let deleted = listing(&process.join("fd")).filter(|link| {
            link.read_link().is_ok_and(|file| file.to_string_lossy().ends_with(" (deleted)"))
        });
        usage.deleted_files += deleted.flat_map(fs::metadata).map(|it| it.len()).sum::<u64>();

        // Its own time and that of the children that have ended, in the kernel and outside.
        let times = stat(&process);
        let ticks = times.split(' ').skip(11).take(4).flat_map(str::parse::<u32>);
        usage.processor_time += ticks.map(|ticks| ticks * TICK).sum::<Duration>();
        usage.is_busy |= threads(&process).any(|thread| stat(&thread).starts_with(['R', 'D']));
        pending.extend(children(&process));
    }
    usage
}

cfg_select! {
    unix => {
        use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};

        /// Call this before the command is started.
        pub(super) fn track(command: &mut Command) {
            std::os::unix::process::CommandExt::process_group(command, 0);
            // Orphans become children of this process, where it can find them.
            #[cfg(target_os = "linux")]
            let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        }

        /// Kills the child's process group, and the processes that have left it.
        pub(super) fn kill(child: &mut Child) {
            _ = kill_process_group(Pid::from_child(child), Signal::KILL);
            _ = child.kill().and_then(|()| child.wait());
            let orphans = || children(Path::new("/proc/self")).into_iter().flat_map(Pid::from_raw);
            // Each that dies hands over its own children.
            while let Some(orphan) = orphans().find(|&it| kill_process(it, Signal::KILL).is_ok()) {
                _ = waitpid(Some(orphan), WaitOptions::empty());
            }
        }
    }
    windows => {
        pub(super) fn track(_: &mut Command) {}

        pub(super) fn kill(child: &mut Child) {
            _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// The ids of the children of a process, given its folder in `/proc`.
fn children(process: &Path) -> Vec<i32> {
    let lists = String::from_iter(threads(process).map(|thread| read(&thread.join("children"))));
    lists.split(' ').flat_map(str::parse).collect()
}

fn threads(process: &Path) -> impl Iterator<Item = PathBuf> {
    listing(&process.join("task"))
}

/// The fields of `stat` from the state on. The name before them may hold anything.
fn stat(folder: &Path) -> String {
    read(&folder.join("stat")).rsplit(") ").next().unwrap_or_default().into()
}

/// Nothing, for a process that has just ended.
fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into()
}
