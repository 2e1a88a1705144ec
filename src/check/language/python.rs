//! Python. The harness is given the solution's own path, and the folders to import from.

use std::ffi::OsString;

use anyhow::Result;

use super::{
    Language,
    build::{Build, find},
    tokens::Syntax,
};

const COPY: &str = "treegame_solution.py";

pub(super) const PYTHON: Language = Language {
    extensions: &["py"],
    copies: &[COPY],
    syntax: Syntax { is_indented: true, is_dynamic: true, function_keyword: Some("def") },
    is_project_import,
    missing_libraries: &[
        ("ModuleNotFoundError: No module named", "a module"),
        ("NameError: name 'SortedList'", "sortedcontainers"),
        ("NameError: name 'SortedDict'", "sortedcontainers"),
        ("NameError: name 'SortedSet'", "sortedcontainers"),
    ],
    build,
};

/// Only an import of nodes alone: without any other, the solution would crash later.
fn is_project_import(line: &str) -> bool {
    let names = line.strip_prefix("from ").and_then(|rest| rest.split_once(" import "));
    names.is_some_and(|(_, names)| {
        names.split(',').all(|name| matches!(name.trim(), "TreeNode" | "ListNode" | "Node"))
    })
}

fn build(build: &Build) -> Result<Vec<OsString>> {
    let python = find("Python 3", &["python3", "python"])?;
    build.write(COPY, &build.source.text)?;
    build.write("harness.py", include_str!("../harness/harness.py"))?;
    let mut command_line = vec![python.into(), "-B".into(), "-Xutf8".into(), "harness.py".into()];
    command_line.push((&build.source.path).into());
    command_line.extend(build.source.folders.iter().map(Into::into));
    Ok(command_line)
}
