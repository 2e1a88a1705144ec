"""Lists, and the columns of numpy, pandas, polars and Arrow, as arrays. Only numpy is imported."""

import re
from collections.abc import Hashable, Mapping, Set
from contextlib import suppress
from decimal import Decimal
from types import NoneType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import Error

Array: TypeAlias = NDArray[Any]

# As any of the libraries names a type that numpy has too.
NUMERIC = re.compile(r"u?int(8|16|32|64)|(half)?float\d*|double|bool(ean)?")
TEXT = re.compile(r"str|(large_)?string")


class Column(NamedTuple):
    values: Array
    """Numbers or booleans where they all are, else objects. A gap holds something false."""
    gaps: Array

    def filled(self) -> Array:
        return self.values[~self.gaps] if self.gaps.any() else self.values

    def cells(self) -> list[Any]:
        return list(np.where(self.gaps, np.array(None), self.values).tolist())


def read_column(source: Any, field: str) -> Column:
    """None, NaN, `pandas.NA`, "" and nulls are gaps."""
    if NUMERIC.fullmatch(type_name(source)) and getattr(source, "ndim", 1) == 1:
        column = _of_numbers(source)
        if column.values.dtype != object:  # As from pandas' nullable types before version 2.2.
            return column
    if TEXT.fullmatch(type_name(source)) and hasattr(source, "__len__"):
        texts = np.array(source.fillna("") if hasattr(source, "fillna") else source, object)
        return Column(texts, ~texts.astype(bool))
    if is_unordered(source) or is_mapping(source):
        fault = f"{field}: this {type(source).__name__} has no rows: pass a list or a column"
        raise Error("UNREADABLE_TREE", fault, field)
    return _of_objects(listed(source, field), field)


def _of_numbers(source: Any) -> Column:
    """Nulls are filled by the source's library, as numpy would turn the integers into floats."""
    zero = False if type_name(source).startswith("bool") else 0
    if hasattr(source, "fill_null"):  # polars and Arrow
        values, gaps = np.asarray(source.fill_null(zero)), np.asarray(source.is_null())
    elif hasattr(source, "fillna"):  # pandas
        values, gaps = np.asarray(source.fillna(zero)), np.asarray(source.isna())
    else:
        values, gaps = np.ma.filled(source, zero), np.ma.getmaskarray(source)
    if values.dtype.kind == "f" and (nans := np.isnan(values)).any():
        return Column(np.where(nans, values.dtype.type(0), values), gaps | nans)
    return Column(values, gaps.astype(bool, copy=False))


def _of_objects(cells: list[Any], field: str) -> Column:
    types = set(map(type, cells))
    if not types <= {NoneType, bool, int, float, str, Decimal}:
        cells = [_single(cell, field) for cell in cells]
    values = objects(cells)
    gaps = np.equal(values, np.array("" if str in types else None, object))
    if not types <= {int, str}:
        gaps |= np.equal(values, np.array(None)) | (values != values)
        types = set(map(type, values[~gaps]))
    values[gaps] = 0
    with suppress(OverflowError):
        if types <= {int}:
            return Column(values.astype(np.int64), gaps)
        if types <= {bool, np.bool_}:
            return Column(values.astype(bool), gaps)
        if types <= {int, float} and (int not in types or np.abs(values).max() < 2**53):
            return Column(values.astype(np.float64), gaps)
    values[gaps] = None
    return Column(values, gaps)


def _single(cell: Any, field: str) -> Any:
    if not isinstance(cell, Hashable):
        if field == "tree.weights":
            fault = f"{field} holds {cell!r:.40}, not a number: pass one column of numbers"
            raise Error("INVALID_WEIGHT", fault, field)
        hint = "pass the nodes, or the mask itself"
        hint = hint if field == "tree.blocked" else "a dict must map each node to its parent"
        raise Error("UNREADABLE_TREE", f"{field} holds {cell!r:.40}, not a node: {hint}", field)
    value = unboxed(cell)
    return None if is_empty(value) else value


def objects(cells: list[Any]) -> Array:
    """`np.array` would take tuples for rows."""
    return np.fromiter(cells, object, len(cells))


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
