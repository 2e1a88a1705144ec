//! Rust. The solution is a module of a crate that is written here. It imports the harness's
//! `Solution` and `TreeNode` with a star, so that its own take their place.

use std::{collections::BTreeMap, ffi::OsString, path::PathBuf};

use anyhow::Result;

use super::{
    Language,
    build::{Build, edited, find, paths},
    entry::{Entry, join},
    extension, file,
    imports::{self, Imports},
    outline::Outline,
    tokens::Syntax,
};
use crate::check::system::listing;

const COPY: &str = "treegame_solution.rs";
const SYNTAX: Syntax = Syntax { function_keyword: Some("fn"), ..Syntax::C };
const OVERFLOW_HINT: &str =
    "overflow is checked here, and not on LeetCode: to wrap, use wrapping_sub and its kin";

pub(super) const RUST: Language = Language {
    extensions: &["rs"],
    syntax: SYNTAX,
    imports: Imports {
        names: |outline| imports::after(&["mod", "crate", "super"], outline),
        endings: &[".rs", "/mod.rs"],
        // The modules of `a.rs` are in the folder `a`.
        unnamed: |file, _, _| {
            listing(&file.with_extension("")).filter(|it| extension(it) == "rs").collect()
        },
        ..Imports::NONE
    },
    is_project_import,
    missing: &[],
    is_noise: |_| false,
    hint: |_, printed| printed.contains("with overflow").then_some(OVERFLOW_HINT),
    build,
};

fn is_project_import(line: &str) -> bool {
    let is_outside =
        |path: &str| path.starts_with(char::is_lowercase) && !path.starts_with("std::");
    line.ends_with(';')
        && (line.starts_with("mod ") || line.strip_prefix("use ").is_some_and(is_outside))
}

fn build(build: &mut Build) -> Result<Vec<OsString>> {
    let launcher = find("Rust", &["rustc"])?;
    let [root] = paths(&build.ask(&launcher, &["--print", "sysroot"])?)?;
    let rustc = Some(root.join("bin/rustc")).filter(|it| it.exists()).unwrap_or(launcher);
    build.sandbox.allow_program(&rustc);
    if let Ok(linker) = find("a linker", &["cc"]) {
        build.sandbox.allow_program(&linker);
    }
    let outline = build.outline;
    // `mod a;` is told where its file is. `crate::a` and `super::a` become modules of the crate.
    let (mut edits, mut modules, mut files) = (Vec::new(), BTreeMap::new(), Vec::new());
    for place in 0..outline.tokens.len() {
        match [outline.at(place), outline.at(place + 1), outline.at(place + 2)] {
            ["mod", name, ";"] if let Some(file) = module_file(name, build) => {
                let first = if outline.before(place) == "pub" { place - 1 } else { place };
                let start = outline.tokens[first].start;
                edits.push((start..start, format!("#[path = {file:?}] ")));
                files.push(file);
            }
            ["crate" | "super", "::", name] if let Some(file) = module_file(name, build) => {
                modules.insert(name, format!("#[path = {file:?}] pub mod {name};\n"));
                files.push(file);
            }
            _ => {}
        }
    }
    files.sort();
    files.dedup();
    let texts = Vec::from_iter(files.iter().flat_map(|file| file::read(file)));
    let others = Vec::from_iter(texts.iter().flat_map(|text| Outline::new(text, SYNTAX)));

    let calls = String::from_iter(build.entries.iter().map(|entry| call(entry, outline, &others)));
    let text = edited(outline.source, edits);
    let ending = format!("use crate::treegame::stock::*;\npub fn treegame_main() {{\n{calls}}}");
    build.write(COPY, &format!("{text}\n{ending}\n"))?;
    build.write("treegame.rs", include_str!("../harness/harness.rs"))?;
    let modules = String::from_iter(modules.into_values());
    let main = "mod treegame;\nmod treegame_solution;\npub use treegame::stock::*;\n\
        fn main() { treegame_solution::treegame_main() }\n";
    build.write("main.rs", &format!("{modules}{main}"))?;

    let run = |edition: &str| {
        let mut command = build.compiler(&rustc)?;
        command.args(["--edition", edition, "--cap-lints", "allow", "main.rs", "-o"]);
        command.arg(build.executable());
        build.compile(command)
    };
    run("2021").or_else(|error| run("2024").map_err(|_| error))?;
    Ok(vec![build.executable().into()])
}

fn module_file(name: &str, build: &Build) -> Option<PathBuf> {
    let folders = build.source.folders.iter();
    let mut files =
        folders.flat_map(|it| [it.join(format!("{name}.rs")), it.join(name).join("mod.rs")]);
    files.find(|file| file.is_file())
}

/// The statement that checks a function. `others` are the files where its node may be defined.
fn call(entry: &Entry, outline: &Outline, others: &[Outline]) -> String {
    let written = entry.node_type(outline);
    let node = outline.find_type(written).map_or(written.into(), |it| join(&it.path, "::"));
    let name = written.rsplit("::").next().unwrap_or(written);
    let home = [outline].into_iter().chain(others).find(|it| !fields(name, it).is_empty());
    let fields = home.map_or(Vec::new(), |home| fields(name, home));
    let new = match home {
        Some(home) if !has_new(name, home) => {
            let value = |field| if field == "val" { "value as _" } else { "Default::default()" };
            let values = fields.iter().map(|&field| format!("{field}: {}, ", value(field)));
            format!("{node} {{ {} }}", String::from_iter(values))
        }
        _ => format!("{node}::new(value as _)"),
    };
    let parent = if fields.contains(&"parent") { "node.parent = parent.pass();" } else { "" };

    let function = match entry.class("::") {
        Some(class) if entry.function.takes_self => {
            let is_unit = outline.places_of(&class).any(|place| outline.at(place + 1) == ";");
            let is_stock = !outline.places_of(&class).any(|it| outline.before(it) == "struct");
            let make = if has_function(&class, "new", 0, outline) {
                "::new()"
            } else if is_unit || is_stock {
                " {}"
            } else {
                "::default()"
            };
            format!("({class}{make}).{}", entry.function.name)
        }
        _ => entry.path("::"),
    };
    let parameters = entry.function.parameters.iter().flatten();
    let arguments = entry.form.arguments.iter().zip(parameters).map(|(&name, parameter)| {
        let borrow = if outline.has(parameter.clone(), "&") { "&" } else { "" };
        match name {
            "root" => format!("{borrow}case.root.pass(), "),
            "opponentMove" => format!("{borrow}case.opponent_move.pass(), "),
            number => format!("case.{number} as _, "),
        }
    });
    let (path, arguments) = (entry.path("."), String::from_iter(arguments));
    format!(
        "crate::treegame::answer_all(\"{path}\", |value| {new}, \
         |node, [left, right, parent]| {{ node.left = left; node.right = right; {parent} }}, \
         |case| {function}({arguments}));\n"
    )
}

/// The fields of the struct of this name.
fn fields<'a>(name: &str, outline: &Outline<'a>) -> Vec<&'a str> {
    let named = outline.types.iter().filter(|it| it.name == name);
    let structs = named.filter(|it| outline.has(it.header.clone(), "struct"));
    let places = structs.flat_map(|it| outline.outermost(it.body.clone()));
    places.filter(|&place| outline.at(place + 1) == ":").map(|place| outline.at(place)).collect()
}

/// Whether `Owner::new(value)` makes one, as it does LeetCode's node.
fn has_new(owner: &str, outline: &Outline) -> bool {
    let returns_itself = outline.places_of("new").any(|place| {
        let mut signature = outline.outermost(place..outline.tokens.len()).skip(2);
        outline.before(place) == "fn"
            && signature.nth(1).is_some_and(|it| [owner, "Self"].contains(&outline.at(it)))
    });
    returns_itself && has_function(owner, "new", 1, outline)
}

fn has_function(owner: &str, name: &str, parameters: usize, outline: &Outline) -> bool {
    outline.functions.iter().any(|function| {
        function.name == name
            && function.owners.last().is_some_and(|it| it.name == owner)
            && function.parameters.as_ref().is_some_and(|it| it.len() == parameters)
    })
}
