//! A solution's text, and the folders in which its imports are looked for.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{
    Language,
    file::{locate, read},
    imports,
};
use crate::check::{sandbox::Sandbox, system::listing};

/// LeetCode's extension for VS Code submits what stands between these.
const MARKS: [&str; 2] = ["@lc code=start", "@lc code=end"];

#[derive(Clone)]
pub(in crate::check) struct Source {
    pub(super) language: &'static Language,
    pub(super) text: String,
    /// Absolute.
    pub(in crate::check) path: PathBuf,
    /// The file's folder and those above it in its project, nearest first. None for a file that is
    /// taken alone.
    pub(super) folders: Vec<PathBuf>,
    pub(in crate::check) imports: BTreeSet<PathBuf>,
    /// What it would import too, but that belongs with another solution.
    pub(in crate::check) withheld: BTreeSet<PathBuf>,
}

/// A solution as LeetCode would be sent it: its marked part, with no project around it.
pub(in crate::check) struct Alone {
    pub(in crate::check) source: Source,
    /// Such as "lines 1 and 4".
    pub(in crate::check) left_out: String,
    pub(in crate::check) is_marked_part: bool,
    /// An import was dropped in a language where that shows only as a crash.
    pub(in crate::check) may_lack_names: bool,
}

impl Source {
    pub(in crate::check) fn open(file: &Path) -> Result<Self> {
        let path = locate(file).context("cannot read it")?;
        let (language, text, folders) = (Language::of(file)?, read(file)?, project_folders(&path));
        let (imports, withheld) = imports::of(&path, folders.last().unwrap_or(&path), language);
        Ok(Self { language, text, path, folders, imports, withheld })
    }

    /// Lines keep their numbers. Absent where nothing would be left out.
    pub(in crate::check) fn alone(&self) -> Option<Alone> {
        let mut lines = Vec::from_iter(self.text.split('\n'));
        let marked = match MARKS.map(|mark| lines.iter().position(|line| line.contains(mark))) {
            [Some(start), Some(end)] if start < end => Some(start + 1..end),
            _ => None,
        };
        let mut left_out =
            Vec::from_iter(marked.as_ref().map(|_| "what is outside the @lc marks".into()));
        for (place, line) in lines.iter_mut().enumerate() {
            if marked.as_ref().is_some_and(|marked| !marked.contains(&place)) {
                *line = "";
            } else if (self.language.is_project_import)(line) {
                left_out.push(format!("line {} ({:.80})", place + 1, line.trim()));
                *line = "";
            }
        }
        let is_marked_part = marked.is_some();
        let may_lack_names =
            self.language.syntax.is_dynamic && !is_marked_part && !left_out.is_empty();
        if left_out.is_empty() && !self.imports.is_empty() {
            left_out.push("the files around it".into());
        }
        let source = Self { text: lines.join("\n"), folders: Vec::new(), ..self.clone() };
        let left_out = Some(left_out.join(" and ")).filter(|it| !it.is_empty())?;
        Some(Alone { source, left_out, is_marked_part, may_lack_names })
    }

    /// The solution as it appears in a sandbox. One that confines holds a copy of each import, in the
    /// same layout, so the toolchain finds them and none of the user's folders need be opened.
    pub(super) fn within(&self, sandbox: &mut Sandbox) -> Result<Self> {
        if !sandbox.is_confined {
            return Ok(self.clone());
        }
        let mirror = mirror(sandbox);
        let inside = |path: &PathBuf| mirror.join(path.strip_prefix("/").unwrap_or(path));
        for file in self.imports.iter().chain([&self.path]) {
            let copy = inside(file);
            // It lies in a folder that is linked already, so a copy would overwrite the original.
            if copy.exists() {
                continue;
            }
            fs::create_dir_all(copy.parent().unwrap_or(&mirror))?;
            // Installed packages, such as node_modules, are too many to copy.
            #[cfg(unix)]
            if file.is_dir() {
                sandbox.allow(file);
                std::os::unix::fs::symlink(file, copy)?;
                continue;
            }
            fs::copy(file, copy).with_context(|| format!("cannot copy {}", file.display()))?;
        }
        let folders = self.folders.iter().map(inside).collect();
        Ok(Self { path: inside(&self.path), folders, ..self.clone() })
    }

    /// The other files of its kind in its folder, in order, unless it is taken alone.
    pub(super) fn neighbors(&self) -> Vec<PathBuf> {
        if self.folders.is_empty() { Vec::new() } else { neighbors(&self.path) }
    }
}

pub(super) fn neighbors(file: &Path) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(file.parent().into_iter().flat_map(listing));
    files.retain(|other| other.extension() == file.extension() && other != file);
    files.sort();
    files
}

/// What stands for `/` among a sandbox's copies.
pub(super) fn mirror(sandbox: &Sandbox) -> PathBuf {
    sandbox.folder().join("treegame-imports")
}

/// A project ends at its repository's root, or else at the working directory. Code is never taken
/// from above that, where anyone may have left some.
fn project_folders(file: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(file.ancestors().skip(1).map(Path::to_owned));
    let working = env::current_dir().ok();
    let top = (folders.iter().position(|folder| folder.join(".git").exists()))
        .or_else(|| folders.iter().position(|folder| Some(folder) == working.as_ref()));
    folders.truncate(top.unwrap_or(0) + 1);
    folders
}
