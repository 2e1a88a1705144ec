//! C++. A `main` that is written here includes the harness and the solution, and makes the calls.

use std::{ffi::OsString, fs};

use anyhow::Result;

use super::{
    Language,
    build::{Build, compile, find},
    entry::{Entry, join},
    outline::Outline,
    tokens::{Syntax, Token, tokens},
};

const COPY: &str = "treegame_solution.cpp";
/// Where the compiler has them, these stop at a null pointer or a bad index, and say which it was.
const FLAGS: &[&str] =
    &["-std=c++2b", "-fsanitize=undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"];
const OLDER_FLAGS: &[&str] = &["-std=c++17"];

pub(super) const CPP: Language = Language {
    extensions: &["cpp", "cc", "cxx"],
    copies: &[COPY],
    syntax: Syntax::C,
    is_project_import: |line| line.trim_start().starts_with("#include") && line.contains('"'),
    missing_libraries: &[],
    build,
};

fn build(build: &Build) -> Result<Vec<OsString>> {
    let compiler = find("a C++ compiler", &["c++", "g++", "clang++"])?;
    build.write(COPY, &build.source.text)?;
    build.write("harness.hpp", include_str!("../harness/harness.hpp"))?;
    build.write("empty.cpp", "int main() {}\n")?;
    let program = build.executable();
    let run = |flags: &[&str], arguments: &[&str]| {
        let mut command = build.command(&compiler);
        for folder in &build.source.folders {
            command.arg("-iquote").arg(folder);
        }
        command.env("LC_ALL", "C").args(flags).args(["-w", "-fno-access-control"]).args(arguments);
        command.arg("-o").arg(&program);
        compile(command)
    };
    let flags = if run(FLAGS, &["empty.cpp"]).is_ok() { FLAGS } else { OLDER_FLAGS };

    // Only the preprocessor can tell which types the solution and its headers define.
    run(flags, &["-E", COPY])?;
    let expanded = fs::read(&program)?;
    let expanded = String::from_utf8_lossy(&expanded);
    let expanded = tokens(&expanded, Syntax::C);
    let takes_node = build.entries.iter().any(|entry| entry.node_type(build.outline) == "Node");
    let stock = [
        ("TreeNode", true, "TREEGAME_TREE_NODE(TreeNode)\n"),
        ("Node", takes_node, "TREEGAME_TREE_NODE(Node)\n"),
        ("ListNode", true, "TREEGAME_LIST_NODE\n"),
    ];
    let missing =
        stock.iter().filter(|(name, is_wanted, _)| *is_wanted && !defines(&expanded, name));
    let stock = String::from_iter(missing.map(|&(.., definition)| definition));
    let calls = String::from_iter(build.entries.iter().map(|entry| call(entry, build.outline)));
    let main = format!(
        "#include \"harness.hpp\"\n{stock}using namespace std;\n\
         #define main main_of_the_solution\n#include \"{COPY}\"\n#undef main\n#undef int\n\
         int main() {{\n{calls}}}\n"
    );
    build.write("harness.cpp", &main)?;
    run(flags, &["harness.cpp"])?;
    Ok(vec![program.into()])
}

fn defines(tokens: &[Token], name: &str) -> bool {
    tokens.array_windows().any(|[before, word, after]| {
        word.text == name
            && matches!(
                (before.text, after.text),
                ("struct" | "class", "{" | ":" | "final") | ("using", "=") | ("}", ";")
            )
    })
}

/// Its names are out of the way of the solution's macros.
fn call(entry: &Entry, outline: &Outline) -> String {
    let node = entry.node_type(outline);
    let node = outline.find_type(node).map_or(node.into(), |it| join(&it.path, "::"));
    let owners = &entry.function.owners;
    let namespaces = owners.iter().take_while(|owner| owner.is_namespace).count();
    let using = match namespaces {
        0 => String::new(),
        _ => format!("using namespace {};", join(&owners[..namespaces], "::")),
    };
    let function = match entry.class("::") {
        Some(class) => format!("{class}().{}", entry.function.name),
        None => entry.path("::"),
    };
    let arguments = entry.form.arguments.iter().map(|name| format!("treegame_case.given_{name}"));
    let (name, arguments) = (entry.path("."), Vec::from_iter(arguments).join(", "));
    format!(
        "{{ {using} treegame::answer_all<{node}>(\"{name}\", \
         [](auto treegame_case) {{ return {function}({arguments}); }}); }}\n"
    )
}
