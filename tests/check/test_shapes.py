"""Solutions as people keep them: in any class, among other files, and in the interview's form.

Each function has a mistake that shows only after smaller trees have been answered rightly, since
that is found much sooner than a right solution passes. `$win` and `$parent_can` go wrong on 5
nodes, and `$can` takes a draw for a win.
"""

import json
import random
import re
import sys
import textwrap
from string import Template
from unittest.mock import ANY

import pytest

from conftest import CASES, OPEN_CASES

# Parameters and bodies. `$parent_can` and `$best` are the interview's, and climb by `parent`.
# `$helpers` stands where they can call it. `$T` is the node's type.
PARTS = {
    "py": {
        "helpers": """
def size(node): return 1 + size(node.left) + size(node.right) if node else 0
def nodes(node): return [node, *nodes(node.left), *nodes(node.right)] if node else []
def most(node, n): return max(size(node.left), size(node.right), n - size(node))
def top(node): return top(node.parent) if node.parent else node
""",
        "win": "root, n, x): "
        "return any(2 * most(it, n) > $limit for it in nodes(root) if it.val == x)",
        "can": "root, move): return 2 * most(move, size(root)) >= size(root)",
        "parent_can": "root, move): n = size(top(move)); return 2 * most(move, n) > $limit",
        "best": "root): n = size(root); "
        "return next((it for it in nodes(root) if 2 * most(it, n) < n), None)",
    },
    "js": {
        "helpers": """
const size = (node) => (node ? 1 + size(node.left) + size(node.right) : 0);
const nodes = (node) => (node ? [node, ...nodes(node.left), ...nodes(node.right)] : []);
const most = (node, n) => Math.max(size(node.left), size(node.right), n - size(node));
const top = (node) => (node.parent === null ? node : top(node.parent));
""",
        "win": "(root, n, x) "
        "{ return 2 * most(nodes(root).find((it) => it.val === x), n) > $limit; }",
        "can": "(root, move) { return 2 * most(move, size(root)) >= size(root); }",
        "parent_can": "(root, move) "
        "{ const n = size(top(move)); return 2 * most(move, n) > $limit; }",
        "best": "(root) { const n = size(root); "
        "return nodes(root).find((it) => 2 * most(it, n) < n) ?? null; }",
    },
    "java": {
        "helpers": """
static int size($T t) { return t == null ? 0 : 1 + size(t.left) + size(t.right); }
static int most($T t, int n) {
    return Math.max(Math.max(size(t.left), size(t.right)), n - size(t));
}
static $T find($T t, Predicate<$T> is) {
    if (t == null || is.test(t)) return t;
    $T left = find(t.left, is);
    return left != null ? left : find(t.right, is);
}
""",
        "win": "($T root, int n, int x) "
        "{ return 2 * most(find(root, t -> t.val == x), n) > $limit; }",
        "can": "($T root, $T move) { return 2 * most(move, size(root)) >= size(root); }",
        "parent_can": "($T root, $T move) { $T t = move; while (t.parent != null) t = t.parent; "
        "return 2 * most(move, size(t)) > size(t) + size(t) / 5; }",
        "best": "($T root) { int n = size(root); return find(root, t -> 2 * most(t, n) < n); }",
    },
    "cpp": {
        "helpers": """
static int total($T *t) { return t ? 1 + total(t->left) + total(t->right) : 0; }
static int most($T *t, int n) { return max({total(t->left), total(t->right), n - total(t)}); }
template <class Is> static $T *seek($T *t, Is is) {
    if (!t || is(t)) return t;
    $T *left = seek(t->left, is);
    return left ? left : seek(t->right, is);
}
""",
        "win": "($T *root, int n, int x) "
        "{ return 2 * most(seek(root, [=]($T *t) { return t->val == x; }), n) > $limit; }",
        "can": "($T *root, $T *move) { return 2 * most(move, total(root)) >= total(root); }",
        "parent_can": "($T *, $T *move) { $T *t = move; while (t->parent) t = t->parent; "
        "return 2 * most(move, total(t)) > total(t) + total(t) / 5; }",
        "best": "($T *root) { int n = total(root); "
        "return seek(root, [=]($T *t) { return 2 * most(t, n) < n; }); }",
    },
    "go": {
        "helpers": """
func size(t *$T) int { if t == nil { return 0 }; return 1 + size(t.Left) + size(t.Right) }
func most(t *$T, n int) int { return max(size(t.Left), size(t.Right), n-size(t)) }
func find(t *$T, is func(*$T) bool) *$T {
    if t == nil || is(t) { return t }
    if left := find(t.Left, is); left != nil { return left }
    return find(t.Right, is)
}
""",
        "win": "(root *$T, n, x int) bool "
        "{ return 2*most(find(root, func(t *$T) bool { return t.Val == x }), n) > $limit }",
        "can": "(root, move *$T) bool { return 2*most(move, size(root)) >= size(root) }",
        "parent_can": "(root, move *$T) bool { t := move; for t.Parent != nil { t = t.Parent }; "
        "return 2*most(move, size(t)) > size(t) + size(t) / 5 }",
        "best": "(root *$T) *$T { n := size(root); "
        "return find(root, func(t *$T) bool { return 2*most(t, n) < n }) }",
    },
    "rs": {
        "helpers": """
type Link = Option<Rc<RefCell<$T>>>;
fn sides(t: &Link) -> [Link; 2] {
    let t = t.as_ref().unwrap().borrow();
    [t.left.clone(), t.right.clone()]
}
fn size(t: &Link) -> i32 {
    if t.is_none() { 0 } else { sides(t).iter().map(size).sum::<i32>() + 1 }
}
fn most(t: &Link, n: i32) -> i32 { sides(t).iter().map(size).fold(n - size(t), i32::max) }
fn find(t: &Link, is: &dyn Fn(&Link) -> bool) -> Link {
    if t.is_none() || is(t) { t.clone() } else { sides(t).iter().find_map(|t| find(t, is)) }
}
""",
        "win": "root: Link, n: i32, x: i32) -> bool "
        "{ 2 * most(&find(&root, &|t| t.as_ref().unwrap().borrow().val == x), n) > $limit }",
        "can": "root: &Link, mov: &Link) -> bool { 2 * most(mov, size(root)) >= size(root) }",
        "parent_can": "_: Option<Rc<RefCell<$T>>>, mov: Rc<RefCell<$T>>) -> bool { "
        "let mut t = mov.clone(); while let Some(up) = t.clone().borrow().parent.upgrade() "
        "{ t = up } let n = size(&Some(t)); 2 * most(&Some(mov), n) > $limit }",
        "best": "root: Option<Rc<RefCell<$T>>>) -> Link "
        "{ let n = size(&root); find(&root, &|t| 2 * most(t, n) < n) }",
    },
}


def lay_out(checker, files, node="TreeNode", limit="n + (n >> 2)"):
    """Saves files with their parts filled in, and returns the name of the first."""
    first = next(iter(files))
    parts = PARTS[first.rpartition(".")[2]]
    for name, text in files.items():
        text = Template(textwrap.dedent(text)).substitute(parts, T="$T", limit="$limit")
        checker.save(name, Template(text).substitute(T=node, limit=limit))
    return first


JAVA_NODE = "public class TreeNode { public int val; public TreeNode left, right; }"
CPP_NODE = "struct TreeNode { int val; TreeNode *left, *right; };"
GO_NODE = "type TreeNode struct { Val int; Left, Right *TreeNode }"
RUST_NODE = """
use std::{cell::RefCell, rc::Rc};
type Link = Option<Rc<RefCell<TreeNode>>>;
pub struct TreeNode { pub val: i32, pub left: Link, pub right: Link }
impl TreeNode { pub fn new(val: i32) -> Self { Self { val, left: None, right: None } } }
"""

# Each with the name that its `canWin` is reported by.
SHAPES = {
    "python bare in snake case, with what LeetCode imports": (
        "can_win",
        {
            "a.py": """
                $helpers
                assert json.loads("1") == median([ListNode(1).val]) == statistics.mean([1])
                def btree_game_winning_move($win
                def can_win($can
            """
        },
    ),
    "python nested and static, with its project's files": (
        "Trees.Game.canWin",
        {
            "repo/medium/1145. game/a.py": '''
                """class Solution:
                    def btreeGameWinningMove(self, root, n, x):"""
                from common.tree import TreeNode
                from beside import most, nodes
                from ..above import size
                class Trees:
                    class Game(object):
                        def btreeGameWinningMove(self,
                  $win
                        @staticmethod
                        def canWin($can
            ''',
            "repo/.git/HEAD": "",
            "repo/common/tree.py": "class TreeNode:\n def __init__(self, x): self.val = x",
            "repo/medium/above.py": "$helpers",
            "repo/medium/1145. game/beside.py": "$helpers",
            "repo/medium/1145. game/statistics.py": "raise SystemExit",
        },
    ),
    "python between marks": (
        "Solution.canWin",
        {
            "a.py": """
                Notes on the game: it's (mostly) counting.
                # @lc code=start
                from not_here import TreeNode
                $helpers
                class Solution:
                    def btreeGameWinningMove(self, $win
                    def canWin(self, $can
                # @lc code=end
                print(build([1, 2, 3]))
            """
        },
    ),
    "javascript class that requires a file": (
        "Game.canWin",
        {
            "src/a.js": """
                const { size, nodes, most } = require("./tree")
                const brackets = /[{(']/
                class Game {
                  btreeGameWinningMove$win
                  static canWin$can
                }
                module.exports = Game
            """,
            "src/tree.js": "$helpers module.exports = { size, nodes, most };",
        },
    ),
    "javascript object and prototype": (
        "Game.can_win",
        {
            "a.js": """
                const { TreeNode } = require("../not/here");
                $helpers
                module.exports = { btree_game_winning_move: function $win };
                function Game() {}
                Game.prototype.can_win = function $can;
            """
        },
    ),
    "javascript module": (
        "canWin",
        {
            "a.js": """
                import { size, nodes } from "./tree.mjs";
                import { most } from "./lib/most";
                export default function btreeGameWinningMove$win
                function canWin$can
            """,
            "tree.mjs": "$helpers export { size, nodes };",
            "lib/most.js": "$helpers exports.most = most;",
        },
    ),
    "java inner and static in a package, with its project's files": (
        "P1145.canWin",
        {
            "src/main/java/lc/trees/P1145.java": """
                package lc.trees;
                import lc.common.*;
                public final class P1145 extends Trees {
                    class Solution { public boolean btreeGameWinningMove$win }
                    private P1145(int unused) {}
                    private static boolean canWin$can
                }
            """,
            "src/main/java/lc/trees/Trees.java": "package lc.trees; import lc.common.TreeNode;"
            "import java.util.function.*; class Trees { $helpers }",
            "src/main/java/lc/common/TreeNode.java": "package lc.common;" + JAVA_NODE,
        },
    ),
    "java nested, with a node beside it in a folder of another name": (
        "Game.Nested.can_win",
        {
            "week 3/1145.java": """
                package leetcode;
                public class Game {
                    $helpers
                    static class Nested {
                        char brace = '}';
                        void use(TreeNode node) { node.theirs(); }
                        boolean btree_game_winning_move$win
                        boolean can_win$can
                    }
                }
            """,
            "week 3/TreeNode.java": "package leetcode;"
            + JAVA_NODE.replace("}", "void theirs() {} }"),
            "week 3/Broken.java": "class Broken {",
        },
    ),
    "java without the project that it imports from": (
        "Game.canWin",
        {
            "Game.java": """
                package a.b;
                import libs.TreeNode;
                public class Game {
                    ListNode list;
                    $helpers
                    boolean btreeGameWinningMove$win
                    boolean canWin$can
                }
            """
        },
    ),
    "c++ nested in a namespace and out of line, with a header": (
        "lc::trees.Outer.Game.canWin",
        {
            "trees/a.cpp": """
                #include "../include/tree.h"
                namespace lc::trees {
                $helpers
                struct Outer {
                    class Game final {
                        static bool btreeGameWinningMove$win
                        bool canWin($T *root, $T *move);
                    };
                };
                bool Outer::Game::canWin$can
                }
            """,
            "include/tree.h": "namespace lc { " + CPP_NODE + " }",
        },
    ),
    "c++ bare between marks, with what LeetCode includes": (
        "can_win",
        {
            "a.cpp": """
                #include "not_here.h"
                // @lc code=start
                auto limits = pair(DBL_MAX, chrono::seconds(ListNode(1'000).val));
                $helpers
                bool btree_game_winning_move$win
                bool can_win$can
                // @lc code=end
            """
        },
    ),
    "go method in a module, with files of its package": (
        "Game.CanWin",
        {
            "trees/a.go": """
                package trees
                import "example.com/lc/kit"
                type TreeNode = kit.TreeNode
                type Game struct{}
                func BtreeGameWinningMove$win
                func (g *Game) CanWin$can
                func main() {}
            """,
            "trees/another.go": "package trees\nfunc btreeGameWinningMove$win\nfunc most() {}",
            "trees/broken.go": "package trees\nfunc other() {",
            "trees/util.go": "package trees\n$helpers\nfunc main() {}",
            "go.mod": "module example.com/lc\n",
            "kit/tree.go": "package kit\n" + GO_NODE,
        },
    ),
    "go without the module that it imports from": (
        "canWin",
        {
            "a.go": """
                package leetcode
                import (
                    "example.com/lc/kit"
                )
                type TreeNode = kit.TreeNode
                $helpers
                func btreeGameWinningMove$win
                func canWin$can
            """
        },
    ),
    "rust bare and as a method, with its crate's files": (
        "Game.can_win",
        {
            "src/medium/a.rs": """
                //! A crate's module.
                use crate::common::tree::TreeNode;
                mod beside;
                $helpers
                struct Game<'a>(&'a str);
                fn btree_game_winning_move($win
                impl Game<'_> {
                    fn new() -> Self { Self(beside::NAME) }
                    fn can_win(&self, $can
                }
                #[cfg(test)]
                mod tests { use missing::*; }
            """,
            "src/medium/beside.rs": 'pub const NAME: &str = "game";',
            "src/common/mod.rs": "pub mod tree;",
            "src/common/tree.rs": RUST_NODE,
        },
    ),
    "rust in a module, without the crate that it imports from": (
        "game.Solution.can_win",
        {
            "a.rs": """
                use my_util::TreeNode;
                $helpers
                mod game {
                    use super::*;
                    pub struct Solution;
                    impl Solution {
                        pub fn btree_game_winning_move(&self, $win
                        pub fn can_win($can
                    }
                }
            """
        },
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_both_functions_are_found_and_called(checker, shape):
    can_win, files = SHAPES[shape]
    out = checker.run(lay_out(checker, files))[1]
    assert failures(out) == [(ANY, "true", "5"), (can_win, "false", "2")], out


def failures(page):
    """For each wrong answer, the function, the right answer and n."""
    return re.findall(r"(\S+): wrong answer: expected (\w+).*\n\n.*\n(\d+)\n", page)


# Each has a node of its own, whose constructor differs from LeetCode's.
INTERVIEWS = {
    "py": """
        class Node:
            __slots__ = "val", "parent", "left", "right"
            def __init__(self, val, parent): self.val, self.parent = val, parent
        $helpers
        def canWin($parent_can
        def bestMove($best
    """,
    "js": """
        class Node { parent = null; constructor(parent, val) { this.val = val; } }
        $helpers
        function canWin$parent_can
        const bestMove = function $best;
    """,
    "java": """
        public class Interview {
            class Node { int val; Node parent, left, right; Node(Node parent, int val) {} }
            $helpers
            boolean canWin$parent_can
            Node bestMove$best
        }
    """,
    "cpp": """
        struct Node { int val; Node *parent, *left, *right; Node(int, Node *) {} };
        $helpers
        bool canWin$parent_can
        const Node *bestMove$best
    """,
    "go": """
        type Node struct { val int; Parent, Left, Right *Node }
        $helpers
        func canWin$parent_can
        func bestMove$best
    """,
    "rs": """
        use std::rc::Weak;
        struct Node { val: u8, parent: Weak<RefCell<Node>>, left: Link, right: Link }
        $helpers
        fn can_win($parent_can
        fn best_move($best
    """,
}


@pytest.mark.parametrize("language", INTERVIEWS)
def test_the_interviews_form_gets_parents_and_returns_a_node(checker, language):
    out = checker.run(lay_out(checker, {f"a.{language}": INTERVIEWS[language]}, "Node"))[1]
    assert failures(out) == [(ANY, "true", "5")], out
    assert f"ove: passed all {OPEN_CASES:,} cases" in out


def test_leetcodes_function_gets_a_parent_where_its_node_has_one(checker):
    python = """
        class TreeNode:
            def __init__(self, val): self.val, self.parent = val, None
        def btreeGameWinningMove(root, n, x):
            return n > 1 and (root.left or root.right).parent.val
    """
    javascript = """
        function TreeNode(val) { this.val = val; this.parent = null; }
        const btreeGameWinningMove = (root, n, x) => n > 1 && (root.left ?? root.right).parent.val;
    """
    for files in [{"a.py": python}, {"a.js": javascript}]:
        verdict = checker.verdict(lay_out(checker, files))
        assert verdict["got"] == str(verdict["case"]["root"][0])


def test_helpers_and_base_classes_are_checked_through_leetcodes_function(checker):
    text = """
        $helpers
        class Base:
            def btreeGameWinningMove(self, root, n, x): return False
        class Solution(Base):
            def btreeGameWinningMove(self, root, n, x):
                self.n, self.limit = n, $limit
                return self.canWin(root, x)
            def canWin(self, root, x):
                return any(2 * most(it, self.n) > self.limit for it in nodes(root) if it.val == x)
    """
    verdict = checker.verdict(lay_out(checker, {"a.py": text}))
    assert (verdict["case"]["n"], verdict["functions"]) == (5, ["Solution.btreeGameWinningMove"])


@pytest.mark.parametrize(
    ("name", "text", "library"),
    [
        ("a.js", "var btreeGameWinningMove = (r, n, x) => n > 1 && _.max([n]);", "lodash"),
        ("a.js", "var btreeGameWinningMove = (r, n, x) => require('absent');", "'absent'"),
        ("a.mjs", "import a from 'absent'; export const canWin = (root, b) => a;", "'absent'"),
        ("a.py", "def btreeGameWinningMove(root, n, x): import absent", "'absent'"),
        ("a.py", "from absent import TreeNode, size\ndef bestMove(root): size(root)", "'absent'"),
        ("a.py", "from absent import TreeNode\ndef bestMove(root): root.size()", "'absent'"),
    ],
)
def test_a_missing_library_is_no_verdict(checker, name, text, library):
    error = checker.verdict(checker.save(name, text))["error"]
    assert "which is not installed" in error
    assert library in error


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("a.java", "class A { boolean solve(TreeNode root) { } }", "only A.solve(TreeNode root)"),
        ("a.java", "// boolean btreeGameWinningMove(TreeNode a, int n, int x) {}", "no function"),
        ("a.go", "func f() {}\nfunc canWin(root *Node) bool {}", "only canWin(root *Node), f()"),
        ("a.py", "def f():\n def bestMove(root): 0", "bestMove(root) inside another function"),
        ("a.js", "function bestMove(board) {}", "only bestMove(board)"),
        ("a.py", "class A:\n def __init__(self, a): 0\n def bestMove(self, root): 0", "'a'"),
        (
            "a.java",
            "class A { A(int a) {} Node bestMove(Node root) { return root; } }",
            "a constructor without parameters, and found A(int)",
        ),
        ("a.cpp", "(" * 100_000, "over 256 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_says_what_was_found(checker, name, text, found):
    assert found in checker.verdict(checker.save(name, text))["error"]


def test_no_text_upsets_the_search_for_a_function(checker):
    tools = checker.folder / "bin"
    # They say where they are installed, so that each file is prepared for them, and then they fail.
    script = f"""case $1 in
            -Xshow*) echo java.home = {tools.parent};;
            env) printf '{{\\n"GOROOT": "{tools.parent}"}}';;
            -p | --print) echo {tools}/node;;
            *) exit 1;;
        esac"""
    for tool in ["python3", "node", "javac", "java", "c++", "go", "rustc"]:
        checker.save_program(f"bin/{tool}", script)
    checker.environment["PATH"] = str(tools)
    words = """( ) [ ] { } ; , . :: = => : -> * & ' " ` \'\'\' / /* // # \\ é class struct impl for
        mod namespace package import public def fn func function self new main Node Solution
        bestMove(root) btreeGameWinningMove(a,b,c){"""
    pieces = [*words.split(), "\n", "\n  ", "\n\t"]
    chance = random.Random(0)
    names = [
        checker.save(f"{number}.{language}", " ".join(chance.choices(pieces, k=number)))
        for number in range(40)
        for language in PARTS
    ]
    status, out, err = checker.run("--json", *names)
    assert (status, err) == (2, "")
    assert [json.loads(line)["file"] for line in out.splitlines()] == names
    assert "the process that checked it ended" not in out
    assert "does not say where" not in out


def test_the_loop_that_another_language_is_shown_works(checker):
    status, _, err = checker.run(checker.save("a.kt", ""))
    loop = "def main():\n" + err.split("\n\n")[1] + "\nmain()"
    node = "class TreeNode:\n left = right = None\n def __init__(self, val): self.val = val"
    text = f"import json, sys\n{node}\n$helpers\ndef btreeGameWinningMove($win\n{loop}"
    assert status == 2
    name = lay_out(checker, {"a.py": text}, limit="n")
    assert checker.verdict("--", sys.executable, name) == {"passed": True, "cases": CASES}
