"""Which form of tree a Python value is. Each form is read on purpose, and no other is."""

import io
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from typing import Any

import numpy as np

from ._beside import Rows, index_of, is_counting
from ._columns import Column, columns_of, is_frame, is_iterable, is_mapping, is_unordered, listed
from ._errors import Error
from ._keys import INTEGERS, Key, Keys, key_column, numbered
from ._links import LevelOrder, Shape, Table, of_columns, of_pairs

FILE_NAME = re.compile(r"[^,]*[./][A-Za-z]\w*")
WHAT_WORKS = (
    "pass a level order as a list, pairs, a dict of parents, a frame of two columns,"
    " two columns as Tree(a, b), or a networkx graph; client.read(path) reads a file"
)


def read_shape(nodes: Any, parents: Any) -> Shape:
    if parents is not None:
        return _of_columns(nodes, nodes, parents)
    if type(nodes) is list:
        return _of_entries(nodes, nodes)
    if type(nodes) is dict or is_mapping(nodes):
        return _of_columns(None, list(nodes), list(nodes.values()))
    if isinstance(nodes, str):
        return _of_text(nodes)
    if is_graph(nodes):
        return _of_graph(nodes)
    if is_frame(nodes):
        if len(columns := columns_of(nodes)) != 2:
            fault = f"the frame has {len(columns)} columns: pass the two of links as Tree(a, b)"
            raise Error("UNREADABLE_TREE", fault, "tree")
        return _of_columns(nodes, columns[0], columns[1])
    if hasattr(nodes, "collect_schema"):
        raise Error("UNREADABLE_TREE", "a lazy frame has no rows yet: pass its collect()", "tree")
    if not is_iterable(nodes) or isinstance(nodes, io.IOBase):
        fault = f"an object of type {type(nodes).__name__} is no tree: {WHAT_WORKS}"
        raise Error("UNREADABLE_TREE", fault, "tree")
    if isinstance(nodes, np.ndarray) and nodes.shape[1:] == (2,):
        return _of_pairs(nodes, nodes[:, 0], nodes[:, 1])
    return _of_entries(nodes, listed(nodes, "tree"))


def is_graph(value: Any) -> bool:
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(value, networkx.Graph)


def level_order(ids: list[int | None]) -> str:
    return str(ids).replace("None", "null")


def _of_text(text: str) -> Shape:
    if "[" not in text and FILE_NAME.fullmatch(text):
        fault = f"a string is a level order: for a file, pass client.read({text!r:.200})"
        raise Error("INVALID_LEVEL_ORDER", fault, "tree.level_order")
    if '"' not in text or not text.lstrip().startswith("["):
        # The service refuses a number that is too long for an id.
        numbers = map(int, re.findall(r"-?\d{1,20}", text))
        return LevelOrder(INTEGERS, [id for id in numbers if INTEGERS.find(id) is not None], text)
    try:
        entries = listed(json.loads(text), "tree")
    except (Error, ValueError) as error:
        fault = f"a level order with names must be a JSON list: {error}"
        raise Error("INVALID_LEVEL_ORDER", fault, "tree.level_order") from None
    return _of_entries(entries, entries)


def _of_entries(source: Any, entries: list[Any]) -> Shape:
    """Pairs may come from any iterable, and a level order only from what has an order."""
    if entries and _is_row(entries[0]):
        return _of_pairs(source, *_unzipped(entries))
    if source is not entries:
        is_column = any(hasattr(source, name) for name in ("tolist", "to_list", "to_pylist"))
        if not is_column and not isinstance(source, Sequence | Iterator | ValuesView):
            fault = f"this {type(source).__name__} of single nodes is no tree: {WHAT_WORKS}"
            raise Error("UNREADABLE_TREE", fault, "tree")
        if (index := index_of(source)) is not None and not is_counting(index):
            hint = "use to_dict() for parents, tolist() for a level order"
            raise Error("AMBIGUOUS_TREE", f"a series with its own index: {hint}", "tree")
        entries = source if is_column else entries
    column = key_column(entries, "tree")
    if str in column.types:
        column = key_column([None if key == "null" else key for key in column.cells()], "tree")
    keys, ids, _ = numbered(column, Column([], [], set()))
    nodes = ids.without(ids.gaps).values
    return LevelOrder(keys, nodes, level_order(ids.cells()), Rows(column, source))


def _of_columns(source: Any, nodes: Any, parents: Any) -> Shape:
    rows = Rows(first := key_column(nodes, "nodes"), source)
    second = key_column(rows.aligned(parents, "parents"), "parents")
    if len(first.values) != len(second.values):
        fault = f"the columns have {len(first.values)} and {len(second.values)} rows"
        raise Error("UNEQUAL_COLUMNS", fault, "tree.columns")
    if index_of(parents) is not None and index_of(source) is None:
        rows = Rows(first, parents)  # Weights and masks may still share the parents' index.
    return of_columns(*_numbered(first, second), rows)


def _of_pairs(source: Any, firsts: Any, seconds: Any) -> Shape:
    column = key_column(firsts, "tree")
    rows = None if is_unordered(source) else Rows(column, source)
    return of_pairs(*_numbered(column, key_column(seconds, "tree")), rows)


def _of_graph(graph: Any) -> Shape:
    """The ids are in the order of `graph.nodes`."""
    nodes = list(graph)
    if (column := key_column(nodes, "tree")).gaps:
        fault = f"the graph's node {nodes[column.gaps[0]]!r} is empty: remove or rename it"
        raise Error("UNREADABLE_TREE", fault, "tree")
    if graph.is_directed():
        for upward in (graph.reverse(copy=False), graph):
            above = [neighbors for _, neighbors in upward.adjacency()]
            if max(map(len, above), default=0) <= 1:
                parents = key_column([next(iter(it), None) for it in above], "tree")
                return Table(*numbered(column, parents), None)
    # Each node has a row of its own, so that one with no edge is not lost.
    sources, targets = _unzipped(list(graph.edges()))
    ends = key_column(nodes + sources, "tree"), key_column([None] * len(nodes) + targets, "tree")
    return of_pairs(*numbered(*ends), None)


def _numbered(first: Column, second: Column) -> tuple[Keys, Column, Column]:
    """Refuses columns that spell the same node as "1" and as 1."""
    if {int, str} <= first.types | second.types:
        keys = {*first.cells(), *second.cells()}
        if both := [key for key in keys if type(key) is int and str(key) in keys]:
            fault = f"node {min(both)} is an integer in one place and a string in another"
            raise Error("AMBIGUOUS_TREE", f"{fault}: give all nodes one type", "tree")
    return numbered(first, second)


def _is_row(entry: Any) -> bool:
    return hasattr(entry, "__len__") and not isinstance(entry, (str, bytes))


def _unzipped(pairs: list[Any]) -> tuple[list[Key], list[Key]]:
    for place, pair in enumerate(pairs):
        # Iterating over a record such as {"id": 2, "parent": 1} gives its field names.
        is_row = type(pair) is tuple or (_is_row(pair) and not isinstance(pair, Mapping))
        if not is_row or len(pair) != 2:
            fault = f"row {place} is {pair!r:.60}, not a pair; pass two columns as Tree(a, b)"
            raise Error("UNREADABLE_TREE", fault, "tree.edges")
    return [first for first, _ in pairs], [second for _, second in pairs]
