"""What a script would do instead. Prints each run's seconds, from rows in memory to answer."""

import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path

Row = tuple[int, int | None, int | None]


@dataclass(slots=True)
class TreeNode:
    val: int
    left: "TreeNode | None" = None
    right: "TreeNode | None" = None


def recursive(rows: list[Row], root: int) -> bool:
    """The usual LeetCode solution, with the opponent on the root."""
    nodes: dict[int | None, TreeNode] = {val: TreeNode(val) for val, _, _ in rows}
    for val, left, right in rows:
        nodes[val].left, nodes[val].right = nodes.get(left), nodes.get(right)

    def count(node: TreeNode | None) -> int:
        return 1 + count(node.left) + count(node.right) if node else 0

    return 2 * max(count(nodes[root].left), count(nodes[root].right)) > len(rows)


def networkx(rows: list[Row], _root: int) -> object:
    """The best opening."""
    import networkx as nx  # type: ignore[import-untyped]

    edges = ((val, child) for val, *children in rows for child in children if child is not None)
    return nx.tree.centroid(nx.Graph(edges))


def main() -> None:
    solve = {"recursive": recursive, "networkx": networkx}[sys.argv[1]]
    request = json.loads(Path(sys.argv[2]).read_text())
    rows: list[Row] = [
        (int(node["id"]), int(node.get("left", 0)) or None, int(node.get("right", 0)) or None)
        for node in request["tree"]["nodes"]
    ]
    for _ in range(7):
        start = time.perf_counter()
        solve(rows, int(request["opponentMove"]))
        print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
