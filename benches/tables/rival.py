"""What a script would do instead: prints a table's best opening and its score."""

import sys

import numpy as np
import polars as pl

table = pl.read_csv(sys.argv[1], columns=["id", "parent"], infer_schema=False)
count = table.height
places = table.select(parent="id").with_row_index("place")
joined = table.select("parent").join(places, on="parent", how="left", maintain_order="left")
parent = joined["place"].fill_null(count).to_numpy()

# Adds each leaf to its parent and drops it, a layer at a time. The root's parent is a spare place.
size = np.ones(count + 1, np.int32)
waiting = np.bincount(parent, minlength=count + 1)
leaves = np.flatnonzero(waiting == 0)
while leaves.size:
    above = parent[leaves]
    np.add.at(size, above, size[leaves])
    np.subtract.at(waiting, above, 1)
    leaves = np.unique(above[(waiting[above] == 0) & (above < count)])

heavy = np.flatnonzero(2 * size[:count] > count)
best = int(heavy[size[heavy].argmin()])
reply = max(count - size[best], size[:count][parent == best].max(initial=0))
print(table["id"][best], count - reply)
