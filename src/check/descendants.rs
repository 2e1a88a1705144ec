//! Killing a child process with all that it has started.

use std::process::{Child, Command};

#[cfg(unix)]
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};

/// A child's process group and, on Linux, the processes that have left it.
#[cfg(unix)]
pub(super) struct Descendants {
    /// Children that this process had already, as a shell's `> >(tee log)` makes.
    unrelated: Vec<Pid>,
}

#[cfg(unix)]
impl Descendants {
    /// Call this before the command is started, and track one command at a time.
    pub(super) fn track(command: &mut Command) -> Self {
        std::os::unix::process::CommandExt::process_group(command, 0);
        // Orphans become children of this process, where it can find them.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        Self { unrelated: children() }
    }

    pub(super) fn kill(self, child: &mut Child) {
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
        _ = child.kill().and_then(|()| child.wait());
        let kill = |orphan: &Pid| {
            !self.unrelated.contains(orphan) && kill_process(*orphan, Signal::KILL).is_ok()
        };
        // Each that dies hands over its own children.
        while let Some(orphan) = children().into_iter().find(kill) {
            _ = waitpid(Some(orphan), WaitOptions::empty());
        }
    }
}

/// This process's children on Linux, and none elsewhere.
#[cfg(unix)]
fn children() -> Vec<Pid> {
    let file = format!("/proc/self/task/{}/children", std::process::id());
    let ids = std::fs::read_to_string(file).unwrap_or_default();
    ids.split(' ').filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

#[cfg(windows)]
pub(super) struct Descendants;

#[cfg(windows)]
impl Descendants {
    pub(super) fn track(_: &mut Command) -> Self {
        Self
    }

    pub(super) fn kill(self, child: &mut Child) {
        _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
        _ = child.kill().and_then(|()| child.wait());
    }
}
