"""`Open(tree, table=True)`, against the questions that it stands for."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

from test_inputs import SAMPLES
from treegame import Client, Direction, Error, Open, Respond, Tree

COLUMNS = ["node", "parent", "subtree", "best_reply", "score", "opponent_score"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_row_is_the_answer_to_that_opening(client, frame):
    for it in SAMPLES:
        tree = Tree(it.frame.id, it.frame.parent, weights=it.frame.cost / 4)
        table = frame(client.ask(Open(tree, table=True)).table)
        assert list(table.columns) == COLUMNS
        assert list(table["node"]) == sorted(it.ids)
        graph = it.graph(nx.DiGraph)
        rows = zip(*(table[name] for name in COLUMNS), strict=True)
        replies = client.ask_many(Respond(tree, node) for node in table["node"])
        for (node, parent, subtree, *outcome), reply in zip(rows, replies, strict=True):
            assert parent == dict(it.pairs).get(node, node)
            assert subtree * 4 == sum(map(it.weights.get, {node} | nx.descendants(graph, node)))
            assert outcome == [reply.best.node, reply.best.opponent_score, reply.best.score]


@pytest.mark.parametrize(
    "tree",
    [
        Tree([1, 2, 3, 4], [None, 1, 1, 3]),
        Tree([2, 3, 4], [1, 1, 3]),
        Tree([1, 1, 3], [2, 3, 4]),
        Tree([None, 1, 1, 3, None], [1, 2, 3, 4, None]),
        Tree({2: 1, 3: 1, 4: 3}),
        Tree(nx.DiGraph([(1, 2), (1, 3), (3, 4)])),
        Tree(nx.DiGraph([(2, 1), (3, 1), (4, 3)])),
        Tree(nx.DiGraph([(1, 1), (2, 1), (3, 1), (4, 3)])),
    ],
)
def test_columns_keep_their_direction(client, tree):
    assert client.ask(Open(tree, table=True)).table["parent"].tolist() == [1, 1, 1, 3]
    directions = [it.direction for it in client.ask(Respond(tree, 3)).branches]
    assert directions == [Direction.PARENT, Direction.CHILD]


@pytest.mark.filterwarnings("ignore:.*without a weight")
def test_a_files_table_has_its_names_and_its_unit(client, tmp_path):
    (tmp_path / "staff.csv").write_text("id,parent,who,pay\n5,,Al,0.5\n7,5,Bo,2\n9,5,Bo,\n")
    tree = client.read(tmp_path / "staff.csv", name_column="who", weight_column="pay")
    assert pl.DataFrame(client.ask(Open(tree, table=True)).table).rows() == [
        ("Al", "Al", "Al", 2.5, "Bo@7", 0.5, 2.0),
        ("Bo@7", "Bo", "Al", 2.0, "Al", 2.0, 0.5),
        ("Bo@9", "Bo", "Al", 0.0, "Al", 0.0, 2.5),
    ]


def test_a_table_comes_only_when_it_is_asked_for_and_fits(client, server):
    without, [answer] = client.ask(Open([1, 2])), client.ask_many([Open([1, 2], table=True)])
    with pytest.raises(AttributeError, match="table=True"):
        _ = without.table
    assert without != answer == client.ask(Open([1, 2], table=True))

    ids = np.arange(500_000)
    question = Open(Tree(ids, ids // 2), table=True)
    assert client.ask(question).table["subtree"][:2].tolist() == [500_000, 499_999]
    with Client(server.address) as shared, pytest.raises(Error, match="ANSWER_TOO_LARGE"):
        shared.ask(question)
