"""Solutions as LeetCode's editor holds them: a right one for each language, and changes to it."""

import re
from pathlib import Path

import pytest

from conftest import ALWAYS, CASES, RIGHT_OPENING, ROOT

RIGHT = {it.suffix[1:]: it.read_text() for it in (Path(__file__).parent / "solutions").iterdir()}
LANGUAGES = sorted(RIGHT)

# A mistake that shows first on 5 nodes. It proves that smaller trees arrived whole, and is found
# much sooner than a right solution passes.
WRONG_AT_5 = {"old": "best >", "new": "best - (n >> 2) >"}


def edit(language, old="", new="", extra="", before="", after=""):
    """The right solution with a replacement, a statement in the method, and text around it."""
    assert old in RIGHT[language]
    text = RIGHT[language].replace(old, new) if old else RIGHT[language]
    return before + re.sub("(#|//) EXTRA", lambda _: extra, text) + after


def judge(checker, language, *flags, **changes):
    return checker.verdict(checker.save(f"mine.{language}", edit(language, **changes)), *flags)


def line_of_extra(language):
    return RIGHT[language].split("EXTRA")[0].count("\n") + 1


def uncommented(text):
    text = re.sub(r"(?m)^.*Definition for.*|^/\*\*$|^ \*/$", "", text)
    return re.sub(r"(?m)^(#|//| \*) (?!EXTRA|biome)", "", text)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_right_solution_passes(checker, language):
    name = checker.save(f"1145 my try.{language.upper()}", RIGHT[language])
    assert checker.run(name) == (0, f"{name}: passed all {CASES:,} cases\n", "")


NOISY = {
    "py": {
        "extra": "print('é', False, end=''); sys.stderr.write('true'); open('log', 'w').close()",
        "after": "\nif __name__ == '__main__':\n    input()\nprint('loaded', end='')\n",
    },
    "java": {
        "old": "class Solution {",
        "new": "public class Solution {\n public static void main(String[] a) { System.exit(3); }",
        "extra": 'System.out.print("é" + false); System.err.print(true);',
        "before": "package leetcode.trees;\nimport java.util.List;\nimport javafx.util.Pair;\n",
    },
    "cpp": {
        "extra": 'cout << "é" << false; printf("true");',
        "before": "#include <iostream>\nusing namespace std;\n"
        "static int fast = [] { ios::sync_with_stdio(false); cin.tie(0); return 0; }();\n",
        "after": "int main() { return 3; }\n",
    },
    "js": {
        "old": "var btreeGameWinningMove = function (root, n, x) {",
        "new": "const btreeGameWinningMove = (root, n, x) => {",
        "extra": "console.error(false); process.stdout.write('é'); undeclared = 1;",
        "after": "module.exports = btreeGameWinningMove; // no line break",
    },
    "go": {
        "extra": 'fmt.Print("é", false); print(true)',
        "before": 'package main\nimport "fmt"\n',
        "after": "func main() { os.Exit(3) }",
    },
    "rs": {
        "extra": 'print!("é{}", false); eprint!("true");',
        "before": "#![allow(unused)]\nstruct Solution;\n",
        "after": "fn main() { std::process::exit(3) }",
    },
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_prints_a_tree_node_of_its_own_and_a_windows_editor_change_nothing(checker, language):
    text = uncommented(edit(language, **NOISY[language])).replace(*WRONG_AT_5.values())
    verdict = checker.verdict(checker.save(f"a.{language}", "\ufeff" + text.replace("\n", "\r\n")))
    assert (verdict.get("failure"), len(verdict["functions"])) == ("wrong", 1), verdict
    assert verdict["case"]["n"] == 5


def test_python_as_people_save_and_write_it(checker):
    deep = "(lambda down: down(down, 9999))(lambda down, i: i and down(down, i - 1))"
    files = {
        "collections.py": ("# é\n" + ALWAYS).encode("utf-16"),
        "latin.py": ("# coding: latin-1\n# é\n" + ALWAYS).encode("latin-1"),
        "pasted.py": edit("py", "    ", "\u00a0 \u00a0 ", extra=f"{deep}; return True"),
        "arrays.py": ALWAYS + "assert array('i', [1]) == array.array('i', [1])",
    }
    verdicts = checker.verdicts(*(checker.save(name, text) for name, text in files.items()))
    assert [verdict.get("failure") for verdict in verdicts.values()] == ["wrong"] * len(files)


@pytest.mark.parametrize(
    ("language", "changes", "n"),
    [
        # It takes the values for places in a heap.
        ("py", {"extra": "if x == 1: return max(sides) > n // 2"}, 3),
        # Its margin is too wide once the tree is large.
        ("js", {"old": "n / 2", "new": "n * 0.51"}, 51),
        # A set of values in the bits of an int.
        ("js", {"old": "node.val === x", "new": "1 << node.val === 1 << x"}, 33),
    ],
)
def test_a_subtle_fault_is_found_and_shrunk(checker, language, changes, n):
    verdict = judge(checker, language, **changes)
    assert (verdict["failure"], verdict["case"]["n"]) == ("wrong", n)
    assert verdict["got"] is not verdict["expected"]
    assert sorted(filter(None, verdict["case"]["root"])) == list(range(1, n + 1))


@pytest.mark.parametrize(
    ("language", "changes"),
    [
        ("py", {"old": "List[int] = []", "new": "List[int] = kept", "before": "kept = []\n"}),
        ("java", {"old": "private final List", "new": "private static final List"}),
    ],
)
def test_state_that_is_never_reset_is_called_that(checker, language, changes):
    verdict = judge(checker, language, **changes)
    assert [len(verdict["after"]), verdict["case"]["n"], verdict["failure"]] == [1, 3, "wrong"]


@pytest.mark.parametrize(
    ("language", "statement", "error"),
    [
        ("py", "print('before', end=''); root.left.val", "has no attribute 'val'"),
        ("java", 'System.out.print("before"); n = root.left.val;', "NullPointerException"),
        ("cpp", 'puts("before"); n = root->left->val;', "null pointer"),
        ("js", "console.log('before'); n = root.left.val;", "Cannot read properties of null"),
        ("go", 'fmt.Print("before"); n = root.Left.Val', "nil pointer dereference"),
        ("rs", 'println!("before"); sides.push(sides[7]);', "index out of bounds"),
    ],
)
def test_a_crash_comes_with_its_error_and_line(checker, language, statement, error):
    verdict = judge(checker, language, extra=statement)
    assert (verdict["failure"], verdict["case"]["root"], verdict["got"]) == ("crash", [1], None)
    assert verdict["printed"].startswith("before\n")
    assert error in verdict["printed"]
    assert re.search(rf'mine.{language}(:|", line ){line_of_extra(language)}\b', verdict["printed"])
    assert "harness" not in verdict["printed"].lower()


@pytest.mark.parametrize(
    ("language", "statement", "error"),
    [
        ("py", "self.btreeGameWinningMove(root, n, x)", "RecursionError"),
        ("java", "btreeGameWinningMove(root, n, x);", "StackOverflowError"),
        ("cpp", "btreeGameWinningMove(root, n, x);", "the stack overflowed"),
        ("js", "btreeGameWinningMove(root, n, x);", "Maximum call stack"),
        ("py", "exit(0)", "SystemExit"),
        ("java", "System.exit(0);", "ended without an answer"),
        ("js", "throw 'plain text';", "plain text"),
    ],
)
def test_other_ways_to_crash(checker, language, statement, error):
    verdict = judge(checker, language, extra=statement)
    assert verdict["failure"] == "crash"
    assert error in verdict["message"] + verdict["printed"]


@pytest.mark.parametrize(
    ("language", "statement"),
    [
        ("py", "while n == 1: print('again')"),
        ("java", 'while (n == 1) System.out.println("again");'),
        ("cpp", 'while (n == 1) puts("again");'),
        ("js", "while (n === 1) console.log('again');"),
    ],
)
def test_a_hang_times_out_however_much_it_prints(checker, language, statement):
    verdict = judge(checker, language, "--timeout", "0.5", extra=statement)
    assert (verdict["failure"], verdict["case"]["n"]) == ("timeout", 1)
    assert verdict["printed"].count("again") == 40


@pytest.mark.parametrize(
    ("language", "statement", "got"),
    [("py", "return", "None"), ("py", "return 'true'", "'true'"), ("js", "return;", "undefined")],
)
def test_only_a_boolean_is_an_answer(checker, language, statement, got):
    verdict = judge(checker, language, extra=statement)
    assert (verdict["failure"], verdict["got"]) == ("unreadable", got)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_syntax_error_names_its_line_and_is_no_verdict(checker, language):
    name = checker.save(f"mine.{language}", edit(language, extra="x = = 1;"))
    status, out, err = checker.run(name)
    assert (status, out) == (2, "")
    assert re.search(rf'{name}(:|", line ){line_of_extra(language)}\b', err), err


def test_a_missing_toolchain_is_named(checker):
    checker.environment["PATH"] = str(checker.folder)
    verdicts = checker.verdicts(*(checker.save(f"a.{it}", RIGHT[it]) for it in LANGUAGES))
    needs = [it["error"].split(",")[0].removeprefix("it needs ") for it in verdicts.values()]
    assert needs == ["a C++ compiler", "Go", "a JDK", "Node.js", "Python 3", "Rust"]


def test_a_compiler_without_the_newer_flags_will_do(checker):
    checker.save_program("c++", 'case "$*" in *-fsanitize*) exit 1;; esac; exec g++ "$@"')
    checker.environment["PATH"] = ".:" + checker.environment["PATH"]
    assert judge(checker, "cpp", **WRONG_AT_5)["case"]["n"] == 5


def test_a_class_gets_a_line_each_and_the_worst_status(checker):
    names = [
        checker.save("ada.py", RIGHT_OPENING),
        checker.save("bo.py", edit("py", extra="print('\\x1b[2J'); return True")),
        checker.save("cy.py", edit("py", extra="x = = 1")),
        checker.save("di.py", edit("py", "btreeGameWinningMove", "solve")),
        checker.save("ed.py", ""),
    ]
    status, out, _ = checker.run(*names)
    looked_for = (
        "looked for btreeGameWinningMove(root, n, x), canWin(root, opponentMove) or bestMove(root)"
    )
    assert status == 2
    assert out.splitlines() == [
        "ada.py: passed all 11,917 cases of bestMove",
        "bo.py: wrong answer: expected false, got true, for root = [1], n = 1, x = 1",
        "cy.py: not checked: it does not load: SyntaxError: invalid syntax",
        f"di.py: not checked: {looked_for}, and found only "
        "Solution.solve(root: Optional[TreeNode], n: int, x: int)",
        f"ed.py: not checked: {looked_for}, and found no function",
    ]
    assert "It printed:\n  \\u001b[2J\n" in checker.run("bo.py")[1]


def test_the_drawing_keeps_wide_labels_and_lone_children_apart(checker):
    text = edit("js", "Math.max(...sides,", "Math.max([...sides].sort()[1],")
    out = checker.run(checker.save("mine.js", text))[1]
    assert out.split("\n\n")[1:4] == [
        "[1,2,3,null,4,5,null,null,6,null,null,7,null,8,9,10,11,12,null,13]\n13\n1",
        """\
  ┌───────────────────────[1]───┐
  2─┐                         ┌─3
    4───────────────────┐     5
                 ┌──────6
            ┌────7────┐
          ┌─8──┐    ┌─9
       ┌─10   11   12
      13""",
        "Nodes in the branches of 1: left 10, right 2, above 0.\n"
        "The answer is true: the best reply, 2, takes the largest and wins, 10 to 3.",
    ]


def test_the_manual_shows_what_its_example_gives(checker):
    name = checker.save("wrong.py", (ROOT / "examples/solutions/wrong.py").read_text())
    status, out, _ = checker.run(name)
    assert status == 1
    assert out in (ROOT / "docs/check.md").read_text()
