"""Lists of nodes, such as a history, and the masks that may stand for the blocked ones."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from ._columns import Rows, in_order, is_mapping, listed
from ._errors import Error
from ._keys import Key, Keys, is_empty, is_flag, plain, unboxed

BLOCKED = "tree.blocked"


def history_ids(keys: Keys, history: Any) -> list[int]:
    return _ids(keys, in_order(history, "history"), "history", "UNKNOWN_MOVE")


def candidate_ids(keys: Keys, candidates: Any) -> list[int]:
    return _ids(keys, listed(candidates, "candidates"), "candidates", "UNKNOWN_MOVE")


def blocked_ids(keys: Keys, blocked: Any, rows: Rows) -> list[int]:
    """`blocked` lists nodes, or has a boolean for each row or under each key."""
    nodes = _blocked_keys(blocked) if is_mapping(blocked) else _blocked_in_column(blocked, rows)
    return _ids(keys, nodes, BLOCKED, "UNKNOWN_NODE")


def _blocked_keys(blocked: Mapping[Key, Any]) -> list[Key]:
    cells = _filled(blocked.values())
    if cells and all(map(is_flag, cells)):
        return _flagged(blocked)
    if _are_bits(cells) and 0 in cells:
        raise _refuse_mask("has 0 and 1, and not booleans")
    return list(blocked)


def _blocked_in_column(blocked: Any, rows: Rows) -> list[Key]:
    column = listed(blocked, BLOCKED)
    for cell in column:
        if not isinstance(cell, Hashable):
            fault = f"{BLOCKED} holds {cell!r:.40}, not a node: pass the nodes, or the mask itself"
            raise Error("UNREADABLE_TREE", fault, BLOCKED)
    cells = _filled(column)
    if cells and all(map(is_flag, cells)):
        return _flagged(rows.by_key(blocked, column, BLOCKED, _refuse_mask))
    # As a list of nodes, it would repeat itself and be as long as the tree.
    if _are_bits(cells) and len(set(cells)) < len(cells) and len(column) >= len(rows.keys):
        raise _refuse_mask("has 0 and 1, and not booleans")
    return column


def _filled(cells: Iterable[Any]) -> list[Any]:
    return [cell for cell in map(unboxed, cells) if not is_empty(cell)]


def _flagged(mask: Mapping[Key, Any]) -> list[Key]:
    return [key for key, cell in mask.items() if plain(cell, BLOCKED)]


def _are_bits(cells: list[Any]) -> bool:
    return all(cell in (0, 1) for cell in cells)


def _refuse_mask(fault: str) -> Error:
    return Error("AMBIGUOUS_TREE", f"the mask {fault}: list the blocked nodes instead", BLOCKED)


def _ids(keys: Keys, nodes: list[Key], field: str, reason: str) -> list[int]:
    ids = []
    for place, key in enumerate(nodes):
        at = f"{field}[{place}]"
        if type(key) is not int and is_flag(unboxed(key)):
            raise Error(reason, f"{at} is {key}, not a node: pass column[mask] for a mask", at)
        ids.append(keys.id(key, at, reason))
    return ids
