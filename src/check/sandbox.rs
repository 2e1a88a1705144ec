//! A solution's scratch folder, and what else it and its compiler may use. `confine` enforces that.

use std::{
    collections::BTreeSet,
    env,
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use super::system::{home, listing, this_program};

/// What any toolchain may need to read. Through `/proc`, Landlock shows no other process's memory,
/// variables or files.
const SYSTEM: &str = "/bin /dev/random /dev/urandom /dev/zero /etc /gnu/store /home/linuxbrew /lib \
    /lib64 /nix/store /proc /sbin /snap /sys /usr";
const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// The parts of an installation. Its prefix may hold much else, as `~/.local` does.
const INSTALLED: [&str; 6] = ["bin", "include", "lib", "lib64", "libexec", "pyvenv.cfg"];
/// The least room that a file or a folder takes on the disk.
const BLOCK_BYTES: u64 = 4096;

pub(super) struct Sandbox {
    folder: TempDir,
    /// What was in the folder when the build ended.
    built: BTreeSet<PathBuf>,
    /// The most bytes that a run may hold in memory, and the most that it may write to files.
    pub(super) limit: u64,
    pub(super) is_confined: bool,
    /// The solution's own file, which is not in the scratch folder.
    solution: PathBuf,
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
    /// Commands run with the user's own rights, unless [`Self::confine`] is called.
    pub(super) fn new(limit: u64) -> Result<Self> {
        let folder = TempDir::with_prefix("treegame-check-");
        let folder = folder.context("cannot make a temporary folder")?;
        let (built, is_confined, solution, readable, hidden, path, variables, cache) =
            Default::default();
        Ok(Self {
            folder,
            built,
            limit,
            is_confined,
            solution,
            readable,
            hidden,
            path,
            variables,
            cache,
        })
    }

    pub(super) fn confine(&mut self, solution: &Path) {
        (self.is_confined, self.solution) = (true, solution.into());
        self.hidden.extend(home());
        // Root could otherwise read files such as /etc/shadow.
        #[cfg(unix)]
        for entry in WalkDir::new("/etc").into_iter().flatten() {
            const OTHERS_MAY_READ: u32 = 0o004;
            let mode = entry.metadata().map_or(0, |it| walkdir::os::unix::MetadataExt::mode(&it));
            self.hidden.extend((mode & OTHERS_MAY_READ == 0).then(|| entry.into_path()));
        }
        SYSTEM.split(' ').for_each(|path| self.allow(path));
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Marks the files that are there now as the ones that [`Self::sweep`] spares.
    pub(super) fn end_build(&mut self) {
        self.built = self.contents().collect();
    }

    /// Removes what earlier runs have left.
    pub(super) fn sweep(&self) {
        for path in Vec::from_iter(self.contents().filter(|path| !self.built.contains(path))) {
            _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }

    fn contents(&self) -> impl Iterator<Item = PathBuf> {
        WalkDir::new(self.folder()).min_depth(1).into_iter().flatten().map(DirEntry::into_path)
    }

    /// The bytes in the folder. A part that is too deep to measure counts as endless.
    pub(super) fn size(&self) -> u64 {
        let sizes = WalkDir::new(self.folder()).into_iter().map(|entry| entry?.metadata());
        let sizes = sizes.map(|about| match about.map_err(io::Error::from) {
            Ok(about) => about.len().max(BLOCK_BYTES),
            Err(error) if error.kind() == io::ErrorKind::InvalidFilename => u64::MAX,
            Err(_) => 0,
        });
        sizes.fold(0, u64::saturating_add)
    }

    /// Makes a file or a folder readable, apart from what is hidden in it.
    pub(super) fn allow(&mut self, path: impl AsRef<Path>) {
        let Ok(path) = path.as_ref().canonicalize() else { return };
        // A class in /usr/src/app must not become readable with /usr, so /usr/src is hidden.
        let branch = self.solution.ancestors().find(|it| it.parent() == Some(&path));
        self.hidden.extend(branch.map(Path::to_owned));
        let mut pending = vec![path];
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
            Role::Solution => command.arg(format!("--solution-file-size={}", self.limit)),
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
