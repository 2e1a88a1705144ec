//! Java. The harness is given what comes before the names of the solution's classes, such as its
//! package, and finds the rest by reflection.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{
    Language,
    build::{Build, edited, find},
    entry::LEETCODE_CLASS,
    imports::Imports,
    outline::Outline,
    tokens::Syntax,
};

const COPY: &str = "treegame_solution.java";
const IMPORTS: &str = "import java.io.*; import java.math.*; import java.util.*; \
    import java.util.concurrent.*; import java.util.concurrent.atomic.*; \
    import java.util.function.*; import java.util.stream.*; ";
/// A class of the solution's own, of its package or that it imports by name comes before these.
const STOCK_IMPORT: &str = "import treegame.Harness.*; ";
/// These start it quickly, keep it from leaving a file when it is killed, and have it collect garbage
/// early however much memory the machine has.
const JVM_FLAGS: [&str; 4] =
    ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xms64m"];

pub(super) const JAVA: Language = Language {
    extensions: &["java"],
    syntax: Syntax::C,
    imports: Imports { names: imported_names, endings: &[".java"], ..Imports::NONE },
    is_project_import,
    missing: &[],
    is_noise: |_| false,
    hint: |_, _| None,
    build,
};

/// The classes that it does not define, and what may be packages. A class beside it needs no import.
fn imported_names<'a>(outline: &Outline<'a>) -> Vec<&'a str> {
    let is_name = |&place: &usize| {
        let word = outline.at(place);
        (word.starts_with(char::is_uppercase) || outline.at(place + 1) == ".")
            && outline.find_type(word).is_none()
    };
    (0..outline.tokens.len()).filter(is_name).map(|place| outline.at(place)).collect()
}

fn is_project_import(line: &str) -> bool {
    let line = line.trim();
    line.starts_with("import ") && line.ends_with(';') && !line.contains(" java.")
}

/// `java` and `javac`.
fn find_jdk(build: &mut Build) -> Result<[PathBuf; 2]> {
    let (javac, java) = (find("a JDK", &["javac"])?, find("a JDK", &["java"])?);
    let settings = build.ask(&java, &["-XshowSettings:properties", "-version"])?;
    let home = settings.iter().find_map(|line| line.trim().strip_prefix("java.home = "));
    let home = Path::new(home.context("java does not say where it is installed")?);
    // In Java 8 that is the runtime, inside the JDK.
    let home = home.parent().filter(|_| home.ends_with("jre")).unwrap_or(home);
    build.sandbox.allow(home);
    Ok([("java", java), ("javac", javac)].map(|(name, found)| {
        let program = Some(home.join("bin").join(name)).filter(|it| it.exists()).unwrap_or(found);
        build.sandbox.allow_program(&program);
        program
    }))
}

fn build(build: &mut Build) -> Result<Vec<OsString>> {
    let [java, javac] = find_jdk(build)?;
    let Build { source, outline, entries, .. } = *build;
    let is_bare = entries.iter().any(|entry| entry.function.owners.is_empty());
    let is_taken = outline.find_type(LEETCODE_CLASS).is_some();
    let wrapper = is_bare.then_some(if is_taken { "TreegameSolution" } else { LEETCODE_CLASS });
    let (package, text) = complete(outline, wrapper);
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

    let mut javac = build.compiler(&javac)?;
    javac.args(JVM_FLAGS.map(|flag| format!("-J{flag}")));
    javac.args(["-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp", ".", "-d", "."]);
    javac.arg("-sourcepath").arg(env::join_paths(roots).unwrap_or_default());
    javac.args(["Harness.java", COPY]).args(neighbors);
    build.compile(javac)?;

    let mut prefix = if package.is_empty() { package } else { package + "." };
    prefix.extend(wrapper.map(|class| format!("{class}$")));
    // The JVM takes these from neither HOME nor TMPDIR.
    let folders = ["-Duser.home=.", "-Djava.io.tmpdir=."];
    let arguments =
        JVM_FLAGS.into_iter().chain(folders).chain(["-cp", ".", "treegame.Harness", &prefix]);
    Ok([java.into()].into_iter().chain(arguments.map(Into::into)).collect())
}

/// The package, and the text with LeetCode's imports and without what ties a class to a file name.
/// All that follows the imports goes into the class `wrapper`, if there is one.
fn complete(outline: &Outline, wrapper: Option<&str>) -> (String, String) {
    let tokens = &outline.tokens;
    let (mut package, mut imports, mut imports_at) = (String::new(), IMPORTS.to_owned(), 0);
    let mut has_stock = true;
    let mut edits = Vec::new();
    let (mut start, mut body_at) = (0, 0);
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
            // A static method can make only a nested class that is static too.
            [_, "class"]
                if wrapper.is_some() && !outline.has(place.saturating_sub(2)..place, "static") =>
            {
                edits.push((tokens[place].start..tokens[place].start, "static ".into()));
            }
            _ => {}
        }
        if outline.at(place) == ";" {
            if matches!(outline.at(start), "package" | "import") {
                body_at = tokens[place].end();
            }
            start = place + 1;
        }
    }
    if has_stock {
        imports += STOCK_IMPORT;
    }
    edits.insert(0, (imports_at..imports_at, imports));
    if let Some(class) = wrapper {
        let end = outline.source.len();
        edits.insert(1, (body_at..body_at, format!("class {class} {{ ")));
        edits.push((end..end, "\n}\n".into()));
    }
    (package, edited(outline.source, edits))
}
