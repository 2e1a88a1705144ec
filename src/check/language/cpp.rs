//! C++. A `main` that is written here includes the harness and the solution, and makes the calls.

use std::{ffi::OsString, fs};

use anyhow::Result;

use super::{
    Language,
    build::{Build, find},
    entry::{Entry, join},
    imports::{self, Imports},
    outline::Outline,
    tokens::{Syntax, Token, tokens},
};

const COPY: &str = "treegame_solution.cpp";
/// The first that works is used. The sanitizers stop at a null pointer, a bad index or freed memory,
/// and say which it was. LeetCode has AddressSanitizer too.
const FLAGS: [&str; 3] = [
    "-std=c++2b -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -g1",
    "-std=c++2b -fsanitize=undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS",
    "-std=c++17",
];
/// Nodes are never freed, and freed memory that is held back counts against `--memory`.
const SANITIZER_OPTIONS: &str = r#"extern "C" const char *__asan_default_options() {
    return "detect_leaks=0:quarantine_size_mb=16:malloc_context_size=12:print_legend=0:print_summary=0:"
           "stack_trace_format='    at %S'";
}
"#;
/// Stands in for GCC's header where there is none. The harness has included the rest.
const ALL_HEADERS: &str = "#include <atomic>\n#include <mutex>\n#include <regex>\n#include <thread>\n#include <valarray>\n";

pub(super) const CPP: Language = Language {
    extensions: &["cpp", "cc", "cxx"],
    syntax: Syntax::C,
    imports: Imports {
        names: |outline| imports::in_strings(outline, |_| true),
        endings: &[""],
        ..Imports::NONE
    },
    is_project_import: |line| line.trim_start().starts_with("#include") && line.contains('"'),
    missing: &[],
    is_noise,
    hint,
    build,
};

/// AddressSanitizer's map of memory, and its frames outside the solution.
fn is_noise(line: &str) -> bool {
    let is_foreign =
        ["/include/c++/", "harness", "../", "(", "<null>"].iter().any(|it| line.contains(it));
    (line.starts_with("    at ") && is_foreign)
        || ["Shadow bytes", "  0x", "=>0x"].iter().any(|start| line.starts_with(start))
}

fn hint(_: &str, printed: &str) -> Option<&'static str> {
    let (_, error) = printed.split_once("ERROR: AddressSanitizer: ")?;
    Some(match error.split(' ').next()? {
        "heap-use-after-free" => "a use after free, found by AddressSanitizer as on LeetCode",
        "stack-overflow" => "the stack overflowed",
        _ => "a misuse of memory, found by AddressSanitizer as on LeetCode",
    })
}

fn build(build: &mut Build) -> Result<Vec<OsString>> {
    let compiler = find("a C++ compiler", &["c++", "g++", "clang++"])?;
    build.sandbox.allow_program(&compiler);
    fs::create_dir(build.sandbox.folder().join("bits"))?;
    build.write("bits/stdc++.h", ALL_HEADERS)?;
    build.write(COPY, &build.source.text)?;
    build.write("harness.hpp", include_str!("../harness/harness.hpp"))?;
    build.write("empty.cpp", &format!("{SANITIZER_OPTIONS}int main() {{}}\n"))?;
    let program = build.executable();
    let run = |flags: &str, arguments: &[&str]| {
        let mut command = build.compiler(&compiler)?;
        for folder in &build.source.folders {
            command.arg("-iquote").arg(folder);
        }
        command.env("LC_ALL", "C").args(flags.split(' ')).args([
            "-w",
            "-fno-access-control",
            "-idirafter",
            ".",
        ]);
        command.args(arguments).arg("-o").arg(&program);
        build.compile(command)
    };
    // Some kernels lay out memory in a way that an older AddressSanitizer cannot start in.
    let works = |flags: &&str| run(flags, &["empty.cpp"]).is_ok() && build.starts(&program);
    let flags = FLAGS[..2].iter().copied().find(works).unwrap_or(FLAGS[2]);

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
        "#include \"harness.hpp\"\n{SANITIZER_OPTIONS}{stock}using namespace std;\n\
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

/// The statement of `main` that checks a function. Odd names keep it clear of the solution's macros.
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
