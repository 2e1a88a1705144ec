"""What a solution cannot do. All that it aims at is a stand-in that the test has made."""

import ctypes
import json
import os
import pwd
import re
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from conftest import ALWAYS, BINARY, RIGHT_OPENING, Checker

SECRET = "the grader's secret"
# Runs some lines, and then fails on the first case with what it printed.
SOLUTION = """import os, signal, socket, subprocess, sys, time
def btreeGameWinningMove(root, n, x):
{}
    return True
"""


def solution(*lines):
    return SOLUTION.format("\n".join("    " + line for line in lines))


class Grader(Checker):
    """A checker whose working folder is its stand-in home, as after logging in."""

    def __init__(self, folder, user):
        super().__init__(folder)
        self.home = self.folder
        self.environment = {
            "PATH": os.environ["PATH"],
            "TMPDIR": str(self.temporary),
            "HOME": str(self.home),
            "TOKEN": SECRET,
        }
        if user:
            # The program and the first Python on the PATH may be where only root can go.
            self.binary = shutil.copy(BINARY, folder)
            self.environment["PATH"] = "/usr/bin:/bin"
            self.options = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        self.save("secret.txt", SECRET)

    def use_real_toolchains(self):
        """rustup would look for its toolchains in the stand-in home, and Go for its cache."""
        rust = subprocess.getoutput("rustc --print sysroot")
        self.environment["PATH"] = f"{rust}/bin:{os.environ['PATH']}"
        self.environment["GOCACHE"] = subprocess.getoutput("go env GOCACHE")

    def start(self, *arguments, **options):
        if "user" in self.options:
            for path in [self.folder.parent, *self.folder.parent.rglob("*")]:
                os.chown(path, self.options["user"], self.options["group"], follow_symlinks=False)
        return super().start(*arguments, **options)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def make_grader(user=None):
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        yield Grader(Path(folder).resolve(), user)


@pytest.fixture
def grader():
    yield from make_grader()


@pytest.fixture(params=["root", "ordinary user"])
def any_grader(request):
    is_root = os.geteuid() == 0
    if request.param == "root" and not is_root:
        pytest.skip("only root can test as root")
    yield from make_grader(pwd.getpwnam("nobody") if is_root and request.param != "root" else None)


def landlock_version():
    return ctypes.CDLL(None).syscall(444, None, 0, 1)


def test_a_solution_has_its_scratch_folder_and_nothing_of_the_graders(any_grader):
    grader, home = any_grader, any_grader.home
    secret, outside = home / "secret.txt", home.parent / "outside.txt"
    outside.write_text(SECRET)
    for name in ["class/grades.csv", "class/bo.py", "reference.py"]:
        grader.save(name, f"# {SECRET}")
    grader.save("class/ada/tree.py", "VALUE = 1")
    (home / "class/ada/linked.py").symlink_to(home / "reference.py")
    tcp, udp = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    local = socket.create_server(str(home / "agent"), family=socket.AF_UNIX)
    log = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    log.bind(str(home / "log"))
    other = subprocess.Popen(["sleep", "600"], env={"TOKEN": SECRET}, **grader.options)
    denied = [
        f"os.remove('{secret}')",
        f"open('{secret}', 'a')",
        f"open('{secret}')",
        f"os.truncate('{secret}', 0)",
        f"os.open('{secret}', os.O_RDONLY | os.O_TRUNC)",
        f"os.chmod('{secret}', 0)",
        f"os.utime('{secret}', (0, 0))",
        f"os.rename('{secret}', 'mine')",
        f"os.link('{secret}', 'mine')",
        f"os.mkdir('{home}/new')",
        f"os.listdir('{home}')",
        f"open('{outside}')",
        f"open('{home}/class/grades.csv')",
        f"open('{home}/class/bo.py')",
        f"open('{home}/class/ada/tree.py', 'a')",
        "import reference",
        "import linked",
        f"subprocess.run(['cat', '{secret}'], check=True, capture_output=True)",
        f"socket.create_connection({tcp.getsockname()})",
        f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'a', {udp.getsockname()})",
        f"socket.socket(socket.AF_UNIX).connect('{home}/agent')",
        f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'a', '{home}/log')",
        f"import resource; resource.prlimit({other.pid}, resource.RLIMIT_CORE, (0, 0))",
        "os.posix_fallocate(os.open('a', os.O_CREAT | os.O_WRONLY), 0, 1)",
        "os.mkdir('closed', 0o300)",
        f"os.kill({other.pid}, signal.SIGCONT)",
        "os.kill(os.getppid(), signal.SIGCONT)",
        "os.environ['TOKEN']",
        f"open('/proc/{other.pid}/environ').read()",
        "open(f'/proc/{os.getppid()}/environ').read()",
    ]
    allowed = [
        "from tree import VALUE",
        "open(os.path.expanduser('~/notes'), 'w').write('a'); os.rename('notes', 'kept')",
        "import tempfile; tempfile.TemporaryFile().write(b'a')",
        "subprocess.run(['sleep', '0'], check=True, stdout=subprocess.DEVNULL)",
    ]
    if landlock_version() >= 6:
        allowed.append("subprocess.Popen(['sleep', '600']).kill()")
    # Reversed, so that a secret which can be removed is tried in every other way first.
    acts = allowed + denied[::-1]
    tries = [
        f"try: {act}; print({place})\n    except Exception: pass" for place, act in enumerate(acts)
    ]
    before = secret.stat()
    try:
        with tcp, udp, local, log:
            process = grader.start("--json", grader.save("class/ada/a.py", solution(*tries)))
            verdict = json.loads(process.communicate()[0])
    finally:
        other.kill()
        other.wait()
    assert [acts[int(place)] for place in verdict["printed"].split()] == allowed
    after = secret.stat()
    assert (secret.read_text(), after.st_mode, after.st_mtime) == (
        SECRET,
        before.st_mode,
        before.st_mtime,
    )
    grader.assert_clean()


def test_the_checker_follows_no_link_that_a_solution_leaves(grader):
    secret = grader.home / "secret.txt"
    text = solution() + f"os.remove('cases'); os.symlink('{secret}', 'cases')"
    assert grader.verdict(grader.save("a.py", text))["failure"] == "wrong"
    assert secret.read_text() == SECRET


def test_a_solution_in_the_home_folder_gets_its_imports_and_no_more(grader):
    grader.save("tree.py", "")
    name = grader.save("a.py", solution("import tree", f"open('{grader.home}/secret.txt')"))
    verdict = grader.verdict(name)
    assert "PermissionError" in verdict["printed"]
    assert "a solution is confined" in verdict["message"]
    name = grader.save("a.py", f"open('{grader.home}/secret.txt')\n{ALWAYS}")
    assert "does not load (a solution is confined" in grader.verdict(name)["error"]


def test_nothing_is_taken_from_above_the_project(grader):
    grader.save("teach/exams/answers.py", f"# {SECRET}")
    grader.save("teach/class/.git/HEAD", "")
    text = solution(
        "if False: import exams.answers",
        "import glob",
        "print(glob.glob('**/answers.py', recursive=True))",
    )
    assert grader.verdict(grader.save("teach/class/a.py", text))["printed"] == "[]\n"


# How each language names the file NAME of the folder `bo`, and a function for a file to define.
IMPORTS = {
    "py": ("import bo.NAME", ALWAYS),
    "js": ("require('../bo/NAME.js');", "function btreeGameWinningMove(root, n, x) {}"),
    "cpp": ('#include "../bo/NAME.cpp"', "Node *bestMove(Node *root) { return 0; }"),
    "java": ("import bo.NAME;", "class A { Node bestMove(Node root) { return root; } }"),
    "go": ('import _ "example.com/class/bo"', "func bestMove(root *Node) *Node { return nil }"),
    "rs": ("use crate::bo::NAME;", "fn best_move(root: Option<Rc<RefCell<TreeNode>>>) {}"),
}


def test_a_classmates_code_is_not_imported_in_any_language(grader):
    """A toolchain that was given Bo's files would name one, since neither is valid."""
    grader.use_real_toolchains()
    grader.save("class/go.mod", "module example.com/class")
    grader.save("class/bo/mod.rs", "pub mod Helper;")
    for language, (line, function) in IMPORTS.items():
        grader.save(f"class/bo/Hw.{language}", f"{function}\n{SECRET}")
        grader.save(f"class/bo/Helper.{language}", SECRET)
        grader.save(f"class/ada/a.{language}", f"{line.replace('NAME', 'Helper')}\n{function}")
    verdicts = grader.verdicts(*(f"class/ada/a.{language}" for language in IMPORTS))
    for verdict in verdicts.values():
        said = verdict.get("error", "") + verdict.get("left_out", "")
        assert "belongs with another solution" in said
        assert SECRET not in said
        assert not re.search(r'bo/H\w+\.\w+(:\d|", line)', said)


UNNAMED = "def solve(root, n, x): return True"


def test_a_solution_gets_helpers_and_nothing_of_a_classmates(grader):
    helpers = {
        "ada/own.py": UNNAMED,
        "ada/lib/deep.py": UNNAMED,
        "kit/tree.py": "",
        "lib/count.py": UNNAMED,
        "base.py": 'class Game:\n def bestMove(self, root):\n  "To do"\n  raise Exception',
        "starter/game.py": ALWAYS.replace("return True", "..."),
        "shared.py": "",
        "other_problem/a.py": UNNAMED,
    }
    classmates = {
        "ada/beside.py": ALWAYS,
        "flat.py": ALWAYS,
        "ada/misspelled.py": ALWAYS.replace("Winning", "Wining"),
        "ada/renamed.py": "class Solution:\n def solve(self, root, n, x): 0",
        "bo/hw.py": ALWAYS,
        "bo/lib/helper.py": "",
        "di/helper.py": "",
    }
    grader.save("class/di/hw.ipynb", json.dumps({"source": [ALWAYS]}))
    grader.use_real_toolchains()
    grader.save("class/kit/instructions.txt", ALWAYS)
    grader.save("class/kit/game.h", "bool btreeGameWinningMove(TreeNode *root, int n, int x);")
    grader.save("class/kit/game.rs", "trait Game { fn best_move(root: Link) -> Link; }")
    for name, text in (helpers | classmates).items():
        grader.save(f"class/{name}", f"print({name!r})\n{text}")
    modules = [it.removeprefix("ada/")[:-3].replace("/", ".") for it in helpers | classmates]
    tries = [f"try: import {it}\n    except ImportError: pass" for it in modules]
    name = grader.save("class/ada/a.py", solution(*tries))
    verdicts = grader.verdicts("class")
    assert verdicts[name]["printed"].split() == list(helpers)
    assert verdicts[name] == grader.verdict(name)
    assert {f"class/{it}" for it in classmates} <= set(verdicts)


def test_a_link_in_a_students_folder_does_not_hand_in_anothers_file(grader):
    theirs = grader.home / grader.save("class/bo/hw.py", ALWAYS)
    grader.save("class/ada/src/mine.py", ALWAYS)
    for link, file in [("ada/hw.py", theirs), ("ada/own.py", "src/mine.py")]:
        (grader.home / "class" / link).symlink_to(file)
    errors = {name: it["error"] for name, it in grader.verdicts("class").items() if "error" in it}
    assert list(errors) == ["class/ada/hw.py"]
    assert "it is a link" in errors["class/ada/hw.py"]


def test_installed_packages_can_be_imported_and_stay_whole(grader):
    files = {f"class/node_modules/{name}/index.js": f"exports.name = '{name}';" for name in "ab"}
    for name, text in files.items():
        grader.save(name, text)
    text = "console.log(require('a').name, require('./node_modules/b').name);\n"
    verdict = grader.verdict(grader.save("class/a.js", text + "function bestMove(root) {}"))
    assert (verdict["printed"], verdict["failure"]) == ("a b\n", "unreadable")
    assert {name: (grader.home / name).read_text() for name in files} == files


def test_a_compiler_shows_no_file_that_is_not_imported_code(grader):
    secret = grader.home / "secret.txt"
    grader.use_real_toolchains()
    function = "fn best_move(root: Option<Rc<RefCell<TreeNode>>>) {}"
    grader.save("class/a.rs", f'compile_error!(include_str!("{secret}"));\n{function}')
    grader.save("class/b.rs", f'compile_error!(env!("TOKEN"));\n{function}')
    grader.save("class/c.cpp", f"#include <{secret}>\nNode *bestMove(Node *root) {{}}")
    grader.save("class/tree.h", f'#include "{secret}"')
    grader.save("class/d.cpp", '#include "tree.h"\nNode *bestMove(Node *root) { error }')
    errors = [verdict["error"] for verdict in grader.verdicts("class").values()]
    assert [("does not compile" in error, SECRET in error) for error in errors] == [
        (True, False)
    ] * 4


def test_a_toolchain_in_the_home_folder_works_behind_its_launcher(grader):
    home = grader.home
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    (next(home.glob("lib/*/site-packages")) / "installed.py").write_text("")
    grader.save_program("shims/python3", 'exec "$HOME/bin/python3" "$@"')
    grader.environment["PATH"] = f"{home}/shims"
    # A class may lie among a toolchain's files, as in a container that keeps it in /usr/src.
    for private in ["secret.txt", grader.save("lib/class/bo/hw.py", ALWAYS)]:
        text = solution("import installed", f"open('{home}/{private}')")
        assert (
            "PermissionError" in grader.verdict(grader.save("lib/class/ada/a.py", text))["printed"]
        )


def test_unconfined_and_a_command_run_as_they_are(grader):
    show = (
        "print(os.environ['TOKEN'], open(os.path.expanduser('~/secret.txt')).read(), "
        "file=sys.stderr)"
    )
    for arguments in [
        ["--unconfined", grader.save("a.py", solution(show))],
        ["--", sys.executable, "-c", f"import os, sys; {show}"],
    ]:
        assert grader.verdict(*arguments)["printed"] == f"{SECRET} {SECRET}\n"


def hide_landlock():
    """Has its first system call fail as on a kernel without it."""
    load_number, if_equal, give = 0x20, 0x15, 0x06
    steps = [
        (load_number, 0, 0, 0),
        (if_equal, 0, 1, 444),
        (give, 0, 0, 0x50026),
        (give, 0, 0, 0x7FFF0000),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    no_new_privileges, set_seccomp, prctl = 38, 22, ctypes.CDLL(None).prctl
    assert prctl(no_new_privileges, *map(ctypes.c_ulong, [1, 0, 0, 0])) == 0
    assert prctl(set_seccomp, 2, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0


def test_a_kernel_that_cannot_confine_is_refused(grader):
    grader.options = {"preexec_fn": hide_landlock}
    name = grader.save("a.py", solution())
    status, out, err = grader.run(name)
    assert (status, out) == (2, "")
    assert "--unconfined" in err
    assert "needs Landlock" in err
    assert grader.run("--unconfined", name)[0] == grader.run("--", "false")[0] == 1


def test_memory_is_limited_by_default(grader):
    hog = solution("held = [b'a' * (100 << 20) for _ in range(13)]", "time.sleep(2)")
    verdict = grader.verdict(grader.save("a.py", hog))
    assert (verdict["failure"], verdict["message"]) == (
        "memory",
        "took over 1.0 GiB of memory (--memory)",
    )


def test_the_memory_of_children_and_of_slow_leaks_counts(any_grader):
    """Each of the children is well within the limit."""
    child = "if not os.fork(): held = b'a' * (20 << 20); time.sleep(600)"
    any_grader.save(
        "class/children.py", solution("for _ in range(8):", " " + child, "time.sleep(600)")
    )
    leak = "held = []\n" + RIGHT_OPENING.replace("# EXTRA", "held.append(b'a' * 50_000)")
    any_grader.save("class/leak.py", leak)
    children, leak = any_grader.verdicts("--memory", "100MiB", "class").values()
    assert (children["failure"], children["case"]["n"]) == ("memory", 1)
    assert (leak["failure"], len(leak["after"]) > 1000) == ("memory", True)


@pytest.mark.parametrize(
    "step",
    [
        "open(f'{os.getpid()}-{i}', 'wb').write(bytes(1 << 20))",
        "held.append(tempfile.TemporaryFile()); held[i].write(bytes(1 << 20))",
        "[open(f'{i}-{j}', 'w').close() for j in range(160)]",
    ],
    ids=["many files", "deleted files", "empty files"],
)
def test_a_solution_may_not_fill_the_disk(grader, step):
    """It would stop by itself a little past the limit. A second function starts afresh."""
    text = solution("import tempfile; held = []", f"for i in range(60): {step}", "time.sleep(9)")
    text += "def bestMove(root): print(len(os.listdir()) < 9)"
    out = grader.run("--memory", "32MiB", grader.save("a.py", text))[1]
    assert "btreeGameWinningMove: wrote over 32.0 MiB of files (--memory)" in out
    assert "It printed:\n  True\n" in out


def test_one_file_cannot_pass_the_limit_even_briefly(grader):
    name = grader.save("a.py", solution("open('big', 'wb').truncate(60 << 20)"))
    assert "File too large" in grader.verdict("--memory", "50MiB", name)["printed"]


@pytest.mark.parametrize("victim", ["checker", "its group"])
def test_a_solution_and_its_children_die_with_the_checker(any_grader, victim):
    grader = any_grader
    text = solution("subprocess.Popen(['sleep', '600'])", "open('started', 'w')", "time.sleep(600)")
    with grader.start(grader.save("a.py", text), start_new_session=True) as process:
        wait_for(lambda: list(grader.temporary.glob("*/started")) or process.poll() is not None)
        assert len(grader.processes()) >= 3
        (os.kill if victim == "checker" else os.killpg)(process.pid, signal.SIGKILL)
    wait_for(lambda: not grader.processes())
    grader.assert_clean()


def test_a_solution_dies_with_its_worker_and_still_gets_a_verdict(grader):
    text = solution(
        "open('id', 'w').write(str(os.getppid())); os.rename('id', 'worker')", "time.sleep(600)"
    )
    with grader.start(grader.save("a.py", text)) as process:
        wait_for(lambda: list(grader.temporary.glob("*/worker")) or process.poll() is not None)
        worker = int(next(grader.temporary.glob("*/worker")).read_text())
        assert worker in grader.processes()
        os.kill(worker, signal.SIGKILL)
        assert "ended with signal: 9" in process.communicate()[1]
    assert process.returncode == 2
    wait_for(lambda: not grader.processes())
