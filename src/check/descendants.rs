//! Killing a worker's child with all that it has started. A worker has one child at a time.

use std::process::{Child, Command};

#[cfg(unix)]
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};

/// Call this before the command is started.
#[cfg(unix)]
pub(super) fn track(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
    // Orphans become children of this process, where it can find them.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

/// Kills the child's process group and, on Linux, the processes that have left it.
#[cfg(unix)]
pub(super) fn kill(child: &mut Child) {
    _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    _ = child.kill().and_then(|()| child.wait());
    let orphans =
        || super::usage::children("/proc/self".as_ref()).into_iter().flat_map(Pid::from_raw);
    // Each that dies hands over its own children.
    while let Some(orphan) = orphans().find(|&it| kill_process(it, Signal::KILL).is_ok()) {
        _ = waitpid(Some(orphan), WaitOptions::empty());
    }
}

#[cfg(windows)]
pub(super) fn track(_: &mut Command) {}

#[cfg(windows)]
pub(super) fn kill(child: &mut Child) {
    _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
    _ = child.kill().and_then(|()| child.wait());
}
