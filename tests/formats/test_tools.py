"""Trees as real programs print them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import polars as pl
import pytest
import treelib

ROOT = Path(__file__).parents[2]
FILES = [
    "my-app/src/a b.js",
    "my-app/src/id,parent",
    "my-app/src/lib/Zoë",
    "my-app/-r",
    "my-app/#1",
]
PATHS = {Path(file) for file in FILES} | {up for file in FILES for up in Path(file).parents[:-1]}
LINKS = [(path.parent, path) for path in PATHS if path.parent.name]


@pytest.fixture
def shell(tmp_path):
    for file in FILES:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(file)
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    return lambda line: subprocess.check_output(line, shell=True, cwd=tmp_path, env=environment)


@pytest.mark.parametrize(
    "command",
    [
        "find my-app",
        "find my-app -type f",
        "du -a my-app",
        "du -ahc my-app",
        "du -a --time my-app",
        "find my-app -type f -exec wc -c {} +",
        "tar c my-app | tar t",
        "tree -fi --noreport my-app",
    ],
)
def test_listings(treegame, shell, command):
    assert treegame.edges(shell(command)) == {frozenset(map(str, link)) for link in LINKS}


@pytest.mark.parametrize("command", ["tree", "tree --charset ascii", "tree -J", "tree --dirsfirst"])
def test_drawings(treegame, shell, command):
    flags = ["--children-column", "contents", "--tree-number", "1"] if "-J" in command else []
    edges = treegame.edges(shell(f"{command} my-app"), *flags)
    assert edges == {frozenset(end.name for end in link) for link in LINKS}


@pytest.mark.parametrize("command", ["cd my-app; find .", "tree -h --du my-app", "tree -pF my-app"])
def test_other_labels_make_the_same_game(treegame, shell, command):
    graph = nx.Graph(map(tuple, treegame.edges(shell(command))))
    assert nx.is_isomorphic(graph, nx.Graph(LINKS))


@pytest.mark.parametrize("charset", ["utf8", "ascii"])
def test_cargo_tree(treegame, charset):
    command = ["cargo", "tree", "--locked", "--depth", "3", "--charset", charset]
    drawn = subprocess.check_output(command, cwd=ROOT)
    depths = subprocess.check_output([*command, "--prefix", "depth"], cwd=ROOT, text=True)
    expected, ancestors = set(), []
    for line in depths.splitlines():
        ancestors[int(line[0]) :] = [line[1:]]
        expected.add(frozenset(ancestors[-2:]))
    assert treegame.edges(drawn) == {edge for edge in expected if len(edge) == 2}


@pytest.mark.parametrize("data", [None, 5, {"size": 1}])
def test_treelib(treegame, data):
    tree = treelib.Tree()
    for path in sorted(PATHS):
        tree.create_node(path.name, str(path), str(path.parent) if path.parent.name else None, data)
    expected = {frozenset(end.name for end in link) for link in LINKS}
    assert treegame.edges(tree.to_json(with_data=data is not None)) == expected
    assert treegame.edges(tree.show(stdout=False)) == expected


def test_the_benchmarks_rival_finds_the_same_opening(treegame, tmp_path):
    rows = [("n0", None)] + [(f"n{node}", f"n{node * 7 // 10}") for node in range(1, 501)]
    table = pl.DataFrame(rows[::-1], schema=["id", "parent"], orient="row").write_csv()
    (tmp_path / "table.csv").write_text(table)
    rival = [sys.executable, ROOT / "benches/tables/rival.py", tmp_path / "table.csv"]
    answer = json.loads(treegame.run(table, "--json", "--labels", "answer").stdout)
    expected = [answer["labels"][answer["best"]["node"]], answer["best"]["score"]]
    assert subprocess.check_output(rival, text=True).split() == expected
