//! JavaScript, as a script or as an ES module. The harness is given the solution's own path.

use std::ffi::OsString;

use anyhow::Result;

use super::{
    Language,
    build::{Build, find, paths},
    imports::{self, Imports},
    tokens::{Syntax, is_word},
};

const SCRIPT: &str = "treegame_solution.js";
const MODULE: &str = "treegame_solution.mjs";
/// Lets the harness reach the names that a module does not export.
const LOOK_UP: &str = "\n;export const treegameLookUp = (name) => eval(name);\n";

pub(super) const JAVASCRIPT: Language = Language {
    extensions: &["js", "cjs", "mjs"],
    syntax: Syntax { is_dynamic: true, ..Syntax::C },
    imports: Imports {
        names: |outline| imports::in_strings(outline, |text| text.starts_with('.')),
        endings: &["", ".js", "/index.js"],
        manifests: &["package.json", "node_modules"],
        ..Imports::NONE
    },
    is_project_import,
    missing: &[
        (
            "a module, which is not installed",
            &["Error: Cannot find module", "ERR_MODULE_NOT_FOUND"],
        ),
        ("lodash, which is not installed", &["ReferenceError: _ is not defined"]),
        (
            "datastructures-js, which is not installed",
            &[": Queue is not defined", ": Deque is not defined", "PriorityQueue is not defined"],
        ),
    ],
    is_noise: |_| false,
    hint: |_, _| None,
    build,
};

/// Such as `import { TreeNode } from`. LeetCode provides the node, but no other name of a project.
fn is_project_import(line: &str) -> bool {
    let words = line.split(|letter: char| !letter.is_alphanumeric()).filter(|it| is_word(it));
    matches!(
        Vec::from_iter(words)[..],
        ["import", "TreeNode", "from", ..] | ["const" | "let" | "var", "TreeNode", "require", ..]
    )
}

fn build(build: &mut Build) -> Result<Vec<OsString>> {
    let [node] =
        paths(&build.ask(&find("Node.js", &["node", "nodejs"])?, &["-p", "process.execPath"])?)?;
    build.sandbox.allow_program(&node);
    let Build { source, outline, .. } = *build;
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
