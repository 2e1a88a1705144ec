//! The refusal of a system that cannot confine.

use std::{convert::Infallible, path::PathBuf};

use anyhow::{Result, bail};

use super::Confined;

const NEEDS: &str = "that needs Linux on x86-64, ARM64 or RISC-V";

pub(in crate::check) fn ensure_available() -> Result<()> {
    bail!(NEEDS)
}

pub(in crate::check) fn exec(_: Confined) -> Result<Infallible> {
    bail!(NEEDS)
}

pub(in crate::check) fn system_secrets() -> Vec<PathBuf> {
    Vec::new()
}
