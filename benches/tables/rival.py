"""What a script would do instead: prints a table's best opening and its score.

A second argument names a column of weights, which are counted in cents.
"""

import sys

import numpy as np
import polars as pl

path, *weights = sys.argv[1:]
types = dict.fromkeys(weights, pl.Float64)
table = pl.read_csv(
    path, columns=["id", "parent", *weights], infer_schema=False, schema_overrides=types
)
count = table.height
places = table.select(parent="id").with_row_index("place")
joined = table.select("parent").join(places, on="parent", how="left", maintain_order="left")
parent = joined["place"].fill_null(count).to_numpy()

size = np.ones(count + 1, np.int64 if weights else np.int32)
if weights:
    size[:count] = np.rint(table[weights[0]].to_numpy() * 100)
total = size[:count].sum()

# Adds each leaf to its parent and drops it, a layer at a time. The root's parent is a spare place.
waiting = np.bincount(parent, minlength=count + 1)
leaves = np.flatnonzero(waiting == 0)
while leaves.size:
    above = parent[leaves]
    np.add.at(size, above, size[leaves])
    np.subtract.at(waiting, above, 1)
    leaves = np.unique(above[(waiting[above] == 0) & (above < count)])

heavy = np.flatnonzero(2 * size[:count] > total)
best = int(heavy[size[heavy].argmin()])
reply = max(total - size[best], size[:count][parent == best].max(initial=0))
print(table["id"][best], total - reply)
