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


def assert_installs(server, folder, *arguments):
    """Into an empty environment, which has no protoc and no sight of the checkout."""
    python, env = folder / "venv/bin/python", {"PYTHONPATH": "", "TREEGAME_SERVER": server.address}
    output(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    output(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-compile",
        *arguments,
        env=env,
    )
    [site] = folder.glob("venv/lib/*/site-packages")
    assert not (site / "grpc_tools").exists()
    for name in ["py.typed", "v1/treegame_pb2.pyi"]:
        assert (site / "treegame" / name).exists()
    code, shown = JOBS[1]
    assert output(python, "-c", code, env=env, cwd=folder) == shown


def test_a_wheel_installs_and_runs_on_the_oldest_dependencies(server, tmp_path):
    output(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, PACKAGE)
    [wheel] = tmp_path.glob("treegame-*-py3-none-any.whl")
    assert_installs(server, tmp_path, wheel, "--constraint", PACKAGE / "oldest.txt")


def test_a_git_url_installs(server, tmp_path):
    # A repository of the files as they are now, committed or not.
    repository = tmp_path / "repository"
    shutil.copytree(PACKAGE, repository / "clients/python")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in [["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]]:
        output("git", *command, cwd=repository)
    url = f"git+file://{repository}#subdirectory=clients/python"
    assert_installs(server, tmp_path, url)
