"""Nodes and links as Python programs hold them. Each kind is read on purpose, and no other is."""

import io
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass
from types import NoneType
from typing import Any

from ._columns import (
    Rows,
    in_order,
    is_frame,
    is_iterable,
    is_mapping,
    is_unordered,
    labels_of,
    listed,
    rows_of,
)
from ._errors import FOREST_HINT, Error
from ._keys import INTEGERS, Key, Keys, keys_of, plain
from ._links import Links
from .v1 import treegame_pb2 as pb

PLAIN_TYPES = frozenset({int, NoneType})
FILE_NAME = re.compile(r"[^,]*[./][A-Za-z]\w*")
WHAT_WORKS = (
    "pass a level order as a list, pairs, a dict of parents, a frame of two columns,"
    " two columns as Tree(a, b), or a networkx graph; client.read(path) reads a file"
)


@dataclass(slots=True)
class Shape:
    message: pb.Tree
    keys: Keys
    rows: Rows
    root: int | None = None
    """Known where the message does not show it."""
    added_root: int | None = None


def read_shape(nodes: Any, parents: Any, joins_roots: bool) -> Shape:
    if parents is not None:
        first = _keys_in(in_order(nodes, "nodes"))
        rows = Rows(first, nodes)
        second = rows.aligned(parents, _keys_in(in_order(parents, "parents")), "parents")
        return _of_columns(rows, _parents(first, second), joins_roots)
    if type(nodes) is list:
        return _of_entries(nodes, nodes, joins_roots)
    if isinstance(nodes, str):
        return _of_text(nodes, joins_roots)
    if is_graph(nodes):
        return _of_graph(nodes, joins_roots)
    if is_frame(nodes) or is_mapping(nodes):
        first, second = _unzipped(rows_of(nodes) if is_frame(nodes) else list(nodes.items()))
        return _of_columns(Rows(first, nodes), _parents(first, second), joins_roots)
    if hasattr(nodes, "collect_schema"):
        raise Error("UNREADABLE_TREE", "a lazy frame has no rows yet: pass its collect()", "tree")
    if not is_iterable(nodes) or isinstance(nodes, io.IOBase):
        fault = f"an object of type {type(nodes).__name__} is no tree: {WHAT_WORKS}"
        raise Error("UNREADABLE_TREE", fault, "tree")
    return _of_entries(nodes, listed(nodes, "tree"), joins_roots)


def is_graph(value: Any) -> bool:
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(value, networkx.Graph)


def level_order(ids: list[int | None]) -> str:
    return str(ids).replace("None", "null")


def ids_in(message: pb.Tree) -> list[int]:
    """Each node, with the root first where the message shows it."""
    if message.HasField("edges"):
        links = Links(list(message.edges.sources), list(message.edges.targets), set())
        roots = links.roots()
        return roots + list(links.nodes().difference(roots))
    if message.nodes:
        return [node.id for node in sorted(message.nodes, key=lambda it: it.HasField("parent"))]
    return [int(word) for word in re.findall(r"-?\d+", message.level_order)]


def _of_text(text: str, joins_roots: bool) -> Shape:
    if "[" not in text and FILE_NAME.fullmatch(text):
        fault = f"a string is a level order: for a file, pass client.read({text!r:.200})"
        raise Error("INVALID_LEVEL_ORDER", fault, "tree.level_order")
    if '"' not in text:
        return Shape(pb.Tree(level_order=text), INTEGERS, Rows([]))
    try:
        loaded = json.loads(text)
        entries = list(loaded.items()) if is_mapping(loaded) else listed(loaded, "tree")
    except (Error, ValueError) as error:
        fault = f"a level order with names must be a JSON list: {error}"
        raise Error("INVALID_LEVEL_ORDER", fault, "tree.level_order") from None
    return _of_entries(entries, entries, joins_roots)


def _of_entries(source: Any, entries: list[Any], joins_roots: bool) -> Shape:
    """Pairs may come from any iterable, and a level order only from what has an order."""
    if entries and _is_row(entries[0]):
        first, second = _unzipped(entries)
        shape = _of_columns(Rows(first, source), second, joins_roots)
        if is_unordered(source):
            shape.rows = Rows([])
        return shape
    if not _has_order(source):
        fault = f"this {type(source).__name__} of single nodes is no tree: {WHAT_WORKS}"
        raise Error("UNREADABLE_TREE", fault, "tree")
    if (labels := labels_of(source)) and labels != list(range(len(labels))):
        fault = "a series with its own index: use to_dict() for parents, tolist() for a level order"
        raise Error("AMBIGUOUS_TREE", fault, "tree")
    column = [None if key == "null" else key for key in _keys_in(entries)]
    keys = keys_of(column)
    return Shape(pb.Tree(level_order=level_order(keys.column(column))), keys, Rows(column, source))


def _has_order(source: Any) -> bool:
    is_column = any(hasattr(source, name) for name in ("tolist", "to_list", "to_pylist"))
    return is_column or isinstance(source, Sequence | Iterator | ValuesView)


def _of_graph(graph: Any, joins_roots: bool) -> Shape:
    nodes = _keys_in(list(graph))
    if None in nodes:
        fault = f"the graph's node {list(graph)[nodes.index(None)]!r} is empty: remove or rename it"
        raise Error("UNREADABLE_TREE", fault, "tree")
    keys = keys_of(nodes)
    parents, children = map(keys.column, _unzipped(list(graph.edges())))
    links = Links(children, parents, set(keys.column(nodes)).difference(parents, children))
    if not graph.is_directed():
        links.unpaired.update(links.lowest_of_each_tree())
    return _of_links(links, keys, Rows([]), joins_roots)


def _of_columns(rows: Rows, second: list[Key], joins_roots: bool) -> Shape:
    first = rows.keys
    keys = keys_of(first, second)
    if keys is not INTEGERS:
        _check_types(first, second)
    links = Links.of_columns(keys.column(first), keys.column(second))
    return _of_links(links, keys, rows, joins_roots)


def _of_links(links: Links, keys: Keys, rows: Rows, joins_roots: bool) -> Shape:
    shape = Shape(pb.Tree(), keys, rows)
    if joins_roots and len(roots := links.roots()) > 1:
        added = shape.added_root = keys.add_root(links.nodes())
        links = Links(links.sources + roots, links.targets + [added] * len(roots), {added})
    if not links.sources:
        shape.message.nodes.extend(pb.Node(id=id) for id in sorted(links.unpaired))
        return shape
    if links.unpaired:
        # A list of edges would leave it out, and the answer would be about another tree.
        if alone := links.unpaired.difference(links.sources, links.targets):
            fault = f"node {keys.key(min(alone))!r} is linked to no other; {FOREST_HINT}"
            raise Error("DISCONNECTED", fault, "tree.edges")
        shape.root = min(links.unpaired)
    shape.message.edges.sources.extend(links.sources)
    shape.message.edges.targets.extend(links.targets)
    return shape


def _parents(nodes: list[Key], parents: list[Key]) -> list[Key]:
    """The second column, with None for the root's parent, if the first has a row for each node."""
    if len(nodes) != len(parents):
        fault = f"the columns have {len(nodes)} and {len(parents)} rows"
        raise Error("UNEQUAL_EDGE_ARRAYS", fault, "tree.edges")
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


def _is_row(entry: Any) -> bool:
    return hasattr(entry, "__len__") and not isinstance(entry, (str, bytes))


def _is_pair(entry: Any) -> bool:
    """Iterating over a record such as {"id": 2, "parent": 1} gives its field names."""
    return _is_row(entry) and not isinstance(entry, Mapping) and len(entry) == 2


def _unzipped(pairs: list[Any]) -> tuple[list[Key], list[Key]]:
    for place, pair in enumerate(pairs):
        if not (len(pair) == 2 if type(pair) is tuple else _is_pair(pair)):
            fault = f"row {place} is {pair!r:.60}, not a pair; pass two columns as Tree(a, b)"
            raise Error("UNREADABLE_TREE", fault, "tree.edges")
    return _keys_in([first for first, _ in pairs]), _keys_in([second for _, second in pairs])


def _keys_in(cells: list[Any]) -> list[Key]:
    if PLAIN_TYPES.issuperset(map(type, cells)):
        return cells
    try:
        hash(tuple(cells))
    except TypeError as error:
        fault = f"a cell must be one node ({error}): a dict must map each node to its parent"
        raise Error("UNREADABLE_TREE", fault, "tree") from None
    return [plain(cell, "tree") for cell in cells]
