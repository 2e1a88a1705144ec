"""Runs a Python solution as LeetCode would. `../program.rs` describes the input and the output."""

from __future__ import annotations

import importlib
import os
import sys
import threading
import traceback
import types
from typing import Any

# What a solution may use without importing it. Of two equal names, the later one holds.
MODULES = (
    "typing string re copy operator random sys math bisect heapq itertools functools collections"
    " builtins"
)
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


def load() -> dict[str, Any]:
    solution = sys.modules["solution"] = types.ModuleType("solution")
    names = vars(solution)
    for module in MODULES.split():
        exec(f"from {module} import *", names)
    names.update({module: importlib.import_module(module) for module in MODULES.split()})
    names["TreeNode"] = TreeNode
    with open("solution.py", encoding="utf-8") as file:
        exec(compile(file.read(), file.name, "exec", dont_inherit=True), names)
    if not hasattr(names.get("Solution"), "btreeGameWinningMove"):
        raise NameError("expected a class Solution with the method btreeGameWinningMove")
    return names


def build(node_class: type[TreeNode], values: list[int]) -> TreeNode:
    nodes = [node_class(values[0])]
    for place, value in enumerate(values[1:]):
        if value:
            node = node_class(value)
            if place % 2:
                nodes[place // 2].right = node
            else:
                nodes[place // 2].left = node
            nodes.append(node)
    return nodes[0]


def say(text: str) -> None:
    sys.stdout.flush()
    os.write(1, f"\n@treegame {text}\n".encode())


def answer_all() -> None:
    try:
        with open("cases") as cases:
            names = load()
            say("ready")
            for case in cases:
                n, x, *values = map(int, case.split())
                root = build(names["TreeNode"], values)
                say(repr(names["Solution"]().btreeGameWinningMove(root, n, x)))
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
