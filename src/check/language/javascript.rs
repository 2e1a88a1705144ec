//! JavaScript, as a script or as an ES module. The harness is given the solution's own path.

use std::ffi::OsString;

use anyhow::Result;

use super::{
    Language,
    build::{Build, find},
    tokens::{Syntax, is_word},
};

const SCRIPT: &str = "treegame_solution.js";
const MODULE: &str = "treegame_solution.mjs";
/// Lets the harness reach the names that a module does not export.
const LOOK_UP: &str = "\n;export const treegameLookUp = (name) => eval(name);\n";

pub(super) const JAVASCRIPT: Language = Language {
    extensions: &["js", "cjs", "mjs"],
    copies: &[SCRIPT, MODULE],
    syntax: Syntax { is_dynamic: true, ..Syntax::C },
    is_project_import,
    missing_libraries: &[
        ("Error: Cannot find module", "a module"),
        ("ERR_MODULE_NOT_FOUND", "a module"),
        ("ReferenceError: _ is not defined", "lodash"),
        ("ReferenceError: Queue is not defined", "datastructures-js"),
        ("ReferenceError: Deque is not defined", "datastructures-js"),
        ("PriorityQueue is not defined", "datastructures-js"),
    ],
    build,
};

/// Only an import of the node alone: without any other, the solution would crash later.
fn is_project_import(line: &str) -> bool {
    let words = line.split(|letter: char| !letter.is_alphanumeric()).filter(|it| is_word(it));
    matches!(
        Vec::from_iter(words)[..],
        ["import", "TreeNode", "from", ..] | ["const" | "let" | "var", "TreeNode", "require", ..]
    )
}

fn build(build: &Build) -> Result<Vec<OsString>> {
    let node = find("Node.js", &["node", "nodejs"])?;
    let Build { source, outline, .. } = build;
    let is_module = outline.outermost(0..outline.tokens.len()).any(|place| {
        matches!(outline.at(place), "import" | "export")
            && outline.before(place) != "."
            && outline.at(place + 1) != "("
    });
    let (copy, ending) = if is_module { (MODULE, LOOK_UP) } else { (SCRIPT, "") };
    build.write(copy, &format!("{}{ending}", source.text))?;
    build.write("harness.cjs", include_str!("../harness/harness.cjs"))?;
    Ok(vec![node.into(), "harness.cjs".into(), copy.into(), (&source.path).into()])
}
