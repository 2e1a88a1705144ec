"""The Python package as its users get it: installed by pip, and used as its README says."""

import re
import shutil
import sys

import pytest

from replica import ROOT, output

PACKAGE = ROOT / "clients/python"
README = (PACKAGE / "README.md").read_text()
JOBS = re.findall(r"```python\n((?:(?!```).)*)```\n\n```text\n(.*?)```", README, re.S)


@pytest.mark.parametrize("number", range(2))
def test_a_job_of_the_readme_is_short_and_prints_what_it_shows(number):
    code, shown = JOBS[number]
    assert len(code.splitlines()) <= 10
    assert output(sys.executable, "-c", code) == shown


def test_a_git_url_installs_and_runs_on_the_oldest_dependencies(tmp_path):
    """pip builds a wheel of it, for an environment with no protoc and no sight of the checkout."""
    # A repository of the files as they are now, committed or not.
    repository = tmp_path / "repository"
    shutil.copytree(PACKAGE, repository / "clients/python")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in [["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]]:
        output("git", *command, cwd=repository)

    python, env = tmp_path / "venv/bin/python", {"PYTHONPATH": ""}
    output(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    url = f"git+file://{repository}#subdirectory=clients/python"
    output(*install, url, "--constraint", PACKAGE / "oldest.txt", env=env)

    [site] = tmp_path.glob("venv/lib/*/site-packages")
    assert not (site / "grpc_tools").exists()
    for name in ["py.typed", "v1/treegame_pb2.pyi"]:
        assert (site / "treegame" / name).exists()
    code, shown = JOBS[1]
    assert output(python, "-c", code, env=env, cwd=tmp_path) == shown
