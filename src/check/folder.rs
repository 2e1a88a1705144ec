//! The submissions in a folder. Nobody may be lost, so a file counts unless it is known not to be
//! anyone's answer, and checking it will say what is in the way.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use super::{feedback, language, system::listing};

/// Files and folders that come with a project, by their names up to the first dot.
const PROJECT_NAMES: &str = "__init__ __macosx __pycache__ cmakelists gradlew license makefile \
    node_modules readme requirements site-packages target thumbs venv";
/// The extensions of settings, data and what compilers leave.
const PROJECT_EXTENSIONS: &str = "cfg class csv exe gradle iml ini json jsonl lock log mod o obj \
    out properties pyc sum toml tsv xml yaml yml";
/// A tool has filled a folder that has one of these. Only solutions count there, since after
/// `cmake .` it may be a student's own.
const TOOL_MARKS: [&str; 3] = ["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"];

/// The paths, with each folder replaced by the submissions in it and below it.
pub(super) fn submissions(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths
        .iter()
        .flat_map(|path| if path.is_dir() { search(path) } else { vec![path.clone()] })
        .collect()
}

fn search(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in entries(folder).unwrap_or_default() {
        let below = files_below(&entry);
        // A student's folder with nothing to check in it stands for that student.
        if below.is_empty() && entry.is_dir() {
            files.push(entry);
        }
        files.extend(below);
    }
    // Where everyone's files lie side by side, someone may have handed in only a compiled one.
    let stems = BTreeSet::from_iter(files.iter().map(|file| file.with_extension("")));
    let is_lone = |file: &PathBuf| !stems.contains(&file.with_extension(""));
    files.extend(listing(folder).filter(|file| is_compiled(file) && is_lone(file)));
    files.retain(|file| !is_feedback(file));
    if files.is_empty() {
        return vec![folder.into()];
    }
    let (mut found, mut others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| language::is_solution(file));
    if !others.is_empty() {
        let imported = BTreeSet::from_iter(found.iter().flat_map(|file| language::imports(file)));
        others.retain(|file| !language::locate(file).is_ok_and(|it| imported.contains(&it)));
    }
    found.extend(others);
    found.sort();
    found
}

/// A folder that cannot be listed counts as a file, and so does a link to a folder.
fn files_below(path: &Path) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![(path.to_owned(), false)]);
    while let Some((path, is_filled)) = pending.pop() {
        if let Some(entries) = entries(&path).filter(|_| !path.is_symlink()) {
            let is_filled = is_filled || TOOL_MARKS.iter().any(|mark| path.join(mark).exists());
            pending.extend(entries.into_iter().map(|entry| (entry, is_filled)));
        } else if !is_filled || language::is_solution(&path) {
            files.push(path);
        }
    }
    files
}

fn entries(folder: &Path) -> Option<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    Some(paths.filter(|path| !belongs_to_project(path) || language::is_solution(path)).collect())
}

fn belongs_to_project(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_among = |list: &str, word: Option<&str>| list.split(' ').any(|it| Some(it) == word);
    name.starts_with('.')
        || is_among(PROJECT_NAMES, name.split('.').next())
        || (!path.is_dir() && is_among(PROJECT_EXTENSIONS, name.rsplit_once('.').map(|it| it.1)))
}

/// Java's nested classes, with a `$`, never come alone.
fn is_compiled(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    [".class", ".exe", ".pyc"].iter().any(|ending| name.ends_with(ending))
        && !name.contains('$')
        && !name.starts_with('.')
}

fn is_feedback(file: &Path) -> bool {
    file.to_string_lossy().ends_with(feedback::ENDING)
}
