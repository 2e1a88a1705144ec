//! Python. The harness is given the solution's own path, and the folders to import from.

use std::ffi::OsString;

use anyhow::Result;

use super::{
    Language,
    build::{Build, find, paths},
    imports::{self, Imports},
    tokens::{Syntax, tokens},
};

const COPY: &str = "treegame_solution.py";
const SYNTAX: Syntax =
    Syntax { is_indented: true, is_dynamic: true, function_keyword: Some("def") };
const WHERE_INSTALLED: &str = "import site, sys; print(sys.executable, sys.prefix, sys.base_prefix, \
    site.getuserbase(), site.getusersitepackages(), sep='\\n')";
const PYTHON_2_ERRORS: &[&str] = &[
    "Missing parentheses in call to 'print'",
    "name 'basestring' is not",
    "name 'cmp' is not",
    "name 'long' is not",
    "name 'raw_input' is not",
    "name 'unicode' is not",
    "name 'xrange' is not",
    "no attribute 'has_key'",
    "no attribute 'iteritems'",
    "no attribute 'iterkeys'",
    "no attribute 'itervalues'",
    "no attribute 'maxint'",
    "No module named 'Queue'",
];
/// For names that came with Python 3.9 to 3.12.
const OLD_PYTHON_ERRORS: &[&str] = &[
    "name 'batched' is not",
    "name 'cache' is not",
    "name 'pairwise' is not",
    "name 'sumprod' is not",
    "'functools' has no attribute 'cache'",
    "'int' object has no attribute 'bit_count'",
    "'itertools' has no attribute 'batched'",
    "'itertools' has no attribute 'pairwise'",
    "'math' has no attribute 'sumprod'",
];

pub(super) const PYTHON: Language = Language {
    extensions: &["py"],
    syntax: SYNTAX,
    imports: Imports {
        names: |outline| imports::after(&["import", "from", "import_module", "sys"], outline),
        endings: &[".py", "/__init__.py"],
        ..Imports::NONE
    },
    is_project_import,
    missing: &[
        ("Python 2, and this is Python 3", PYTHON_2_ERRORS),
        ("a newer Python than the one on the PATH", OLD_PYTHON_ERRORS),
        ("a module, which is not installed", &["ModuleNotFoundError: No module named"]),
        (
            "sortedcontainers, which is not installed",
            &["name 'SortedList' is not", "name 'SortedDict' is not", "name 'SortedSet' is not"],
        ),
    ],
    is_noise: |_| false,
    hint,
    build,
};

/// Such as `from tree import TreeNode`. LeetCode provides the nodes, but no other name of a project.
fn is_project_import(line: &str) -> bool {
    let names = line.strip_prefix("from ").and_then(|rest| rest.split_once(" import "));
    names.is_some_and(|(_, names)| {
        names.split(',').all(|name| matches!(name.trim(), "TreeNode" | "ListNode" | "Node"))
    })
}

/// LeetCode's template for Python 2 has `Solution(object)` and `:rtype:`. That for 3 has `-> bool`.
fn hint(text: &str, _: &str) -> Option<&'static str> {
    let tokens = tokens(text, SYNTAX);
    let has = |word| tokens.iter().any(|token| token.text == word);
    let divides =
        tokens.array_windows().any(|[a, b, c]| b.text == "/" && a.text != "/" && c.text != "/");
    let is_old = divides || has("xrange") || text.contains("(object):") || text.contains(":rtype:");
    match (is_old && !has("->"), divides) {
        (true, true) => {
            Some("this is Python 3, where / does not round down as in Python 2: // does")
        }
        (true, false) => Some("this is Python 3, and the file looks like Python 2"),
        (false, _) => None,
    }
}

fn build(build: &mut Build) -> Result<Vec<OsString>> {
    let lines = build
        .ask(&find("Python 3", &["python3", "python"])?, &["-Xutf8", "-c", WHERE_INSTALLED])?;
    let [python, environment, installation, user_base, user_packages] = paths(&lines)?;
    build.sandbox.allow_program(&python);
    build.sandbox.allow_installation(&environment);
    build.sandbox.allow_installation(&installation);
    build.sandbox.allow(user_packages);
    build.sandbox.variables.push(("PYTHONUSERBASE", user_base.into()));
    build.write(COPY, &build.source.text)?;
    build.write("harness.py", include_str!("../harness/harness.py"))?;
    let mut command_line = vec![python.into(), "-B".into(), "-Xutf8".into(), "harness.py".into()];
    command_line.push((&build.source.path).into());
    command_line.extend(build.source.folders.iter().map(Into::into));
    Ok(command_line)
}
