"""Columns that go beside a tree's first one: parents, weights and masks."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._columns import Array, Column
from ._errors import Error


class Rows(NamedTuple):
    """A tree's first column."""

    keys: Column
    source: Any
    """The caller's column or frame, which may have a pandas index."""
    places: Array | slice | None = None
    """Where its nodes are among the tree's, if it has none twice."""

    def aligned(self, source: Any, column: Column, field: str) -> Column:
        """A series that has the rows' index in another order is put in theirs."""
        index, own = index_of(source), index_of(self.source)
        if index is None or (own is not None and index.equals(own) and index.names == own.names):
            return column
        labels, keys = index.tolist(), self.keys.cells()
        own_labels = [] if own is None else own.tolist()
        is_reordered = (
            own is not None and labels != own_labels and Counter(labels) == Counter(own_labels)
        )
        is_named = any(name is not None for name in index.names)  # As by set_index or groupby.
        may_be_from_dict = source.name is None

        # Row numbers are often nodes too, so it takes more than that to suggest keys.
        if labels == own_labels:
            suggests_keys = is_named
        elif is_reordered:
            is_like_keys = index.names != own.names or (may_be_from_dict and labels == keys)
            suggests_keys = own_labels != keys and is_like_keys
        else:
            are_numbers = all(type(label) is int for label in labels)
            # Beside a plain list, they may be what is left of a filtered frame's row numbers.
            are_chosen = may_be_from_dict and own is not None and not is_counting(index)
            # Weights and masks are often kept by key. Parents come with their nodes.
            are_all_keys = field != "parents" and set(labels) == set(keys)
            suggests_keys = is_named or not are_numbers or are_chosen or are_all_keys

        if suggests_keys and not set(labels).isdisjoint(keys):
            if labels == keys:
                return column
            fault = "could go by the series' index or by row: use its to_dict() or tolist()"
        elif not is_reordered:
            return column
        elif index.is_unique:
            order = index.get_indexer(own)
            return Column(column.values[order], column.gaps[order])
        else:
            fault = (
                "has the nodes' index in another order, but its labels repeat:"
                " call reset_index() on the frame before taking its columns"
            )
        raise Error("AMBIGUOUS_TREE", f"{field} {fault}", field)


def by_node(
    rows: Rows | None, source: Any, column: Column, field: str, refuse: Callable[[str], Error]
) -> tuple[Array | slice, Column]:
    """The places of the rows' nodes, and their cells in a column that goes beside them."""
    if rows is None:
        raise refuse("has no column of nodes to go beside")
    if len(column.gaps) != len(rows.keys.gaps):
        raise refuse(f"has {len(column.gaps)} cells for {len(rows.keys.gaps)} rows")
    values, gaps = rows.aligned(source, column, field)
    if rows.places is None or values[rows.keys.gaps].any():
        raise refuse("needs a first column beside it that has each node once")
    kept = ~rows.keys.gaps if rows.keys.gaps.any() else slice(None)
    return rows.places, Column(values[kept], gaps[kept])


def index_of(source: Any) -> Any:
    """A pandas index. Nothing else has one."""
    index = getattr(source, "index", None)
    return index if hasattr(index, "get_indexer") else None


def is_counting(index: Any) -> bool:
    return np.array_equal(index, np.arange(len(index)))
