//! Go. The solution joins the harness in a package `main`. The compiler then says which names are
//! undefined, and each is supplied from the standard library, a file beside it, or LeetCode's stock.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{
    Language,
    build::{Build, compile, edited, find},
    entry::{self, Entry},
    outline::Outline,
    source,
    tokens::Syntax,
};
use crate::printable::printable;

const SYNTAX: Syntax = Syntax { function_keyword: Some("func"), ..Syntax::C };
/// What LeetCode imports unasked.
const PACKAGES: &str = "bufio bytes cmp container/heap container/list container/ring errors fmt \
    maps math math/big math/bits math/rand os reflect regexp slices sort strconv strings sync time \
    unicode";

pub(super) const GO: Language = Language {
    extensions: &["go"],
    // A `//line` comment gives each copy the name of its original.
    copies: &[],
    syntax: SYNTAX,
    is_project_import,
    missing_libraries: &[],
    build,
};

/// An import with a slash, or a node that is taken from one. Those of the standard library return.
fn is_project_import(line: &str) -> bool {
    match Vec::from_iter(line.split_whitespace())[..] {
        ["type", "TreeNode" | "ListNode", "=", _] => true,
        [path] | ["import" | ".", path] | ["import", _, path] => {
            path.starts_with('"') && path.ends_with('"') && path.contains('/')
        }
        _ => false,
    }
}

fn build(build: &Build) -> Result<Vec<OsString>> {
    let go = find("Go", &["go"])?;
    build.write("harness.go", include_str!("../harness/harness.go"))?;
    let mut imports = String::new();
    let mut additions = String::from_iter(build.entries.iter().map(registration));
    let mut neighbors = BTreeSet::new();
    let mut supplied = BTreeSet::new();
    loop {
        let Err(error) = compile_with(build, &go, &imports, &additions, &neighbors) else {
            return Ok(vec![build.executable().into()]);
        };
        let message = error.to_string();
        let undefined = message.lines().filter_map(|line| line.split_once(": undefined: "));
        let mut has_more = false;
        for (_, name) in undefined.filter(|&(_, name)| supplied.insert(name.to_owned())) {
            if let Some(path) = PACKAGES.split(' ').find(|it| it.rsplit('/').next() == Some(name)) {
                imports += &format!("import \"{path}\"; ");
            } else if let Some(file) = neighbor_with(name, build) {
                neighbors.insert(file);
            } else if let Some(definition) = stock(name, build) {
                additions += &definition;
            } else {
                continue;
            }
            has_more = true;
        }
        if !has_more {
            return Err(error);
        }
    }
}

fn compile_with(
    build: &Build,
    go: &Path,
    imports: &str,
    additions: &str,
    neighbors: &BTreeSet<PathBuf>,
) -> Result<()> {
    let mut copies = vec![
        format!("package main\n{additions}"),
        in_main(build.outline, &build.source.path, imports),
    ];
    for file in neighbors {
        copies.push(in_main(&Outline::new(&source::read(file)?, SYNTAX)?, file, ""));
    }
    let mut command = build.command(go);
    // From its own folder, the packages of the solution's module can be imported.
    if let Some(folder) = build.source.folders.first() {
        command.current_dir(folder);
    }
    command.env("GOPROXY", "off").env("GOTOOLCHAIN", "local");
    command.args(["build", "-gcflags=-e", "-o"]).arg(build.executable());
    command.arg(build.folder.join("harness.go"));
    for (number, text) in copies.iter().enumerate() {
        let name = format!("part{number}.go");
        build.write(&name, text)?;
        command.arg(build.folder.join(name));
    }
    compile(command)
}

/// A file's text in the package `main`, whose `main` function is the harness's.
fn in_main(outline: &Outline, path: &Path, imports: &str) -> String {
    let tokens = &outline.tokens;
    let mains = outline.places_of("main").filter(|&place| outline.before(place) == "func");
    let mut edits =
        Vec::from_iter(mains.map(|it| (tokens[it].start..tokens[it].end(), "_".into())));
    if let [keyword, name, ..] = tokens[..]
        && keyword.text == "package"
    {
        edits.push((keyword.start..name.end(), String::new()));
    }
    let path = path.to_string_lossy();
    let (path, text) = (printable(&path), edited(outline.source, edits));
    format!("package main; {imports}\n//line {path}:1:1\n{text}")
}

fn registration(entry: &Entry) -> String {
    let owner = entry.class(".").map_or(String::new(), |class| format!("new({class})."));
    let (path, name) = (entry.path("."), entry.function.name);
    format!(
        "func init() {{ treegameFunctions[\"{path}\"] = \
         func() interface{{}} {{ return {owner}{name} }} }}\n"
    )
}

/// A file beside the solution that defines a name, and is neither a test nor another solution.
fn neighbor_with(name: &str, build: &Build) -> Option<PathBuf> {
    build.source.neighbors().into_iter().find(|file| {
        let text = source::read(file).unwrap_or_default();
        let Ok(outline) = Outline::new(&text, SYNTAX) else { return false };
        let defines = outline.outermost(0..outline.tokens.len()).any(|place| {
            outline.at(place) == name
                && matches!(outline.before(place), "func" | "type" | "var" | "const")
        });
        defines && !file.to_string_lossy().ends_with("_test.go") && !entry::is_attempt(&outline)
    })
}

fn stock(name: &str, build: &Build) -> Option<String> {
    // A literal without keys must list every field, so LeetCode's node has only its three.
    let is_leetcode = build.entries.iter().all(Entry::is_leetcode);
    let parent = if is_leetcode { "" } else { ", Parent" };
    let extreme = |beats| {
        format!(
            "func {name}(best int, others ...int) int {{ \
             for _, it := range others {{ if it {beats} best {{ best = it }} }}; return best }}\n"
        )
    };
    Some(match name {
        "TreeNode" | "Node" => {
            format!("type {name} struct {{ Val int; Left, Right{parent} *{name} }}\n")
        }
        "ListNode" => "type ListNode struct { Val int; Next *ListNode }\n".into(),
        // Built in since Go 1.21.
        "min" => extreme('<'),
        "max" => extreme('>'),
        _ => return None,
    })
}
