"""The usual small trees of a large batch, for which arrays would be most of the cost.

Only built-in types are read here, and only where nothing has to be converted or refused. Any other
tree is left to `read_shape` and `read_weights`, which give the same answers for these.
"""

from itertools import chain
from types import NoneType
from typing import Any, NamedTuple

from ._keys import INTEGERS, MAX_INT64, MIN_INT64, Key, Keys, few_names
from ._shape import level_order, may_mean_no_parent
from .v1 import treegame_pb2 as pb

MOST_ROWS = 1000


class Small(NamedTuple):
    keys: Keys
    ids: dict[Key, int]
    roots: list[Key]


def write_small(tree: pb.Tree, nodes: Any, weights: Any) -> Small | None:
    """Fills `tree` from a level order, pairs or a dict of parents, and a dict of whole weights."""
    if type(nodes) not in (list, dict) or len(nodes) > MOST_ROWS:
        return None
    if weights is not None and not _are_points(weights):
        return None
    if type(nodes) is dict:
        small = _write_parents(tree, nodes)
    elif is_level_order(nodes):
        small = _write_level_order(tree, nodes)
    else:
        small = _write_pairs(tree, nodes)
    if small and weights:
        if not weights.keys() <= small.ids.keys():
            return None
        for node, points in weights.items():
            tree.weights[small.ids[node]] = points
    return small


def is_level_order(nodes: Any) -> bool:
    return type(nodes) is list and set(map(type, nodes)) <= {int, NoneType}


def _write_level_order(tree: pb.Tree, cells: list[int | None]) -> Small | None:
    nodes = [cell for cell in cells if cell is not None]
    if small := _numbered(nodes):
        tree.level_order = level_order(cells)
        small.roots.append(nodes[0])
    return small


def _write_pairs(tree: pb.Tree, pairs: list[Any]) -> Small | None:
    if not set(map(type, pairs)) <= {tuple, list} or set(map(len, pairs)) != {2}:
        return None
    if small := _numbered(ends := list(chain.from_iterable(pairs))):
        ids = ends if small.keys is INTEGERS else [small.ids[end] for end in ends]
        tree.edges.sources.extend(ids[::2])
        tree.edges.targets.extend(ids[1::2])
    return small


def _write_parents(tree: pb.Tree, parents: dict[Key, Key]) -> Small | None:
    nodes = list(parents)
    above = [node if parent is None else parent for node, parent in parents.items()]
    if not (small := _numbered(nodes + above)):
        return None
    rowless = list(small.ids.keys() - nodes)
    small.roots.extend(node for node, parent in zip(nodes, above, strict=True) if node == parent)
    small.roots.extend(rowless)
    if len(small.roots) != 1 or any(may_mean_no_parent(it, above.count(it)) for it in rowless):
        return None
    tree.columns.ids.extend([small.ids[node] for node in nodes + rowless])
    tree.columns.parents.extend([small.ids[node] for node in above + rowless])
    return small


def _numbered(keys: list[Key]) -> Small | None:
    types = set(map(type, keys))
    if types == {str} and all(keys):
        return Small(*few_names(keys), [])
    if types == {int} and min(keys) >= MIN_INT64 and max(keys) <= MAX_INT64:
        return Small(INTEGERS, dict(zip(keys, keys, strict=True)), [])
    return None


def _are_points(weights: Any) -> bool:
    if type(weights) is not dict or set(map(type, weights.values())) != {int}:
        return False
    return bool(min(weights.values()) >= 0 and max(weights.values()) <= MAX_INT64)
