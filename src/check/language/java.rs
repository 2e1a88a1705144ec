//! Java. The harness is given the solution's package, and finds the rest by reflection.

use std::{env, ffi::OsString, path::Path};

use anyhow::Result;

use super::{
    Language,
    build::{Build, compile, edited, find},
    outline::Outline,
    tokens::Syntax,
};

const COPY: &str = "treegame_solution.java";
const IMPORTS: &str = "import java.io.*; import java.math.*; import java.util.*; \
    import java.util.concurrent.*; import java.util.concurrent.atomic.*; \
    import java.util.function.*; import java.util.stream.*; ";
/// A class of the solution's own, of its package or that it imports by name comes before these.
const STOCK_IMPORT: &str = "import treegame.Harness.*; ";
/// These start it quickly, and keep it from leaving a file when it is killed.
const JVM_FLAGS: [&str; 3] = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];

pub(super) const JAVA: Language = Language {
    extensions: &["java"],
    copies: &[COPY],
    syntax: Syntax::C,
    is_project_import,
    missing_libraries: &[],
    build,
};

fn is_project_import(line: &str) -> bool {
    let line = line.trim();
    line.starts_with("import ") && line.ends_with(';') && !line.contains(" java.")
}

fn build(build: &Build) -> Result<Vec<OsString>> {
    let (javac, java) = (find("a JDK", &["javac"])?, find("a JDK", &["java"])?);
    let Build { source, outline, .. } = build;
    let (package, text) = complete(outline);
    build.write(COPY, &text)?;
    build.write("Harness.java", include_str!("../harness/Harness.java"))?;

    let package_root = source.folders.first().and_then(|folder| {
        let levels = package.split('.').count();
        folder.ancestors().nth(levels).filter(|_| folder.ends_with(package.replace('.', "/")))
    });
    let roots = package_root.into_iter().chain(source.folders.iter().map(Path::new));
    // The compiler finds these itself only where the folders are named after the package.
    let mut neighbors = source.neighbors();
    neighbors.retain(|file| {
        let class = file.file_stem().unwrap_or_default().to_string_lossy();
        class.starts_with(char::is_uppercase)
            && outline.mentions(&class)
            && outline.find_type(&class).is_none()
    });

    let mut javac = build.command(&javac);
    javac.args(JVM_FLAGS.map(|flag| format!("-J{flag}")));
    javac.args(["-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp", ".", "-d", "."]);
    javac.arg("-sourcepath").arg(env::join_paths(roots).unwrap_or_default());
    javac.args(["Harness.java", COPY]).args(neighbors);
    compile(javac)?;
    let arguments = JVM_FLAGS.into_iter().chain(["-cp", ".", "treegame.Harness", &package]);
    Ok([java.into()].into_iter().chain(arguments.map(Into::into)).collect())
}

/// The package, and the text with LeetCode's imports and without what ties a class to a file name.
fn complete(outline: &Outline) -> (String, String) {
    let tokens = &outline.tokens;
    let (mut package, mut imports, mut imports_at) = (String::new(), IMPORTS.to_owned(), 0);
    let mut has_stock = true;
    let mut edits = Vec::new();
    let mut start = 0;
    for place in outline.outermost(0..tokens.len()) {
        match [outline.at(start), outline.at(place)] {
            [_, "public"] => edits.push((tokens[place].start..tokens[place].end(), String::new())),
            ["package", ";"] => {
                package = tokens[start + 1..place].iter().map(|token| token.text).collect();
                imports_at = tokens[place].end();
            }
            ["import", ";"] if outline.at(start + 1) == "javafx" => {
                edits.push((tokens[start].start..tokens[place].end(), String::new()));
            }
            // Two stars that both offer a `TreeNode` would make it ambiguous.
            ["import", "*"] => has_stock &= outline.text(start..place).contains(" java"),
            _ => {}
        }
        if outline.at(place) == ";" {
            start = place + 1;
        }
    }
    if has_stock {
        imports += STOCK_IMPORT;
    }
    edits.push((imports_at..imports_at, imports));
    (package, edited(outline.source, edits))
}
