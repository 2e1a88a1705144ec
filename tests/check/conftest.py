import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BINARY = os.environ.get("TREEGAME_BINARY", ROOT / "target/debug/treegame")
CASES = 1 + 5 * 3 + 42 * 5 + 429 * 7 + 4862 * 9 + 5000
OPEN_CASES = 11_917
ALWAYS = "def btreeGameWinningMove(root, n, x): return True\n"
# The right solution that is quickest to check.
RIGHT_OPENING = """def bestMove(root):
    # EXTRA
    branches = {}
    def size(node):
        if not node: return 0
        branches[node] = size(node.left), size(node.right)
        return sum(branches[node]) + 1
    n = size(root)
    return next((it for it, b in branches.items() if 2 * max(*b, n - 1 - sum(b)) < n), None)
"""


class Checker:
    """Runs `treegame check` in an empty folder, and holds every run to leaving nothing behind."""

    def __init__(self, folder):
        self.folder, self.temporary = folder / "work", folder / "tmp"
        self.folder.mkdir()
        self.temporary.mkdir()
        self.environment = os.environ | {"TMPDIR": str(self.temporary)}
        self.binary, self.options = BINARY, {}

    def save(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    def save_program(self, name, script):
        (self.folder / self.save(name, f"#!/bin/sh\n{script}")).chmod(0o755)

    def start(self, *arguments, **options):
        if "--timeout" not in arguments:
            arguments = ("--timeout", "60", *arguments)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | self.options | options
        return subprocess.Popen(
            [self.binary, "check", *arguments],
            cwd=self.folder,
            env=self.environment,
            text=True,
            **options,
        )

    def run(self, *arguments):
        files = set(self.folder.rglob("*"))
        process = self.start(*arguments)
        out, err = process.communicate()
        self.assert_clean()
        assert set(self.folder.rglob("*")) == files
        return process.returncode, out, err

    def verdict(self, *arguments):
        status, out, err = self.run("--json", *arguments)
        verdict = json.loads(out)
        assert (status, err) == (0 if verdict["passed"] else 2 if "error" in verdict else 1, "")
        return verdict

    def verdicts(self, *arguments):
        """Those of a class, by file."""
        _, out, err = self.run("--json", *arguments)
        assert err == ""
        return {verdict["file"]: verdict for verdict in map(json.loads, out.splitlines())}

    def processes(self):
        """Those that a check has started, which all have a TMPDIR in ours."""
        found = []
        for file in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if f"TMPDIR={self.temporary}".encode() in file.read_bytes():
                    found.append(int(file.parent.name))
        return found

    def assert_clean(self):
        assert (self.processes(), list(self.temporary.iterdir())) == ([], [])


@pytest.fixture
def checker(tmp_path):
    return Checker(tmp_path)
