//! The solutions that a folder stands for.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use super::{
    interrupt,
    language::{self, Kind},
};
use crate::printable::printable;

/// What tools fill. Hidden folders are left out too.
const NOT_WRITTEN: [&str; 4] = ["node_modules", "site-packages", "target", "__MACOSX"];
/// How many of the files that are passed over are named.
const LISTED: usize = 10;

/// The paths, with each folder replaced by the solutions in it and below it.
pub(super) fn solutions(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for path in paths {
        if !path.is_dir() {
            all.push(path.clone());
            continue;
        }
        let (solutions, others) = search(path);
        // A student who has misspelled the function must not go unnoticed.
        if !others.is_empty() {
            _ = writeln!(io::stderr(), "treegame: no function to check in {}", list(&others));
        }
        ensure!(
            !solutions.is_empty(),
            "looked for {} in {}, and found no file with one",
            language::looked_for(),
            printable(&path.to_string_lossy())
        );
        all.extend(solutions);
    }
    Ok(all)
}

/// The solutions and the other code, in order. Links to folders are not followed.
fn search(folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut solutions, mut others) = (Vec::new(), Vec::new());
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop().filter(|_| interrupt::status().is_none()) {
        let Ok(entries) = fs::read_dir(&folder) else {
            // It gets a line of its own, as one that was not checked.
            solutions.push(folder);
            continue;
        };
        for entry in entries.flatten() {
            let name = entry.file_name();
            if name.to_string_lossy().starts_with('.') || NOT_WRITTEN.iter().any(|&it| name == it) {
                continue;
            }
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                folders.push(entry.path());
                continue;
            }
            match language::kind(&entry.path()) {
                Kind::Solution => solutions.push(entry.path()),
                Kind::OtherCode => others.push(entry.path()),
                Kind::NotCode => {}
            }
        }
    }
    solutions.sort();
    others.sort();
    (solutions, others)
}

fn list(files: &[PathBuf]) -> String {
    let names = Vec::from_iter(files.iter().take(LISTED).map(|file| file.to_string_lossy()));
    let names = printable(&names.join(", ")).into_owned();
    match files.len().saturating_sub(LISTED) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}
