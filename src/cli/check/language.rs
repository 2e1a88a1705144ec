//! From a solution as LeetCode's editor holds it to a program, by way of its language's harness.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{self, Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};

use super::process::{Event, Process, Stderr};
use crate::{formats::normalize, meter::Unmetered};

const METHOD: &str = "btreeGameWinningMove";
const MAX_SOURCE_BYTES: u64 = 1 << 20;
const COMPILE_TIMEOUT: Duration = Duration::from_secs(120);

const JAVA_IMPORTS: &str = "import java.io.*; import java.math.*; import java.util.*; \
    import java.util.concurrent.*; import java.util.concurrent.atomic.*; \
    import java.util.function.*; import java.util.stream.*; import treegame.Harness.*; ";
/// These start it quickly, and keep it from leaving a file when it is killed.
const JVM_FLAGS: [&str; 3] = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];

/// Where the compiler has them, these stop at a null pointer or a bad index, and say which it was.
const CPP_FLAGS: &[&str] =
    &["-std=c++2b", "-fsanitize=undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"];
const OLDER_CPP_FLAGS: &[&str] = &["-std=c++17"];

#[derive(Clone, Copy)]
pub(super) enum Language {
    Python,
    Java,
    Cpp,
    JavaScript,
}

impl Language {
    pub(super) fn of(file: &Path) -> Result<Self> {
        Ok(match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("py") => Self::Python,
            Some("java") => Self::Java,
            Some("cpp" | "cc" | "cxx") => Self::Cpp,
            Some("js" | "cjs") => Self::JavaScript,
            _ => bail!(
                "the name must end in .py, .java, .cpp or .js; \
                 check any other program with `treegame check -- COMMAND`"
            ),
        })
    }

    /// What the solution's copy is called, in the harness and in the toolchain's messages.
    pub(super) fn file_name(self) -> &'static str {
        match self {
            Self::Python => "solution.py",
            Self::Java => "solution.java",
            Self::Cpp => "solution.cpp",
            Self::JavaScript => "solution.js",
        }
    }

    /// Builds `file` in `folder`, and returns the command line that runs it there.
    pub(super) fn build(self, file: &Path, folder: &Path) -> Result<Vec<OsString>> {
        let source = read(file)?;
        let write = |name, text: &str| fs::write(folder.join(name), text);
        let (program, arguments) = match self {
            Self::Python => {
                let python = find("Python 3", &["python3", "python"])?;
                write(self.file_name(), &source)?;
                write("harness.py", include_str!("harness/harness.py"))?;
                (python, vec!["-B", "-Xutf8", "harness.py"])
            }
            Self::JavaScript => {
                let node = find("Node.js", &["node", "nodejs"])?;
                write(self.file_name(), &source)?;
                write("harness.cjs", include_str!("harness/harness.cjs"))?;
                (node, vec!["harness.cjs"])
            }
            Self::Java => {
                let (javac, java) = (find("a JDK", &["javac"])?, find("a JDK", &["java"])?);
                write(self.file_name(), &complete_java(&source))?;
                write("Harness.java", include_str!("harness/Harness.java"))?;
                let mut javac = in_folder(javac, folder);
                javac.args(JVM_FLAGS.map(|flag| format!("-J{flag}")));
                javac.args(["-g", "-nowarn", "-encoding", "UTF-8", "-cp", ".", "-d", "."]);
                javac.args(["Harness.java", self.file_name()]);
                compile(javac)?;
                (java, [&JVM_FLAGS[..], &["-cp", ".", "treegame.Harness"]].concat())
            }
            Self::Cpp => {
                let compiler = find("a C++ compiler", &["c++", "g++", "clang++"])?;
                write(self.file_name(), &source)?;
                write("harness.cpp", include_str!("harness/harness.cpp"))?;
                write("empty.cpp", "int main() {}\n")?;
                (compile_cpp(&compiler, folder)?, Vec::new())
            }
        };
        Ok([program.into()].into_iter().chain(arguments.into_iter().map(Into::into)).collect())
    }
}

/// A command whose files, temporary ones included, land in `folder`.
pub(super) fn in_folder(program: impl Into<OsString>, folder: &Path) -> Command {
    let mut command = Command::new(program.into());
    command.current_dir(folder).env("TMPDIR", folder).stdin(Stdio::null());
    command
}

fn read(file: &Path) -> Result<String> {
    let about = fs::metadata(file).context("cannot read it")?;
    ensure!(about.is_file(), "it is not a file");
    ensure!(about.len() <= MAX_SOURCE_BYTES, "it is over the 1 MiB that a solution may have");
    let bytes = fs::read(file).context("cannot read it")?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // Code that was copied from a web page is often indented with no-break spaces.
    let source = normalize(&text, &Unmetered)?.replace('\u{A0}', " ");
    ensure!(
        source.contains(METHOD),
        "it has no {METHOD}; check a whole program with `treegame check -- COMMAND`"
    );
    Ok(source)
}

/// The first of `names` that is on the PATH.
fn find(toolchain: &str, names: &[&str]) -> Result<PathBuf> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let mut paths = names.iter().flat_map(|name| {
        folders.iter().map(move |folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX)))
    });
    match paths.find(|path| path.is_file()) {
        Some(path) => Ok(path::absolute(path)?),
        None => bail!("it needs {toolchain}, and there is no {} on the PATH", names.join(" or ")),
    }
}

/// Adds the imports, and drops what ties a class to a folder or a file name. Lines keep their
/// numbers.
fn complete_java(source: &str) -> String {
    let adapt = |line: &str| match line.trim_start() {
        start if start.starts_with("package ") || start.starts_with("import javafx.util.") => {
            start.split_once(';').map_or("", |(_, rest)| rest).to_owned()
        }
        _ => line.replace("public class ", "class ").replace("public final class ", "final class "),
    };
    JAVA_IMPORTS.to_owned() + &source.lines().map(adapt).collect::<Vec<_>>().join("\n")
}

fn compile_cpp(compiler: &Path, folder: &Path) -> Result<PathBuf> {
    let program = folder.join(format!("harness{}", env::consts::EXE_SUFFIX));
    let build = |flags: &[&str], arguments: &[&str]| {
        let mut command = in_folder(compiler, folder);
        command.env("LC_ALL", "C").args(flags).args(arguments).args(["-w", "-o"]).arg(&program);
        compile(command)
    };
    let flags = if build(CPP_FLAGS, &["empty.cpp"]).is_ok() { CPP_FLAGS } else { OLDER_CPP_FLAGS };
    // Only the compiler can tell for sure whether the solution's TreeNode is in a comment.
    let clashes = |line: &str| line.contains("redefinition of") && line.contains("TreeNode'");
    match build(flags, &["harness.cpp"]) {
        Err(error) if error.to_string().lines().any(clashes) => {
            build(flags, &["harness.cpp", "-DSOLUTION_HAS_TREE_NODE"])?
        }
        built => built?,
    }
    Ok(program)
}

fn compile(command: Command) -> Result<()> {
    let mut compiler = Process::start(command, Stderr::Merged)?;
    let deadline = Instant::now() + COMPILE_TIMEOUT;
    loop {
        match compiler.next(deadline)? {
            Event::Line(line) => compiler.printed.push(line),
            Event::Ended(status) if status.success() => return Ok(()),
            Event::Ended(_) => bail!("it does not compile:\n{}", compiler.stop()),
            Event::TimedOut => bail!("it did not compile in {COMPILE_TIMEOUT:?}"),
        }
    }
}
