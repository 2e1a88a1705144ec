//! From a solution, however it is kept, to a program.
//!
//! `outline` finds what a file defines, and `entry` chooses the functions to check. A language's
//! module then builds a copy of the file, such as `treegame_solution.py`, with its harness, which
//! keeps to this protocol:
//!
//! - `TREEGAME_FUNCTION` names the function, as in `Outer.Inner.canWin`, and `TREEGAME_ARGUMENTS`
//!   lists what it takes, out of `root`, `n`, `x` and `opponentMove`, which is the node x.
//! - Each line of the file `cases` holds the root's value and x, and then the left child, right
//!   child and parent of each of the values 1 to n. 0 stands for none.
//! - The harness says `@treegame ready` once the solution has loaded, and then `@treegame ANSWER`
//!   for each case, each at once and on a line of its own. A node is answered as its value. All
//!   other output is the solution's.

mod build;
mod cpp;
mod entry;
mod file;
mod go;
mod imports;
mod java;
mod javascript;
mod outline;
mod python;
mod rust;
mod source;
mod tokens;

use std::{ffi::OsString, path::Path};

use anyhow::{Result, anyhow, bail};

use self::{build::Build, entry::Form, imports::Imports, outline::Outline, tokens::Syntax};
pub(super) use self::{file::locate, source::Source};
use super::sandbox::Sandbox;
use crate::printable::printable;

const LANGUAGES: [&Language; 6] =
    [&python::PYTHON, &java::JAVA, &cpp::CPP, &javascript::JAVASCRIPT, &go::GO, &rust::RUST];
/// LeetCode's other languages.
const OTHER_EXTENSIONS: [&str; 13] =
    ["c", "cs", "dart", "erl", "ex", "exs", "kt", "php", "rb", "rkt", "scala", "swift", "ts"];

const NAME_RULE: &str = "its name must end in .py, .java, .cpp, .js, .go or .rs";
const ANY_LANGUAGE: &str = r#"In another language, add a loop like this one and run `treegame check -- COMMAND`.

    for line in sys.stdin:
        case = json.loads(line)  # {"root":[1,2,null,3],"n":3,"x":1}
        nodes = [TreeNode(case["root"][0])]
        for i, value in enumerate(case["root"][1:]):
            if value is not None:
                nodes.append(TreeNode(value))
                setattr(nodes[i // 2], "right" if i % 2 else "left", nodes[-1])
        print(btreeGameWinningMove(nodes[0], case["n"], case["x"]))  # true or false"#;

struct Language {
    extensions: &'static [&'static str],
    syntax: Syntax,
    imports: Imports,
    /// Whether a line takes from the project what LeetCode would have provided.
    is_project_import: fn(&str) -> bool,
    /// What a solution may need that is not here, each with the errors that only its absence causes.
    missing: &'static [(&'static str, &'static [&'static str])],
    /// Whether a line that is printed in a crash would only bury the cause.
    is_noise: fn(&str) -> bool,
    /// Given a solution's text and what it printed as it failed, a surprise that may be the cause.
    hint: fn(&str, &str) -> Option<&'static str>,
    /// Returns the command line that runs the harness in the scratch folder.
    build: fn(&mut Build) -> Result<Vec<OsString>>,
}

/// A function that a harness can be asked to call.
#[derive(Clone)]
pub(super) struct Target {
    /// Such as `Outer.Inner.canWin`.
    pub(super) name: String,
    pub(super) form: &'static Form,
    /// It is the only one, and is LeetCode's function in LeetCode's place.
    pub(super) goes_without_saying: bool,
}

impl Language {
    fn of(file: &Path) -> Result<&'static Self> {
        let extension = extension(file);
        match LANGUAGES.into_iter().find(|it| it.extensions.contains(&extension.as_str())) {
            Some(language) => Ok(language),
            None if extension == "ipynb" => bail!("it is a notebook: export it as a .py file"),
            None if OTHER_EXTENSIONS.contains(&extension.as_str()) => {
                bail!("{NAME_RULE}:\n{ANY_LANGUAGE}")
            }
            None => bail!(NAME_RULE),
        }
    }
}

/// A solution that has been built with its language's harness.
pub(super) struct Harness {
    language: &'static Language,
    /// The solution's file, as the user named it.
    name: String,
    text: String,
    pub(super) sandbox: Sandbox,
    pub(super) command_line: Vec<OsString>,
    /// One at least.
    pub(super) targets: Vec<Target>,
}

impl Harness {
    pub(super) fn build(source: &Source, name: &Path, mut sandbox: Sandbox) -> Result<Self> {
        let (language, text) = (source.language, source.text.clone());
        let outline = &Outline::new(&source.text, language.syntax)?;
        let entries = &entry::entries(outline)?;
        let targets = Vec::from_iter(entries.iter().map(|entry| Target {
            name: entry.path("."),
            form: entry.form,
            goes_without_saying: entries.len() == 1
                && entry.is_leetcode()
                && entry.class(".").is_none_or(|class| class == entry::LEETCODE_CLASS),
        }));
        let source = &source.within(&mut sandbox)?;
        let built =
            (language.build)(&mut Build { source, outline, entries, sandbox: &mut sandbox });
        sandbox.end_build();
        let name = printable(&name.to_string_lossy()).into();
        let harness = Self { language, name, text, sandbox, command_line: Vec::new(), targets };
        let command_line = built.map_err(|error| anyhow!(harness.rename(&format!("{error:#}"))))?;
        Ok(Self { command_line, ..harness })
    }

    /// Makes a toolchain's message speak of the user's files rather than of their copies.
    pub(super) fn rename(&self, message: &str) -> String {
        let message = message.replace(&*source::mirror(&self.sandbox).to_string_lossy(), "");
        let message = message.replace(&format!("{}/", self.sandbox.folder().display()), "");
        let copies = self.language.extensions.iter().map(|it| format!("treegame_solution.{it}"));
        copies.fold(message, |message, copy| message.replace(&copy, &self.name))
    }

    /// Fails if what it printed in a crash shows that it needs something that is not here.
    pub(super) fn ensure_nothing_missing(&self, printed: &str) -> Result<()> {
        // After `long = 1` elsewhere in the file, "name 'long' is not defined" is no sign of Python 2.
        let is_own = |error: &str| {
            error.split('\'').nth(1).is_some_and(|it| self.text.contains(&format!(" {it} = ")))
        };
        for (missing, errors) in self.language.missing {
            if errors.iter().any(|error| printed.contains(error) && !is_own(error)) {
                bail!("it needs {missing}:\n{printed}");
            }
        }
        Ok(())
    }

    pub(super) fn is_noise(&self, line: &str) -> bool {
        (self.language.is_noise)(line)
    }

    pub(super) fn hint(&self, printed: &str) -> Option<&'static str> {
        (self.language.hint)(&self.text, printed)
    }
}

/// Whether a file is meant as a solution, though it may not be one that can be checked.
pub(super) fn is_solution(file: &Path) -> bool {
    has_outline(file, entry::is_attempt)
}

/// Whether a file is code in one of the languages, and passes a test.
fn has_outline(file: &Path, test: impl Fn(&Outline) -> bool) -> bool {
    let Ok(language) = Language::of(file) else { return false };
    let text = file::read(file).unwrap_or_default();
    Outline::new(&text, language.syntax).is_ok_and(|outline| test(&outline))
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
