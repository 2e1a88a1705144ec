//! Gives up every right that a [`Confined`] does not list, where the system can do that.

use std::{ffi::OsString, path::PathBuf};

use clap::Args;

/// A command, and the rights that it keeps.
#[derive(Args)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux confines"))]
pub(crate) struct Confined {
    #[arg(long, num_args = 0..)]
    pub(super) read: Vec<PathBuf>,
    #[arg(long, num_args = 0..)]
    pub(super) write: Vec<PathBuf>,
    /// Absent for a compiler.
    #[arg(long)]
    pub(super) solution_file_size: Option<u64>,
    #[arg(last = true, required = true)]
    pub(super) command: Vec<OsString>,
}

cfg_select! {
    all(
        target_os = "linux",
        target_endian = "little",
        any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64"),
    ) => {
        mod calls;
        mod linux;
        pub(super) use self::linux::{ensure_available, exec};
    }
    _ => {
        pub(super) fn ensure_available() -> anyhow::Result<()> {
            anyhow::bail!("that needs Linux on x86-64, ARM64 or RISC-V")
        }

        pub(super) fn exec(_: Confined) -> anyhow::Result<std::process::ExitCode> {
            ensure_available().map(|()| std::process::ExitCode::FAILURE)
        }
    }
}
