//! Go. The solution joins the harness in a package `main`. The compiler then says which names are
//! undefined, and each is supplied from the standard library, a file beside it, or LeetCode's stock.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{
    Language,
    build::{Build, edited, find},
    entry::{self, Entry},
    file, has_outline,
    imports::{self, Imports},
    outline::Outline,
    source,
    tokens::{Syntax, is_word},
};
use crate::{check::system::listing, printable::printable};

const SYNTAX: Syntax = Syntax { function_keyword: Some("func"), ..Syntax::C };
/// What LeetCode imports unasked.
const PACKAGES: &str = "bufio bytes cmp container/heap container/list container/ring errors fmt \
    maps math math/big math/bits math/rand os reflect regexp slices sort strconv strings sync time \
    unicode";

pub(super) const GO: Language = Language {
    extensions: &["go"],
    syntax: SYNTAX,
    imports: Imports {
        names: |outline| imports::in_strings(outline, |text| text.contains('/')),
        endings: &[],
        manifests: &["go.mod", "go.sum"],
        unnamed,
    },
    is_project_import,
    missing: &[],
    is_noise: |_| false,
    hint: |_, _| None,
    build,
};

/// An import with a slash, or a node that is taken from one. `build` puts back those of the standard
/// library, such as `math/bits`.
fn is_project_import(line: &str) -> bool {
    match Vec::from_iter(line.split_whitespace())[..] {
        ["type", "TreeNode" | "ListNode", "=", _] => true,
        [path] | ["import" | ".", path] | ["import", _, path] => {
            path.starts_with('"') && path.ends_with('"') && path.contains('/')
        }
        _ => false,
    }
}

/// All of each package that a file imports, and the files beside it that define what it uses.
fn unnamed(file: &Path, outline: &Outline, packages: &[PathBuf]) -> Vec<PathBuf> {
    let own = definitions(outline);
    let is_used = |name: &str| outline.mentions(name) && !own.contains(&name);
    let mut files = Vec::from_iter(packages.iter().flat_map(|folder| listing(folder)));
    files.retain(|file| file.extension().is_some_and(|it| it == "go"));
    files.extend(source::neighbors(file).into_iter().filter(|it| provides(it, is_used)));
    files
}

fn find_go(build: &mut Build) -> Result<PathBuf> {
    let lines =
        build.ask(&find("Go", &["go"])?, &["env", "-json", "GOROOT", "GOMODCACHE", "GOCACHE"])?;
    let json = String::from_iter(lines.into_iter().skip_while(|line| line != "{"));
    let folders: BTreeMap<String, PathBuf> = serde_json::from_str(&json).unwrap_or_default();
    let root = folders.get("GOROOT").context("go does not say where it is installed")?;
    let go = root.join("bin").join(format!("go{}", env::consts::EXE_SUFFIX));
    let sandbox = &mut *build.sandbox;
    sandbox.allow(root);
    sandbox.allow_program(&go);
    sandbox.variables.push(("GOROOT", root.into()));
    if let Some(modules) = folders.get("GOMODCACHE") {
        sandbox.allow(modules);
        sandbox.variables.push(("GOMODCACHE", modules.into()));
    }
    // Without its cache, Go compiles the standard library for each solution.
    sandbox.cache = folders
        .get("GOCACHE")
        .filter(|it| it.is_absolute() && fs::create_dir_all(it).is_ok())
        .cloned();
    sandbox.variables.extend(sandbox.cache.iter().map(|cache| ("GOCACHE", cache.into())));
    Ok(go)
}

fn build(build: &mut Build) -> Result<Vec<OsString>> {
    let go = find_go(build)?;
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
            } else if let Some(file) =
                build.source.neighbors().into_iter().find(|file| provides(file, |it| it == name))
            {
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
        copies.push(in_main(&Outline::new(&file::read(file)?, SYNTAX)?, file, ""));
    }
    let mut command = build.compiler(go)?;
    // From its own folder, the packages of the solution's module can be imported.
    if let Some(folder) = build.source.folders.first() {
        command.current_dir(folder);
    }
    command.env("GOPROXY", "off").env("GOTOOLCHAIN", "local");
    command.args(["build", "-gcflags=-e", "-o"]).arg(build.executable());
    command.arg(build.sandbox.folder().join("harness.go"));
    for (number, text) in copies.iter().enumerate() {
        let name = format!("part{number}.go");
        build.write(&name, text)?;
        command.arg(build.sandbox.folder().join(name));
    }
    build.compile(command)
}

/// A file's text in the package `main`, whose `main` function is the harness's. A `//line` comment
/// makes messages name the original.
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

/// Whether a file defines a name that is wanted, and is neither a test nor another solution.
fn provides(file: &Path, is_wanted: impl Fn(&str) -> bool) -> bool {
    let defines = |outline: &Outline| definitions(outline).into_iter().any(&is_wanted);
    !file.to_string_lossy().ends_with("_test.go")
        && has_outline(file, |outline| defines(outline) && !entry::resembles_attempt(outline))
}

fn definitions<'a>(outline: &Outline<'a>) -> Vec<&'a str> {
    let places = outline.outermost(0..outline.tokens.len());
    let names =
        places.filter(|&it| matches!(outline.before(it), "func" | "type" | "var" | "const"));
    names.map(|place| outline.at(place)).filter(|&name| is_word(name) && name != "main").collect()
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
