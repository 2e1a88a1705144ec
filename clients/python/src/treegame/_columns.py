"""The caller's columns: lists, and those of numpy, pandas, polars and Arrow.

Numbers are held in an array, unless they came as a short list: a large batch has thousands of
those, and each call to numpy costs as much as a loop over one. Anything else is held in a list.
"""

import re
from bisect import bisect_left
from collections.abc import Hashable, Mapping, Set
from contextlib import suppress
from decimal import Decimal
from types import NoneType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import Error

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = list[Any] | Array

SHORT = 100
# The names that these libraries give to their types, in lower case.
NUMERIC = re.compile(r"u?int(8|16|32|64)|(half)?float\d*|double|bool(ean)?")
TEXT = re.compile(r"str|(large_)?string")
SIMPLE = {NoneType, bool, int, str}
PYTHON_TYPES: dict[str, type] = {"b": bool, "i": int, "u": int, "f": float}


class Column(NamedTuple):
    values: Values
    gaps: list[int]
    """The empty rows, in which a list holds None and an array a filler."""
    types: set[type]
    """Python's types for the other rows."""

    def cells(self) -> list[Any]:
        """With None in the gaps."""
        if isinstance(self.values, list):
            return self.values
        cells: list[Any] = self.values.tolist()
        for row in self.gaps:
            cells[row] = None
        return cells

    def without(self, rows: list[int]) -> "Column":
        """`rows` are in ascending order."""
        if not rows:
            return self
        dropped = set(rows)
        gaps = [row - bisect_left(rows, row) for row in self.gaps if row not in dropped]
        if not isinstance(self.values, list):
            return Column(np.delete(self.values, rows), gaps, self.types)
        values = [value for row, value in enumerate(self.values) if row not in dropped]
        return Column(values, gaps, self.types)


def read_column(source: Any, field: str) -> Column:
    """None, NaN, `pandas.NA`, "" and nulls are gaps."""
    if type(source) is list:
        return _of_list(source, field)
    is_column = hasattr(source, "__len__") and getattr(source, "ndim", 1) == 1
    kind = type_name(source) if is_column else ""
    if NUMERIC.fullmatch(kind):
        return _of_numbers(source)
    if TEXT.fullmatch(kind):
        texts = np.array(source.fillna("") if hasattr(source, "fillna") else source, object)
        texts[gaps := np.flatnonzero(~texts.astype(bool))] = None
        return Column(texts.tolist(), gaps.tolist(), {str} if len(gaps) < len(texts) else set())
    if is_unordered(source) or is_mapping(source):
        fault = f"{field}: this {type(source).__name__} has no rows: pass a list or a column"
        raise Error("UNREADABLE_TREE", fault, field)
    return _of_list(listed(source, field), field)


def _of_numbers(source: Any) -> Column:
    """Nulls are filled by the source's library, as numpy would turn the integers into floats."""
    zero = False if type_name(source).startswith("bool") else 0
    if hasattr(source, "fill_null"):  # polars and Arrow
        values, is_gap = np.asarray(source.fill_null(zero)), np.asarray(source.is_null())
    elif hasattr(source, "fillna"):  # pandas, whose nullable types gave objects before 2.2
        dtype = getattr(source.dtype, "numpy_dtype", None)
        values, is_gap = np.asarray(source.fillna(zero), dtype), np.asarray(source.isna())
    else:
        values, is_gap = np.ma.filled(source, zero), np.ma.getmaskarray(source)
    if values.dtype.kind == "f" and (is_nan := np.isnan(values)).any():
        values, is_gap = np.where(is_nan, values.dtype.type(0), values), is_gap | is_nan
    return Column(values, np.flatnonzero(is_gap).tolist(), {PYTHON_TYPES[values.dtype.kind]})


def _of_list(cells: list[Any], field: str) -> Column:
    types, gaps = set(map(type, cells)), []
    if not types <= SIMPLE or (str in types and "" in cells):
        if types <= {*SIMPLE, float, Decimal}:
            cells = [None if cell == "" or cell != cell else cell for cell in cells]
        else:
            cells = [_single(cell, field) for cell in cells]
        types = set(map(type, cells))
    if NoneType in types:
        types.remove(NoneType)
        gaps = [row for row, cell in enumerate(cells) if cell is None]
    if len(cells) > SHORT and types and types <= {int, float}:
        with suppress(OverflowError):
            filled = [cell or 0 for cell in cells] if gaps else cells
            values = np.array(filled, np.float64 if float in types else np.int64)
            if len(types) == 1 or np.abs(values).max() < 2**53:
                return Column(values, gaps, types)
    return Column(cells, gaps, types)


def _single(cell: Any, field: str) -> Any:
    if isinstance(cell, Hashable):
        return None if is_empty(value := unboxed(cell)) else value
    if field == "tree.weights":
        fault = f"{field} holds {cell!r:.40}, not a number: pass one column of numbers"
        raise Error("INVALID_WEIGHT", fault, field)
    hint = "pass the nodes, or the mask itself"
    hint = hint if field == "tree.blocked" else "a dict must map each node to its parent"
    raise Error("UNREADABLE_TREE", f"{field} holds {cell!r:.40}, not a node: {hint}", field)


def as_list(values: Values) -> list[Any]:
    return values if isinstance(values, list) else values.tolist()


def extended(values: Values, more: list[int]) -> Values:
    if not more:
        return values
    return values + more if isinstance(values, list) else np.append(values, more)


def listed(source: Any, field: str) -> list[Any]:
    """The members of a column or of any other collection, as Python's own values."""
    if type(source) is list:
        return source
    if is_frame(source):
        fault = f'{field} is a whole frame: pass one of its columns, as in frame["name"]'
        raise Error("UNREADABLE_TREE", fault, field)
    if isinstance(source, str | bytes | bytearray) or not is_iterable(source):
        fault = f"{field} is {source!s:.40}, a single value: pass a list or a column"
        raise Error("UNREADABLE_TREE", fault, field)
    for method in ("to_pylist", "tolist", "to_list"):
        if hasattr(source, method):
            return list(getattr(source, method)())
    return list(source)


def columns_of(frame: Any) -> list[Any]:
    if hasattr(frame, "itertuples"):  # pandas
        return [column for _, column in frame.items()]
    return list(frame.iter_columns() if hasattr(frame, "iter_rows") else frame.itercolumns())


def type_name(source: Any) -> str:
    """A column's or a scalar's type in its library, such as "int64". Empty if it has none."""
    kind = getattr(source, "dtype", getattr(source, "type", ""))
    return str(kind).lower().removesuffix("[pyarrow]")


def unboxed(value: Any) -> Any:
    """What an Arrow scalar holds, in a float of the same width. Any other value stays."""
    if not hasattr(value, "as_py"):
        return value
    held = value.as_py()
    return np.float32(held) if type_name(value) == "float" and held is not None else held


def is_empty(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return not value
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA is neither equal nor unequal.
        return True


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
