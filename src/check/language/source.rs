//! A solution's text, and the folders in which its imports are looked for.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::Language;
use crate::{formats::normalize, meter::Unmetered};

const MAX_SOURCE_BYTES: u64 = 1 << 20;
/// LeetCode's extension for VS Code submits what stands between these.
const MARKS: [&str; 2] = ["@lc code=start", "@lc code=end"];

pub(in crate::check) struct Source {
    pub(super) text: String,
    /// Absolute.
    pub(super) path: PathBuf,
    /// The file's folder and those above it in its project, nearest first. None for a file that is
    /// taken alone.
    pub(super) folders: Vec<PathBuf>,
    pub(in crate::check) is_marked_part: bool,
    /// An import was dropped that no compiler will miss.
    pub(in crate::check) may_lack_names: bool,
}

impl Source {
    pub(in crate::check) fn open(file: &Path) -> Result<Self> {
        let text = read(file)?;
        // On Windows a canonical name has a prefix that few toolchains take.
        let path = if cfg!(unix) { file.canonicalize() } else { std::path::absolute(file) }?;
        let folders = project_folders(&path);
        Ok(Self { text, path, folders, is_marked_part: false, may_lack_names: false })
    }

    /// The solution as LeetCode would be sent it: its marked part, with no project around it. Lines
    /// keep their numbers. Absent where that changes nothing.
    pub(in crate::check) fn alone(&self, language: &Language) -> Option<Self> {
        let lines = Vec::from_iter(self.text.split('\n'));
        let marked = match MARKS.map(|mark| lines.iter().position(|line| line.contains(mark))) {
            [Some(start), Some(end)] if start < end => Some(start + 1..end),
            _ => None,
        };
        let kept = lines.iter().enumerate().map(|(number, &line)| {
            let is_inside = marked.as_ref().is_none_or(|marked| marked.contains(&number));
            if is_inside && !(language.is_project_import)(line) { line } else { "" }
        });
        let text = Vec::from_iter(kept).join("\n");
        if text == self.text && self.neighbors().is_empty() {
            return None;
        }
        let (path, is_marked_part) = (self.path.clone(), marked.is_some());
        let may_lack_names = language.syntax.is_dynamic && !is_marked_part && text != self.text;
        Some(Self { text, path, folders: Vec::new(), is_marked_part, may_lack_names })
    }

    /// The other files of its kind in its folder, in order.
    pub(super) fn neighbors(&self) -> Vec<PathBuf> {
        let listing = self.folders.first().and_then(|folder| fs::read_dir(folder).ok());
        let mut files = Vec::from_iter(listing.into_iter().flatten().flatten().map(|it| it.path()));
        files.retain(|file| file.extension() == self.path.extension() && *file != self.path);
        files.sort();
        files
    }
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
