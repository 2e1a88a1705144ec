"""What a script would do instead: prints a table's best opening and its score.

A second argument names a column of weights, which are counted in cents.
"""

import sys
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray


def best_opening(table: pl.DataFrame, weights: NDArray[Any]) -> tuple[int, Any]:
    """The row and the score of the balance point, given the columns `id` and `parent`."""
    count = table.height
    places = table.select(parent="id").with_row_index("place")
    joined = table.select("parent").join(places, on="parent", how="left", maintain_order="left")
    # The root's parent is a spare place, which ends up with the total.
    parent = joined["place"].fill_null(count).to_numpy()
    size = np.append(weights, weights.dtype.type(0))

    # Adds each leaf to its parent and drops it, a layer at a time.
    waiting = np.bincount(parent, minlength=count + 1)
    leaves = np.flatnonzero(waiting == 0)
    while leaves.size:
        above = parent[leaves]
        np.add.at(size, above, size[leaves])
        np.subtract.at(waiting, above, 1)
        leaves = np.unique(above[(waiting[above] == 0) & (above < count)])

    total, size = size[count], size[:count]
    heavy = np.flatnonzero(2 * size > total)
    best = int(heavy[size[heavy].argmin()])
    return best, total - max(total - size[best], size[parent == best].max(initial=0))


if __name__ == "__main__":
    path, *costs = sys.argv[1:]
    types = dict.fromkeys(costs, pl.Float64)
    table = pl.read_csv(
        path, columns=["id", "parent", *costs], infer_schema=False, schema_overrides=types
    )
    weights: NDArray[Any] = np.ones(table.height, np.int32)
    if costs:
        weights = np.rint(table[costs[0]].to_numpy() * 100).astype(np.int64)
    row, score = best_opening(table, weights)
    print(table["id"][row], score)
