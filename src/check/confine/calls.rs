//! The system calls that could do harm in spite of Landlock. They fail with "permission denied".

use std::{collections::BTreeMap, env, process};

use anyhow::Result;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen,
    SeccompCmpOp::{MaskedEq, Ne},
    SeccompCondition, SeccompFilter, SeccompRule,
};

/// These have one number on every architecture, and `libc` does not name them on all.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;

/// io_uring opens sockets too.
const NETWORK: &[c_long] = &[SYS_socket, SYS_io_uring_setup];

const DENIED_TO_SOLUTIONS: &[&[c_long]] = &[
    // Landlock guards what a file holds, but not its mode, owner, times or attributes.
    &[SYS_fchmod, SYS_fchmodat, FCHMODAT2, SYS_fchown, SYS_fchownat, SYS_utimensat],
    &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SETXATTRAT],
    &[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, REMOVEXATTRAT],
    #[cfg(target_arch = "x86_64")]
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat],
    // Before Linux 6.2 it lets a file be cut short. A filter cannot see the flags of `openat2`.
    &[SYS_truncate, SYS_openat2],
    // It could fill the disk between two measurements.
    &[SYS_fallocate],
    // In one process group, even a fork bomb ends with one signal.
    &[SYS_setsid, SYS_setpgid],
    // The user's keys, and shared memory and queues, which would outlive the solution.
    &[SYS_add_key, SYS_keyctl, SYS_request_key, SYS_shmget, SYS_msgget, SYS_semget],
];

/// Each takes the id of a process first.
const SIGNALS: &[c_long] = &[SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

pub(super) fn deny(is_solution: bool, are_signals_guarded: bool) -> Result<()> {
    // A call without rules is always denied, and one with rules where any of them holds.
    let mut rules = BTreeMap::from_iter(NETWORK.iter().map(|&call| (call, Vec::new())));
    if is_solution {
        rules.extend(DENIED_TO_SOLUTIONS.concat().into_iter().map(|call| (call, Vec::new())));
        let mut deny_where = |call, argument, comparison, value: c_int| -> Result<()> {
            let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value as u64)?;
            rules.entry(call).or_default().push(SeccompRule::new(vec![condition])?);
            Ok(())
        };
        // Opening a file only to read it can cut it short as well.
        deny_where(SYS_openat, 2, MaskedEq((O_ACCMODE | O_TRUNC) as u64), O_RDONLY | O_TRUNC)?;
        #[cfg(target_arch = "x86_64")]
        deny_where(SYS_open, 1, MaskedEq((O_ACCMODE | O_TRUNC) as u64), O_RDONLY | O_TRUNC)?;
        // A pair of datagram sockets can send to any other, such as the system's log.
        deny_where(SYS_socketpair, 1, MaskedEq(SOCK_DGRAM as u64), SOCK_DGRAM)?;
        // A low limit would end another process.
        deny_where(SYS_prlimit64, 0, Ne, 0)?;
        // A folder that is closed to its owner could be neither measured nor removed.
        for right in [S_IRUSR, S_IWUSR, S_IXUSR] {
            deny_where(SYS_umask, 0, MaskedEq(right.into()), right as c_int)?;
            deny_where(SYS_mkdirat, 2, MaskedEq(right.into()), 0)?;
            #[cfg(target_arch = "x86_64")]
            deny_where(SYS_mkdir, 1, MaskedEq(right.into()), 0)?;
        }
        // A filter cannot tell the solution's children from the user's programs, as Landlock can.
        if !are_signals_guarded {
            SIGNALS.iter().try_for_each(|&call| deny_where(call, 0, Ne, process::id() as c_int))?;
            rules.insert(SYS_pidfd_send_signal, Vec::new());
        }
    }
    let (denied, architecture) = (SeccompAction::Errno(EACCES as u32), env::consts::ARCH.try_into()?);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, denied, architecture)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

#[test]
fn without_landlocks_help_a_solution_signals_only_itself() {
    use rustix::process::{Pid, getpid, test_kill_process};

    let mut other = process::Command::new("sleep").arg("60").spawn().unwrap();
    let targets = [getpid(), Pid::from_child(&other)];
    let filtered = std::thread::spawn(move || {
        deny(true, false).unwrap();
        targets.map(|it| test_kill_process(it).is_ok())
    });
    let reached = filtered.join();
    other.kill().and_then(|()| other.wait()).unwrap();
    assert_eq!(reached.unwrap(), [true, false]);
}
