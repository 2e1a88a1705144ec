"""`treegame batch`'s tables, loaded into DuckDB and pandas with the lines that the docs give."""

import contextlib
import json
import re

import pytest

from replica import ROOT, run

COUNT, BAD_INDEX = 45_000, 41_000
# A float cannot hold it.
FIRST_NODE = 2**53 + 1
TYPES = {
    "index": int,
    "line": int,
    "id": str,
    "question": str,
    "can_win": bool,
    "outcome": str,
    "best": int,
    "score": int,
    "opponent_score": int,
    "error": str,
    "message": str,
    "team": str,
}


def size(index):
    return 3 + index % 13


def label(index):
    """Mostly digits, and now and then what a spreadsheet would take for a formula."""
    odd = ["-abc", "'-abc", "=1;@a;'b", "\uff1d1", "a\t+1", "'", "it's"]
    return odd[index % 7] + str(index) if index % 50 == 49 else str(index)


def case(index):
    """A path that is claimed at its root, so that the next node wins all the rest."""
    root = [0]
    for node in range(FIRST_NODE, FIRST_NODE + size(index) - 1):
        root += [node, None]
    misspelled = {"X": 1} if index == BAD_INDEX else {}
    team = "NA" if index % 2 else "EU"
    return {"id": label(index), "root": root, "x": 0, "team": team} | misspelled


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "cases").write_text("\n".join(json.dumps(case(index)) for index in range(COUNT)))
    for kind, name in [("csv", "answers.csv"), ("flat", "answers.jsonl")]:
        flags = [f"--output-format={kind}", f"--output={name}", "--keep=team"]
        assert " 1 failed" in run("treegame", "batch", "cases", *flags, cwd=folder).stderr
    [lines] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/batch.md").read_text(), re.S)
    names = {}
    with contextlib.chdir(folder):
        exec(lines, names)
        return {
            "duckdb_csv": names["duckdb_csv"].to_arrow_table().to_pylist(),
            "duckdb_flat": names["duckdb_flat"].to_arrow_table().to_pylist(),
            "pandas_csv": names["pandas_csv"].to_dict("records"),
            "pandas_flat": names["pandas_flat"].to_dict("records"),
        }


@pytest.mark.parametrize("name", ["duckdb_csv", "duckdb_flat", "pandas_csv", "pandas_flat"])
def test_a_table_loads_with_its_types_and_sums(tables, name):
    rows = tables[name]
    assert (len(rows), list(rows[0])) == (COUNT, list(TYPES))
    given = {key: [row[key] for row in rows if row[key] is not None] for key in TYPES}
    assert {key: set(map(type, given[key])) for key in TYPES} == {
        key: {kind} for key, kind in TYPES.items()
    }

    answered = [index for index in range(COUNT) if index != BAD_INDEX]
    assert sum(given["score"]) == sum(size(index) - 1 for index in answered)
    assert max(given["score"]) == 14
    assert sum(given["opponent_score"]) == sum(given["can_win"]) == len(answered)
    assert set(given["best"]) == {FIRST_NODE}
    assert given["id"] == [label(index) for index in range(COUNT)]
    assert given["team"].count("NA") == COUNT // 2
    assert given["error"] == ["MALFORMED_MESSAGE"]
    assert 'root, n, x and id, but no "X"' in rows[BAD_INDEX]["message"]
