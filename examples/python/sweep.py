"""Sweeps a folder of `treegame generate`'s cases into Parquet, on a Dask cluster.

    python examples/python/sweep.py CASES ANSWERS [REPLICA...]

Each worker starts a server of its own, unless it is given the addresses of shared replicas. The
cluster is the one at DASK_SCHEDULER_ADDRESS, or else this machine.
"""

import json
import sys
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import distributed
import pandas as pd

from treegame import Client, Open, Respond, rows

# Stated, since one file's column may be all empty.
TYPES = {"file": "string", "index": "Int64", "can_win": "boolean", "outcome": "string"}
TYPES |= dict.fromkeys(["best", "score", "opponent_score"], "Int64")
TYPES |= dict.fromkeys(["error", "message"], "string")


class Solver(distributed.WorkerPlugin):
    def setup(self, worker: Any) -> None:  # Also on a worker that replaces a lost one.
        worker.solver = Client(replicas) if replicas else Client.local()


def answer(path: Path) -> pd.DataFrame:
    worker: Any = distributed.get_worker()
    cases = map(json.loads, path.read_text().splitlines())
    questions = (Respond(it["root"], it["x"]) if "x" in it else Open(it["root"]) for it in cases)
    answers = worker.solver.ask_many(questions)
    # As objects first, since pandas would make floats of large integers that have gaps among them.
    table = pd.DataFrame(rows(answers), columns=list(TYPES), dtype=object)
    return table.assign(file=path.name).astype(TYPES)


if __name__ == "__main__":
    source, target, *replicas = sys.argv[1:]
    files = sorted(Path(source).resolve().glob("*.jsonl"))
    if not files:
        sys.exit(f"{source} holds no .jsonl files")
    for old in Path(target).glob("part.*.parquet"):  # overwrite=True would delete other files too.
        old.unlink()
    with distributed.Client() as cluster:
        cluster.register_plugin(Solver(), name="treegame")
        dd.from_map(answer, files, meta=TYPES).to_parquet(Path(target).resolve(), write_index=False)
