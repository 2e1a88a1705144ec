//! The files that a solution imports, and those that they import in turn.
//!
//! A confined solution gets copies of these and nothing else of the user's, and in a class they are
//! nobody's submission. They are found by name: a word in an import that is a file of code, in the
//! importing file's folder, in one above it in the project, or in a folder that the import names too.
//! What belongs with another solution is withheld.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use super::{
    Language, entry, extension, file,
    outline::Outline,
    tokens::{Syntax, is_word},
};
use crate::check::system::home;

const HEADERS: [&str; 5] = ["h", "hh", "hpp", "hxx", "inc"];

/// How a language's files name each other.
pub(super) struct Imports {
    pub(super) names: for<'a> fn(&Outline<'a>) -> Vec<&'a str>,
    /// What makes a file's path of a name.
    pub(super) endings: &'static [&'static str],
    /// What the toolchain looks for unasked, in each folder.
    pub(super) manifests: &'static [&'static str],
    /// The files that a file uses without naming them, given the folders that it names.
    pub(super) unnamed: fn(&Path, &Outline, &[PathBuf]) -> Vec<PathBuf>,
}

impl Imports {
    pub(super) const NONE: Self =
        Self { names: |_| Vec::new(), endings: &[], manifests: &[], unnamed: |_, _, _| Vec::new() };
}

/// The imports, and those that are withheld. All lie in `project`, and like `file` they are absolute
/// and have no links.
pub(super) fn of(
    file: &Path,
    project: &Path,
    language: &Language,
) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
    let (mut found, mut withheld, mut pending) =
        (BTreeSet::new(), BTreeSet::new(), vec![file.to_owned()]);
    let mut branches = BTreeMap::new();
    while let Some(importer) = pending.pop() {
        for import in named_by(&importer, project, language).unwrap_or_default() {
            // A link could lead anywhere, and a pipe would never end.
            let is_real = file::locate(&import).is_ok_and(|real| real == import)
                && (import.is_file() || import.is_dir());
            // For class/ada/hw.py, the branch of class/bo/lib/tree.py is class/bo.
            let branch = import.ancestors().take_while(|it| !file.starts_with(it)).last();
            let Some(branch) = branch.filter(|_| is_real) else { continue };
            if *branches.entry(branch.to_owned()).or_insert_with(|| holds_answer(branch)) {
                withheld.insert(import);
            } else if found.insert(import.clone()) && is_code(&import, language) {
                pending.push(import);
            }
        }
    }
    (found, withheld)
}

/// Whether a file is someone's answer, or a folder has one.
fn holds_answer(path: &Path) -> bool {
    let files = WalkDir::new(path).into_iter().filter_entry(|it| it.file_name() != "node_modules");
    files.flatten().any(|file| is_answer(file.path()))
}

fn is_answer(file: &Path) -> bool {
    let read = || file::read(file).unwrap_or_default();
    let syntax = match Language::of(file) {
        Ok(language) => language.syntax,
        Err(_) if HEADERS.contains(&&*extension(file)) => Syntax::C,
        Err(_) => return extension(file) == "ipynb" && entry::is_mentioned(&read()),
    };
    let text = read();
    let Ok(mut outline) = Outline::new(&text, syntax) else { return false };
    outline.functions.retain(|function| !function.is_stub);
    entry::is_attempt(&outline)
}

fn named_by(file: &Path, project: &Path, language: &Language) -> Option<Vec<PathBuf>> {
    let Imports { names, endings, manifests, unnamed } = language.imports;
    let text = file::read(file).ok()?;
    let outline = Outline::new(&text, language.syntax).ok()?;
    let mut names = BTreeSet::from_iter(names(&outline));
    // Each must lead one step down, and to nothing hidden.
    names.retain(|name| {
        !name.starts_with('.') && Path::new(name).file_name() == Some(name.as_ref())
    });

    // From the home folder, names could lead to any of the user's code.
    let home = home();
    let is_searched = |folder: &Path| {
        folder.starts_with(project) && !home.as_ref().is_some_and(|home| home.starts_with(folder))
    };
    let above = file.ancestors().skip(1).take_while(|folder| is_searched(folder));
    let mut folders = Vec::from_iter(above.map(Path::to_owned));
    let (first_named, mut next) = (folders.len(), 0);
    while let Some(folder) = folders.get(next).cloned() {
        let below = names.iter().map(|name| folder.join(name));
        folders.extend(below.filter(|it| it.is_dir() && !it.is_symlink()));
        next += 1;
    }
    let mut files = unnamed(file, &outline, &folders[first_named..]);
    files.extend(folders.iter().flat_map(|folder| manifests.iter().map(|it| folder.join(it))));
    // The files beside it are its own, wherever it lies.
    for folder in folders.iter().map(Path::new).chain(file.parent()) {
        let paths =
            names.iter().flat_map(|name| endings.iter().map(move |end| format!("{name}{end}")));
        files.extend(paths.map(|path| folder.join(path)).filter(|it| is_code(it, language)));
    }
    Some(files)
}

fn is_code(file: &Path, language: &Language) -> bool {
    language.extensions.iter().chain(&HEADERS).any(|&it| it == extension(file)) && file.is_file()
}

/// The words from each of `keywords` to the end of its statement, and the parts of the paths there.
pub(super) fn after<'a>(keywords: &[&str], outline: &Outline<'a>) -> Vec<&'a str> {
    let (mut names, mut is_import) = (Vec::new(), false);
    for token in &outline.tokens {
        let ends = token.text == ";" || (outline.syntax.is_indented && token.text == "{");
        is_import = keywords.contains(&token.text) || (is_import && !ends);
        if is_import && is_word(token.text) {
            names.push(token.text);
        } else if is_import {
            names.extend(unquoted(token.text).into_iter().flat_map(|path| path.split(['/', '.'])));
        }
    }
    names
}

/// The parts of each string that `is_path` accepts.
pub(super) fn in_strings<'a>(outline: &Outline<'a>, is_path: fn(&str) -> bool) -> Vec<&'a str> {
    let strings = outline.tokens.iter().filter_map(|token| unquoted(token.text));
    strings.filter(|text| is_path(text)).flat_map(|path| path.split('/')).collect()
}

fn unquoted(token: &str) -> Option<&str> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    token.starts_with(QUOTES).then(|| token.trim_matches(QUOTES))
}
