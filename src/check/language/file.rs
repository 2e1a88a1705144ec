//! Finds and reads a file of code.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{formats::normalize, meter::Unmetered};

const MAX_SOURCE_BYTES: u64 = 1 << 20;

/// The absolute path, without links.
pub(in crate::check) fn locate(file: &Path) -> io::Result<PathBuf> {
    // On Windows a canonical name has a prefix that few toolchains take.
    if cfg!(unix) { file.canonicalize() } else { fs::metadata(file).and(std::path::absolute(file)) }
}

pub(super) fn read(file: &Path) -> Result<String> {
    let about = fs::metadata(file).context("cannot read it")?;
    ensure!(about.is_file(), "it is not a file");
    ensure!(about.len() <= MAX_SOURCE_BYTES, "it is over the 1 MiB that a solution may have");
    let bytes = fs::read(file).context("cannot read it")?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // Code that was copied from a web page is often indented with no-break spaces.
    Ok(normalize(&text, &Unmetered)?.replace('\u{A0}', " "))
}
