//! The system calls that could do harm in spite of Landlock. They fail with "permission denied".

use std::{collections::BTreeMap, env};

use anyhow::Result;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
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
    // In one process group, even a fork bomb ends with one signal.
    &[SYS_setsid, SYS_setpgid],
    // The user's keys, and shared memory and queues, which would outlive the solution.
    &[SYS_add_key, SYS_keyctl, SYS_request_key, SYS_shmget, SYS_msgget, SYS_semget],
];

const READ_AND_CUT: (SeccompCmpOp, c_int) = (SeccompCmpOp::MaskedEq((O_ACCMODE | O_TRUNC) as u64), O_RDONLY | O_TRUNC);

/// Each is denied to a solution where the argument at a place compares so.
const DENIED_ARGUMENTS: &[(c_long, u8, (SeccompCmpOp, c_int))] = &[
    // Opening a file only to read it can cut it short as well.
    (SYS_openat, 2, READ_AND_CUT),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1, READ_AND_CUT),
    // A pair of datagram sockets can send to any other, such as the system's log.
    (SYS_socketpair, 1, (SeccompCmpOp::MaskedEq(SOCK_DGRAM as u64), SOCK_DGRAM)),
    // A low limit would end another process.
    (SYS_prlimit64, 0, (SeccompCmpOp::Ne, 0)),
];

pub(super) fn deny(is_solution: bool) -> Result<()> {
    let mut rules = BTreeMap::from_iter(NETWORK.iter().map(|&call| (call, Vec::new())));
    if is_solution {
        rules.extend(DENIED_TO_SOLUTIONS.concat().into_iter().map(|call| (call, Vec::new())));
        for (call, place, (comparison, value)) in DENIED_ARGUMENTS.iter().cloned() {
            let condition = SeccompCondition::new(place, SeccompCmpArgLen::Dword, comparison, value as u64)?;
            rules.insert(call, vec![SeccompRule::new(vec![condition])?]);
        }
    }
    let (denied, architecture) = (SeccompAction::Errno(EACCES as u32), env::consts::ARCH.try_into()?);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, denied, architecture)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
