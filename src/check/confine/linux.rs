//! Landlock guards files and signals, and a filter of system calls guards the rest. Neither needs
//! root, both pass to every child, and neither can be undone.

use std::{
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, ExitCode},
    thread,
};

use anyhow::{Context, Result, ensure};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetStatus, Scope, path_beneath_rules,
};
use rustix::{
    process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit},
    thread::{CapabilitySet, capabilities, set_capabilities},
};

use super::{Confined, calls};

/// An older kernel enforces what it knows of this: files since Linux 5.13, and signals since 6.12.
const LANDLOCK: ABI = ABI::V9;

/// Tries it on a thread of its own, since the restrictions bind only the thread that asks for them.
pub(in crate::check) fn ensure_available() -> Result<()> {
    thread::spawn(|| restrict(&[], &[], true)).join().expect("restricting does not panic")
}

/// Becomes the command, and so returns only an error.
pub(in crate::check) fn exec(confined: Confined) -> Result<ExitCode> {
    let Confined { read, write, solution_file_size, command } = confined;
    // For when even the worker is killed.
    set_parent_process_death_signal(Some(Signal::KILL))?;
    let limits = solution_file_size.map(|most| [(Resource::Core, 0), (Resource::Fsize, most)]);
    for (resource, most) in limits.into_iter().flatten() {
        // This fails only where the limit is lower already.
        _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
    restrict(&read, &write, solution_file_size.is_some())?;
    let error = Command::new(&command[0]).args(&command[1..]).exec();
    Err(error).with_context(|| format!("cannot run {:?}", command[0]))
}

fn restrict(read: &[PathBuf], write: &[PathBuf], is_solution: bool) -> Result<()> {
    let status = Ruleset::default()
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(LANDLOCK))?
        .scope(Scope::from_all(LANDLOCK))?
        .create()?
        .add_rules(path_beneath_rules(read, AccessFs::from_read(LANDLOCK)))?
        .add_rules(path_beneath_rules(write, AccessFs::from_all(LANDLOCK)))?
        .restrict_self()?;
    let is_enforced = status.ruleset != RulesetStatus::NotEnforced;
    ensure!(is_enforced, "that needs Landlock, which this kernel lacks or has turned off");

    // Root keeps only the right to use other users' files, and Landlock still decides which.
    let mut sets = capabilities(None)?;
    for set in [&mut sets.effective, &mut sets.permitted, &mut sets.inheritable] {
        *set &= CapabilitySet::DAC_OVERRIDE;
    }
    set_capabilities(None, sets)?;
    let scopes = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let are_signals_guarded = scopes.scope(Scope::Signal).is_ok();
    calls::deny(is_solution, are_signals_guarded).context("cannot filter system calls")
}
