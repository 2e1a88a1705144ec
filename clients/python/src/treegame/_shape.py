"""Nodes and links as Python programs hold them. Each kind is read on purpose, and no other is."""

import io
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ._beside import Rows, index_of, is_counting
from ._columns import (
    Array,
    Column,
    columns_of,
    is_frame,
    is_iterable,
    is_mapping,
    is_unordered,
    listed,
)
from ._errors import FOREST_HINT, Error
from ._keys import INTEGERS, Key, Keys, key_column, numbered
from ._links import Links
from .v1 import treegame_pb2 as pb

FILE_NAME = re.compile(r"[^,]*[./][A-Za-z]\w*")
WHAT_WORKS = (
    "pass a level order as a list, pairs, a dict of parents, a frame of two columns,"
    " two columns as Tree(a, b), or a networkx graph; client.read(path) reads a file"
)


@dataclass(slots=True)
class Shape:
    keys: Keys
    ids: Array
    """Each node, and last of all an added root."""
    parents: Array | None = None
    """Beside `ids`, where the links are sent as columns and so are not in `message`."""
    message: pb.Tree = field(default_factory=pb.Tree)
    rows: Rows | None = None
    added_root: int | None = None


def read_shape(nodes: Any, parents: Any, joins_roots: bool) -> Shape:
    if parents is not None:
        return _of_table(nodes, nodes, parents, joins_roots)
    if isinstance(nodes, str):
        return _of_text(nodes, joins_roots)
    if is_graph(nodes):
        return _of_graph(nodes, joins_roots)
    if is_mapping(nodes):
        return _of_table(None, list(nodes), list(nodes.values()), joins_roots)
    if is_frame(nodes):
        if len(columns := columns_of(nodes)) != 2:
            fault = f"the frame has {len(columns)} columns: pass the two of links as Tree(a, b)"
            raise Error("UNREADABLE_TREE", fault, "tree")
        return _of_table(nodes, columns[0], columns[1], joins_roots)
    if hasattr(nodes, "collect_schema"):
        raise Error("UNREADABLE_TREE", "a lazy frame has no rows yet: pass its collect()", "tree")
    if not is_iterable(nodes) or isinstance(nodes, io.IOBase):
        fault = f"an object of type {type(nodes).__name__} is no tree: {WHAT_WORKS}"
        raise Error("UNREADABLE_TREE", fault, "tree")
    if isinstance(nodes, np.ndarray) and nodes.shape[1:] == (2,):
        return _of_pairs(nodes, nodes[:, 0], nodes[:, 1], joins_roots)
    return _of_entries(nodes, listed(nodes, "tree"), joins_roots)


def is_graph(value: Any) -> bool:
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(value, networkx.Graph)


def level_order(ids: list[int | None]) -> str:
    return str(ids).replace("None", "null")


def ids_in(level_order: str) -> Array:
    """The service refuses a number that is too long for an id."""
    numbers = map(int, re.findall(r"-?\d{1,20}", level_order))
    return np.array([id for id in numbers if INTEGERS.find(id) is not None], np.int64)


def _of_text(text: str, joins_roots: bool) -> Shape:
    if "[" not in text and FILE_NAME.fullmatch(text):
        fault = f"a string is a level order: for a file, pass client.read({text!r:.200})"
        raise Error("INVALID_LEVEL_ORDER", fault, "tree.level_order")
    if '"' not in text or not text.lstrip().startswith("["):
        return Shape(INTEGERS, ids_in(text), message=pb.Tree(level_order=text))
    try:
        entries = listed(json.loads(text), "tree")
    except (Error, ValueError) as error:
        fault = f"a level order with names must be a JSON list: {error}"
        raise Error("INVALID_LEVEL_ORDER", fault, "tree.level_order") from None
    return _of_entries(entries, entries, joins_roots)


def _of_entries(source: Any, entries: list[Any], joins_roots: bool) -> Shape:
    """Pairs may come from any iterable, and a level order only from what has an order."""
    if entries and _is_row(entries[0]):
        return _of_pairs(source, *_unzipped(entries), joins_roots)
    is_column = any(hasattr(source, name) for name in ("tolist", "to_list", "to_pylist"))
    if not is_column and not isinstance(source, Sequence | Iterator | ValuesView):
        fault = f"this {type(source).__name__} of single nodes is no tree: {WHAT_WORKS}"
        raise Error("UNREADABLE_TREE", fault, "tree")
    if (index := index_of(source)) is not None and not is_counting(index):
        fault = "a series with its own index: use to_dict() for parents, tolist() for a level order"
        raise Error("AMBIGUOUS_TREE", fault, "tree")
    column = key_column(source if is_column else entries, "tree")
    if column.values.dtype == object:
        column = key_column([None if key == "null" else key for key in column.cells()], "tree")
    keys, [ids] = numbered(column)
    message = pb.Tree(level_order=level_order(ids.cells()))
    return Shape(keys, ids.filled(), message=message, rows=Rows(column, source, slice(None)))


def _of_table(source: Any, nodes: Any, parents: Any, joins_roots: bool) -> Shape:
    """Two columns, of which either may be the parents. The root may be its own."""
    rows, second = Rows(key_column(nodes, "nodes"), source), key_column(parents, "parents")
    if len(rows.keys.gaps) != len(second.gaps):
        fault = f"the columns have {len(rows.keys.gaps)} and {len(second.gaps)} rows"
        raise Error("UNEQUAL_COLUMNS", fault, "tree.columns")
    keys, (first, second) = _numbered(rows.keys, rows.aligned(parents, second, "parents"))
    is_root = second.gaps | ((first.values == second.values) & ~first.gaps)
    if not joins_roots and not first.gaps.any() and np.count_nonzero(is_root) == 1:
        # A row for each node, which the service checks.
        above = np.where(is_root, first.values, second.values)
        return Shape(keys, first.values, above, rows=rows._replace(places=slice(None)))
    links = Links.of(first, Column(second.values, is_root))
    shape = _of_links(keys, links, "directed", joins_roots, rows)
    if shape.rows and shape.rows.places is not None and not (first.gaps | second.gaps).any():
        _check_marks(keys, links)
    return shape


def _of_pairs(source: Any, firsts: Any, seconds: Any, joins_roots: bool) -> Shape:
    column = key_column(firsts, "tree")
    keys, ends = _numbered(column, key_column(seconds, "tree"))
    rows = None if is_unordered(source) else Rows(column, source)
    return _of_links(keys, Links.of(*ends), "pairs", joins_roots, rows)


def _of_graph(graph: Any, joins_roots: bool) -> Shape:
    if (gaps := key_column(list(graph), "tree").gaps).any():
        fault = f"the graph's node {list(graph)[gaps.argmax()]!r} is empty: remove or rename it"
        raise Error("UNREADABLE_TREE", fault, "tree")
    parents, children = _unzipped(list(graph.edges()))
    alone = list(set(graph).difference(parents, children))
    columns = [children + alone, parents + [None] * len(alone)]
    keys, ends = numbered(*(key_column(column, "tree") for column in columns))
    kind: Any = "directed" if graph.is_directed() else "undirected"
    return _of_links(keys, Links.of(*ends), kind, joins_roots, None)


def _of_links(
    keys: Keys,
    links: Links,
    kind: Literal["directed", "pairs", "undirected"],
    joins_roots: bool,
    rows: Rows | None,
) -> Shape:
    """Pairs are sent with no direction, but the way they lead shows the roots of a forest."""
    ids, listed, sources, targets, _ = links
    if rows and np.bincount(listed).max(initial=0) <= 1:
        rows = rows._replace(places=listed)
    shape = Shape(keys, ids, rows=rows)
    parents = None if kind == "undirected" and len(sources) else links.parents()
    if joins_roots:
        places = np.arange(len(ids))
        roots = links.lowest_of_each_tree() if parents is None else places[parents == places]
        if len(roots) > 1:
            shape.keys, shape.added_root = keys.with_root(ids)
            shape.ids = np.append(ids, shape.added_root)
            sources = np.append(sources, roots)
            targets = np.append(targets, np.full(len(roots), len(ids)))
            if parents is not None:
                parents = np.append(np.where(parents == places, len(ids), parents), len(ids))
    if parents is not None and (kind == "directed" or not len(sources)):
        shape.parents = shape.ids[parents]
        return shape
    # A list of edges would leave such a node out, and the answer would be about another tree.
    if not (degrees := np.bincount(np.append(sources, targets), minlength=len(ids))).all():
        fault = f"node {keys.key(int(ids[degrees.argmin()]))!r} is linked to no other"
        raise Error("DISCONNECTED", f"{fault}; {FOREST_HINT}", "tree.edges")
    shape.message.edges.sources.extend(shape.ids[sources].tolist())
    shape.message.edges.targets.extend(shape.ids[targets].tolist())
    return shape


def may_mean_no_parent(key: Key, children: int) -> bool:
    """For a parent that has no row. As in a file, 0 over several rows is the root."""
    return key in (-1, "-1") or (key in (0, "0") and children == 1)


def _check_marks(keys: Keys, links: Links) -> None:
    counts = np.bincount(links.targets, minlength=len(links.ids))
    counts[links.listed] = 0
    for key, children in zip(
        keys.keys(links.ids[counts > 0]).tolist(), counts[counts > 0], strict=True
    ):
        if may_mean_no_parent(key, children):
            fault = (
                f'the parent {key!r} has no row: if it means "no parent", put None in its place;'
                " if it is a node, give it a row or pass pairs, as in Tree(zip(a, b))"
            )
            raise Error("AMBIGUOUS_TREE", fault, "parents")


def _numbered(first: Column, second: Column) -> tuple[Keys, list[Column]]:
    """Refuses columns that spell the same node as "1" and as 1."""
    for numbers, texts in [(first, second), (second, first)]:
        is_mixed = numbers.values.dtype != object and texts.values.dtype == object
        if is_mixed and (both := set(map(str, numbers.filled())).intersection(texts.values)):
            fault = f"one column has strings and the other integers, and {min(both)} is in both"
            raise Error("AMBIGUOUS_TREE", f"{fault}: give them the same type", "tree")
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
