//! From a solution, however it is kept, to a program.
//!
//! `outline` finds what a file defines, and `entry` chooses the functions to check. A language's
//! module then builds the file with its harness, which keeps to this protocol:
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
mod go;
mod imports;
mod java;
mod javascript;
mod outline;
mod python;
mod rust;
mod source;
mod tokens;

use std::{
    collections::BTreeSet,
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};

pub(super) use self::source::{Source, locate};
use self::{build::Build, entry::Form, imports::Imports, outline::Outline, tokens::Syntax};
use super::sandbox::Sandbox;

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

pub(super) struct Language {
    extensions: &'static [&'static str],
    /// What the solution's copy may be called in the toolchain's messages.
    copies: &'static [&'static str],
    syntax: Syntax,
    imports: Imports,
    /// Whether a line takes from the project what LeetCode would have provided.
    is_project_import: fn(&str) -> bool,
    /// What a solution may need that is not here, each with the errors that only its absence causes.
    missing: &'static [(&'static str, &'static [&'static str])],
    /// Whether a line that is printed in a crash would only bury the cause.
    pub(super) is_noise: fn(&str) -> bool,
    /// Given a solution's text and what it printed as it failed, a surprise that may be the cause.
    pub(super) hint: fn(&str, &str) -> Option<&'static str>,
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
    pub(super) fn of(file: &Path) -> Result<&'static Self> {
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

    pub(super) fn open(&self, file: &Path) -> Result<Source> {
        let source = Source::open(file)?;
        let project = source.folders.last().unwrap_or(&source.path);
        Ok(Source { imports: imports::of(&source.path, project, self), ..source })
    }

    /// Returns the command line to run in the sandbox, and the functions to check.
    pub(super) fn build(
        &self,
        source: &Source,
        sandbox: &mut Sandbox,
    ) -> Result<(Vec<OsString>, Vec<Target>)> {
        let outline = Outline::new(&source.text, self.syntax)?;
        let entries = entry::entries(&outline)?;
        let source = &source.within(sandbox)?;
        let mut build = Build { source, outline: &outline, entries: &entries, sandbox };
        let targets = entries.iter().map(|entry| Target {
            name: entry.path("."),
            form: entry.form,
            goes_without_saying: entries.len() == 1
                && entry.is_leetcode()
                && entry.class(".").is_none_or(|class| class == entry::LEETCODE_CLASS),
        });
        Ok(((self.build)(&mut build)?, targets.collect()))
    }

    /// Makes a toolchain's message speak of the user's files rather than of their copies.
    pub(super) fn rename(&self, message: &str, name: &str, sandbox: &Sandbox) -> String {
        let message = message.replace(&*source::mirror(sandbox).to_string_lossy(), "");
        let message = message.replace(&format!("{}/", sandbox.folder().display()), "");
        self.copies.iter().fold(message, |message, copy| message.replace(copy, name))
    }

    /// What is not here, if its absence made the solution `text` print this as it ended.
    pub(super) fn missing(&self, text: &str, printed: &str) -> Option<&'static str> {
        // A variable of its own may have the name that an error quotes, and be out of scope.
        let is_own = |error: &str| {
            error.split('\'').nth(1).is_some_and(|it| text.contains(&format!(" {it} = ")))
        };
        let is_printed =
            |errors: &[&str]| errors.iter().any(|it| printed.contains(it) && !is_own(it));
        self.missing.iter().find(|(_, errors)| is_printed(errors)).map(|&(missing, _)| missing)
    }
}

/// Whether a file has one of the functions that are looked for.
pub(super) fn is_solution(file: &Path) -> bool {
    let Ok(language) = Language::of(file) else { return false };
    let text = source::read(file).unwrap_or_default();
    Outline::new(&text, language.syntax).is_ok_and(|outline| entry::is_attempt(&outline))
}

/// The files that a solution imports, as [`locate`] names them.
pub(super) fn imports(file: &Path) -> BTreeSet<PathBuf> {
    let source = Language::of(file).and_then(|language| language.open(file));
    source.map(|source| source.imports).unwrap_or_default()
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
