"""Weights as the service's whole points, and scores back in the caller's unit.

A number counts as it prints, so that 0.1 is a tenth. The points are exact if their total fits 64
bits. Otherwise they are rounded to 15 digits of that total, as a file's are.
"""

import math
import numbers
import warnings
from collections.abc import Mapping
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal, localcontext
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._beside import by_node
from ._columns import Array, Column, is_empty, read_column, unboxed
from ._errors import Error
from ._keys import MAX_INT64, Key, plain
from ._shape import Shape

Points: TypeAlias = Any
"""An int. Where a weight has decimals: a Decimal if one was that or was in a file, else a float."""

FIELD = "tree.weights"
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

    def column(self, points: Array) -> Array:
        return points / float(f"1e{self.decimals}") if self.decimals else points


WHOLE = Unit(0, float)


def read_weights(shape: Shape, weights: Any, graph: Any) -> tuple[Array, Unit]:
    """The points of each of the shape's ids."""
    places, (values, gaps) = _cells(shape, weights, graph)
    if gaps.all() and len(gaps):
        raise Error("INVALID_WEIGHT", "no node has a weight: every cell is empty", FIELD)
    if values.dtype.kind in "iuf":
        is_valid = (values >= 0) & (
            values < np.float64(2**63) if values.dtype.kind == "f" else values <= MAX_INT64
        )
    else:
        is_valid = gaps | np.array([_is_amount(cell) for cell in values.tolist()], bool)
    if not is_valid.all():
        row = int(is_valid.argmin())
        node, cell = shape.keys.key(int(shape.ids[places][row])), values.item(row)
        fault = f"node {node!r} weighs {cell!r}, not an int, float or Decimal from 0 to 2**63 - 1"
        raise Error("INVALID_WEIGHT", fault, FIELD)

    points, unit, is_rounded = _scaled(values)
    if is_rounded:
        while unit.decimals and not (points[:1000] % 10).any() and not (points % 10).any():
            points, unit = points // 10, Unit(unit.decimals - 1, unit.kind)
        note = f"the weights are rounded to {unit.decimals} decimals"
        warnings.warn(f"{note}, which keeps {DIGITS} digits of their total", stacklevel=3)
    if isinstance(places, slice) and len(points) == len(shape.ids):
        return points, unit
    spread = np.zeros(len(shape.ids), np.int64)
    spread[places] = points
    return spread, unit


def _cells(shape: Shape, weights: Any, graph: Any) -> tuple[Array | slice, Column]:
    if not isinstance(weights, Mapping | str):
        return by_node(shape.rows, weights, read_column(weights, FIELD), FIELD, _refuse_column)
    places = slice(None if shape.added_root is None else -1)
    nodes = shape.keys.keys(shape.ids[places]).tolist()
    if isinstance(weights, str):
        cells = list(map(_attributes(graph, weights).get, nodes))
    else:
        by_key = _of_known_nodes(weights, set(nodes))
        cells = [by_key.get(node, 1) for node in nodes]
    return places, read_column(cells, FIELD)


def _refuse_column(fault: str) -> Error:
    hint = "use a dict, as in dict(zip(nodes, weights)), or the name of a graph's attribute"
    return Error("INVALID_WEIGHT", f"the column of weights {fault}: {hint}", FIELD)


def _of_known_nodes(weights: Mapping[Key, Any], nodes: set[Key]) -> Mapping[Key, Any]:
    if nodes.issuperset(weights):
        return weights
    by_key = {plain(key, FIELD): cell for key, cell in weights.items()}
    for key, cell in by_key.items():
        if key not in nodes and not is_empty(unboxed(cell)):
            raise Error("UNKNOWN_NODE", f"{FIELD}: node {key!r} is not in the tree", FIELD, key)
    return by_key


def _attributes(graph: Any, name: str) -> dict[Key, Any]:
    found = {node: data[name] for node, data in graph.nodes(data=True) if name in data}
    if not found:
        names = sorted({repr(name) for _, data in graph.nodes(data=True) for name in data})
        fault = f"no node has the attribute {name!r}: they have {', '.join(names) or 'none'}"
        raise Error("INVALID_WEIGHT", f"{fault}, and those of edges do not count", FIELD)
    return found


def _is_amount(cell: Any) -> bool:
    is_number = isinstance(cell, (Decimal, float, np.floating, numbers.Integral))
    return is_number and bool(0 <= cell < 2**63)


def _scaled(values: Array) -> tuple[Array, Unit, bool]:
    """The points, their unit, and whether they are rounded."""
    if values.dtype.kind in "iub":
        return values.astype(np.int64, copy=False), WHOLE, False
    if values.dtype.kind == "f":
        values = _widened(values)
        if scaled := _scaled_floats(values):
            return scaled
    cells = values.tolist()
    kind = Decimal if Decimal in set(map(type, cells)) else float
    with localcontext(SUMS):
        amounts = [it if type(it) is Decimal else Decimal(str(+it if it else 0)) for it in cells]
        total, exact = sum(amounts, Decimal(0)), max(map(_decimals, amounts), default=0)
        fits = total.scaleb(exact) <= MAX_INT64
        decimals = exact if fits else max(0, DIGITS - 1 - total.adjusted())
        points = [min(round(amount.scaleb(decimals)), MAX_INT64) for amount in amounts]
    return np.array(points, np.int64), Unit(decimals, kind), decimals < exact


def _scaled_floats(values: Array) -> tuple[Array, Unit, bool] | None:
    """The same with no loop over the cells, or None where floats have too few digits for it."""
    total = float(values.sum())
    if not total:
        return values.astype(np.int64), WHOLE, False
    rounding = DIGITS - 1 - math.floor(math.log10(total))
    fitting = math.floor(math.log10(MAX_INT64) - math.log10(total))
    if rounding < 0 or fitting > FLOAT_DECIMALS:
        return None
    # Up to 15 digits, a float prints as the one decimal that reads as it.
    most = min(fitting, DIGITS - 1 - math.floor(math.log10(values.max())))
    sample = values[:: len(values) // 1000 + 1]
    for decimals in range(most + 1):
        if (np.round(sample, decimals) == sample).all():
            points = values * 10.0**decimals
            np.rint(points, out=points)
            if (is_exact := points / 10.0**decimals == values).all():
                return points.astype(np.int64), Unit(decimals, float), False
            sample = values[~is_exact][:1000]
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
