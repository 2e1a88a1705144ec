import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BINARY = os.environ.get("TREEGAME_BINARY", ROOT / "target/debug/treegame")


class Treegame:
    def run(self, data, *flags):
        data = data.encode() if isinstance(data, str) else data
        return subprocess.run([BINARY, "open", "-", *flags], input=data, capture_output=True)

    def edges(self, data, *flags):
        """The tree that was read, by its labels."""
        drawn = self.run(data, "--dot", *flags)
        assert drawn.returncode == 0, drawn.stderr.decode()
        labels = json.loads(self.run(data, "--json", *flags).stdout).get("labels", {})
        pairs = re.findall(r"^  (\S+) -- (\S+)$", drawn.stdout.decode(), re.MULTILINE)
        return {frozenset(labels.get(end, end) for end in pair) for pair in pairs}

    def convert(self, data, name, folder, *flags):
        """Runs the command in the refusal of `data`, which must say `name`."""
        refused = self.run(data, *flags)
        message = refused.stderr.decode().split("\n")[0]
        assert refused.returncode == 1
        assert name in message
        command = re.search(r": ((?:awk|grep|gvpr|jq|perl|python3|xlsx2csv|yq) .*FILE)$", message)
        (folder / "FILE").write_bytes(data.encode() if isinstance(data, str) else data)
        return subprocess.check_output(["sh", "-c", command[1]], cwd=folder)


@pytest.fixture
def treegame():
    return Treegame()
