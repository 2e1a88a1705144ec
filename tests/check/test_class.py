"""A folder of submissions: who gets a row, and what the teacher and the students are given."""

import csv
import io
import json
import os
import subprocess
import sys

import pytest

from conftest import ALWAYS, RIGHT_OPENING

MISSPELLED = ALWAYS.replace("Winning", "Wining")


def table(checker, *arguments):
    status, out, err = checker.run("--output-format", "csv", *arguments)
    assert (err, out.splitlines()[0]) == ("", "file,verdict,failure,case,message")
    return status, {row["file"]: row for row in csv.DictReader(io.StringIO(out))}


def test_all_that_could_be_someones_work_gets_a_row(checker):
    rows = {
        "ada/game.py": ("from lib.tree import *\n" + ALWAYS, "wrong answer"),
        "bo.py": ("solution = max = 0\n" + ALWAYS, "wrong answer"),
        "cy.kt": ("fun btreeGameWinningMove() = true", "its name must end in .py"),
        "di.ipynb": ("{}", "it is a notebook"),
        "ed/hw.py.txt": (ALWAYS, "its name must end in .py"),
        "fay.zip": (b"PK\3\4", "its name must end in .py"),
        "gus": (ALWAYS, "its name must end in .py"),
        "ivy.class": (b"\xca\xfe", "its name must end in .py"),
        "jo.py": ("def bestMove(root):\n raise KeyError(7)", "n = 1: KeyError: 7"),
        "kim/hw.py": (ALWAYS, "wrong answer"),
        # Others have these words, but import nothing.
        "max.py": ("", "found no function"),
        "solution.py": (MISSPELLED, "found only btreeGameWiningMove"),
    }
    no_rows = {
        "ada/lib/__init__.py": "",
        "ada/lib/tree.py": "from .deeper import *",
        "ada/lib/deeper.py": "",
        "ada/__pycache__/game.cpython-311.pyc": "",
        "ada/env/pyvenv.cfg": "",
        "ada/env/bin/activate": "",
        "hal/Solution.class": "",
        "kim/CMakeCache.txt": "",
        "bo.pyc": "",
        "README.md": ALWAYS,
        "grades.csv": "",
        ".history/bo.py": ALWAYS,
        "node_modules/bo.py": ALWAYS,
    }
    for name, text in (no_rows | {name: text for name, (text, _) in rows.items()}).items():
        checker.save(f"class/{name}", text)
    (checker.folder / "class/loop").symlink_to("..")
    words = {name: words for name, (_, words) in rows.items()}
    words |= {"hal": "a folder with no file to check", "loop": "a link to a folder"}

    status, found = table(checker, "class")
    assert (status, list(found)) == (2, [f"class/{name}" for name in sorted(words)])
    for name, words_of_row in words.items():
        row = found[f"class/{name}"]
        assert words_of_row in row["message"]
        assert row["verdict"] == (
            "failed" if name in ["ada/game.py", "bo.py", "jo.py", "kim/hw.py"] else "not checked"
        )


def test_imports_get_no_row_in_any_language_and_classmates_do(checker):
    """Each `other` has a misspelled function beside names that the solution uses."""
    files = {
        "cpp/a.cpp": '#include "../cpp/inc/tree.h"\nNode *bestMove(Node *root) { other; }',
        "cpp/inc/tree.h": '#include "more.hpp"',
        "cpp/inc/more.hpp": "",
        "cpp/other.cpp": "",
        "go/a.go": 'import "example.com/a/kit"\nfunc bestMove(root *Node) { max(size()) }',
        "go/kit/tree.go": "",
        "go/util.go": "func size() {}",
        "go/other.go": "func max() {}\nfunc solve(root *Node, n int, x int) bool {}",
        "java/A.java": "import lc.*; class other { Tree bestMove(Tree root) { Util.f(); } }",
        "java/Util.java": "",
        "java/lc/Tree.java": "",
        "java/other.java": "",
        "js/a.js": "require('./lib'); import './tree.mjs'; function bestMove(root) { 'other' }",
        "js/lib/index.js": "",
        "js/tree.mjs": "",
        "js/other.js": "",
        "rs/a.rs": "mod util; use crate::lib::tree::Node; fn best_move(root: Node) { other }",
        "rs/lib/mod.rs": "",
        "rs/lib/tree.rs": "",
        "rs/util.rs": "",
        "rs/other.rs": "",
    }
    for name, text in files.items():
        checker.save(name, text)
    checker.environment["PATH"] = ""
    expected = [
        f"./{name}" for name in files if name.lower().split("/")[1].startswith(("a.", "other."))
    ]
    assert list(checker.verdicts(".")) == expected


@pytest.mark.parametrize("own", ["README.md", "notes.txt", "kim.py"])
def test_no_student_is_lost_in_an_archive_of_sections(checker, own):
    """A section may have files of its own, and a student may have data and build output."""
    files = ["a/hal/src/hw.py", "b/lu/hw.py", "mo.class"]
    others = ["a/hal/bin/Old.class", "a/ivy/Solution.class", "b/lu/inputs/cases.json"]
    sections = [f"a/{own}", f"c/{own}"]
    for name in files + others + sections:
        checker.save(f"class/export/{name}", MISSPELLED)
    for name in ["a/jo", "b/lu/bin", "c/jo"]:
        (checker.folder / "class/export" / name).mkdir()
    rows = [*files, "a/ivy", "a/jo", *(["c"] if own == "README.md" else [*sections, "c/jo"])]
    assert list(checker.verdicts("class")) == [f"class/export/{name}" for name in sorted(rows)]


def test_an_empty_folder_is_a_row_too(checker):
    (checker.folder / "ada").mkdir()
    status, rows = table(checker, "ada", checker.save("bo.py", ALWAYS))
    assert (status, [row["verdict"] for row in rows.values()]) == (2, ["not checked", "failed"])


def test_the_table_has_the_shrunk_case_and_keeps_text_as_text(checker):
    names = ["=1+1.py", '-a,"b";@c\n.py']
    checker.save(names[0], ALWAYS)
    checker.save(names[1], RIGHT_OPENING)
    status, rows = table(checker, names[0], "./" + names[1])
    wrong = "wrong answer: expected false, got true, for root = [1], n = 1, x = 1"
    assert status == 1
    assert [list(row.values()) for row in rows.values()] == [
        ["'=1+1.py", "failed", "wrong", '{"root":[1],"n":1,"x":1}', wrong],
        ['./-a,"b";\'@c\\u000a.py', "passed", "", "", "passed all 11,917 cases of bestMove"],
    ]


@pytest.mark.parametrize("folder", ["../feedback", "class"])
def test_feedback_is_what_a_single_check_prints(checker, folder):
    files = {"ada/hw.py": ALWAYS, "bo/hw.py": MISSPELLED, "bo/hw.py.txt": "bo's own"}
    for name, text in files.items():
        checker.save(f"class/{name}", text)
    for _ in range(2):
        out, _ = checker.start("class", "--feedback", folder, "--json").communicate()
        assert [json.loads(line)["file"] for line in out.splitlines()] == [
            f"class/{it}" for it in files
        ]
    for name, text in files.items():
        _, out, err = checker.run(f"class/{name}")
        assert (checker.folder / folder / f"{name}.feedback.txt").read_text() == out + err
        assert (checker.folder / "class" / name).read_text() == text


def test_feedback_stays_in_its_folder_and_keeps_equal_names_apart(checker):
    names = [checker.save("a/hw.py", ALWAYS), checker.save("../b/hw.py", ALWAYS)]
    assert checker.run(*names, "--feedback", "../out")[0] == 1
    out = checker.folder.parent / "out"
    pages = {str(it.relative_to(out)): it.read_text().split(":")[0] for it in out.rglob("*.txt")}
    assert pages == {"work/a/hw.py.feedback.txt": names[0], "b/hw.py.feedback.txt": names[1]}


def test_solutions_run_side_by_side_and_are_reported_in_order(checker):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("this needs two cores")
    # The first can answer only once the second has.
    flag = str(checker.folder.parent / "flag")
    waits = f"import os, time\nwhile not os.path.exists({flag!r}): time.sleep(0.01)\n"
    names = [
        checker.save("a.py", waits + ALWAYS),
        checker.save("b.py", f"open({flag!r}, 'w')\n{ALWAYS}"),
    ]
    verdicts = checker.verdicts("--unconfined", "--timeout", "5", *names)
    assert [(name, it.get("failure")) for name, it in verdicts.items()] == [
        (it, "wrong") for it in names
    ]


def test_waiting_for_a_core_is_no_timeout(checker):
    """The answer takes 0.2 seconds of a core that it shares with five others."""
    work = "end = time.process_time() + 0.2\n while time.process_time() < end: pass"
    text = f"import time\ndef btreeGameWinningMove(root, n, x):\n {work}\n return True"
    core = [min(os.sched_getaffinity(0))]
    checker.options = {"preexec_fn": lambda: os.sched_setaffinity(0, core)}
    rivals = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"], **checker.options)
        for _ in range(5)
    ]
    try:
        assert checker.verdict("--timeout", "0.6", checker.save("a.py", text))["failure"] == "wrong"
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
