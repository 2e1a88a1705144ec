//! Each folder of `src` imports only those below it, as `docs/architecture.md` draws them.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// From the bottom up. Neighbors in one layer do not know each other.
const LAYERS: [&[&str]; 8] = [
    &["error", "playground", "printable", "v1"],
    &["meter"],
    &["tree"],
    &["game", "formats"],
    &["api"],
    &["server", "check"],
    &["cli"],
    &["fuzz"],
];

fn layer(module: &str) -> usize {
    let found = LAYERS.iter().position(|layer| layer.contains(&module));
    found.unwrap_or_else(|| panic!("{module} is in no layer"))
}

/// The module that a name at the crate's root stands for.
fn module(name: &str) -> &str {
    match name {
        "Error" | "Reason" => "error",
        "Direction" | "Node" | "Tree" => "tree",
        "Server" => "server",
        _ if name.starts_with(char::is_uppercase) => "game",
        _ => name,
    }
}

/// The source files in `path`, without those of tests.
fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        _ if path.file_stem().unwrap() == "tests" => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path)),
    }
}

/// What `path` begins with: `a` in `a::b`, and `a` and `d` in `{a::{b, c}, d}`.
fn first_names(path: &str) -> Vec<&str> {
    let name = |at: usize| path[at..].trim_start().split(|c: char| !c.is_alphanumeric()).next();
    let (mut names, mut depth) = (Vec::from_iter(name(0)), 0);
    for (at, mark) in path.char_indices() {
        depth += i32::from(mark == '{') - i32::from(mark == '}');
        match (depth, mark) {
            (0, _) => break,
            (1, '{' | ',') => names.extend(name(at + 1)),
            _ => {}
        }
    }
    names.into_iter().filter(|name| !name.is_empty()).collect()
}

#[test]
fn each_folder_imports_only_those_below_it() {
    let (root, mut count) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), 0);
    for file in sources(root.clone()) {
        let folder = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
        let (own, text) = (folder.trim_end_matches(".rs"), fs::read_to_string(&file).unwrap());
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        // Comments and strings may name anything.
        let code = String::from_iter(code.lines().filter_map(|it| it.split(['/', '"']).next()));
        for used in code.split("crate::").skip(1).flat_map(first_names).map(module) {
            let is_allowed = used == own || layer(used) < layer(own);
            assert!(is_allowed, "{} imports {used}", file.display());
            count += 1;
        }
    }
    assert!(count > 100, "only {count} imports were found");
}
