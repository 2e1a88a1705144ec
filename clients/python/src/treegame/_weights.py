"""Weights as the service's whole points, and scores back in the caller's unit."""

import numbers
from collections.abc import Mapping
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal, localcontext
from typing import Any, NamedTuple, TypeAlias

from ._columns import as_printed, in_order
from ._errors import Error
from ._keys import MAX_INT64, Key, is_empty, unboxed
from ._shape import Shape, ids_in

Points: TypeAlias = Any
"""An int. Where a weight has decimals: a Decimal if one was that or was in a file, else a float."""

FIELD = "tree.weights"
# The caller's own context may round.
EXACT = Context(prec=MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)
# Exact for any sum that fits, and quick for one of 1 and 1e-999999.
SUMS = Context(prec=40, Emin=MIN_EMIN, Emax=MAX_EMAX)
FLOAT_DIGITS = 15


class Unit(NamedTuple):
    """A point is 10 to the minus `decimals` of the caller's unit."""

    decimals: int
    kind: type[float] | type[Decimal]

    def of(self, points: int) -> Points:
        return self.kind(f"{points}e-{self.decimals}") if self.decimals else points


WHOLE = Unit(0, float)


def fill_weights(shape: Shape, weights: Any, nodes: Any) -> Unit:
    amounts: dict[int, int | Decimal] = {}
    kind: type[float] | type[Decimal] = float
    for key, cell in _by_key(weights, shape, nodes).items():
        if (amount := _amount(key, cell)) is None:
            continue
        id = shape.keys.id(key, FIELD, "UNKNOWN_NODE")
        if id == shape.added_root:
            raise Error("UNKNOWN_NODE", f"{FIELD}: node {key!r} is not in the tree", FIELD, key)
        amounts[id] = amount
        if isinstance(unboxed(cell), Decimal):
            kind = Decimal

    decimals = max(map(_decimals, amounts.values()), default=0)
    if decimals:
        # A node without a weight is worth one of the caller's units, which is then not one point.
        amounts = {id: 1 for id in ids_in(shape.message) if id != shape.added_root} | amounts
        _check_total(amounts, decimals)
        amounts = {id: EXACT.scaleb(amount, decimals) for id, amount in amounts.items()}
    shape.message.weights.update({id: int(points) for id, points in amounts.items()})
    return Unit(decimals, kind)


def _by_key(weights: Any, shape: Shape, nodes: Any) -> Mapping[Key, Any]:
    if isinstance(weights, Mapping):
        return weights
    if isinstance(weights, str):
        return _attributes(nodes, weights)
    cells = as_printed(weights, in_order(weights, FIELD))
    return shape.rows.by_key(weights, cells, FIELD, _refuse_column)


def _refuse_column(fault: str) -> Error:
    hint = "use a dict, as in dict(zip(nodes, weights)), or the name of a graph's attribute"
    return Error("INVALID_WEIGHT", f"the column of weights {fault}: {hint}", FIELD)


def _attributes(graph: Any, name: str) -> dict[Key, Any]:
    found = {node: data[name] for node, data in graph.nodes(data=True) if name in data}
    if not found:
        names = sorted({repr(name) for _, data in graph.nodes(data=True) for name in data})
        fault = f"no node has the attribute {name!r}: they have {', '.join(names) or 'none'}"
        raise Error("INVALID_WEIGHT", f"{fault}, and those of edges do not count", FIELD)
    return found


def _amount(key: Key, cell: Any) -> int | Decimal | None:
    """The number as it prints, so that 0.1 is a tenth."""
    value = unboxed(cell)
    if is_empty(value):
        return None
    amount: int | Decimal | None = None
    if isinstance(value, numbers.Rational):
        amount = int(value.numerator) if value.denominator == 1 else None
    elif isinstance(value, numbers.Real | Decimal):
        amount = Decimal(str(value))
    if amount is None or not 0 <= amount <= MAX_INT64:
        fault = f"node {key!r} weighs {cell!r}, not an int, float or Decimal from 0 to 2**63 - 1"
        raise Error("INVALID_WEIGHT", fault, FIELD)
    return amount


def _decimals(amount: int | Decimal) -> int:
    if isinstance(amount, int):
        return 0
    return max(0, -int(EXACT.normalize(amount).as_tuple().exponent))


def _check_total(amounts: dict[int, int | Decimal], decimals: int) -> None:
    with localcontext(SUMS):
        total = Decimal(sum(amounts.values()))
        if total.scaleb(decimals) <= MAX_INT64:
            return
    # Any more would fit, but a float that is rounded to them may not print as short.
    fitting = max(0, FLOAT_DIGITS - 1 - total.adjusted())
    fault = (
        f"with {decimals} decimals, the weights add up to more than 64 bits hold: round them to"
        f" {fitting} or fewer, as with round(weight, {fitting}) or column.round({fitting})"
    )
    raise Error("INVALID_WEIGHT", fault, FIELD)
