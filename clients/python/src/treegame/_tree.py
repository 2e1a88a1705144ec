"""A tree, turned into the service's message. The service checks it."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, TypeAlias

from ._errors import Error
from ._keys import INTEGERS, Key, Keys
from ._nodes import blocked_ids
from ._shape import PLAIN_TYPES, Shape, ids_in, is_graph, level_order, read_shape
from ._weights import WHOLE, Unit, fill_weights
from .v1 import treegame_pb2 as pb


class Tree:
    """A tree, converted once for any number of questions.

        Tree([1, 2, 3, None, 4])                # LeetCode's level order, or its text
        Tree([("ann", "bo"), ("bo", "cy")])     # pairs, either way round
        Tree(frame.employee, frame.manager)     # two columns
        Tree(graph, weights="cost")             # a networkx graph, and its nodes' attribute

    Pairs may also be a mapping of parents, or an array or frame of two columns. An empty cell
    (None, NaN or "") is a gap in a level order, and no link in a pair, as for the root's parent.
    In a mapping, a frame or two columns, the root may also be its own parent.

    `weights` are the nodes' points: a mapping, or a column beside the first one. A node that has
    none is worth 1. Nobody may claim or cross the `blocked` nodes, which are listed, or marked in
    a boolean mask. Columns go by position, but a series that has the first one's index in another
    order is aligned with it. One that seems indexed by key is refused. A graph takes no columns.

    `roots="join"` hangs the trees of a forest from a new node that is worth 0, and "apart" blocks
    that node as well. Its key is the lowest positive integer that is free or, among other keys,
    "(added root)". A tree's root is the node with an empty parent, else the one that all pairs
    lead to or from, else the lowest key.
    """

    __slots__ = ("_content", "_keys", "_root", "_unit")
    _content: str | bytes
    """A level order, or else the encoded message."""
    _keys: Keys
    _root: int | None
    """None leaves it to be found in the content."""
    _unit: Unit

    def __init__(
        self,
        nodes: Any,
        parents: Iterable[Key] | None = None,
        *,
        weights: Mapping[Key, Any] | Iterable[Any] | str | None = None,
        blocked: Iterable[Key] | None = None,
        roots: Literal["join", "apart"] | None = None,
    ) -> None:
        is_bare = parents is None and weights is None and blocked is None and roots is None
        # The usual trees of a large batch, where making a message would double their cost.
        if is_bare and type(nodes) is list and PLAIN_TYPES.issuperset(map(type, nodes)):
            self._content, self._keys = level_order(nodes), INTEGERS
            self._root, self._unit = None, WHOLE
            return
        _check_arguments(nodes, weights, roots)
        shape = read_shape(nodes, parents, joins_roots=roots is not None)
        unit = WHOLE if weights is None else fill_weights(shape, weights, nodes)
        if shape.added_root is not None:
            shape.message.weights[shape.added_root] = 0
            if roots == "apart":
                shape.message.blocked.append(shape.added_root)
        self._finish(shape, unit, blocked)

    @classmethod
    def _of_shape(cls, shape: Shape, unit: Unit, blocked: Iterable[Key] | None) -> Self:
        tree = cls.__new__(cls)
        tree._finish(shape, unit, blocked)
        return tree

    def _finish(self, shape: Shape, unit: Unit, blocked: Iterable[Key] | None) -> None:
        if blocked is not None:
            shape.message.blocked.extend(blocked_ids(shape.keys, blocked, shape.rows))
        self._content, self._keys = shape.message.SerializeToString(), shape.keys
        self._root, self._unit = shape.root, unit

    def __repr__(self) -> str:
        message = pb.Tree()
        self._fill(message)
        if not (ids := ids_in(message)):
            return "<Tree of no nodes>"
        root = self._keys.key(ids[0] if self._root is None else self._root)
        return f"<Tree of {len(ids):,} node{'s' if len(ids) > 1 else ''}, root {root!r}>"

    def _fill(self, message: pb.Tree) -> None:
        if isinstance(self._content, str):
            message.level_order = self._content
        else:
            message.MergeFromString(self._content)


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


TreeLike: TypeAlias = Any
"""A `Tree`, or what one is made from. Not all frames are iterable in their libraries' types."""
