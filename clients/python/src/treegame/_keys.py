"""Nodes by the caller's own keys, in both directions. The service knows only 64-bit ids."""

import numbers
import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ._columns import Array, Column, Values, is_empty, listed, read_column, type_name, unboxed
from ._errors import Error

Key: TypeAlias = Any
"""Anything hashable."""

MIN_INT64, MAX_INT64 = -(2**63), 2**63 - 1
# Other keys get ids above any count or row number, so that they can be found in a message.
FIRST_STAND_IN, STAND_IN = 3_000_000_000, r"\b3\d{9}\b"
ADDED_ROOT = "(added root)"
# From this many strings on, numpy sorts them faster than Python does.
MANY_STRINGS = 1000


def plain(cell: Any, field: str) -> Key:
    """A cell as a key: None where it is empty, and 3 for the 3.0 that pandas makes of it."""
    if is_empty(value := unboxed(cell)):
        return None
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float | np.floating) and float(value).is_integer():
        _check_exact(value, field)
        return int(value)
    return int(value) if isinstance(value, numbers.Integral) else value


def _check_exact(number: Any, field: str) -> None:
    """From 2**53 on, or from 2**24 in 32 bits, neighboring integers are the same float."""
    if abs(number) >= 2 ** (np.finfo(type(number)).nmant + 1):
        message = f"{field}: the float {number} may have been rounded: use integers or strings"
        raise Error("AMBIGUOUS_TREE", message, field)


def key_column(source: Any, field: str) -> Column:
    """`plain` for every cell. If the values are an array, they are 64-bit integers."""
    column = values, gaps, types = read_column(source, field)
    if isinstance(values, list):
        if types <= {int, str}:
            return column
    elif values.dtype.kind == "f":
        if (values == np.rint(values)).all():
            _check_exact(np.abs(values).max(initial=0), field)
            return Column(values.astype(np.int64), gaps, {int})
    elif values.dtype.kind != "u" or values.max(initial=0) <= MAX_INT64:
        return Column(values.astype(np.int64, copy=False), gaps, {int})
    keys = [plain(cell, field) for cell in column.cells()]
    return Column(keys, gaps, {type(key) for key in keys if key is not None})


class Keys:
    """Integers, which are their own ids."""

    def id(self, key: Key, field: str, reason: str = "UNKNOWN_MOVE") -> int:
        """The id of the node that `field` names."""
        found = self.find(key if type(key) is int else plain(key, field))
        if found is None:
            raise Error(reason, f"{field}: node {key!r} is not in the tree", field, key)
        return found

    def ids(self, nodes: Any, field: str, reason: str = "UNKNOWN_MOVE") -> list[int]:
        """The same for a collection of nodes, such as a history."""
        # A float32 must be checked for rounding before it is widened to Python's float.
        has_floats = type(nodes) is not list and "float" in type_name(nodes) and np.ndim(nodes) == 1
        keys = key_column(nodes, field).cells() if has_floats else listed(nodes, field)
        ids = []
        for place, key in enumerate(keys):
            at = f"{field}[{place}]"
            if type(key) is not int and isinstance(unboxed(key), bool | np.bool_):
                raise Error(reason, f"{at} is {key}, not a node: pass column[mask] for a mask", at)
            ids.append(self.id(key, at, reason))
        return ids

    def find(self, key: Key) -> int | None:
        return key if type(key) is int and MIN_INT64 <= key <= MAX_INT64 else None

    def key(self, id: int) -> Key:
        return id

    def column(self, ids: Sequence[int]) -> Array:
        """`key` for each id."""
        return np.array(ids, np.int64)

    def with_root(self, ids: Values) -> tuple["Keys", int]:
        """With a node to join a forest, and its id. It wins and loses ties as in a file."""
        return self, int(np.setdiff1d(np.arange(1, len(ids) + 2), ids, assume_unique=True)[0])

    def translate(self, message: str) -> str:
        """Puts keys in place of the ids in the service's words."""
        return message


class Names(Keys):
    """Any other keys, in the order of their ids, which count from `FIRST_STAND_IN` if not given.

    `mention` matches an id in one of the service's messages.
    """

    def __init__(self, keys: Values, ids: Sequence[int] = (), mention: str = STAND_IN) -> None:
        self._keys, self._mention = keys, mention
        self._ids = ids or range(FIRST_STAND_IN, FIRST_STAND_IN + len(keys))
        self._is_dense = not ids or ids[-1] - ids[0] < len(ids)
        self._by_key: dict[Key, int] = {}

    def by_key(self) -> dict[Key, int]:
        """Made when it is first needed, which for a large table is often never."""
        self._by_key = self._by_key or dict(zip(self._keys, self._ids, strict=True))
        return self._by_key

    def find(self, key: Key) -> int | None:
        return self.by_key().get(key)

    def key(self, id: int) -> Key:
        return self._keys[id - self._ids[0] if self._is_dense else bisect_left(self._ids, id)]

    def column(self, ids: Sequence[int]) -> Array:
        wanted = np.array(ids, np.int64)
        places = wanted - self._ids[0] if self._is_dense else np.searchsorted(self._ids, wanted)
        if isinstance(self._keys, list):  # `np.array` would take tuples for rows.
            self._keys = np.fromiter(self._keys, object, len(self._keys))
        return self._keys.take(places)

    def with_root(self, ids: Values) -> tuple[Keys, int]:
        if ADDED_ROOT in self._keys:
            fault = f"a node is already called {ADDED_ROOT!r}: rename it"
            raise Error("DUPLICATE_ID", fault, "tree")
        return Names([*self._keys, ADDED_ROOT]), self._ids[-1] + 1

    def translate(self, message: str) -> str:
        def named(number: re.Match[str]) -> str:
            id = int(number[0])
            return repr(self.key(id)) if id in self._ids else number[0]

        return re.sub(self._mention, named, message)


INTEGERS = Keys()


def numbered(first: Column, second: Column) -> tuple[Keys, Column, Column]:
    """Columns of keys as columns of ids. The ids follow the sorted keys, which break ties."""
    if _holds_ids(first) and _holds_ids(second):
        return INTEGERS, first, second
    cells, half = first.cells() + second.cells(), len(first.values)
    if len(cells) > MANY_STRINGS and first.types | second.types == {str}:
        for row in first.gaps + [half + row for row in second.gaps]:
            cells[row] = ""
        names, ids = _numbered_strings(cells) or _numbered_keys([it or None for it in cells])
    else:
        names, ids = _numbered_keys(cells)
    return names, Column(ids[:half], first.gaps, {int}), Column(ids[half:], second.gaps, {int})


def _holds_ids(column: Column) -> bool:
    values, gaps, types = column
    if not isinstance(values, list):
        return True
    if not types <= {int}:
        return False
    try:
        array("q", filter(None, values) if gaps else values)
    except OverflowError:
        return False
    return True


def _numbered_keys(cells: list[Key]) -> tuple[Names, Values]:
    """Also returns each cell's id."""
    distinct = set(cells) - {None}
    try:
        keys = sorted(distinct)
    except TypeError:
        keys = sorted(distinct, key=repr)
    names = Names(keys)
    return names, list(map(names.by_key().get, cells))


def _numbered_strings(strings: list[str]) -> tuple[Names, Values] | None:
    """The same by sorting rows of bytes, where "" is a gap. None if the strings do not suit."""
    if (texts := _padded(strings)) is None:
        return None
    # Sorting by the first eight bytes as a number is quick, and leaves little for the second sort.
    order = texts.astype("S8").view(">u8").astype(np.uint64).argsort()
    texts = texts.take(order)
    finer = texts.argsort(kind="stable")
    order, texts = order.take(finer), texts.take(finer)
    is_new = np.append(texts[0] != b"", texts[1:] != texts[:-1])
    ids = np.empty(len(strings), np.int64)
    ids[order] = np.cumsum(is_new) + (FIRST_STAND_IN - 1)
    return Names(np.fromiter(strings, object, len(strings))[order[is_new]]), ids


def _padded(strings: list[str]) -> Array | None:
    """UTF-8, which sorts as Python's strings do, padded with zeros to one width."""
    try:
        texts = strings if all(map(str.isascii, strings)) else list(map(str.encode, strings))
    except UnicodeError:
        return None
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    if lengths.max() > 4 * lengths.mean():
        return None
    padded = np.fromiter(texts, f"S{lengths.max()}", len(texts))
    # A string's own zeros could not be told from the padding.
    return padded if np.count_nonzero(padded.view(np.uint8)) == lengths.sum() else None
