"""A tree, turned into the service's message. The service checks it."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from ._columns import Array
from ._errors import Error
from ._keys import INTEGERS, Key, Keys
from ._nodes import blocked_ids
from ._shape import Shape, ids_in, is_graph, level_order, read_shape
from ._small import is_level_order, write_small
from ._weights import WHOLE, Unit, read_weights
from .v1 import treegame_pb2 as pb

Request: TypeAlias = pb.RespondRequest | pb.OpenRequest | pb.EvaluateRequest | pb.ReviewRequest
TreeLike: TypeAlias = Any
"""A `Tree`, or what one is made from. Not all frames are iterable in their libraries' types."""


class Tree:
    """A tree, converted once for any number of questions.

        Tree([1, 2, 3, None, 4])                # LeetCode's level order, or its text
        Tree([("ann", "bo"), ("bo", "cy")])     # pairs, either way round
        Tree(frame.employee, frame.manager)     # two columns
        Tree(graph, weights="cost")             # a networkx graph, and its nodes' attribute

    The two columns may also come as a frame or as a mapping of parents. An empty cell (None, NaN
    or "") is a gap in a level order, and no link elsewhere, as for the root's parent. In two
    columns the root may also be its own parent.

    `weights` are the nodes' points. In a column beside the first one or a graph's attribute, a
    node that has none is worth 0. A node that a mapping leaves out is worth 1. Nobody may claim
    or cross the `blocked` nodes, which are listed, or marked in a boolean mask. Columns go by
    position, but a series that has the first one's index in another order is aligned with it.
    One that seems indexed by key is refused. A graph takes no columns.

    `roots="join"` hangs the trees of a forest from a new node that is worth 0, and "apart" blocks
    that node as well. Its key is the lowest positive integer that is free or, among other keys,
    "(added root)". A tree's root is the node with an empty parent, else the one that all pairs
    lead to or from, else the lowest key.
    """

    _content: str | bytes
    """A level order, or else the encoded field `tree`, which is the same in each request."""
    _keys: Keys = INTEGERS
    _unit: Unit = WHOLE
    _names: Keys | None = None
    """A file's names for people, which may repeat."""
    _summary = ""
    options: Mapping[str, Any] | None = None
    """For a tree from a file: the keywords of `Client.read` that settle how it was read."""

    def __init__(
        self,
        nodes: Any,
        parents: Iterable[Key] | None = None,
        *,
        weights: Mapping[Key, Any] | Iterable[Any] | str | None = None,
        blocked: Iterable[Key] | None = None,
        roots: Literal["join", "apart"] | None = None,
    ) -> None:
        is_bare = parents is None and blocked is None and roots is None
        if is_bare and self._take_plain(nodes, weights):
            return
        _check_arguments(nodes, weights, roots)
        shape, points = read_shape(nodes, parents, joins_roots=roots is not None), None
        if weights is not None:
            points, self._unit = read_weights(shape, weights, nodes)
        if shape.added_root is not None and points is None:
            shape.message.weights[shape.added_root] = 0
        if shape.added_root is not None and roots == "apart":
            shape.message.blocked.append(shape.added_root)
        if blocked is not None:
            shape.message.blocked.extend(blocked_ids(shape, blocked))
        self._content, self._keys = _encoded(shape, points), shape.keys
        tops = shape.ids[: 1 if shape.message.level_order else 0]
        if shape.parents is not None:
            tops = shape.ids[shape.ids == shape.parents]
        self._summary = _summary(len(shape.ids), shape.keys.keys(tops).tolist())

    def _take_plain(self, nodes: Any, weights: Any) -> bool:
        """Takes a tree that needs no arrays, and returns whether it is one."""
        if weights is None and type(nodes) is str and nodes.startswith("[") and '"' not in nodes:
            self._content = nodes
        elif weights is None and is_level_order(nodes):
            self._content = level_order(nodes)
        elif small := write_small((request := pb.OpenRequest()).tree, nodes, weights):
            self._content, self._keys = request.SerializeToString(), small.keys
            self._summary = _summary(len(small.ids), small.roots)
        else:
            return False
        return True

    def __repr__(self) -> str:
        if isinstance(self._content, str):
            ids = ids_in(self._content).tolist()
            return f"<Tree: {_summary(len(ids), ids[:1])}>"
        return f"<Tree: {self._summary}>"

    def _fill(self, request: Request) -> None:
        if isinstance(self._content, str):
            request.tree.level_order = self._content
        else:
            request.MergeFromString(self._content)

    def _encode_with(self, request: Request) -> bytes:
        """Encoded messages merge when they are joined, so a large tree is not parsed again."""
        if isinstance(self._content, bytes):
            return self._content + request.SerializeToString()
        self._fill(request)
        return request.SerializeToString()


def _summary(size: int, roots: list[Key]) -> str:
    root = f", root {roots[0]!r}" if len(roots) == 1 else ""
    return f"{size:,} node{'' if size == 1 else 's'}{root}"


def _encoded(shape: Shape, points: Array | None) -> bytes:
    """Columns are written here, as protobuf would take an array's numbers one at a time."""
    if shape.parents is None:
        if points is not None:
            shape.message.weights.update(zip(shape.ids.tolist(), points.tolist(), strict=True))
        return pb.OpenRequest(tree=shape.message).SerializeToString()
    columns: list[bytes | memoryview] = []
    for number, column in enumerate(
        [shape.ids, shape.parents, points], pb.Columns.IDS_FIELD_NUMBER
    ):
        if column is not None:
            columns += _field(number, [np.ascontiguousarray(column, "<i8").view(np.uint8).data])
    tree = [*_field(pb.Tree.COLUMNS_FIELD_NUMBER, columns), shape.message.SerializeToString()]
    return b"".join(_field(pb.OpenRequest.TREE_FIELD_NUMBER, tree))


def _field(number: int, parts: list[bytes | memoryview]) -> list[bytes | memoryview]:
    """Puts a field's key and length before its content."""
    head, size = [number << 3 | 2], sum(map(len, parts))
    while size >= 0x80:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return [bytes([*head, size]), *parts]


def _check_arguments(nodes: Any, weights: Any, roots: str | None) -> None:
    if roots not in (None, "join", "apart"):
        raise ValueError(f'roots is "join" or "apart", not {roots!r}')
    if isinstance(nodes, Tree):
        fault = (
            "this is already a Tree, which cannot be changed: give the options where it is made,"
            " as in client.read(path, weight_column=..., blocked=..., roots=...)"
        )
        raise Error("UNREADABLE_TREE", fault, "tree")
    if isinstance(weights, str) and not is_graph(nodes):
        fault = (
            "only a graph's weights go by name: pass columns, as in"
            f' Tree(frame["id"], frame["parent"], weights=frame["{weights:.40}"])'
        )
        raise Error("INVALID_WEIGHT", fault, "tree.weights")
