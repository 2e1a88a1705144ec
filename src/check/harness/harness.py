"""Runs a Python solution as LeetCode would. `../language/mod.rs` has the input and the output."""

from __future__ import annotations

import array
import contextlib
import functools
import importlib
import inspect
import os
import sys
import threading
import traceback
import types
from collections.abc import Callable
from typing import Any

# What a solution may use without importing it. Of two equal names, the later one holds.
MODULES = (
    "sortedcontainers datetime io json statistics"
    " typing string re copy operator random sys math bisect heapq itertools functools collections"
    " builtins"
)
COPY = "treegame_solution.py"
ARGUMENTS = os.environ["TREEGAME_ARGUMENTS"].split()
IS_LEETCODE = "n" in ARGUMENTS
RECURSION_LIMIT = 20_000
STACK_BYTES = 200 << 20
SHOWN_FRAMES = 8


class TreeNode:
    def __init__(
        self, val: int = 0, left: TreeNode | None = None, right: TreeNode | None = None
    ) -> None:
        self.val = val
        self.left = left
        self.right = right

    def __repr__(self) -> str:
        return f"TreeNode({self.val})"


class Array(array.array):  # type: ignore[type-arg]
    """Lets a solution write both `array("i")` and `array.array("i")`."""

    array = array.array


class ListNode:
    def __init__(self, val: int = 0, next: ListNode | None = None) -> None:
        self.val = val
        self.next = next


def load(path: str, *folders: str) -> types.ModuleType:
    # Each folder is a package inside the one above it, for relative imports.
    name = "treegame_solution"
    for folder in reversed(folders):
        package = sys.modules[name] = types.ModuleType(name)
        package.__path__ = [folder]
        name += ".treegame_solution"
    solution = sys.modules[name] = types.ModuleType(name)
    names = vars(solution)
    modules = {}
    for module in MODULES.split():
        with contextlib.suppress(ModuleNotFoundError):
            modules[module] = importlib.import_module(module)
            exec(f"from {module} import *", names)
    names.update(modules, TreeNode=TreeNode, Node=TreeNode, ListNode=ListNode, array=Array)
    # They come last, so that a file such as `queue.py` does not hide the standard library's.
    sys.path.extend(folders)
    names.update(__file__=path, __package__=name.rpartition(".")[0])
    with open(COPY, encoding="utf-8") as file:
        exec(compile(file.read(), COPY, "exec", dont_inherit=True), names)
    return solution


def function_maker(solution: types.ModuleType) -> Callable[[], Any]:
    """What gives the function, or the method of a new object."""
    *owners, name = os.environ["TREEGAME_FUNCTION"].split(".")
    owner: Any = functools.reduce(getattr, owners, solution)
    is_static = isinstance(inspect.getattr_static(owner, name), (staticmethod, classmethod))
    if is_static or not isinstance(owner, type):
        return lambda: getattr(owner, name)
    return lambda: getattr(owner(), name)


def node_maker(solution: types.ModuleType) -> Callable[[int], Any]:
    node_class = solution.TreeNode
    if node_class is TreeNode and not IS_LEETCODE:
        node_class = solution.Node
    if isinstance(node_class, types.ModuleType):
        node_class = getattr(node_class, node_class.__name__.rpartition(".")[2], TreeNode)
    parameters = list(inspect.signature(node_class).parameters.values())
    links = [
        None for it in parameters[1:] if it.default is it.empty and it.kind < it.VAR_POSITIONAL
    ]

    def make(value: int) -> Any:
        node = node_class(value, *links) if parameters else node_class()
        if getattr(node, "val", None) != value:
            with contextlib.suppress(AttributeError):
                node.val = value
        return node

    return make


def answer(function: Any, make: Callable[[int], Any], case: str) -> str:
    root, x, *links = map(int, case.split())
    n = len(links) // 3
    nodes = [None, *map(make, range(1, n + 1))]
    node: Any
    for place, node in enumerate(nodes[1:]):
        node.left, node.right = nodes[links[3 * place]], nodes[links[3 * place + 1]]
        if hasattr(node, "parent") or not IS_LEETCODE:
            with contextlib.suppress(AttributeError):
                node.parent = nodes[links[3 * place + 2]]
    given = {"root": nodes[root], "n": n, "x": x, "opponentMove": nodes[x]}
    result = function(*[given[name] for name in ARGUMENTS])
    if type(result) is not type(nodes[1]):
        return repr(result)
    values = (str(value) for value, node in enumerate(nodes) if node is result)
    return next(values, "a node of another tree")


def say(text: str) -> None:
    sys.stdout.flush()
    os.write(1, f"\n@treegame {text}\n".encode())


def answer_all() -> None:
    try:
        with open("cases") as cases:
            solution = load(*sys.argv[1:])
            make_function, make_node = function_maker(solution), node_maker(solution)
            # A class that cannot be made is to fail while loading.
            make_function(), make_node(1)
            say("ready")
            for case in cases:
                say(answer(make_function(), make_node, case))
    except BaseException as error:
        sys.stdout.flush()
        report = traceback.TracebackException.from_exception(error)
        frames = [frame for frame in report.stack if frame.filename != __file__]
        report.stack[:] = frames[-SHOWN_FRAMES:]
        print("\n", *report.format(), sep="", file=sys.stderr, flush=True)
        os._exit(1)


sys.setrecursionlimit(RECURSION_LIMIT)
threading.stack_size(STACK_BYTES)
thread = threading.Thread(target=answer_all)
thread.start()
thread.join()
