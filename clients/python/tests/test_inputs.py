"""Each kind of input that the Python package takes, against the same trees as plain pairs."""

import collections
import decimal
import io
import pickle
import random
import re
import types
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from replica import ROOT
from treegame import Error, Evaluate, Failure, Open, Outcome, Respond, Review, Tree, rows


class Sample:
    """A random tree in rows of a random order. Its keys count from 0, as an index does."""

    def __init__(self, seed, key):
        pick = self.pick = random.Random(seed)
        size = pick.randint(3, 12)
        keys = [key(number) for number in pick.sample(range(size), size)]
        self.pairs = [(keys[at], keys[pick.randrange(at)]) for at in range(1, size)]
        self.rows = pick.sample([(keys[0], None), *self.pairs], size)
        self.ids, self.parents = map(list, zip(*self.rows, strict=True))
        self.weights = {id: pick.randrange(50) for id in self.ids}
        self.blocked = pick.sample(self.ids, pick.randint(1, size - 2))
        self.costs = list(self.weights.values())
        self.mask = [id in self.blocked for id in self.ids]
        self.links = {"id": self.ids, "parent": self.parents}
        self.columns = self.links | {"cost": self.costs, "shut": self.mask}
        self.frame = pd.DataFrame(self.columns)

    def shuffled(self, name):
        return self.frame[name].sample(frac=1, random_state=self.pick.randrange(1000))

    def graph(self, kind):
        graph = kind()
        graph.add_nodes_from((id, {"cost": cost}) for id, cost in self.weights.items())
        graph.add_edges_from(pair[::-1] for pair in self.pairs)
        return graph


SAMPLES = [Sample(seed, key) for seed in range(25) for key in (int, "n{}".format)]


class Iterable:
    def __init__(self, members):
        self.members = members

    def __iter__(self):
        return iter(self.members)


def chunked(cells):
    whole = pa.array(cells)
    return pa.chunked_array([whole[:1], whole[1:]])


def openings(client, trees):
    answers = client.ask_many(Open(tree, max_moves=99) for tree in trees)
    return [(it.moves, [(piece.neighbor, piece.weight) for piece in it.branches]) for it in answers]


SHAPES = {
    "Graph": lambda it: it.graph(nx.Graph),
    "DiGraph": lambda it: it.graph(nx.DiGraph),
    "MultiGraph": lambda it: it.graph(nx.MultiGraph),
    "graph view": lambda it: it.graph(nx.DiGraph).reverse(copy=False),
    "graph.edges": lambda it: it.graph(nx.Graph).edges,
    "mapping proxy": lambda it: types.MappingProxyType(dict(it.rows)),
    "UserDict": lambda it: collections.UserDict(it.rows),
    "ChainMap": lambda it: collections.ChainMap(dict(it.rows[:1]), dict(it.rows[1:])),
    "items": lambda it: dict(it.rows).items(),
    "keys and values": lambda it: Tree(dict(it.rows).keys(), dict(it.rows).values()),
    "any iterable": lambda it: Iterable(it.rows),
    "sets": lambda it: set(map(frozenset, it.pairs)),
    "pandas frame": lambda it: pd.DataFrame(it.links),
    "pandas on Arrow": lambda it: pa.table(it.links).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas, parents shuffled": lambda it: Tree(it.frame.id, it.shuffled("parent")),
    "polars frame": lambda it: pl.DataFrame(it.links),
    "polars columns": lambda it: Tree(*pl.DataFrame(it.links)),
    "Arrow table": lambda it: pa.table(it.links),
    "Arrow batch": lambda it: pa.record_batch(it.links),
    "Arrow arrays": lambda it: Tree(pa.array(it.ids), pa.array(it.parents).dictionary_encode()),
    "Arrow chunks": lambda it: Tree(chunked(it.ids), chunked(it.parents)),
    "Arrow scalars": lambda it: zip(chunked(it.ids), chunked(it.parents), strict=True),
}


@pytest.mark.parametrize("kind", SHAPES)
def test_a_shape_is_the_tree_of_its_pairs(client, kind):
    expected = openings(client, (it.pairs for it in SAMPLES))
    assert openings(client, map(SHAPES[kind], SAMPLES)) == expected


def beside(column):
    return lambda it: Tree(
        column(it.ids), column(it.parents), weights=column(it.costs), blocked=column(it.mask)
    )


EXTRAS = {
    "lists": beside(list),
    "iterators": beside(iter),
    "pandas": beside(pd.Series),
    "polars": beside(pl.Series),
    "Arrow": beside(chunked),
    "numpy": beside(np.array),
    "numpy scalars": beside(lambda cells: list(np.array(cells))),
    "Arrow scalars": beside(lambda cells: list(pa.array(cells))),
    "shuffled series": lambda it: Tree(
        it.frame.id, it.frame.parent, weights=it.shuffled("cost"), blocked=it.shuffled("shut")
    ),
    "shuffled series beside the parents' index": lambda it: Tree(
        it.ids, it.frame.parent, weights=it.shuffled("cost"), blocked=it.shuffled("shut")
    ),
    "a shuffled frame": lambda it: Tree(
        it.frame[["id", "parent"]][::-1], weights=it.frame.cost, blocked=it.frame.shut
    ),
    "another index": lambda it: Tree(
        it.frame.id, it.frame.parent, weights=it.frame.cost.rename(lambda at: -at), blocked=it.mask
    ),
    "series by key, in the rows' order": lambda it: Tree(
        it.frame.id,
        it.frame.parent,
        weights=it.frame.set_index("id").cost,
        blocked=pd.Series(dict(zip(it.ids, it.mask, strict=True))),
    ),
    "a mask with nulls": lambda it: Tree(
        it.rows, weights=it.costs, blocked=pd.array([flag or None for flag in it.mask], "boolean")
    ),
    "mappings": lambda it: Tree(
        it.pairs,
        weights=types.MappingProxyType(it.weights),
        blocked=dict(zip(it.ids, it.mask, strict=True)),
    ),
    "columns of keys": lambda it: Tree(it.pairs, weights=it.weights, blocked=chunked(it.blocked)),
    "attributes": lambda it: Tree(it.graph(nx.Graph), weights="cost", blocked=set(it.blocked)),
}


@pytest.mark.parametrize("kind", EXTRAS)
def test_weights_and_masks_go_to_their_own_nodes(client, kind):
    plain = (Tree(it.pairs, weights=it.weights, blocked=it.blocked) for it in SAMPLES)
    assert openings(client, map(EXTRAS[kind], SAMPLES)) == openings(client, plain)


def outcome(client, *arguments, **keywords):
    try:
        tree = Tree(*arguments, **keywords)
        return repr(tree), client.ask(Open(tree, table=True))
    except Error as error:
        return error.reason


def test_lists_and_arrays_give_the_same_answer_or_refusal(client):
    def array(cells):
        return np.ma.masked_invalid([np.nan if cell is None else float(cell) for cell in cells])

    pick, answered = random.Random(1), 0
    for _ in range(300):
        keys = pick.sample(range(-1, 7), pick.randint(2, 6))
        links = [(node, pick.choice(keys[:at])) for at, node in enumerate(keys) if at]
        for node in pick.sample([keys[0], keys[0], keys[1], 8, None], pick.randrange(3)):
            links.append((node, pick.choice([None, None, node, 9])))
        costs = [pick.choice([None, 1, 2, 0.25]) if node else None for node, _ in links]
        columns = list(map(list, zip(*links, strict=True)))[:: pick.choice([1, 1, -1])]
        roots, is_weighted = pick.choice([None, "join"]), pick.random() < 0.5
        of_lists, of_arrays = (
            outcome(
                client,
                *map(kind, columns),
                weights=kind(costs) if is_weighted else None,
                roots=roots,
            )
            for kind in (list, array)
        )
        assert of_lists == of_arrays, (columns, costs, roots)
        answered += isinstance(of_lists, tuple)
    assert 100 < answered < 250


@pytest.mark.parametrize("gap", [None, float("nan")])
@pytest.mark.parametrize("top", [1000, 2**53 + 1, 2**64])
def test_long_lists_stay_exact(client, gap, top):
    ids = list(range(top, top + 500))
    tree = Tree(ids, [gap, *ids[:-1]], weights=[gap, 2**53 + 1, 1.0, *[1] * 497])
    assert client.ask(Open(tree)).best == (top + 1, Outcome.WIN, 2**53 + 1, 498)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_blank_row_is_passed_over_but_a_row_with_no_node_is_refused(client, frame):
    def tree(parent, cost):
        rows = frame({"a": [1, None, 2, 3], "b": [None, parent, 1, 1], "c": [1, cost, 5, 2]})
        return Tree(rows["a"], rows["b"], weights=rows["c"])

    assert client.ask(Open(tree(None, None))).best == (2, Outcome.WIN, 5, 3)
    with pytest.raises(Error, match="MISSING_ID: row 1 has the parent 2 but no node"):
        tree(2, None)
    with pytest.raises(Error, match=r"INVALID_WEIGHT.*8.* in row 1, which has no node"):
        tree(None, 8)


@pytest.mark.parametrize("mark", [0, -1, "0", "-1", "nan", "None", "NULL", "N/A", "<NA>", "-", " "])
def test_a_parent_that_may_mean_no_parent_is_refused_until_it_is_settled(client, mark):
    one, two, three = ids = list(map(type(mark), [1, 2, 3]))
    parents = [mark, one, one]
    pairs = list(zip(ids, parents, strict=True))
    for make in [
        lambda: Tree(ids, parents),
        lambda: Tree(dict(pairs)),
        lambda: Tree(pd.DataFrame(pairs)),
        lambda: Tree({one: mark, two: None, three: one}, roots="join"),
    ]:
        with pytest.raises(Error, match=r"AMBIGUOUS_TREE.*None.*zip"):
            make()
    for root in [None, one]:
        assert client.ask(Open(Tree(ids, [root, one, one]))).best == (one, Outcome.WIN, 2, 1)
    for tree in [pairs, Tree([*ids, mark], [*parents, None])]:
        assert client.ask(Open(tree)).best == (one, Outcome.WIN, 3, 1)


def test_columns_of_edges_may_count_from_0(client):
    for columns in [([1, 1, 1], [0, 2, 3]), ([0, 1, 1], [1, 2, 3]), ([0, 2, 3], [1, 1, 1])]:
        assert client.ask(Open(Tree(*columns))).best == (1, Outcome.WIN, 3, 1)
    with pytest.raises(Error, match="AMBIGUOUS_TREE"):
        Tree([-1, 1, 1], [1, 2, 3])


def test_empty_bytes_are_no_node(client):
    tree = Tree(np.array([b"a", b"b", b"c"]), np.array([b"", b"a", b"a"]))
    assert client.ask(Open(tree)).best == (b"a", Outcome.WIN, 2, 1)


@pytest.mark.parametrize("column", [tuple, collections.deque, pl.Series, pa.array, chunked])
def test_a_lone_column_is_a_level_order_and_its_cells_are_moves(client, column):
    order, history = [1, 2, 3, None, 4, 5], [2, 3]
    asked = Evaluate(column(order), column(history), candidates=column([1, 4]))
    assert client.ask(asked) == client.ask(Evaluate(order, history, candidates=[1, 4]))
    assert client.ask(Respond(order, column(history)[0])) == client.ask(Respond(order, 2))


PATH = pd.DataFrame({"id": [2, 0, 1, 3], "parent": [None, 2, 0, 1], "cost": [5, 6, 7, 8]})
TWICE = PATH.set_axis([0, 1, 0, 1])
STAFF = pd.DataFrame({"n": ["ceo", "ann", "bo", "cy"], "p": [None, "ceo", "ann", "bo"], "w": 1})
GRAPH = nx.from_pandas_edgelist(STAFF.dropna(), "n", "p")
REFUSED = [
    (lambda: Tree(GRAPH, weights=STAFF.w), "needs a first column.*dict.*attribute"),
    (lambda: Tree(GRAPH, blocked=STAFF.n == "ceo"), "needs a first column.*list the blocked"),
    (lambda: Tree(STAFF, weights="w"), r'weights=frame\["w"\]'),
    (lambda: Tree(STAFF.n, STAFF.p, weights="w"), r'weights=frame\["w"\]'),
    (lambda: Tree("trees/org.csv"), r"client.read\('trees/org.csv'\)"),
    (lambda: Tree(Tree([1, 2]), weights="w"), "already a Tree.*weight_column="),
    (lambda: Tree([1, 2, 3], blocked=3), "blocked is 3.*a list"),
    (lambda: Tree([1, 2, 3], blocked=np.int64(3)), "blocked is 3.*a list"),
    (lambda: Tree(STAFF.n, STAFF.p, blocked=np.where(STAFF.n == "bo")), "not a node.*mask itself"),
    (lambda: Tree(STAFF.n, STAFF.p, blocked=np.where(STAFF.n > "b")), "not a node.*mask itself"),
    (lambda: Tree({1, 2, 3}), "set of single nodes.*pairs"),
    (lambda: Tree({1: 2}.keys()), "single nodes"),
    (lambda: Tree(Iterable([1, 2, 3])), "single nodes"),
    (lambda: Tree(nx.path_graph(3).nodes), "single nodes"),
    (lambda: Tree(nx.path_graph(3).adj), "each node to its parent"),
    (lambda: Tree(nx.from_pandas_edgelist(PATH, "id", "parent")), "nan is empty"),
    (lambda: Tree(nx.disjoint_union(nx.path_graph(3), nx.path_graph(1))), "node 3.*roots="),
    (lambda: Tree(nx.path_graph(3), weights="cost"), "no node has the attribute 'cost'"),
    (lambda: Tree([types.MappingProxyType({"id": 1, "parent": 2})]), "not a pair"),
    (lambda: Tree(pl.from_pandas(PATH)), r"Tree\(a, b\)"),
    (lambda: Tree(pa.table(PATH)), r"Tree\(a, b\)"),
    (lambda: Tree(pl.LazyFrame({"a": [1], "b": [2]})), "collect"),
    (lambda: Tree(Path("org.csv")), "client.read"),
    (lambda: Tree(Open(io.StringIO("a\nb\n")).tree), "client.read"),
    (lambda: Tree({1, 2}, [None, 1]), "set has no rows"),
    (lambda: Tree([1, 2], {1: None, 2: 1}), "dict has no rows"),
    (lambda: Tree(PATH[["id"]], PATH[["parent"]]), "whole frame"),
    (lambda: Tree([1, 2, 3], weights={4, 5, 6}), "set has no rows"),
    (lambda: Tree(PATH.id, PATH.parent, weights=PATH[["cost"]].values), "INVALID_W.*one column"),
    (lambda: Tree({(1, 2), (3, 2)}, weights=[4, 5]), "needs a first column"),
    (lambda: Tree(TWICE.id, TWICE.parent, weights=TWICE.cost[::-1]), "labels repeat"),
    (lambda: Tree(PATH.id, PATH.parent, weights=PATH.set_index("id").cost[::-1]), "to_dict"),
    (lambda: Tree(PATH.id, PATH.set_index("id").parent[::-1]), "to_dict"),
    (lambda: Tree(PATH.id, PATH.parent, blocked=[True, False]), "2 cells for 4 rows"),
    (lambda: Tree(PATH.id, PATH.parent, blocked=np.array([0, 0, 1, 0])), "not booleans"),
    (lambda: Tree(PATH.id, PATH.parent, blocked={2: 1, 3: 0}), "not booleans"),
    (lambda: Tree(PATH.id, PATH.parent, blocked=[3, True]), "True, not a node"),
    (lambda: Tree(PATH.id, PATH.parent, blocked=PATH[PATH.cost > 7]), "whole frame"),
    (lambda: Tree("[0,1,2]", blocked=[False, False, True]), "needs a first column"),
    (lambda: Tree(PATH.id, PATH.parent, weights=PATH.cost * np.nan), "every cell is empty"),
    (lambda: Tree([1, 2], roots="all"), "join"),
    (lambda: Tree([1, 2], [None]), "UNEQUAL_COLUMNS"),
    (lambda: Tree(["1", "2", "3"], [None, 1, 1]), "node 1 is an integer in one place"),
    (lambda: Tree([1, "2", 3], [None, 1, 2], roots="join"), "node 2 is an integer in one place"),
    (lambda: Tree(["1", "2"], [None, "1.0"], roots="join"), "'1.0' has no row.*node '1'"),
    (lambda: Tree(["a", "b"], [None, " a"], roots="join"), "' a' has no row.*node 'a'"),
    (lambda: Tree([1, None, 3], [None, 1, 1]), "MISSING_ID: row 1"),
    (lambda: Tree([2, None, 3], [1, 1, 1]), "MISSING_ID: row 1"),
    (lambda: Tree([(1, 2), (1, 3)], weights=[4, 5]), "INVALID_WEIGHT.*each node once"),
    (lambda: Tree([None, 1], [1, 2], weights=[5, 7]), "INVALID_WEIGHT.*each node once"),
    (lambda: Tree(PATH.id, PATH.parent, weights=[1]), "INVALID_WEIGHT.*1 cells for 4 rows"),
    (lambda: Tree(PATH.id, PATH.parent, weights=-PATH.cost), "node 2 weighs -5"),
    (lambda: Tree(GRAPH, weights={"al": 1}), "UNKNOWN_NODE.*'al'"),
    (lambda: Tree(GRAPH, blocked=["al"]), "UNKNOWN_NODE.*'al'"),
    (lambda: Tree([(1, 2), (3, 4)], roots="join", weights={5: 1}), "5 is not in the tree"),
    *[
        (lambda weight=weight: Tree([1, 2], weights={1: weight}), "node 1 weighs")
        for weight in [-0.5, float("inf"), Decimal("1e999999"), Fraction(1, 3), "5", 2**63]
    ],
]


@pytest.mark.parametrize(("make", "words"), REFUSED, ids=[words for _, words in REFUSED])
def test_anything_else_is_refused_with_what_would_work(make, words):
    with pytest.raises((Error, TypeError, ValueError), match=words):
        make()


SUMS = PATH.groupby("id").cost.sum()
BY_KEY = {
    "with the labels of the rows": (PATH, SUMS),
    "under another name": (PATH, SUMS.rename_axis("node")),
    "from a dict, with the labels of the rows": (PATH, pd.Series({3: 10, 0: 1, 1: 1, 2: 1})),
    "from 1": (PATH + 1, (PATH + 1).groupby("id").cost.sum()),
    "with a root that has no row": (STAFF[1:], pd.Series({"ceo": 10, "ann": 1, "bo": 1})),
    "with a numbered root that has no row": (PATH[1:], pd.Series({2: 10, 0: 1, 1: 1})),
    "with a stale name": (STAFF, pd.Series({"cy": 10, "bo": 1, "ann": 1, "al": 1}, name="w")),
    "with a stale number": (PATH, SUMS.rename({3: 9})),
}


@pytest.mark.parametrize("kind", BY_KEY)
def test_a_series_by_key_never_goes_by_position(kind):
    frame, series = BY_KEY[kind]
    nodes, parents = frame.iloc[:, 0], frame.iloc[:, 1]
    for beside in [{"weights": series}, {"blocked": series > 5}, {"parents": series}]:
        with pytest.raises(Error, match=r"AMBIGUOUS_TREE.*to_dict"):
            Tree(nodes, **{"parents": parents} | beside)


def test_row_numbers_that_happen_to_be_nodes_go_by_position(client):
    cut = PATH[1:]
    trees = [
        Tree(cut.id, cut.parent, weights=pd.Series([6, 7, 8])),
        Tree(cut.id, cut.parent, weights=cut.cost.reset_index(drop=True)),
        Tree(cut.id.tolist(), cut.parent, weights=cut.cost),
        Tree(cut.id.tolist(), cut.parent, weights=cut.cost.rename(None)),
        Tree(PATH.id.tolist(), PATH.parent, weights=[0, 6, 7, 8]),
        Tree(cut.rename_axis("row")[["id", "parent"]], weights=cut.rename_axis("row").cost),
    ]
    plain = Tree([(0, 2), (1, 0), (3, 1)], weights={0: 6, 1: 7, 2: 0, 3: 8})
    assert openings(client, trees) == openings(client, [plain] * len(trees))


@pytest.mark.parametrize("cell", [None, float("nan"), np.float64("nan"), pd.NA, 3, b"[1]", Path()])
def test_what_is_no_tree_or_no_history_fails_alone(client, cell):
    questions = [Open([1]), Open(cell), Evaluate([1], cell), Open([2])]
    first, *failures, last = client.ask_many(questions)
    assert (first.best.node, last.best.node) == (1, 2)
    assert [(type(it), it.error.reason) for it in failures] == [(Failure, "UNREADABLE_TREE")] * 2


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_the_readmes_tables_keep_their_types_after_a_late_failure(client, library):
    [line] = re.findall(rf"(?m)^{library}\..*", (ROOT / "clients/python/README.md").read_text())
    key = 2**60 + 1
    answers = client.ask_many([Open([key])] * 1500 + [Open([])])
    table = eval(line, {"pandas": pd, "polars": pl, "rows": rows, "answers": answers})
    assert (str(table["best"].dtype), table["best"][0]) == ("Int64", key)
    assert str(table["can_win"].dtype).lower() == "boolean"
    assert table["error"][1500] == "MISSING_TREE"


def test_moves_are_no_mask_and_a_history_is_no_set(client):
    mask = np.array([True, False, True])
    for question in [Open([0, 1, 2], candidates=mask), Evaluate([0, 1, 2], {2, 1})]:
        with pytest.raises(Error, match=r"not a node|no order"):
            client.ask(question)


DECIMAL_COLUMNS = {
    "floats": (float, list),
    "Decimals": (Decimal, list),
    "Arrow decimals": (Decimal, pa.array),
    "polars decimals": (Decimal, pl.Series),
    "numpy float32": (float, np.float32),
    "numpy float16": (float, np.float16),
    "float32 scalars": (float, lambda cells: list(np.float32(cells))),
    "pandas Float32": (float, lambda cells: pd.Series(cells, dtype="Float32")),
    "pandas on Arrow": (float, lambda cells: pd.Series(cells, dtype="float[pyarrow]")),
    "polars Float32": (float, lambda cells: pl.Series(cells, dtype=pl.Float32)),
    "Arrow float32": (float, lambda cells: pa.array(cells, pa.float32())),
}


@pytest.mark.parametrize("name", DECIMAL_COLUMNS)
def test_decimal_weights_are_read_as_they_print(client, name):
    kind, column = DECIMAL_COLUMNS[name]
    for it in SAMPLES[:10]:
        costs = column([kind(cost) / 100 for cost in it.costs])
        tree = Tree(it.frame.id, it.frame.parent, weights=costs)
        [(moves, _), (whole, _)] = openings(client, [tree, Tree(it.pairs, weights=it.weights)])
        assert [(move.node, move.outcome) for move in moves] == [move[:2] for move in whole]
        assert [move.score for move in moves] == [kind(move.score) / 100 for move in whole]
        assert {type(move.score) for move in moves} == {kind}


@pytest.mark.parametrize("shape", ["[1,2,3,4]", [1, 2, 3, 4], [(2, 1), (3, 1), (4, 2)]])
def test_every_score_is_in_the_callers_unit_and_a_mapping_leaves_the_rest_at_one(client, shape):
    tree = pickle.loads(pickle.dumps(Tree(shape, weights={2: 0.1, 4: 0.2})))
    reply = client.ask(Respond(tree, 1))
    assert (reply.best.score, reply.best.opponent_score) == (1.0, 1.3)
    assert [it.weight for it in reply.branches] == [1.0, 0.3]
    standings = client.ask(Evaluate(tree, [2, 1])).standings
    assert [(it.score, it.final_score) for it in standings] == [(0.1, 0.3), (1.0, 2.0)]
    assert client.ask(Review(tree, [2])).turns[0].played.score == 0.3


def test_unsigned_weights_stay_exact_beside_a_root_with_no_row(client):
    tree = Tree([2, 3], [1, 1], weights=np.uint64([2**60 + 1, 1]))
    assert client.ask(Open(tree)).best.score == 2**60 + 1


def test_whole_weights_give_integers(client):
    tree = Tree([1, 2, 3], weights=[3.0, Decimal("2.00"), 1e18])
    assert repr(client.ask(Open(tree)).best[2:]) == f"({10**18}, 5)"


def test_the_callers_decimal_context_rounds_nothing(client):
    with decimal.localcontext(prec=3):
        tree = Tree([1, 2], weights=[Decimal("123456789012345.678"), 0.5])
        assert str(client.ask(Open(tree)).best.score) == "123456789012345.678"


@pytest.mark.parametrize("blank", [None, float("nan"), pd.NA])
def test_a_blank_or_implied_node_is_worth_nothing(client, blank):
    ids, parents, costs = ["a", "b", "c", "d"], ["top", "top", "b", "b"], [0.9, blank, 0.2, 0.3]
    graph = nx.DiGraph(zip(parents, ids, strict=True))
    nx.set_node_attributes(graph, {"a": 0.9, "b": blank, "c": 0.2, "d": 0.3}, "cost")
    trees = [Tree(ids, parents, weights=column(costs)) for column in (list, pd.Series)]
    trees += [Tree(graph, weights="cost")]
    trees += [Tree(ids, parents, weights=dict(zip(ids, costs, strict=True)) | {"top": 0})]
    for tree in trees:
        assert client.ask(Open(tree)).best == ("a", Outcome.WIN, 0.9, 0.5)


@pytest.mark.parametrize(
    ("weights", "decimals", "score"),
    [
        ([1 / 3, 2e5 / 3, 1.0], 10, 66666.6666666667),
        ([0.1 + 0.2, 24170.310000000005, 5], 2, 24170.31),
        ([Decimal("1e-999999"), 66666, 1], 0, 66666),
        ([1e-30 / 3, 2e-25 / 3, 0], 40, 6.66666666666667e-26),
    ],
)
def test_weights_that_do_not_fit_are_rounded_with_a_warning(client, weights, decimals, score):
    with pytest.warns(UserWarning, match=f"rounded to {decimals} decimals") as caught:
        tree = Tree([1, 2, 3], weights=weights)
    assert [it.filename for it in caught] == [__file__]
    assert client.ask(Open(tree)).best.score == score


@pytest.mark.filterwarnings("ignore:.*rounded")
@pytest.mark.parametrize("seed", range(40))
def test_floats_give_the_points_that_a_file_of_them_does(client, tmp_path, seed):
    pick = np.random.default_rng(seed)
    size = pick.choice([2, 5, 3000])
    costs = (pick.random(size) * 10.0 ** pick.integers(-6, 12)).round(pick.integers(0, 19))
    costs[pick.integers(size)] *= pick.choice([1, 1.0837])
    frame = pd.DataFrame({"id": range(size), "parent": [None] + [0] * (size - 1), "cost": costs})
    frame.astype({"parent": "Int64"}).to_csv(tmp_path / "costs.csv", index=False)
    saved = client.read(tmp_path / "costs.csv", weight_column="cost", rolled_up=False)
    ours = Tree(frame.id, frame.parent, weights=frame.cost)
    assert ours._unit.decimals == saved._unit.decimals
    # A float that is scaled by a power of ten may fall on the other side of a half.
    own, expected = (client.ask(Open(it, table=True)).table["subtree"][1:] for it in (ours, saved))
    assert np.abs(own - expected).max() <= 1.1e-14 * costs.sum()


NARROW = [np.float32, lambda it: pd.Series(it, dtype="float32"), lambda it: list(np.float32(it))]
NARROW += [lambda it: pl.Series(it, dtype=pl.Float32), lambda it: pa.array(np.float32(it))]
NARROW += [lambda it: list(pa.array(np.float32(it)))]


@pytest.mark.parametrize("column", NARROW)
def test_a_narrow_float_never_stands_for_its_neighbor(client, column):
    ids = [2**24 - 1, 2**24, 2**24 + 1]
    assert client.ask(Evaluate(ids, column(ids[:1]))).best.node == ids[1]
    for ask in [
        lambda: Tree(column(ids[::2]), [None, ids[0]]),
        lambda: Tree(column(ids[::2])),
        lambda: Tree(ids, blocked=column(ids[2:])),
        lambda: client.ask(Evaluate(ids, column(ids[2:]))),
    ]:
        with pytest.raises(Error, match="may have been rounded"):
            ask()


@pytest.mark.parametrize(
    "column",
    [
        list,
        pl.Series,
        pa.array,
        lambda it: pl.Series(it, dtype=pl.Int128),
        lambda it: pl.Series(it, dtype=pl.UInt64),
        lambda it: pd.Series(it, dtype="Int64"),
        lambda it: pd.Series(it, dtype="int64[pyarrow]"),
        lambda it: pd.Series(it, dtype="Int64").astype("category"),
        lambda it: np.ma.masked_equal([cell or 0 for cell in it], 0),
    ],
)
def test_large_integers_stay_exact_beside_a_gap(client, column):
    top = 2**62 + 1
    tree = Tree(column([top + 2, top, top + 1]), column([top + 1, None, top]))
    assert client.ask(Open(tree, table=True)).table["parent"].tolist() == [top, top, top + 1]


@pytest.mark.parametrize("odd", ["é", "\U0001f333", "a\0", "\ud800", "x" * 10_000, ("a", 1)])
def test_many_keys_are_in_pythons_own_order(client, odd):
    keys = [odd, "a", "\uffff", *(f"{number}k" for number in range(1500))]
    table = client.ask(Open(Tree(keys, [None, *keys[:-1]]), table=True)).table
    assert table["node"].tolist() == sorted(keys, key=None if isinstance(odd, str) else repr)
    assert dict(zip(table["node"], table["parent"], strict=True))[keys[1]] == odd


@pytest.mark.filterwarnings("ignore:.*root")
@pytest.mark.parametrize("roots", ["join", "apart"])
def test_a_forest_is_joined_as_in_a_file(client, tmp_path, roots):
    for it in SAMPLES:
        cut = it.pick.sample(it.ids, it.pick.randint(0, 3))
        links = [(id, None if id in cut else parent) for id, parent in it.rows]
        frame = pd.DataFrame(links, columns=["id", "parent"], dtype=object)
        costs = [Decimal(cost) / 4 for cost in it.costs]
        frame.assign(cost=costs).to_csv(tmp_path / "forest.csv", index=False)
        saved = client.read(tmp_path / "forest.csv", roots=roots, weight_column="cost")

        graph = nx.DiGraph(row[::-1] for row in links if row[1] is not None)
        graph.add_nodes_from(it.ids)
        weights = dict(zip(it.ids, costs, strict=True))
        forms = [frame, dict(links), [row[::-1] for row in links], graph]
        trees = [Tree(form, weights=weights, roots=roots) for form in forms]
        expected, *others = (moves for moves, _ in openings(client, [saved, *trees]))
        assert others == [expected] * len(forms)


def test_links_with_no_direction_are_joined_at_their_lowest_keys(client):
    pairs = [("b", "a"), ("b", "c"), ("d", "c"), ("y", "x")]
    for forest in [pairs, nx.Graph(pairs)]:
        branches = client.ask(Respond(Tree(forest, roots="join"), "(added root)")).branches
        assert [(it.neighbor, it.weight) for it in branches] == [("a", 4), ("x", 2)]
        with pytest.raises(Error, match=r'DISCONNECTED.*roots="join"'):
            client.ask(Open(forest))


@pytest.mark.parametrize(
    ("tree", "shown"),
    [
        (Tree("[-5,null,2]"), "2 nodes, root -5"),
        (Tree(["b", "a", None, "c"]), "3 nodes, root 'b'"),
        (Tree({"a": "b", "b": "c"}), "3 nodes, root 'c'"),
        (Tree([None, "b", "c"], ["b", "c", "a"]), "3 nodes, root 'b'"),
        (Tree([(7, 1), (7, 2)]), "3 nodes"),
        (Tree(nx.DiGraph([(3, 2), (2, 1)])), "3 nodes, root 3"),
        (Tree(nx.path_graph(1000)), "1,000 nodes"),
        (Tree(nx.path_graph(1)), "1 node, root 0"),
        (Tree({1: None, 3: None}, roots="join"), "3 nodes, root 2"),
        (Tree([]), "0 nodes"),
    ],
)
def test_a_tree_prints_its_size_and_root(tree, shown):
    assert repr(tree) == f"<Tree: {shown}>"
