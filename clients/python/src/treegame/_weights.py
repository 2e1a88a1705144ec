"""Weights as the service's whole points, and scores back in the caller's unit.

A number counts as it prints, so that 0.1 is a tenth. The points are exact if their total fits 64
bits. Otherwise they are rounded to 15 digits of that total, as a file's are.
"""

import math
import numbers
import warnings
from collections.abc import Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal, localcontext
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._beside import beside
from ._columns import Array, Column, Values, as_list, extended, is_empty, read_column, unboxed
from ._errors import Error
from ._keys import MAX_INT64, Key, plain
from ._links import Shape

Points: TypeAlias = Any
"""An int. Where a weight has decimals: a Decimal if one was that or was in a file, else a float."""

FIELD = "tree.weights"
NUMBERS: tuple[type[Any], ...] = (int, float, Decimal, np.floating, numbers.Integral)
TOO_HEAVY = MAX_INT64 + 1
DIGITS = 15
# The highest power of ten that a float holds exactly.
FLOAT_DECIMALS = 22
# The caller's own context may round. This one is exact for any sum that fits.
SUMS = Context(prec=60, rounding=ROUND_HALF_EVEN, Emin=MIN_EMIN, Emax=MAX_EMAX)


class Unit(NamedTuple):
    """A point is 10 to the minus `decimals` of the caller's unit."""

    decimals: int
    kind: type[float] | type[Decimal]

    def of(self, points: int) -> Points:
        return self.kind(f"{points}e-{self.decimals}") if self.decimals else points

    def column(self, points: Sequence[int]) -> Array:
        column = np.array(points, np.int64)
        return column / float(f"1e{self.decimals}") if self.decimals else column


WHOLE = Unit(0, float)


def read_weights(shape: Shape, weights: Any, graph: Any) -> tuple[Values, Unit]:
    """The points of each of the shape's ids."""
    if isinstance(weights, str):
        column = _attributes(graph, weights)
    elif type(weights) is not list and isinstance(weights, Mapping):
        column = _looked_up(shape, weights)
    else:
        column = beside(shape.rows, weights, FIELD, _refuse_column)
    if 0 < len(column.gaps) == len(column.values):
        raise Error("INVALID_WEIGHT", "no node has a weight: every cell is empty", FIELD)
    if (row := _first_invalid(column)) is not None:
        node, cell = shape.keys.key(int(shape.ids[row])), column.cells()[row]
        fault = f"node {node!r} weighs {cell!r}, not an int, float or Decimal from 0 to 2**63 - 1"
        raise Error("INVALID_WEIGHT", fault, FIELD)

    points, unit, is_rounded = _scaled(column)
    if is_rounded:
        # Drops the decimals that rounding made zeros. A sample mostly shows that there are none.
        points = np.asarray(points)
        while unit.decimals and not (points[:1000] % 10).any() and not (points % 10).any():
            points, unit = points // 10, Unit(unit.decimals - 1, unit.kind)
        note = f"the weights are rounded to {unit.decimals} decimals"
        warnings.warn(f"{note}, which keeps {DIGITS} digits of their total", stacklevel=3)
    # The nodes that have no row, and an added root, are worth nothing.
    return extended(points, [0] * (len(shape.ids) - len(points))), unit


def _refuse_column(fault: str) -> Error:
    hint = "use a dict, as in dict(zip(nodes, weights)), or the name of a graph's attribute"
    return Error("INVALID_WEIGHT", f"the column of weights {fault}: {hint}", FIELD)


def _looked_up(shape: Shape, weights: Mapping[Key, Any]) -> Column:
    nodes = list(map(shape.keys.key, as_list(shape.ids[: -1 if shape.is_root_added else None])))
    if not (known := set(nodes)).issuperset(weights):
        weights = {plain(key, FIELD): cell for key, cell in weights.items()}
        for key, cell in weights.items():
            if key not in known and not is_empty(unboxed(cell)):
                raise Error("UNKNOWN_NODE", f"{FIELD}: node {key!r} is not in the tree", FIELD, key)
    return read_column([weights.get(node, 1) for node in nodes], FIELD)


def _attributes(graph: Any, name: str) -> Column:
    column = read_column([data.get(name) for _, data in graph.nodes(data=True)], FIELD)
    if len(column.gaps) == len(column.values):
        names = sorted({repr(name) for _, data in graph.nodes(data=True) for name in data})
        if repr(name) not in names:
            fault = f"no node has the attribute {name!r}: they have {', '.join(names) or 'none'}"
            raise Error("INVALID_WEIGHT", f"{fault}, and those of edges do not count", FIELD)
    return column


def _first_invalid(column: Column) -> int | None:
    if not isinstance(values := column.values, list):
        # Compared with a float, the largest integer would round up to 2**63.
        fits = values < np.float64(TOO_HEAVY) if values.dtype.kind == "f" else values <= MAX_INT64
        return next(map(int, np.flatnonzero((values < 0) | ~fits)), None)
    for row, cell in enumerate(values):
        if cell is not None and not (isinstance(cell, NUMBERS) and 0 <= cell < TOO_HEAVY):
            return row
    return None


def _scaled(column: Column) -> tuple[Values, Unit, bool]:
    """The points, their unit, and whether they are rounded."""
    values = column.values
    if column.types <= {int, bool}:
        if isinstance(values, list):
            return [int(it) if it else 0 for it in values], WHOLE, False
        return values.astype(np.int64, copy=False), WHOLE, False
    if not isinstance(values, list) and (scaled := _scaled_floats(values := _widened(values))):
        return scaled
    with localcontext(SUMS):
        amounts = [
            it if type(it) is Decimal else Decimal(str(+(it or 0))) for it in as_list(values)
        ]
        total, exact = sum(amounts, Decimal(0)), max(map(_decimals, amounts), default=0)
        fits = total.scaleb(exact) <= MAX_INT64
        decimals = exact if fits else max(0, DIGITS - 1 - total.adjusted())
        points = [min(round(amount.scaleb(decimals)), MAX_INT64) for amount in amounts]
    return points, Unit(decimals, Decimal if Decimal in column.types else float), decimals < exact


def _scaled_floats(values: Array) -> tuple[Array, Unit, bool] | None:
    """As `_scaled` with no loop over the cells, or None where floats have too few digits for it."""
    total = float(values.sum())
    if not total:
        return values.astype(np.int64), WHOLE, False
    rounding = DIGITS - 1 - math.floor(math.log10(total))
    fitting = math.floor(math.log10(MAX_INT64) - math.log10(total))
    if rounding < 0 or fitting > FLOAT_DECIMALS:
        return None
    # Looks for the fewest decimals that lose nothing. Up to 15 digits, a number that reads back as
    # the same float is the one that the float prints as.
    most = min(fitting, DIGITS - 1 - math.floor(math.log10(values.max())))
    sample = values[:: len(values) // 1000 + 1]
    for decimals in range(most + 1):
        if (np.round(sample, decimals) == sample).all():
            points = values * 10.0**decimals
            np.rint(points, out=points)
            if (is_exact := points / 10.0**decimals == values).all():
                return points.astype(np.int64), Unit(decimals, float), False
            sample = values[~is_exact][:1000]
    # Longer floats, such as 0.1 + 0.2, may still fit. Then only `Decimal` gets them exactly.
    longer = (Decimal(repr(float(it))) for it in values[np.round(values, most) != values])
    if all(_decimals(amount) <= fitting for amount in longer):
        return None
    return np.rint(values * 10.0**rounding).astype(np.int64), Unit(rounding, float), True


def _widened(values: Array) -> Array:
    """As 64-bit floats that print the same, where a cast would make 0.10000000149 of 0.1."""
    wide = values.astype(np.float64, copy=False)
    pending = np.arange(0 if wide is values else len(values))
    for decimals in range(FLOAT_DECIMALS + 1):
        if not len(pending):
            break
        rounded = np.round(wide[pending], decimals)
        is_same = rounded.astype(values.dtype) == values[pending]
        wide[pending[is_same]], pending = rounded[is_same], pending[~is_same]
    return wide


def _decimals(amount: Decimal) -> int:
    return max(0, -int(SUMS.normalize(amount).as_tuple().exponent))
