"""The Dask example, on a cluster that loses a worker."""

import json
import os
import signal
import subprocess
import sys

import distributed
import pandas as pd
import psutil
import pytest

from replica import ENVIRONMENT, FREE_PORT, ROOT, output, run, until
from test_local import has_ended, servers_of

FILES, CASES = 6, 200
# An id that a float cannot hold, and a case with no answer, which leaves gaps in the columns.
LAST_CASES = f'{{"root":[1,{2**53 + 1}],"x":1}}\n{{"root":[1,2],"x":3}}\n'
COLUMNS = ["index", "can_win", "outcome", "best", "score", "opponent_score", "error", "message"]


@pytest.fixture(scope="module")
def cluster():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=FREE_PORT
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def cases(tmp_path):
    """Files with and without x."""
    folder = tmp_path / "cases"
    folder.mkdir()
    for seed in range(FILES):
        flags = [f"--count={CASES}", f"--seed={seed}", f"--question={('win', 'open')[seed % 2]}"]
        text = output("treegame", "generate", *flags, "--nodes=1..30")
        (folder / f"{seed}.jsonl").write_text(text + LAST_CASES)
    return folder


def start_sweep(cluster, cases, *replicas):
    command = [sys.executable, ROOT / "examples/python/sweep.py", cases, cases.parent / "answers"]
    scheduler = {"DASK_SCHEDULER_ADDRESS": cluster.scheduler.address}
    return subprocess.Popen([*command, *replicas], env=ENVIRONMENT | scheduler)


def assert_as_batch(cases):
    table = pd.read_parquet(cases.parent / "answers")
    assert len(table) == FILES * (CASES + 2)
    for path in cases.iterdir():
        lines = run("treegame", "batch", path, "--output-format", "flat").stdout.splitlines()
        expected = [{name: row[name] for name in COLUMNS} for row in map(json.loads, lines)]
        assert table.loc[table.file == path.name, COLUMNS].to_dict("records") == expected


def test_a_sweep_against_replicas_replaces_earlier_parts_and_nothing_else(cluster, cases, serve):
    replicas, answers = [serve(), serve()], cases.parent / "answers"
    answers.mkdir()
    pd.DataFrame({"index": [0]}).to_parquet(answers / f"part.{FILES}.parquet")
    (answers / "_notes").touch()
    assert start_sweep(cluster, cases, *(it.address for it in replicas)).wait() == 0
    assert_as_batch(cases)
    assert (answers / "_notes").exists()
    until(lambda: sum(it.metric("batch_items_total") for it in replicas) == FILES * (CASES + 2))


def test_a_mistyped_folder_costs_no_earlier_answers(cluster, tmp_path):
    (tmp_path / "answers").mkdir()
    (earlier := tmp_path / "answers/part.0.parquet").touch()
    assert start_sweep(cluster, tmp_path / "caess").wait() == 1
    assert earlier.exists()


def reader_of(path, workers):
    for worker in workers:
        if any(os.path.realpath(it) == str(path) for it in descriptors(worker)):
            return worker
    return None


def descriptors(worker):
    return [f"/proc/{worker.pid}/fd/{it}" for it in os.listdir(f"/proc/{worker.pid}/fd")]


def test_a_sweep_with_a_server_for_each_worker_outlasts_a_kill(cluster, cases):
    # A pipe in place of one file holds its worker in the middle of the task.
    held, aside = cases / "3.jsonl", cases.parent / "aside"
    held.rename(aside)
    os.mkfifo(held)
    workers = [psutil.Process(pid) for pid in cluster.run(os.getpid).values()]
    with start_sweep(cluster, cases) as sweep:
        with held.open("w"):
            until(lambda: reader_of(held, workers))
            victim = reader_of(held, workers)
            [server] = servers_of(victim.pid)
            aside.replace(held)
            victim.send_signal(signal.SIGKILL)
            until(lambda: has_ended(server))
        assert sweep.wait() == 0
    assert_as_batch(cases)
