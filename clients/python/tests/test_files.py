"""The Python package beside the command line: the files that it reads, and its rows."""

import gzip
import json
import pickle
import warnings
from decimal import Decimal

import pandas as pd
import pytest

from replica import ELEVEN, ROOT, output, run
from treegame import Client, Error, Evaluate, Open, Respond, Review, Tree, rows

TREES = ROOT / "examples/trees"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "tree").write_text(text, encoding)
        return tmp_path / "tree"

    return save


@pytest.mark.parametrize(
    "path", [it for it in sorted(TREES.iterdir()) if it.suffix != ".jsonl"], ids=lambda it: it.name
)
def test_a_file_of_any_format_is_the_command_lines_tree(client, path):
    options = {"format": "heap"} if path.stem == "heap" else {}
    with warnings.catch_warnings(action="ignore"):
        opening = client.ask(Open(client.read(path, **options), max_moves=99))
    flags = [f"--{name}={value}" for name, value in options.items()]
    printed = json.loads(output("treegame", "open", path, "--json", "--moves=99", *flags))
    labels = printed.get("labels")
    assert len(opening.moves) == len(printed["moves"])
    for move, expected in zip(opening.moves, printed["moves"], strict=True):
        id = expected["node"]
        keys = [labels.get(id), f"{labels.get(id, '')}@{id}"] if labels else [int(id)]
        assert (move.node in keys, move.score) == (True, int(expected["score"]))


def test_options_are_the_flags_and_scores_are_in_the_files_unit(client, saved):
    path = saved("ann;-;0,10\nbö;ann;1.200,50\ncy;ann;\ndi;cy;2\n", "utf-16")
    with warnings.catch_warnings(action="ignore"):
        tree = client.read(str(path), header=False, weight_column=3, blocked=["di"], null=None)
    assert repr(tree).startswith("<Tree: 4 nodes")
    best = client.ask(Open(tree)).best
    assert (best.node, best.score, best.opponent_score) == ("bö", Decimal("1200.5"), Decimal("0.1"))
    with pytest.raises(Error, match="opponent_move: node 'di' is blocked") as refusal:
        client.ask(Respond(tree, "di"))
    assert refusal.value.node == "di"


@pytest.mark.parametrize(
    ("text", "options", "keys"),
    [
        ("((a,a)b,c);", {}, {"a@1", "a@2", "b", "c", "@5"}),
        (
            "id,parent,who\n1,,Al\n2,1,Bo\n3,1,Bo\n4,1,\n",
            {"name_column": "who"},
            {"Al", "Bo@2", "Bo@3", 4},
        ),
        ("x,y\nA,B\nA,C\n", {"level_columns": ["x", "y"]}, {"A", "A > B", "A > C"}),
    ],
)
def test_every_node_of_a_file_has_a_key_of_its_own(client, saved, text, options, keys):
    tree = client.read(saved(text), **options)
    assert {it.node for it in client.ask(Open(tree, max_moves=9)).moves} == keys
    assert {it.node for it in client.ask(Open(tree, candidates=keys)).moves} == keys


def test_a_files_encoding_can_be_named(client, saved):
    path = saved("id,parent\n社長,\n部長,社長\n", "shift_jis")
    assert client.ask(Respond(client.read(path, encoding="shift_jis"), "部長")).best.node == "社長"


def test_a_file_may_be_compressed(client, tmp_path):
    (tmp_path / "org.csv.gz").write_bytes(gzip.compress((TREES / "org.csv").read_bytes()))
    assert client.ask(Open(client.read(tmp_path / "org.csv.gz"))).best.node == "Board"


def test_notes_are_warnings_at_the_callers_line(client, saved):
    with pytest.warns(UserWarning, match="without a weight") as caught:
        client.read(saved("id,parent,cost\na,,\nb,a,2\n"), weight_column="cost")
    assert [it.filename for it in caught] == [__file__]


def test_the_options_that_were_settled_on_read_the_same_tree(client):
    tree = client.read(TREES / "org.csv", weight_column="budget")
    assert {"format": "table", "weight_column": "budget"}.items() <= tree.options.items()
    again = client.read(TREES / "org.csv", **tree.options)
    assert client.ask(Open(again, table=True)) == client.ask(Open(tree, table=True))


def test_a_file_that_reads_two_ways_is_refused_with_both(client, saved):
    path = saved("id,parent,cost\na,,5\nb,a,2\nc,a,3\n")
    with pytest.raises(Error, match=r"(?s)AMBIGUOUS_TREE.*rolled_up=True") as refusal:
        client.read(path, weight_column="cost")
    scores = {
        options["rolled_up"]: client.ask(Respond(client.read(path, **options), "b")).best.score
        for options, _ in pickle.loads(pickle.dumps(refusal.value)).readings
    }
    assert scores == {True: 3, False: 8}
    tree = client.read(path, weight_column="cost", rolled_up="yes")
    assert client.ask(Respond(tree, "b")).best.score == 3


def test_a_refusal_names_the_file_and_the_keywords(client, saved):
    path = saved("id,parent\na,\nb,a\nc,\n")
    with pytest.raises(Error, match=f"(?s)MULTIPLE_ROOTS: {path}: .*roots='join'"):
        client.read(path)
    with pytest.raises(TypeError, match=r"no option 'weights'.*weight_column"):
        client.read(path, weights="cost")
    with pytest.raises(FileNotFoundError):
        client.read(path.parent / "missing")


def test_a_large_file_is_read_locally_or_refused_with_the_way_on(client, server, saved):
    names = [f"{number:0200}x" for number in range(25_001)]
    path = saved("id,parent\n" + "".join(map("{},{}\n".format, names, ["", *names])))
    with Client(server.address) as shared:
        with pytest.raises(Error, match=r"ANSWER_TOO_LARGE.*Client.local\(\)"):
            shared.read(path)
        assert shared.ask(Open(client.read(path))).best.node == names[12_500]
    with path.open("wb") as sparse:
        sparse.truncate(2**31)
    with pytest.raises(Error, match=r"MESSAGE_TOO_LARGE.*Tree\(a, b\)"):
        client.read(path)


def test_rows_are_those_of_batch(client, saved):
    lines, questions = [], []
    for tree, kind, options in [
        (ELEVEN, Respond, {"opponent_move": 3}),
        (ELEVEN, Respond, {"opponent_move": 2}),
        (ELEVEN, Respond, {"opponent_move": 12}),
        ("[1]", Respond, {"opponent_move": 1}),
        ("[1,2]", Open, {}),
        ("[1,1]", Open, {}),
        (ELEVEN, Evaluate, {"history": [3]}),
        (ELEVEN, Evaluate, {"history": [2]}),
        (ELEVEN, Evaluate, {"history": [3], "players": 3}),
        ("[1,2]", Evaluate, {"history": [1, 2]}),
        (ELEVEN, Review, {"history": [3]}),
    ]:
        questions.append(kind(tree, **options))
        lines.append(json.dumps({kind.__name__.lower(): {"tree": {"level_order": tree}} | options}))
    printed = run("treegame", "batch", saved("\n".join(lines)), "--output-format", "flat").stdout
    expected = [json.loads(line) for line in printed.splitlines()]
    for row in expected:
        del row["line"], row["id"]
    ours = list(rows(client.ask_many(questions)))
    assert "review" in ours[-1]["message"]
    ours[-1]["message"] = expected[-1]["message"]
    assert json.dumps(ours) == json.dumps(expected)


def test_rows_make_a_table_under_the_callers_keys_with_its_failures(client):
    tree = Tree({"b": "a", "c": "b"}, weights={"c": 2.5})
    table = pd.DataFrame(rows(client.ask_many(Respond(tree, move) for move in "axc")))
    assert list(table.best.fillna(table.error)) == ["b", "UNKNOWN_MOVE", "b"]
    assert (table.score.sum(), set(table.question)) == (5.5, {"respond"})


PACKED = gzip.compress(b"id,parent\n1,\n2,1\n")
DAMAGED = {"plain": b"[1,2,3]", "cut short": PACKED[:-9], "garbled": PACKED[:10] + b"\xff" * 20}


@pytest.mark.parametrize("kind", DAMAGED)
def test_a_damaged_gz_file_is_refused_by_name(client, tmp_path, kind):
    (path := tmp_path / "org.csv.gz").write_bytes(DAMAGED[kind])
    with pytest.raises(Error, match=r"UNREADABLE_TREE: .*org\.csv\.gz: .*gzip"):
        client.read(path)
