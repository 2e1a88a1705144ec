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
mod java;
mod javascript;
mod outline;
mod python;
mod rust;
mod source;
mod tokens;

use std::{ffi::OsString, path::Path};

use anyhow::{Result, bail};

use self::{build::Build, entry::Form, outline::Outline, tokens::Syntax};
pub(super) use self::{build::in_folder, entry::looked_for, source::Source};

const LANGUAGES: [&Language; 6] =
    [&python::PYTHON, &java::JAVA, &cpp::CPP, &javascript::JAVASCRIPT, &go::GO, &rust::RUST];
/// LeetCode's other languages. A solution in one is refused, and not passed over as a note would be.
const OTHER_EXTENSIONS: [&str; 13] =
    ["c", "cs", "dart", "erl", "ex", "exs", "kt", "php", "rb", "rkt", "scala", "swift", "ts"];

const ANY_LANGUAGE: &str = r#"its name must end in .py, .java, .cpp, .js, .go or .rs:
In another language, add a loop like this one and run `treegame check -- COMMAND`.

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
    /// Whether a line takes from the project what LeetCode would have provided.
    is_project_import: fn(&str) -> bool,
    /// Errors that only a missing library causes, each with that library.
    missing_libraries: &'static [(&'static str, &'static str)],
    /// Returns the command line that runs the harness in the build's folder.
    build: fn(&Build) -> Result<Vec<OsString>>,
}

/// A function that a harness can be asked to call.
#[derive(Clone)]
pub(super) struct Target {
    /// Such as `Outer.Inner.canWin`.
    pub(super) name: String,
    pub(super) form: &'static Form,
    /// It is LeetCode's function, in LeetCode's place.
    pub(super) goes_without_saying: bool,
}

impl Language {
    pub(super) fn of(file: &Path) -> Result<&'static Self> {
        let extension = extension(file);
        match LANGUAGES.into_iter().find(|it| it.extensions.contains(&extension.as_str())) {
            Some(language) => Ok(language),
            None => bail!(ANY_LANGUAGE),
        }
    }

    /// Builds in `folder`, and returns the command line to run there and the functions to check.
    pub(super) fn build(
        &self,
        source: &Source,
        folder: &Path,
    ) -> Result<(Vec<OsString>, Vec<Target>)> {
        let outline = Outline::new(&source.text, self.syntax)?;
        let entries = entry::entries(&outline)?;
        let build = Build { source, outline: &outline, entries: &entries, folder };
        let targets = entries.iter().map(|entry| Target {
            name: entry.path("."),
            form: entry.form,
            goes_without_saying: entry.is_leetcode()
                && entry.class(".").is_none_or(|class| class == "Solution"),
        });
        Ok(((self.build)(&build)?, targets.collect()))
    }

    /// Makes a toolchain's message speak of the user's file rather than of its copy.
    pub(super) fn rename(&self, message: &str, name: &str) -> String {
        self.copies.iter().fold(message.to_owned(), |message, copy| message.replace(copy, name))
    }

    /// The library whose absence made a solution print this as it ended.
    pub(super) fn missing_library(&self, printed: &str) -> Option<&'static str> {
        let found = self.missing_libraries.iter().find(|(error, _)| printed.contains(error));
        found.map(|&(_, library)| library)
    }
}

/// What a file in a folder is.
pub(super) enum Kind {
    /// Or it may be one, and checking it will say what is in the way.
    Solution,
    OtherCode,
    NotCode,
}

pub(super) fn kind(file: &Path) -> Kind {
    let is_solution = match Language::of(file) {
        Ok(language) => source::read(file)
            .and_then(|text| Ok(entry::is_attempt(&Outline::new(&text, language.syntax)?))),
        Err(_) if OTHER_EXTENSIONS.contains(&extension(file).as_str()) => {
            source::read(file).map(|text| entry::mentions_leetcode(&text))
        }
        Err(_) => return Kind::NotCode,
    };
    if is_solution.unwrap_or(true) { Kind::Solution } else { Kind::OtherCode }
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
