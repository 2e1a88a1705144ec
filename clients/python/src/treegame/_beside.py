"""Columns that go beside a tree's first one: parents, weights and masks."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from ._columns import Column, read_column
from ._errors import Error


class Rows(NamedTuple):
    """A tree's first column, where that has no node twice."""

    keys: Column
    source: Any
    """The caller's column or frame, which may have a pandas index."""

    def aligned(self, column: Any, field: str) -> Any:
        """A series that has the rows' index in another order is put in theirs."""
        if (index := index_of(column)) is None:
            return column
        own = index_of(self.source)
        if own is not None and index.equals(own) and index.names == own.names:
            return column
        labels, keys = index.tolist(), self.keys.cells()
        is_shared = own is not None and Counter(labels) == Counter(own.tolist())
        if _may_be_by_node(column, own, is_shared, keys, field):
            if labels == keys:
                return column
            fault = "could go by the series' index or by row: use its to_dict() or tolist()"
        elif not is_shared or index.equals(own):
            return column
        elif index.is_unique:
            return column.iloc[index.get_indexer(own)]
        else:
            fault = (
                "has the nodes' index in another order, but its labels repeat:"
                " call reset_index() on the frame before taking its columns"
            )
        raise Error("AMBIGUOUS_TREE", f"{field} {fault}", field)


def _may_be_by_node(series: Any, own: Any, is_shared: bool, keys: list[Any], field: str) -> bool:
    """Whether a series' labels may be nodes. Row numbers often are too, so it takes another sign.

    `is_shared` says that the labels are those of `own`, the first column's index, in any order.
    """
    index, labels = series.index, set(series.index.tolist())
    if labels.isdisjoint(keys):
        return False
    is_named = any(name is not None for name in index.names)  # As by set_index or groupby.
    may_be_dict = series.name is None  # As by pandas.Series({node: weight}).
    are_the_nodes = labels == set(keys)
    if is_shared:
        is_moved = may_be_dict and are_the_nodes and not index.equals(own)
        return own.tolist() != keys and (is_moved or (is_named and index.names != own.names))
    return (
        is_named
        or not all(type(label) is int for label in labels)
        # Beside a plain list, such numbers may be what is left of a filtered frame's rows.
        or (may_be_dict and own is not None and not is_counting(index))
        # Weights and masks are often kept by node, but parents come in one frame with their nodes.
        or (are_the_nodes and field != "parents")
    )


def beside(rows: Rows | None, source: Any, field: str, refuse: Callable[[str], Error]) -> Column:
    """A cell for each node of the first column."""
    if rows is None:
        raise refuse("needs a first column beside it that has each node once")
    column = read_column(rows.aligned(source, field), field)
    if len(column.values) != len(rows.keys.values):
        raise refuse(f"has {len(column.values)} cells for {len(rows.keys.values)} rows")
    for row in rows.keys.gaps:
        if column.values[row]:
            raise refuse(f"has {column.values[row]} in row {row}, which has no node")
    return column.without(rows.keys.gaps)


def index_of(source: Any) -> Any:
    """A pandas index. Nothing else has one."""
    index = getattr(source, "index", None)
    return index if hasattr(index, "get_indexer") else None


def is_counting(index: Any) -> bool:
    return bool(index.tolist() == list(range(len(index))))
