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
/// Folders of a project, which stand for no student when they have nothing to check.
const PROJECT_FOLDERS: &str = "bin build dist doc docs include lib obj out resources test tests";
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
    // A group is a folder of students: the class, a section, or the one folder of an archive.
    let (mut files, mut compiled, mut groups) = (Vec::new(), Vec::new(), vec![folder.to_owned()]);
    while let Some(group) = groups.pop() {
        compiled.extend(listing(&group).filter(|file| is_compiled(file)));
        let members = entries(&group).unwrap_or_default();
        for member in &members {
            let below = files_below(member);
            let has_own_files = below.iter().any(|file| file.parent() == Some(member));
            if below.is_empty() {
                // A student's folder with nothing to check in it stands for that student.
                let name = member.file_name().unwrap_or_default();
                files.extend(
                    (!PROJECT_FOLDERS.split(' ').any(|it| name == it)).then(|| member.clone()),
                );
            } else if below[0] == *member
                || is_filled(member)
                || (has_own_files && members.len() > 1)
            {
                files.extend(below);
            } else {
                groups.push(member.clone());
            }
        }
    }
    // Where everyone's files lie side by side, someone may have handed in only a compiled one.
    let stems = BTreeSet::from_iter(files.iter().map(|file| file.with_extension("")));
    files.extend(compiled.into_iter().filter(|file| !stems.contains(&file.with_extension(""))));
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
    while let Some((path, is_tools)) = pending.pop() {
        if let Some(entries) = entries(&path).filter(|_| !path.is_symlink()) {
            let is_tools = is_tools || is_filled(&path);
            pending.extend(entries.into_iter().map(|entry| (entry, is_tools)));
        } else if !is_tools || language::is_solution(&path) {
            files.push(path);
        }
    }
    files
}

fn is_filled(folder: &Path) -> bool {
    TOOL_MARKS.iter().any(|mark| folder.join(mark).exists())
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
