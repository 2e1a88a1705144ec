//! The submissions in a folder. Nobody may be lost, so a file counts unless it is known not to be
//! anyone's answer, and checking it will say what is in the way.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use super::{
    feedback,
    language::{self, Source, locate},
    system::listing,
};

/// Files and folders that come with a project, by their names up to the first dot.
const PROJECT_NAMES: &str = "__init__ __macosx __pycache__ cmakelists gradlew license makefile \
    node_modules readme requirements site-packages target thumbs venv";
/// Folders of a project, which stand for no student when they have nothing to check.
const PROJECT_FOLDERS: &str =
    "bin build data dist doc docs include lib obj out resources test tests";
/// The extensions of settings, data and what compilers leave.
const PROJECT_EXTENSIONS: &str = "cfg class csv exe gradle iml ini json jsonl lock log mod o obj \
    out properties pyc sum toml tsv xml yaml yml";
/// A tool has filled a folder that has one of these. Only solutions count there, since after
/// `cmake .` it may be a student's own.
const TOOL_MARKS: [&str; 3] = ["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"];

/// What gets a row.
pub(super) struct Submission {
    pub(super) path: PathBuf,
    /// Why it cannot be checked, where it is no plain file.
    pub(super) obstacle: Option<&'static str>,
}

/// A file itself, or else the submissions in a folder and below it.
pub(super) fn submissions(path: &Path) -> Vec<Submission> {
    if !path.is_dir() {
        return vec![Submission { path: path.into(), obstacle: None }];
    }
    let files = files_below(path);
    let (solutions, mut others): (Vec<_>, Vec<_>) =
        files.iter().cloned().partition(|file| language::is_solution(file));
    if !others.is_empty() {
        let sources = solutions.iter().flat_map(|file| Source::open(file));
        let imported = BTreeSet::from_iter(sources.flat_map(|source| source.imports));
        others.retain(|file| !locate(file).is_ok_and(|it| imported.contains(&it)));
    }
    others.extend(students_without_code(path, &files, &solutions));
    let mut found = [solutions, others].concat();
    if found.is_empty() {
        found.push(path.into());
    }
    found.sort();
    found.into_iter().map(|path| Submission { obstacle: obstacle(&path), path }).collect()
}

fn obstacle(path: &Path) -> Option<&'static str> {
    let folder = path.parent().and_then(|folder| locate(folder).ok()).unwrap_or_default();
    // A student could hand in a link to a classmate's file.
    let leads_away = locate(path).is_ok_and(|real| !real.starts_with(folder));
    match (path.is_symlink(), path.is_dir()) {
        (true, true) => Some("it is a link to a folder, which is followed only if named"),
        (true, _) if leads_away => {
            Some("it is a link out of its folder, which is followed only if named")
        }
        (_, true) if fs::read_dir(path).is_err() => Some("it is a folder that cannot be read"),
        (_, true) => Some("it is a folder with no file to check"),
        _ => None,
    }
}

/// The folders that hold none of `files`, and the compiled files that come without their source.
fn students_without_code(class: &Path, files: &[PathBuf], solutions: &[PathBuf]) -> Vec<PathBuf> {
    let stems = BTreeSet::from_iter(files.iter().map(|file| file.with_extension("")));
    let occupied = BTreeSet::from_iter(files.iter().flat_map(|file| file.ancestors().skip(1)));
    let (mut found, mut pending) = (Vec::new(), vec![class.to_owned()]);
    while let Some(folder) = pending.pop() {
        // Beside a lone solution lie its author's data and build output. Any other folder may be a
        // section of the class.
        let below = Vec::from_iter(solutions.iter().filter(|it| it.starts_with(&folder)));
        let is_students =
            folder != class && matches!(below[..], [only] if only.parent() == Some(&folder));
        for path in listing(&folder) {
            let name = path.file_name().unwrap_or_default();
            if path.is_symlink() || fs::read_dir(&path).is_err() {
                if !is_students && is_compiled(&path) && !stems.contains(&path.with_extension("")) {
                    found.push(path);
                }
            } else if occupied.contains(&*path) {
                pending.extend((!is_students && !is_filled(&path)).then_some(path));
            } else if !belongs_to_project(&path)
                && !PROJECT_FOLDERS.split(' ').any(|it| name == it)
                && (!is_students || listing(&path).next().is_none())
            {
                found.push(path);
            }
        }
    }
    found
}

/// The files that could be someone's work. A link to a folder counts as one.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![(folder.to_owned(), false)]);
    while let Some((folder, is_tools)) = pending.pop() {
        for path in listing(&folder) {
            // A folder that cannot be listed gets a row too.
            if !path.is_symlink() && fs::read_dir(&path).is_ok() {
                let is_tools = is_tools || is_filled(&path);
                pending.extend((!belongs_to_project(&path)).then_some((path, is_tools)));
            } else if !(is_tools || belongs_to_project(&path)) || language::is_solution(&path) {
                files.push(path);
            }
        }
    }
    files
}

fn is_filled(folder: &Path) -> bool {
    TOOL_MARKS.iter().any(|mark| folder.join(mark).exists())
}

fn belongs_to_project(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_among = |list: &str, word: Option<&str>| list.split(' ').any(|it| Some(it) == word);
    name.starts_with('.')
        || name.ends_with(feedback::ENDING)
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
