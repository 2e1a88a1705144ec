"""A tree as Python programs hold it, turned into the service's message. The service checks it."""

import json
from collections.abc import Iterable, Mapping
from types import NoneType
from typing import Any, TypeAlias

from ._errors import Error
from ._keys import INTEGERS, MAX_INT64, Key, Keys, keys_of, plain
from .v1 import treegame_pb2 as pb

PLAIN_TYPES = frozenset({int, NoneType})


class Tree:
    """A tree, converted once for any number of questions.

        Tree([1, 2, 3, None, 4])                # LeetCode's level order, or its text
        Tree([("ann", "bo"), ("bo", "cy")])     # pairs, either way round
        Tree(frame.employee, frame.manager)     # two columns

    Pairs may also be a dict of parents, or an array or data frame of two columns. An empty cell
    (None, NaN or "") is a gap in a level order, and no link in a pair, as for the root's parent.
    In a dict, a data frame or two columns, the root may also be its own parent.

    `weights` are the nodes' points: a dict, or a column beside the first one. A node that has
    none is worth 1. Nobody may claim or cross the `blocked` nodes.
    """

    __slots__ = ("_content", "_keys")
    _content: str | bytes
    """A level order, or else the encoded message."""
    _keys: Keys

    def __init__(
        self,
        nodes: str | Iterable[Any],
        parents: Iterable[Key] | None = None,
        *,
        weights: Mapping[Key, Any] | Iterable[Any] | None = None,
        blocked: Iterable[Key] | None = None,
    ) -> None:
        is_bare = parents is None and weights is None and blocked is None
        # The usual tree of a large batch, where making a message would double its cost.
        if is_bare and type(nodes) is list and PLAIN_TYPES.issuperset(map(type, nodes)):
            self._content, self._keys = _level_order(nodes), INTEGERS
            return
        message = pb.Tree()
        keys, first_column = _fill_shape(message, nodes, parents)
        if weights is not None:
            _fill_weights(message, keys, _weights_by_key(weights, nodes, first_column))
        if blocked is not None:
            message.blocked.extend(keys.ids(blocked, "tree.blocked", "UNKNOWN_NODE"))
        self._content, self._keys = message.SerializeToString(), keys

    def _fill(self, message: pb.Tree) -> None:
        if isinstance(self._content, str):
            message.level_order = self._content
        else:
            message.MergeFromString(self._content)


TreeLike: TypeAlias = Tree | str | Iterable[Any]


def _fill_shape(message: pb.Tree, nodes: Any, parents: Any) -> tuple[Keys, list[Key]]:
    """Returns the keys, and the first column."""
    if parents is not None:
        return _fill_edges(message, _listed(nodes), _listed(parents), is_table=True)
    if isinstance(nodes, str) and '"' not in nodes:
        message.level_order = nodes
        return INTEGERS, []
    entries = _listed(nodes) if not isinstance(nodes, str) else _loaded(nodes)
    if entries and _is_row(entries[0]):
        is_table = isinstance(nodes, dict) or hasattr(nodes, "itertuples")
        return _fill_edges(message, *_unzipped(entries), is_table=is_table)
    if (labels := _labels(nodes)) and labels != list(range(len(labels))):
        fault = "a series with its own index: use to_dict() for parents, tolist() for a level order"
        raise Error("AMBIGUOUS_TREE", fault, "tree")
    column = [None if key == "null" else key for key in _column(entries)]
    keys = keys_of(column)
    message.level_order = _level_order(keys.column(column))
    return keys, column


def _level_order(ids: list[int | None]) -> str:
    return str(ids).replace("None", "null")


def _fill_edges(
    message: pb.Tree, first: list[Any], second: list[Any], *, is_table: bool
) -> tuple[Keys, list[Key]]:
    if len(first) != len(second):
        fault = f"the columns have {len(first)} and {len(second)} rows"
        raise Error("UNEQUAL_EDGE_ARRAYS", fault, "tree.edges")
    first, second = _column(first), _column(second)
    if is_table:
        second = _parents(first, second)
    keys = keys_of(first, second)
    if keys is not INTEGERS:
        _check_types(first, second)
    sources, targets, unpaired = _links(keys.column(first), keys.column(second))
    if not sources:
        message.nodes.extend(pb.Node(id=id) for id in sorted(unpaired))
    elif unpaired and (alone := unpaired.difference(sources, targets)):
        # A list of edges would leave it out, and the answer would be about another tree.
        fault = f"node {keys.key(min(alone))!r} is linked to no other"
        raise Error("DISCONNECTED", fault, "tree.edges")
    else:
        message.edges.sources.extend(sources)
        message.edges.targets.extend(targets)
    return keys, first


def _parents(nodes: list[Key], parents: list[Key]) -> list[Key]:
    """The second column, with None for the root's parent, if the first has a row for each node."""
    rows = set(nodes)
    if len(rows) < len(nodes) or None in rows or None in parents:
        return parents
    for mark in (0, "0", -1, "-1"):
        children = 0 if mark in rows else parents.count(mark)
        # Several rows under 0 make it the root, as in the service's tables.
        if children == 1 or (children and mark in (-1, "-1")):
            fault = (
                f'the parent {mark!r} has no row: if it means "no parent", put None in its place;'
                " if it is a node, give it a row or pass pairs, as in Tree(zip(a, b))"
            )
            raise Error("AMBIGUOUS_TREE", fault, "tree.edges")
    return [None if key == node else key for node, key in zip(nodes, parents, strict=True)]


def _check_types(first: list[Key], second: list[Key]) -> None:
    """Refuses columns that spell the same node as "1" and as 1."""
    types = {frozenset(map(type, column)) - {NoneType} for column in (first, second)}
    if types == {frozenset({str}), frozenset({int})} and (
        both := set(map(str, first)).intersection(map(str, second)) - {"None"}
    ):
        fault = f"one column has strings and the other integers, and {min(both)} is in both"
        raise Error("AMBIGUOUS_TREE", f"{fault}: give them the same type", "tree.edges")


def _links(first: list[Any], second: list[Any]) -> tuple[list[int], list[int], set[int]]:
    """The two ends of the whole rows, and the ids in the rows that have only one."""
    if None not in first and None not in second:
        return first, second, set()
    sources, targets, unpaired = [], [], set()
    for source, target in zip(first, second, strict=True):
        if source is None or target is None:
            unpaired.update({source, target} - {None})
        else:
            sources.append(source)
            targets.append(target)
    return sources, targets, unpaired


def _listed(values: Any) -> list[Any]:
    if type(values) is list:
        return values
    if isinstance(values, str | bytes):
        raise TypeError(f"expected a list or a column, not {values[:40]!r}")
    if isinstance(values, dict):
        return list(values.items())
    if hasattr(values, "itertuples"):  # Iterating over a data frame gives its header.
        return list(values.itertuples(index=False, name=None))
    return list(values.tolist() if hasattr(values, "tolist") else values)


def _loaded(text: str) -> list[Any]:
    try:
        return _listed(json.loads(text))
    except (TypeError, ValueError) as error:
        fault = f"a level order with names must be a JSON list: {error}"
        raise Error("INVALID_LEVEL_ORDER", fault, "tree.level_order") from None


def _is_row(entry: Any) -> bool:
    return hasattr(entry, "__len__") and not isinstance(entry, (str, bytes))


def _unzipped(pairs: list[Any]) -> tuple[list[Any], list[Any]]:
    for place, pair in enumerate(pairs):
        is_sequence = type(pair) is tuple or (_is_row(pair) and not isinstance(pair, dict))
        if not is_sequence or len(pair) != 2:
            fault = f"row {place} is {pair!r:.60}, not a pair; pass two columns as Tree(a, b)"
            raise Error("UNREADABLE_TREE", fault, "tree.edges")
    return [first for first, _ in pairs], [second for _, second in pairs]


def _column(cells: list[Any]) -> list[Key]:
    if PLAIN_TYPES.issuperset(map(type, cells)):
        return cells
    try:
        hash(tuple(cells))
    except TypeError as error:
        fault = f"a cell must be one node ({error}): a dict must map each node to its parent"
        raise Error("UNREADABLE_TREE", fault, "tree") from None
    return [plain(cell, "tree") for cell in cells]


def _weights_by_key(weights: Any, nodes: Any, first_column: list[Key]) -> Mapping[Key, Any]:
    if isinstance(weights, Mapping):
        return weights
    cells = _listed(weights)
    rows = zip(first_column, cells, strict=False)
    weighed = [(key, cell) for key, cell in rows if key is not None or plain(cell, "tree.weights")]
    by_key = dict(weighed)
    if len(cells) != len(first_column) or len(by_key) != len(weighed) or None in by_key:
        fault = "a column of weights needs a column beside it that has each node once: use a dict"
        raise Error("INVALID_WEIGHT", fault, "tree.weights")
    # A series has labels too. Unless they are those of the nodes' rows, they may be meant as keys.
    labels = _labels(weights)
    if labels not in (first_column, _labels(nodes)) and set(labels) == set(first_column):
        fault = "weights could go by the series' index or by row: use its to_dict() or tolist()"
        raise Error("AMBIGUOUS_TREE", fault, "tree.weights")
    return by_key


def _labels(column: Any) -> list[Key]:
    index: Any = getattr(column, "index", None)
    return list(index.tolist()) if hasattr(index, "tolist") else []


def _fill_weights(message: pb.Tree, keys: Keys, weights: Mapping[Key, Any]) -> None:
    for key, cell in weights.items():
        weight = plain(cell, "tree.weights")
        if weight is None:
            continue
        if type(weight) is not int or not 0 <= weight <= MAX_INT64:
            fault = f"node {key!r} weighs {cell!r}, not a whole number from 0 to 2**63 - 1"
            raise Error("INVALID_WEIGHT", fault, "tree.weights")
        message.weights[keys.id(key, "tree.weights", "UNKNOWN_NODE")] = weight
