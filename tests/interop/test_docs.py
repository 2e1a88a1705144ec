"""Runs the README's `sh` blocks, and compares every `console` block with what it really prints."""

import os
import re
import shlex
import subprocess

import pytest

from replica import ENVIRONMENT, FREE_PORT, ROOT, Replica, json_values, output

README = ROOT / "README.md"
START = "cargo run --release"
LEFT_TO_CI = re.compile(r"cargo (test|install|bench)\b|tests/run")
SERVES = re.compile(r"(\w+=\S+ )*treegame( serve\b|$)")
ADDRESS = re.compile(r"(?<=://)[^/\s'\"]+|(?:localhost|[\d.]{7,}|\]):\d+")


def commands(page):
    """Each command, and the output shown for it, if it is in a `console` block."""
    blocks = re.findall(r"^( *)```(sh|console)\n(.*?)^ *```", page.read_text(), re.M | re.S)
    for indent, kind, text in blocks:
        text = re.sub(f"(?m)^{indent}", "", text)
        if kind == "console":
            assert text.startswith("$ "), f"{page.name} has output without a command: {text}"
            for step in re.split(r"(?m)^\$ ", text)[1:]:
                yield re.fullmatch(r"((?:.*\\\n)*.*)\n((?s:.*))", step).groups()
        elif page == README:
            for line in re.sub(r"\\\n\s*", "", text).splitlines():
                if command := re.sub(r"(^|\s+)# .*", "", line):
                    yield command, None


STEPS = [
    pytest.param(command, shown, id=f"{page.name}: {command[:50]}")
    for page in [README, *sorted(ROOT.glob("docs/*.md"))]
    for command, shown in commands(page)
]


@pytest.fixture(scope="module")
def server():
    binary = os.environ.get("TREEGAME_BINARY")
    with Replica(*([binary] if binary else START.split())) as server:
        yield server


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """Looks like the repository's root, and takes the files that commands write."""
    folder = tmp_path_factory.mktemp("checkout")
    for entry in ROOT.iterdir():
        (folder / entry.name).symlink_to(entry)
    return folder


def comparable(text):
    try:
        return json_values(text)
    except ValueError:
        return [line.rstrip() for line in text.splitlines()]


def test_the_readme_starts_the_server_whose_own_suggestion_works(server):
    assert (START, None) in commands(README)
    [answer] = json_values(output(*shlex.split(server.greeting.split("try:")[1])))
    assert answer["best"]["node"] == "1"


@pytest.mark.parametrize(("command", "shown"), STEPS)
def test_a_command_does_what_the_page_says(server, checkout, command, shown):
    if command == START:
        assert server.http("GET", "/healthz").status == 200
    elif LEFT_TO_CI.match(command):
        assert command in map(str.strip, (ROOT / ".ci/run").read_text().splitlines())
    elif SERVES.match(command):
        assert shown is None, "a server's output names its port, so it belongs in an sh block"
        command = re.sub(r"(?i)(listen[ =])\S+", rf"\g<1>{FREE_PORT}", command)
        with Replica("env", *shlex.split(command), cwd=checkout) as own:
            assert own.admin.http("GET", "/healthz").status == 200
    else:
        assert ".ci/run" not in command, "that would run this test again"
        command = command.replace("127.0.0.1:50051", server.address)
        assert set(ADDRESS.findall(command)) <= {server.address}, "only 127.0.0.1:50051 is served"
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            # Under another path, cargo would build everything again.
            cwd=ROOT if command.startswith("cargo ") else checkout,
            env=ENVIRONMENT | {"TREEGAME_LISTEN": server.address},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        # A page may show a failure by its message, and may leave out the progress of a success.
        assert shown or done.returncode == 0, done.stderr
        views = [done.stderr + done.stdout, done.stdout + (done.stderr if done.returncode else "")]
        views = [comparable(it.replace(server.address, "127.0.0.1:50051")) for it in views]
        assert shown is None or comparable(shown) in views, done.stdout + done.stderr
