"""A tree, turned into the service's message. The service checks it."""

from collections.abc import Iterable, Mapping
from itertools import compress
from types import NoneType
from typing import Any, Literal, TypeAlias

import numpy as np

from ._beside import beside
from ._columns import as_list, is_mapping, listed, read_column, type_name
from ._errors import Error
from ._keys import INTEGERS, Key, Keys
from ._links import Shape
from ._shape import is_graph, level_order, read_shape
from ._weights import WHOLE, Unit, read_weights
from .v1 import treegame_pb2 as pb

BLOCKED = "tree.blocked"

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
    or "") is a gap in a level order, and elsewhere the root's parent. In two columns the root may
    also be its own parent, and a row that is wholly empty is passed over.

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
    _size = 0
    _root: int | None = None
    _summary = ""
    """How a file was read."""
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
        # The usual trees of a large batch, which the service can read and check as they are.
        if parents is None and weights is None and blocked is None and roots is None:
            if type(nodes) is list and set(map(type, nodes)) <= {int, NoneType}:
                self._content = level_order(nodes)
                return
            if type(nodes) is str and nodes.startswith("[") and '"' not in nodes:
                self._content = nodes
                return
        _check_arguments(nodes, weights, roots)
        shape, points, request = read_shape(nodes, parents), None, pb.OpenRequest()
        if roots:
            shape.join()
        if weights is not None:
            points, self._unit = read_weights(shape, weights, nodes)
        elif shape.is_root_added:
            request.tree.weights[shape.ids[-1]] = 0
        if shape.is_root_added and roots == "apart":
            request.tree.blocked.append(shape.ids[-1])
        if blocked is not None:
            request.tree.blocked.extend(blocked_ids(shape, blocked))
        self._content, self._keys = shape.encode(request, points), shape.keys
        self._size, self._root = len(shape), shape.root

    def __repr__(self) -> str:
        size, root = self._size, self._root
        if isinstance(self._content, str):
            size, root = len(shape := read_shape(self._content, None)), shape.root
        nodes = f"{size:,} node{'' if size == 1 else 's'}"
        top = "" if root is None else f", root {self._keys.key(root)!r}"
        return f"<Tree: {self._summary or nodes + top}>"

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


def blocked_ids(shape: Shape, blocked: Any) -> list[int]:
    """`blocked` lists nodes, or has a boolean for each row or under each key."""
    if type(blocked) is not list and is_mapping(blocked):
        flags = read_column(list(blocked.values()), BLOCKED)
        if not flags.types <= {bool, np.bool_}:
            raise _refuse_mask("has values that are not booleans")
        return shape.keys.ids(list(compress(blocked, flags.cells())), BLOCKED, "UNKNOWN_NODE")
    if type(blocked) is not list and not type_name(blocked):
        blocked = listed(blocked, BLOCKED)
    column = read_column(blocked, BLOCKED)
    if column.types and column.types <= {bool, np.bool_} and len(column.values):
        mask = beside(shape.rows, blocked, BLOCKED, _refuse_mask)
        return list(compress(as_list(shape.ids), mask.cells()))
    # A mask of 0 and 1 is as long as the tree, and as a list of nodes it would repeat itself.
    bits = set(column.cells()) - {None}
    repeats_bits = bits <= {0, 1} and len(bits) < len(column.values) - len(column.gaps)
    if repeats_bits and (not shape.rows or len(column.values) >= len(shape.rows.keys.values)):
        raise _refuse_mask("has 0 and 1, and not booleans")
    return shape.keys.ids(blocked, BLOCKED, "UNKNOWN_NODE")


def _refuse_mask(fault: str) -> Error:
    return Error("AMBIGUOUS_TREE", f"the mask {fault}: list the blocked nodes instead", BLOCKED)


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
