"""Lists of nodes, such as a history, and the masks that may stand for the blocked ones."""

from typing import Any

import numpy as np

from ._beside import by_node
from ._columns import Column, is_mapping, is_unordered, listed, read_column, type_name, unboxed
from ._errors import Error
from ._keys import Keys, key_column
from ._shape import Shape

BLOCKED = "tree.blocked"


def history_ids(keys: Keys, history: Any) -> list[int]:
    if is_unordered(history) or is_mapping(history):
        fault = f"history: this {type(history).__name__} has no order: pass a list or a column"
        raise Error("UNREADABLE_TREE", fault, "history")
    return node_ids(keys, history, "history")


def node_ids(keys: Keys, nodes: Any, field: str, reason: str = "UNKNOWN_MOVE") -> list[int]:
    # As Python's floats, narrower ones would no longer show that they may have been rounded.
    is_narrow = type(nodes) is not list and "float" in type_name(nodes) and np.ndim(nodes) == 1
    ids = []
    for place, key in enumerate(
        key_column(nodes, field).cells() if is_narrow else listed(nodes, field)
    ):
        at = f"{field}[{place}]"
        if type(key) is not int and isinstance(unboxed(key), bool | np.bool_):
            raise Error(reason, f"{at} is {key}, not a node: pass column[mask] for a mask", at)
        ids.append(keys.id(key, at, reason))
    return ids


def blocked_ids(shape: Shape, blocked: Any) -> list[int]:
    """`blocked` lists nodes, or has a boolean for each row or under each key."""
    if is_mapping(blocked):
        column, nodes = read_column(list(blocked.values()), BLOCKED), list(blocked)
        if column.values.dtype == bool:
            nodes = [node for node, is_set in zip(nodes, column.values, strict=True) if is_set]
        elif _are_bits(column) and not column.filled().all():
            raise _refuse_mask("has 0 and 1, and not booleans")
    else:
        nodes = blocked if type_name(blocked) else listed(blocked, BLOCKED)
        column = read_column(nodes, BLOCKED)
        if column.values.dtype == bool and len(column.gaps):
            places, mask = by_node(shape.rows, blocked, column, BLOCKED, _refuse_mask)
            return list(shape.ids[places][mask.values].tolist())
        # As a list of nodes, it would repeat itself and be as long as the tree.
        is_long = len(column.gaps) >= (len(shape.rows.keys.gaps) if shape.rows else 0)
        if is_long and _are_bits(column) and len(set(column.filled())) < len(column.filled()):
            raise _refuse_mask("has 0 and 1, and not booleans")
    return node_ids(shape.keys, nodes, BLOCKED, "UNKNOWN_NODE")


def _are_bits(column: Column) -> bool:
    return all(cell in (0, 1) for cell in column.filled())


def _refuse_mask(fault: str) -> Error:
    return Error("AMBIGUOUS_TREE", f"the mask {fault}: list the blocked nodes instead", BLOCKED)
