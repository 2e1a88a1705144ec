"""Solutions that could pass though wrong, or fail through no fault of their authors."""

import shutil
import subprocess
from pathlib import Path

from conftest import ALWAYS, OPEN_CASES, RIGHT_OPENING
from test_files import edit, judge, line_of_extra
from test_shapes import failures, lay_out

METHOD = "btreeGameWinningMove"
PYTHON_2 = '''class Solution(object):
    def btreeGameWinningMove(self, root, n, x):
        """
        :rtype: bool
        """
        {}
'''


def test_a_wrong_function_beside_a_right_one_is_caught_and_named(checker):
    name = checker.save("a.py", "class Solution:\n def bestMove(self, root): 0\n" + RIGHT_OPENING)
    status, out, _ = checker.run(name)
    assert status == 1
    assert out.startswith("a.py: Solution.bestMove: wrong answer: expected 1, got null.\n")
    assert out.endswith(f"\n\na.py: bestMove: passed all {OPEN_CASES:,} cases\n")
    verdict = checker.verdict(name)
    assert verdict["functions"] == ["bestMove", "Solution.bestMove"]
    assert (verdict["passed_functions"], verdict["cases"]) == (["bestMove"], OPEN_CASES + 1)


def test_a_right_can_win_passes_and_takes_a_draw_for_no_win(checker):
    text = """def canWin(root, opponentMove):
    size = lambda node: 1 + size(node.left) + size(node.right) if node else 0
    n, left, right = size(root), size(opponentMove.left), size(opponentMove.right)
    return 2 * max(left, right, n - 1 - left - right) > n
"""
    verdict = checker.verdict(checker.save("a.py", text))
    assert (verdict["passed"], verdict["cases"]) == (True, 64_279)
    verdict = checker.verdict(checker.save("b.py", text.replace("> n", ">= n")))
    assert (verdict["case"]["n"], verdict["got"]) == (2, True)


def test_a_class_that_inherits_the_function_is_checked(checker):
    text = RIGHT_OPENING.replace("bestMove", "solve") + (
        "class Solution:\n def bestMove(self, root): return self.pick(root)\n"
        " pick = staticmethod(solve)\n"
        "class Solution2(Solution):\n def pick(self, root): return root\n"
    )
    verdict = checker.verdict(checker.save("a.py", text))
    assert verdict["functions"] == ["Solution.bestMove", "Solution2.bestMove"]
    assert (verdict["passed_functions"], verdict["failure"]) == (["Solution.bestMove"], "wrong")


def test_a_variable_with_a_name_from_python_2_is_the_solutions_own_fault(checker):
    verdict = judge(checker, "py", before="def other():\n    long = 1\n", extra="print(long)")
    assert verdict.get("failure") == "crash"


def test_each_class_is_checked_in_every_language(checker):
    classes = {
        "a.cpp": "struct NAME { Node *bestMove(Node *root) { return 0; } };",
        "a.go": "type NAME struct{}\nfunc (NAME) bestMove(root *Node) *Node { return nil }",
        "a.java": "class NAME { Node bestMove(Node root) { return null; } }",
        "a.js": "class NAME { bestMove(root) { return null; } }",
        "a.py": "class NAME:\n def bestMove(self, root): assert type(root) is Node",
        "a.rs": "struct NAME; impl NAME { fn bestMove(root: Link) -> Link { None } }",
    }
    rest = {
        "a.cpp": "#if 0\nstruct Off { Node *bestMove(Node *root) {} };\n#endif",
        "a.js": "exports.bestMove = Solution.prototype.bestMove;",
        "a.rs": "type Link = Option<Rc<RefCell<TreeNode>>>;",
    }
    for name, text in classes.items():
        parts = [text.replace("NAME", it) for it in ["Solution", "Solution2"]]
        checker.save(name, "\n".join([*parts, rest.get(name, "")]))
    wrong = "bestMove: wrong answer: expected 1, got null, for root = [1], n = 1"
    lines = [f"{name}: Solution.{wrong}; Solution2.{wrong}" for name in classes]
    assert checker.run(*classes)[1].splitlines() == lines


def test_what_was_left_out_of_a_file_is_said(checker):
    checker.save("a.py", "from absent import TreeNode\n" + RIGHT_OPENING)
    checker.save("b.py", f"[][0]\n# @lc code=start\n{ALWAYS}# @lc code=end\n")
    passed = f"passed all {OPEN_CASES:,} cases of bestMove"
    left_out = (
        "checked without line 1 (from absent import TreeNode), since otherwise it needs a module, "
        "which is not installed: ModuleNotFoundError: No module named 'absent'"
    )
    assert checker.run("a.py") == (0, f"a.py: {passed}\n\nIt was {left_out}\n", "")
    assert checker.run("b.py", "b.py")[1].endswith(
        "; checked without what is outside the @lc marks, since otherwise it does not load: "
        "IndexError: list index out of range\n"
    )


def test_a_use_after_free_fails_with_its_line(checker):
    verdict = judge(checker, "cpp", extra="delete root; if (root->val < 0) return true;")
    assert (verdict.get("failure"), verdict["case"]["n"]) == ("crash", 1)
    assert "a use after free" in verdict["message"]
    assert f"at mine.cpp:{line_of_extra('cpp')}" in verdict["printed"]
    assert len(verdict["printed"].splitlines()) < 15


def test_python_2_is_told_apart(checker):
    signs = {
        "division.py": PYTHON_2.format("return n / 2 > 0"),
        "template.py": PYTHON_2.format("return map(bool, [0])[0]"),
        "bare.py": f"def {METHOD}(root, n, x): return n / 2 > 0",
    }
    no_signs = {
        "floor.py": f"def {METHOD}(root, n, x): return n // 2 == 0  # or n / 2",
        "typed.py": edit("py", extra="return n / 2 > 0"),
    }
    missing = {
        "xrange.py": PYTHON_2.format("return n > 1 and len(xrange(n)) > 0"),
        "iteritems.py": PYTHON_2.format("{}.iteritems()"),
        "print.py": PYTHON_2.format("print n"),
    }
    files = signs | no_signs | missing
    verdicts = checker.verdicts(*(checker.save(name, text) for name, text in files.items()))
    told = [name for name, it in verdicts.items() if "this is Python 3" in it.get("message", "")]
    refused = [name for name, it in verdicts.items() if "needs Python 2" in it.get("error", "")]
    assert (told, refused) == (list(signs), list(missing))


def test_a_name_from_a_newer_python_is_no_verdict(checker):
    before = "vars(itertools).pop('batched', None)\n"
    verdict = judge(checker, "py", before=before, extra="itertools.batched([], 1)")
    assert "it needs a newer Python" in verdict["error"]


def test_an_overflow_in_rust_says_that_it_is_checked(checker):
    verdict = judge(checker, "rs", extra="let _wraps = x as usize - 2;")
    assert (verdict["failure"], "overflow is checked here" in verdict["message"]) == ("crash", True)


def test_javas_functions_may_have_no_class_around_them(checker):
    text = """
        package interview;
        import java.util.function.Predicate;
        public class Node { int val; Node parent, left, right; }
        static Node unused = new Node();
        $helpers
        public static boolean canWin$can
        public static Node bestMove$best
        // no line break"""
    out = checker.run(lay_out(checker, {"a.java": text}, "Node"))[1]
    assert failures(out) == [("canWin", "false", "2")], out
    assert "a.java: bestMove: passed all" in out


def test_gccs_header_for_everything_is_there_with_any_library(checker):
    """The compiler here is g++ with all of its library but that header, as libc++ is."""
    search = subprocess.run(
        ["g++", "-xc++", "-E", "-v", "/dev/null"], capture_output=True, text=True
    )
    folders = [
        Path(it.strip())
        for it in search.stderr.splitlines()
        if it.startswith(" /") and "/c++/" in it
    ]
    flags = "-nostdinc++"
    for folder in folders:
        if (folder / "bits/stdc++.h").exists():
            folder = shutil.copytree(folder, checker.folder / "include")
            (folder / "bits/stdc++.h").unlink()
        flags += f" -isystem {folder}"
    checker.save_program("bin/c++", f'exec g++ {flags} "$@"')
    checker.environment["PATH"] = "bin:" + checker.environment["PATH"]
    text = (
        "#include <bits/stdc++.h>\nvalarray<int> unused;\nNode *bestMove(Node *root) { return 0; }"
    )
    assert checker.verdict(checker.save("a.cpp", text)).get("failure") == "wrong"
