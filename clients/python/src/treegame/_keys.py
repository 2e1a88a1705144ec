"""Nodes by the caller's own keys, in both directions. The service knows only 64-bit ids."""

import numbers
import re
from itertools import count
from typing import Any, TypeAlias

from ._errors import Error

Key: TypeAlias = Any
"""Anything hashable."""

MIN_INT64, MAX_INT64 = -(2**63), 2**63 - 1
# Stand-in ids start above any count or place, so that they can be told apart in a message.
FIRST_STAND_IN = 3_000_000_000
ADDED_ROOT = "(added root)"


def unboxed(value: Any) -> Any:
    """What an Arrow scalar holds. Any other value stays."""
    return value.as_py() if hasattr(value, "as_py") else value


def is_empty(value: Any) -> bool:
    """None, "", NaN and their like."""
    if isinstance(value, str):
        return not value
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA is neither equal nor unequal.
        return True


def is_flag(value: Any) -> bool:
    """Python's booleans, and numpy's."""
    return type(value).__name__ in ("bool", "bool_")


def plain(value: Any, field: str) -> Key:
    """A cell as a key: None where it is empty, and 3 for the 3.0 that pandas makes of it."""
    if value is None or type(value) is int:
        return value
    if isinstance(value, str):
        return str(value) or None
    value = unboxed(value)
    if is_empty(value):
        return None
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and float(value).is_integer():
        if abs(float(value)) >= 2**53:
            message = f"{field}: the float {value} may have been rounded: use integers or strings"
            raise Error("AMBIGUOUS_TREE", message, field)
        return int(float(value))
    return value


class Keys:
    """Integers, which are their own ids."""

    def id(self, key: Key, field: str, reason: str = "UNKNOWN_MOVE") -> int:
        """The id of the node that `field` names."""
        found = self._find(key if type(key) is int else plain(key, field))
        if found is None:
            raise Error(reason, f"{field}: node {key!r} is not in the tree", field, key)
        return found

    def column(self, keys: list[Key]) -> list[Any]:
        """The ids of keys that the tree was made from. None stays."""
        return keys

    def add_root(self, ids: set[int]) -> int:
        """The id of a node to join a forest with. It wins and loses the ties that a file's does."""
        return next(id for id in count(1) if id not in ids)

    def key(self, id: int) -> Key:
        return id

    def translate(self, message: str) -> str:
        """Puts keys in place of the ids in the service's words."""
        return message

    def _find(self, key: Key) -> int | None:
        return key if type(key) is int and MIN_INT64 <= key <= MAX_INT64 else None


class Names(Keys):
    """Any other keys. Ids follow their sorted order, so that the rows' order changes no answer."""

    def __init__(self, keys: set[Key]) -> None:
        try:
            self._keys = sorted(keys)
        except TypeError:
            self._keys = sorted(keys, key=repr)
        self._ids = {key: id for id, key in enumerate(self._keys, FIRST_STAND_IN)}

    def column(self, keys: list[Key]) -> list[Any]:
        return list(map(self._ids.get, keys))

    def add_root(self, ids: set[int]) -> int:
        if ADDED_ROOT in self._ids:
            raise Error(
                "DUPLICATE_ID", f"a node is already called {ADDED_ROOT!r}: rename it", "tree"
            )
        self._ids[ADDED_ROOT] = FIRST_STAND_IN + len(self._keys)
        self._keys.append(ADDED_ROOT)
        return self._ids[ADDED_ROOT]

    def key(self, id: int) -> Key:
        return self._keys[id - FIRST_STAND_IN]

    def translate(self, message: str) -> str:
        def name(number: re.Match[str]) -> str:
            place = int(number[0]) - FIRST_STAND_IN
            return repr(self._keys[place]) if 0 <= place < len(self._keys) else number[0]

        return re.sub(r"\d+", name, message)

    def _find(self, key: Key) -> int | None:
        return self._ids.get(key)


class Labels(Keys):
    """The keys of a file, whose ids the service has chosen."""

    def __init__(self, keys: dict[int, Key]) -> None:
        self._keys = keys
        self._ids = {key: id for id, key in keys.items()}

    def key(self, id: int) -> Key:
        return self._keys[id]

    def translate(self, message: str) -> str:
        """The tree is valid, so only a move can be at fault, as in "node 3 is blocked"."""
        return re.sub(r"(?<=node )-?\d+", lambda id: repr(self.key(int(id[0]))), message)

    def _find(self, key: Key) -> int | None:
        return self._ids.get(key)


INTEGERS = Keys()


def keys_of(*columns: list[Key]) -> Keys:
    keys = set().union(*columns)
    keys.discard(None)
    are_integers = {int}.issuperset(map(type, keys))
    if are_integers and min(keys, default=0) >= MIN_INT64 and max(keys, default=0) <= MAX_INT64:
        return INTEGERS
    return Names(keys)
