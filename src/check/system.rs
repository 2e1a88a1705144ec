//! Folders and programs on this machine.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

/// The user's home folder, with links resolved.
pub(super) fn home() -> Option<PathBuf> {
    env::home_dir()?.canonicalize().ok()
}

/// Nothing, where the folder cannot be read.
pub(super) fn listing(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(super) fn this_program() -> io::Result<Command> {
    // This name holds even after an upgrade has replaced the file.
    let path =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? };
    Ok(Command::new(path))
}
