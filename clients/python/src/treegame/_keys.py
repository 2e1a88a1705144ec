"""Nodes by the caller's own keys, in both directions. The service knows only 64-bit ids."""

import numbers
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ._columns import Array, Column, is_empty, objects, read_column, unboxed
from ._errors import Error

Key: TypeAlias = Any
"""Anything hashable."""

MIN_INT64, MAX_INT64 = -(2**63), 2**63 - 1
# Stand-in ids start above any count or place, so that they can be told apart in a message.
FIRST_STAND_IN, STAND_IN = 3_000_000_000, r"\b3\d{9}\b"
ADDED_ROOT = "(added root)"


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
    """`plain` for every cell. The values are 64-bit integers if all can be, else objects."""
    column = values, gaps = read_column(source, field)
    if values.dtype.kind == "f" and (values == np.rint(values)).all():
        _check_exact(np.abs(values).max(initial=0), field)
        return Column(values.astype(np.int64), gaps)
    if values.dtype.kind in "ib" or (
        values.dtype.kind == "u" and values.max(initial=0) <= MAX_INT64
    ):
        return Column(values.astype(np.int64, copy=False), gaps)
    if set(map(type, column.filled())) == {str}:
        return column
    keys = [plain(cell, field) for cell in column.cells()]
    if all(key is None or type(key) is int for key in keys):
        with suppress(OverflowError):
            return Column(np.array([key or 0 for key in keys], np.int64), gaps)
    return Column(objects(keys), gaps)


class Keys:
    """Integers, which are their own ids."""

    def id(self, key: Key, field: str, reason: str = "UNKNOWN_MOVE") -> int:
        """The id of the node that `field` names."""
        found = self.find(key if type(key) is int else plain(key, field))
        if found is None:
            raise Error(reason, f"{field}: node {key!r} is not in the tree", field, key)
        return found

    def find(self, key: Key) -> int | None:
        return key if type(key) is int and MIN_INT64 <= key <= MAX_INT64 else None

    def key(self, id: int) -> Key:
        return id

    def keys(self, ids: Sequence[int] | Array) -> Array:
        return np.asarray(ids, np.int64)

    def with_root(self, ids: Array) -> tuple["Keys", int]:
        """With a node to join a forest, and its id. It wins and loses ties as in a file."""
        return self, int(np.setdiff1d(np.arange(1, len(ids) + 2), ids, assume_unique=True)[0])

    def translate(self, message: str) -> str:
        """Puts keys in place of the ids in the service's words."""
        return message


class Names(Keys):
    """Any other keys, beside their ascending `ids`, which `mention` finds in a message."""

    def __init__(self, keys: Array, ids: Array, mention: str = STAND_IN) -> None:
        self._keys, self._ids, self._mention = keys, ids, mention

    @cached_property
    def _by_key(self) -> dict[Key, int]:
        return dict(zip(self._keys.tolist(), self._ids.tolist(), strict=True))

    def find(self, key: Key) -> int | None:
        return self._by_key.get(key)

    def key(self, id: int) -> Key:
        return self._keys[self._ids.searchsorted(id)]

    def keys(self, ids: Sequence[int] | Array) -> Array:
        wanted = np.asarray(ids, np.int64)
        is_dense = int(self._ids[-1]) - int(self._ids[0]) < len(self._ids)
        keys: Array = self._keys[
            wanted - self._ids[0] if is_dense else self._ids.searchsorted(wanted)
        ]
        return keys

    def with_root(self, ids: Array) -> tuple[Keys, int]:
        if ADDED_ROOT in self._keys:
            fault = f"a node is already called {ADDED_ROOT!r}: rename it"
            raise Error("DUPLICATE_ID", fault, "tree")
        id = int(self._ids[-1]) + 1
        return Names(np.append(self._keys, ADDED_ROOT), np.append(self._ids, id)), id

    def translate(self, message: str) -> str:
        return re.sub(self._mention, lambda id: repr(self.key(int(id[0]))), message)


INTEGERS = Keys()


def numbered(*columns: Column) -> tuple[Keys, list[Column]]:
    """Columns of keys as columns of ids. Those follow the sorted keys, which break ties."""
    if all(column.values.dtype != object for column in columns):
        return INTEGERS, list(columns)
    cells = np.concatenate([column.filled() for column in columns], dtype=object)
    ranks = _ranks(cells.tolist())
    keys = np.empty(ranks.max() + 1, object)
    keys[ranks] = cells
    gaps = np.array([column.gaps for column in columns])
    ids = np.zeros(gaps.shape, np.int64)
    ids[~gaps] = ranks + FIRST_STAND_IN
    return Names(keys, np.arange(len(keys)) + FIRST_STAND_IN), list(map(Column, ids, gaps))


def few_names(keys: list[Key]) -> tuple[Keys, dict[Key, int]]:
    """As `numbered`, for a short list with no gaps. Also returns each key's id."""
    ids = {key: id for id, key in enumerate(sorted(set(keys)), FIRST_STAND_IN)}
    return Names(objects(list(ids)), np.array(list(ids.values()))), ids


def _ranks(keys: list[Key]) -> Array:
    """Each key's place among the distinct ones in order."""
    if len(keys) > 1000 and (texts := _padded(keys)) is not None:
        # Sorting by the first bytes as a number is quick, and leaves little for the second sort.
        order = texts.astype("S8").view(">u8").astype(np.uint64).argsort()
        texts = texts[order]
        finer = texts.argsort(kind="stable")
        order, texts = order[finer], texts[finer]
        places = np.zeros(len(keys), np.int64)
        places[order[1:]] = np.cumsum(texts[1:] != texts[:-1])
        return places
    try:
        ordered = sorted(set(keys))
    except TypeError:
        ordered = sorted(set(keys), key=repr)
    ranks = {key: rank for rank, key in enumerate(ordered)}
    return np.fromiter(map(ranks.get, keys), np.int64, len(keys))


def _padded(keys: list[Key]) -> Array | None:
    """Strings as UTF-8 of one width, which sorts in the same order. None if that does not suit."""
    try:
        joined = np.frombuffer("\0".join(keys).encode(), np.uint8)
    except (TypeError, UnicodeError):
        return None
    starts = np.append(0, np.flatnonzero(joined == 0) + 1)
    lengths = np.diff(starts, append=len(joined) + 1) - 1
    width = lengths.max()
    if len(starts) != len(keys) or width * len(keys) > 4 * len(joined):
        return None
    rows: Array = sliding_window_view(np.pad(joined, (0, width)), width)[starts]
    rows *= np.arange(width) < lengths[:, None]
    return rows.view(f"S{width}").ravel()
