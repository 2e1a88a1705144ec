"""The columns and frames of numpy, pandas, polars and Arrow as lists, without importing those."""

import struct
from collections import Counter
from collections.abc import Callable, Mapping, Set
from enum import Enum, auto
from typing import Any

from ._errors import Error
from ._keys import Key, plain

# Types as the libraries name them, and as `struct` does. Arrow's `float` has 32 bits.
NARROW_FLOATS = {"float32": "f", "float": "f", "float16": "e", "halffloat": "e"}


def is_frame(value: Any) -> bool:
    """Iterating over one gives its header or its columns, and not its rows."""
    return any(hasattr(value, name) for name in ("itertuples", "iter_rows", "itercolumns"))


def is_mapping(value: Any) -> bool:
    """networkx's `graph.edges` is a mapping too, but stands for the set of its keys."""
    return isinstance(value, Mapping) and not isinstance(value, Set)


def is_unordered(value: Any) -> bool:
    return isinstance(value, set | frozenset)


def is_iterable(value: Any) -> bool:
    """numpy's scalars have `__getitem__`, but no dimension."""
    has_members = hasattr(value, "__iter__") or hasattr(value, "__getitem__")
    return has_members and getattr(value, "ndim", None) != 0


def rows_of(frame: Any) -> list[tuple[Any, ...]]:
    if hasattr(frame, "itertuples"):  # pandas
        return list(frame.itertuples(index=False, name=None))
    if hasattr(frame, "iter_rows"):  # polars
        return list(frame.iter_rows())
    return list(zip(*(column.to_pylist() for column in frame.itercolumns()), strict=True))


def listed(values: Any, field: str) -> list[Any]:
    """The members of a column or of any other collection, as Python's own values."""
    if type(values) is list:
        return values
    if type(values) is tuple:
        return list(values)
    if is_frame(values):
        fault = f'{field} is a whole frame: pass one of its columns, as in frame["name"]'
        raise Error("UNREADABLE_TREE", fault, field)
    if isinstance(values, str | bytes | bytearray) or not is_iterable(values):
        fault = f"{field} is {values!s:.40}, a single value: pass a list or a column"
        raise Error("UNREADABLE_TREE", fault, field)
    for method in ("to_pylist", "tolist", "to_list"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def in_order(column: Any, field: str) -> list[Any]:
    """The cells of a column whose order matters."""
    if type(column) is list:
        return column
    if is_unordered(column) or is_mapping(column):
        fault = f"{field}: this {type(column).__name__} has no rows: pass a list or a column"
        raise Error("UNREADABLE_TREE", fault, field)
    return listed(column, field)


def as_printed(column: Any, cells: list[Any]) -> list[Any]:
    """Undoes the widening that makes 0.10000000149 of the 0.1 in a column of 32-bit floats."""
    kind = str(getattr(column, "dtype", getattr(column, "type", "")))
    code = NARROW_FLOATS.get(kind.lower().removesuffix("[pyarrow]"))
    if code is None:
        return cells
    return [_shortest(cell, code) if type(cell) is float else cell for cell in cells]


def _shortest(number: float, code: str) -> float:
    if number.is_integer():
        return number
    roundings = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    bits = struct.pack(code, number)
    return next((it for it in roundings if struct.pack(code, it) == bits), number)


def labels_of(column: Any) -> list[Key]:
    """A pandas index. Nothing else has one."""
    index: Any = getattr(column, "index", None)
    return list(index.tolist()) if hasattr(index, "tolist") else []


class Match(Enum):
    """What ties a column's cells to the rows."""

    POSITION = auto()
    INDEX = auto()
    KEY = auto()
    """Only a guess, and so refused."""


class Rows:
    """A tree's first column, which its other columns go beside."""

    __slots__ = ("_source", "keys")

    def __init__(self, keys: list[Key], source: Any = None) -> None:
        self.keys = keys
        self._source = source
        """The caller's column or frame, which may have an index."""

    def aligned(self, column: Any, cells: list[Any], field: str) -> list[Any]:
        """The cells in the order of the rows."""
        match self._match(column, field):
            case Match.POSITION:
                return cells
            case Match.INDEX:
                by_label = dict(zip(labels_of(column), cells, strict=True))
                if len(by_label) == len(cells):
                    return [by_label[label] for label in labels_of(self._source)]
                fault = (
                    "has the nodes' index in another order, but its labels repeat:"
                    " call reset_index() on the frame before taking its columns"
                )
            case Match.KEY:
                fault = "could go by the series' index or by row: use its to_dict() or tolist()"
        raise Error("AMBIGUOUS_TREE", f"{field} {fault}", field)

    def by_key(
        self, column: Any, cells: list[Any], field: str, refuse: Callable[[str], Error]
    ) -> dict[Key, Any]:
        """Each node's cell in a column that goes beside the rows."""
        if not self.keys:
            raise refuse("has no column of nodes to go beside")
        if len(cells) != len(self.keys):
            raise refuse(f"has {len(cells)} cells for {len(self.keys)} rows")
        rows = zip(self.keys, self.aligned(column, cells, field), strict=True)
        filled = [(key, cell) for key, cell in rows if key is not None or plain(cell, field)]
        by_key = dict(filled)
        if len(by_key) != len(filled) or None in by_key:
            raise refuse("needs a first column beside it that has each node once")
        return by_key

    def _match(self, column: Any, field: str) -> Match:
        """Row numbers are often nodes too, so it takes more than that to suggest keys."""
        if not (labels := labels_of(column)):
            return Match.POSITION
        own, names = labels_of(self._source), column.index.names
        is_named = any(name is not None for name in names)  # As by set_index or groupby.
        may_be_from_dict = column.name is None

        if labels == own:
            otherwise = Match.POSITION
            suggests_keys = is_named and names != self._source.index.names
        elif Counter(labels) == Counter(own):
            otherwise = Match.INDEX
            suggests_keys = own != self.keys and (
                names != self._source.index.names or (may_be_from_dict and labels == self.keys)
            )
        else:
            otherwise = Match.POSITION
            are_numbers = all(type(label) is int for label in labels)
            # Beside a plain list, they may be what is left of a filtered frame's row numbers.
            are_chosen = may_be_from_dict and bool(own) and labels != list(range(len(labels)))
            # Weights and masks are often kept by key. Parents come with their nodes.
            are_all_keys = field != "parents" and set(labels) == set(self.keys)
            suggests_keys = is_named or not are_numbers or are_chosen or are_all_keys

        if not suggests_keys or set(labels).isdisjoint(self.keys):
            return otherwise
        return Match.POSITION if labels == self.keys else Match.KEY
