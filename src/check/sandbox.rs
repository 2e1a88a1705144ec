//! A solution's scratch folder, and what else it and its compiler may use. `confine` enforces that.

use std::{
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::{
    confine,
    options::Options,
    system::{home, listing, this_program},
};

/// What any toolchain may need to read. Through `/proc`, Landlock shows no other process's memory,
/// variables or files.
const SYSTEM: &str = "/bin /dev/random /dev/urandom /dev/zero /etc /gnu/store /home/linuxbrew /lib \
    /lib64 /nix/store /proc /sbin /snap /sys /usr";
const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// The parts of an installation. Its prefix may hold much else, as `~/.local` does.
const INSTALLED: [&str; 6] = ["bin", "include", "lib", "lib64", "libexec", "pyvenv.cfg"];

pub(super) struct Sandbox {
    folder: TempDir,
    pub(super) is_confined: bool,
    /// The most bytes that a run may hold in memory, or write to one file.
    pub(super) memory: u64,
    readable: Vec<PathBuf>,
    /// Never readable, though a folder above them is.
    hidden: Vec<PathBuf>,
    /// The folders of the toolchain's programs.
    path: Vec<PathBuf>,
    /// What the toolchain needs in place of the user's variables.
    pub(super) variables: Vec<(&'static str, OsString)>,
    /// Only the compiler may use it.
    pub(super) cache: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It reads the solution, but runs none of its code.
    Compiler,
    Solution,
}

impl Sandbox {
    pub(super) fn new(options: &Options) -> Result<Self> {
        let mut sandbox = Self { memory: options.memory, ..Self::unconfined()? };
        if !options.unconfined {
            sandbox.is_confined = true;
            sandbox.hidden.extend(home().into_iter().chain(confine::system_secrets()));
            SYSTEM.split(' ').for_each(|path| sandbox.allow(path));
        }
        Ok(sandbox)
    }

    pub(super) fn unconfined() -> Result<Self> {
        let folder = TempDir::with_prefix("treegame-check-");
        let folder = folder.context("cannot make a temporary folder")?;
        let (readable, hidden, path, variables, cache) = Default::default();
        let (is_confined, memory) = (false, u64::MAX);
        Ok(Self { folder, is_confined, memory, readable, hidden, path, variables, cache })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Makes a file or a folder readable, apart from what is hidden in it.
    pub(super) fn allow(&mut self, path: impl AsRef<Path>) {
        let mut pending = Vec::from_iter(path.as_ref().canonicalize());
        while let Some(path) = pending.pop() {
            if !self.hidden.iter().any(|hidden| hidden.starts_with(&path)) {
                self.readable.push(path);
            } else if !self.hidden.contains(&path) {
                pending.extend(listing(&path).filter(|entry| !entry.is_symlink()));
            }
        }
    }

    /// Lets a program run, with what was installed beside it.
    pub(super) fn allow_program(&mut self, program: &Path) {
        self.allow(program);
        self.path.extend(program.parent().map(Path::to_owned));
        let real = program.canonicalize().unwrap_or_default();
        if let Some(prefix) = real.parent().filter(|it| it.ends_with("bin")).and_then(Path::parent)
        {
            self.allow_installation(prefix);
        }
    }

    pub(super) fn allow_installation(&mut self, prefix: &Path) {
        for part in listing(prefix) {
            let name = part.file_name().unwrap_or_default().to_string_lossy();
            // GCC keeps its linker and its system root in a folder such as x86_64-conda-linux-gnu.
            if INSTALLED.contains(&&*name) || name.ends_with("-linux-gnu") {
                self.allow(&part);
            }
        }
    }

    /// Explains a crash that confinement may have caused.
    pub(super) fn hint(&self, printed: &str) -> Option<&'static str> {
        let was_denied = self.is_confined && printed.to_lowercase().contains("permission denied");
        was_denied.then_some("a solution is confined to its own folder, with no network")
    }

    /// A command with the user's own rights and variables, whose files land in the scratch folder.
    pub(super) fn trusted(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder()).env("TMPDIR", self.folder()).stdin(Stdio::null());
        command
    }

    pub(super) fn command(&self, role: Role, program: impl AsRef<OsStr>) -> Result<Command> {
        if !self.is_confined {
            return Ok(self.trusted(program));
        }
        let mut command = this_program()?;
        command.args(["check-confined", "--read"]).args(&self.readable);
        command.args(["--write", "/dev/null"]).arg(self.folder());
        match role {
            Role::Compiler => command.args(&self.cache),
            Role::Solution => command.arg(format!("--solution-file-size={}", self.memory)),
        };
        command.arg("--").arg(program).current_dir(self.folder()).stdin(Stdio::null());
        let path = self.path.iter().map(Path::new).chain(SYSTEM_PATH.map(Path::new));
        command.env_clear().env("PATH", env::join_paths(path)?).env("LANG", "C.UTF-8");
        command
            .env("HOME", self.folder())
            .env("TMPDIR", self.folder())
            .envs(self.variables.clone());
        Ok(command)
    }
}
