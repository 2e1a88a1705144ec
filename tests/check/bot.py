"""A program for `check -- COMMAND`. Its arguments are the question and Python statements that run
on each case and may change `answer`. Of the nodes that win, it prefers one that is not the best."""

import json
import os
import sys
import time


def weights(root):
    """For each node, how many nodes lie behind each of its neighbors."""
    nodes, parents = [root[0]], {}
    for place, value in enumerate(root[1:]):
        if value is not None:
            parents[value] = nodes[place // 2]
            nodes.append(value)
    behind = {node: {} for node in nodes}
    for node in reversed(nodes[1:]):
        size = 1 + sum(behind[node].values())
        behind[parents[node]][node] = size
        behind[node][parents[node]] = len(nodes) - size
    return behind


def solve(question, root, n, x=None):
    behind = weights(root)
    if question == "open":
        safe = [node for node in behind if 2 * max(behind[node].values(), default=0) < n]
        return max(safe, default=None)
    near = [node for node, size in behind[x].items() if 2 * size > n]
    if question == "win":
        return bool(near)
    far = [it for node in near for it, size in behind[node].items() if it != x and 2 * size > n]
    return next(iter(far + near), None)


question, fault = sys.argv[1], compile(sys.argv[2], "fault", "exec")
names = {"os": os, "sys": sys, "time": time, "held": []}
with open(1, "w", buffering=8192, closefd=False) as out:
    for count, line in enumerate(sys.stdin):
        case = json.loads(line)
        names.update(case, count=count, answer=solve(question, **case), out=out)
        exec(fault, names)
        if "answer" in names:
            print(names["answer"], file=out)
    print(*names["held"], sep="\n", end="", file=out)
