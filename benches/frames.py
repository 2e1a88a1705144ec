"""A million rows in Python to the best opening: the package against a polars and numpy script.

    python benches/frames.py [PROGRAM [ROW...]]

PROGRAM is a release build of `treegame`. Each ROW picks the rows whose title has those words.
The ways take turns, and the median counts.
"""

import statistics
import sys
import tempfile
import time
import uuid
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx  # type: ignore[import-untyped]
import numpy as np
import pandas as pd
import polars as pl
from tables.rival import best_opening

from treegame import Client, Open, Tree

ROWS = 1_000_000
random = np.random.default_rng(1145)


def hierarchy(ids: pl.Series, reach: int = ROWS) -> pl.DataFrame:
    """Each node hangs from one of the `reach` before it, and the rows are shuffled."""
    rows = np.arange(len(ids))
    above = rows - 1 - (random.random(len(ids)) * np.minimum(rows, reach)).astype(int)
    costs = random.integers(0, 100_000, len(ids)) / 100
    frame = pl.DataFrame({"id": ids, "parent": ids[above].scatter(0, None), "cost": costs})
    return frame[random.permutation(len(ids))]


def script(frame: pl.DataFrame) -> float:
    return float(best_opening(frame, frame["cost"].to_numpy())[1])


def columns(frame: Any) -> Tree:
    return Tree(frame["id"], frame["parent"], weights=frame["cost"])


def as_graph(frame: pl.DataFrame) -> Any:
    graph = nx.DiGraph()
    graph.add_nodes_from((id, {"cost": cost}) for id, _, cost in frame.iter_rows())
    graph.add_edges_from(frame.drop_nulls().select("parent", "id").iter_rows())
    return graph


def compare(title: str, rounds: int, ours: Callable[[], Any], other: Callable[[], Any]) -> None:
    """Both ways return the best opening's score."""
    times: list[list[float]] = [[], []]
    for _ in range(rounds):
        scores = []
        for way, taken in zip([ours, other], times, strict=True):
            start = time.perf_counter()
            scores.append(float(way()))
            taken.append(time.perf_counter() - start)
        assert np.isclose(scores[0], scores[1], rtol=1e-9), (title, scores)
    package, rival = map(statistics.median, times)
    print(f"| {title} | {package:.2f} s | {rival:.2f} s | {package / rival:.2f} |", flush=True)


def main(client: Client, folder: Path, wanted: list[str]) -> None:
    def is_wanted(title: str) -> bool:
        return not wanted or any(words in title for words in wanted)

    def best(tree: Tree) -> Any:
        return client.ask(Open(tree)).best.score

    def row(
        title: str,
        frame: pl.DataFrame,
        hold: Callable[[pl.DataFrame], Any] = lambda frame: frame,
        read: Callable[[Any], Tree] = columns,
        rounds: int = 3,
    ) -> None:
        """`hold` puts the rows as the user has them, and is not timed."""
        if is_wanted(title):
            held = hold(frame)
            compare(title, rounds, lambda: best(read(held)), lambda: script(frame))

    def saved(frame: pl.DataFrame) -> Path:
        frame.write_csv(folder / "tree.csv")
        return folder / "tree.csv"

    def read(path: Path) -> Tree:
        return client.read(path, weight_column="cost")

    def table(frame: pl.DataFrame) -> Any:
        return pd.DataFrame(client.ask(Open(columns(frame), table=True)).table)["score"].max()

    numbers = hierarchy(pl.Series(random.permutation(ROWS) + 1))
    uuids = hierarchy(pl.Series([str(uuid.UUID(bytes=random.bytes(16))) for _ in range(ROWS)]))
    hashes = pl.Series(random.integers(0, 2**63, ROWS))

    print("| A million rows | Package | Script | Package ÷ script |\n|---|---|---|---|")
    row("Integer ids, pandas", numbers, pl.DataFrame.to_pandas, rounds=9)
    row("UUIDs, pandas", uuids, pl.DataFrame.to_pandas)
    row("Integer ids, polars", numbers, rounds=9)
    row("UUIDs, polars", uuids)
    row("63-bit ids, Arrow", hierarchy(hashes), pl.DataFrame.to_arrow)
    row("63-bit ids, 20,000 deep", hierarchy(hashes, reach=100))
    row(
        "No row for the root",
        numbers.with_columns(cost=pl.col("cost") * pl.col("parent").is_not_null()),
        pl.DataFrame.drop_nulls,
    )
    row("Weights to be rounded", numbers.with_columns(pl.col("cost") * 1.0837))
    row("networkx", numbers, as_graph, lambda graph: Tree(graph, weights="cost"), rounds=1)
    row("`client.read`, integer ids", numbers, saved, read, rounds=1)
    row("`client.read`, UUIDs", uuids, saved, read, rounds=1)

    print("\n| As a pandas frame | With the table | Without | Ratio |\n|---|---|---|---|")
    for title, frame, rounds in [("Table, integer ids", numbers, 9), ("Table, UUIDs", uuids, 3)]:
        if is_wanted(title):
            compare(
                title, rounds, partial(table, frame), partial(lambda it: best(columns(it)), frame)
            )


if __name__ == "__main__":
    program, *wanted = sys.argv[1:] or ["target/release/treegame"]
    warnings.simplefilter("ignore")
    with Client.local(program=program) as client, tempfile.TemporaryDirectory() as folder:
        main(client, Path(folder), wanted)
