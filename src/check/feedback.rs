//! A folder with a page for each solution, laid out as the solutions are.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result};

/// With a plain `.txt`, the page for `hw.py` could replace a student's `hw.py.txt`.
pub(super) const ENDING: &str = ".feedback.txt";

pub(super) struct Feedback {
    folder: PathBuf,
    /// The deepest folder that holds all the solutions.
    top: PathBuf,
}

impl Feedback {
    /// `paths` are the files and folders that the user named.
    pub(super) fn new(folder: &Path, paths: &[PathBuf]) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let mut top = plain(&paths[0])?;
        for path in paths {
            let (is_folder, path) = (path.is_dir(), plain(path)?);
            while (!path.starts_with(&top) || (path == top && !is_folder)) && top.pop() {}
        }
        Ok(Self { folder: folder.into(), top })
    }

    pub(super) fn write(&self, solution: &Path, page: &str) -> Result<()> {
        let mut name = plain(solution)?.strip_prefix(&self.top)?.as_os_str().to_owned();
        name.push(ENDING);
        let file = self.folder.join(name);
        // A link in its place must not be followed.
        _ = fs::remove_file(&file);
        let written = file.parent().map_or(Ok(()), fs::create_dir_all);
        written
            .and_then(|()| fs::write(&file, page))
            .with_context(|| format!("cannot write {}", file.display()))
    }
}

/// The way to a file from the root, with no `..` that could lead out of the feedback folder.
fn plain(path: &Path) -> Result<PathBuf> {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            _ => {}
        }
    }
    Ok(plain)
}
