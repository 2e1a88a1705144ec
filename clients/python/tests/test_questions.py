"""The Python package's trees, questions and answers, against one real server."""

import io
import pickle
import random

import numpy as np
import pandas as pd
import pytest

from replica import ELEVEN
from treegame import (
    Branch,
    Direction,
    Error,
    Evaluate,
    Failure,
    Grade,
    Move,
    Open,
    Outcome,
    Respond,
    Review,
    Standing,
    Tree,
)

WIN, LOSS = Outcome.WIN, Outcome.LOSS
# The path 1 - 0 - 2 - 3 - 4, whose middle is 2.
CHILDREN, PARENTS = [0, 1, 2, 3, 4], [None, 0, 0, 2, 3]
PAIRS = list(zip(CHILDREN, PARENTS, strict=True))
FRAME = pd.DataFrame({"id": CHILDREN, "parent": PARENTS})
STAFF = "name,boss,cost\nann,,1\nbo,ann,9\ncy,ann,\ndi,cy,2\ned,di,1\n"
NAMES = [("ann", "bo"), ("ann", "cy"), ("cy", "di"), ("di", "ed")]


def refusal(client, question):
    with pytest.raises(Error) as caught:
        client.ask(question)
    return caught.value


@pytest.mark.parametrize(
    "tree",
    [
        "[0,1,2,null,null,3,null,4]",
        [0, 1, 2, None, None, 3, None, 4],
        np.array([0, 1, 2, np.nan, np.nan, 3, np.nan, 4]),
        [np.int32(0), np.uint8(1), np.float32(2), None, "null", 3.0, pd.NA, 4],
        PAIRS,
        set(PAIRS),
        dict(PAIRS),
        np.array(PAIRS[1:]),
        FRAME,
        Tree(iter(PAIRS)),
        Tree(PARENTS, CHILDREN),
        Tree(np.array(CHILDREN[1:]), np.array(PARENTS[1:])),
        Tree(FRAME.id, FRAME.parent),
        Tree(FRAME.id.astype("category"), FRAME.parent.astype("Int64")),
        Tree(CHILDREN, [0, *PARENTS[1:]]),
        FRAME.fillna(0),
        dict(PAIRS) | {0: 0},
        Tree([0, 0, 2, 3], [1, 2, 3, 4]),
        Tree([0, *PARENTS[1:]], CHILDREN),
        Tree([0, 0, 3, 3], [1, 2, 2, 4]),
        pd.Series([0, 1, 2, None, None, 3, None, 4]),
        pd.Series(PAIRS)[::-1],
    ],
    ids=range(22),
)
def test_every_form_is_the_same_tree(client, tree):
    reply = client.ask(Respond(tree, np.int64(0), candidates=np.array([1.0])))
    assert (reply.best, reply.moves) == (Move(2, WIN, 3, 2), [Move(1, LOSS, 1, 4)])
    assert type(reply.best.node) is int


@pytest.mark.parametrize(
    "key", [str, lambda n: (n, "cell"), lambda n: n + 0.5, lambda n: n << 70, lambda n: n or "root"]
)
def test_moves_go_in_and_come_back_under_any_keys(client, key):
    tree = Tree([(key(child), key(parent)) for child, parent in PAIRS[1:]], blocked=[key(4)])
    evaluation = client.ask(Evaluate(tree, [key(1)], max_line=9, include_nodes=True))
    assert evaluation.line == [key(0), key(2), key(3)]
    assert evaluation.standings[0] == Standing(1, 1, 1, LOSS, [key(1)], [key(1)])
    assert client.ask(Open(tree, candidates=[key(1)])).moves == [Move(key(1), LOSS, 1, 3)]


@pytest.mark.parametrize("tree", [["a", "b", "c", None, "d"], '["a","b","c",null,"d"]'])
def test_a_level_order_of_names_has_directions(client, tree):
    assert client.ask(Respond(tree, "b")).branches == [
        Branch("a", Direction.PARENT, 2),
        Branch("d", Direction.RIGHT, 1),
    ]


@pytest.mark.parametrize("options", [{}, {"dtype_backend": "numpy_nullable"}])
def test_a_data_frame_with_weights_in_any_order_of_rows(client, options):
    staff = pd.read_csv(io.StringIO(STAFF), **options)
    bosses = {"bo": "ann", "cy": "ann", "di": "cy", "ed": "di"}
    expected = client.ask(Open(Tree(bosses, weights={"bo": 9, "cy": 0, "di": 2}), max_moves=5))
    assert (expected.best, expected.best_reply) == (Move("bo", WIN, 9, 4), "ann")
    for seed in range(5):
        rows = staff.sample(frac=1, random_state=seed)
        tree = Tree(rows["name"], rows["boss"], weights=rows["cost"])
        assert client.ask(Open(tree, max_moves=5)) == expected


def test_weights_go_by_row_where_the_index_happens_to_hold_the_keys(client):
    rows = FRAME.assign(cost=[1, 9, 1, 1, 1])[::-1].reset_index()
    assert client.ask(Open(Tree(rows.id, rows.parent, weights=rows.cost))).best.node == 1


def test_a_question_made_of_iterators_can_be_asked_again(client):
    for kind, options in [(Evaluate, {"candidates": [4]}), (Review, {})]:
        expected = client.ask(kind([1, 2, 3, 4, 5], [2, 1], **options))
        once = {name: iter(value) for name, value in options.items()}
        question = kind(iter([1, 2, 3, 4, 5]), iter([2, 1]), **once)
        assert [client.ask(question), client.ask(question)] == [expected, expected]


def test_ties_go_to_the_lowest_key(client):
    for pair in [("b", "a"), ("a", "b")]:
        assert client.ask(Open([pair])).best.node == "a"


def test_what_is_absent_is_none(client):
    alone = Tree(["only"], [None])
    assert client.ask(Respond(alone, "only")).best is None
    assert client.ask(Open(alone)).best_reply is None
    over = client.ask(Evaluate([0, -1], [0, -1]))
    assert (over.to_move, over.best) == (None, None)
    crowd = client.ask(Evaluate(ELEVEN, [3], players=3))
    assert (crowd.best.outcome, crowd.best.opponent_score) == (None, None)
    assert [it.final_score is None for it in crowd.standings] == [True, False, True]


def test_a_review_under_names(client):
    game = ["bo", "ed", "ann"]
    turns = client.ask(Review(NAMES, game, max_moves=1)).turns
    assert [(it.place, it.player, it.played.node, it.best.node, it.grade) for it in turns] == [
        (0, 1, "bo", "cy", Grade.BLUNDER),
        (1, 2, "ed", "ann", Grade.BLUNDER),
        (2, 1, "ann", "ann", Grade.BEST),
    ]
    assert turns[1].moves == [turns[1].best]
    assert len(client.ask(Review(NAMES, game, only_mistakes=True)).turns) == 2
    [turn] = client.ask(Review(NAMES, game, first_turn=1, max_turns=1)).turns
    assert turn.place == 1


@pytest.mark.parametrize(
    ("question", "reason", "words"),
    [
        (Respond(NAMES, "al"), "UNKNOWN_MOVE", "'al'"),
        (Respond([1, 2], "1"), "UNKNOWN_MOVE", "'1'"),
        (Respond([1, 2], 2**63), "UNKNOWN_MOVE", str(2**63)),
        (Open([*NAMES, ("ed", "ed")]), "SELF_LINK", "'ed'"),
        (Open([*NAMES, ("bo", "ann")]), "DUPLICATE_EDGE", "'bo'"),
        (Open([*NAMES, ("zed", None)]), "DISCONNECTED", "'zed'"),
        (Open([("a", None), ("b", None)]), "MULTIPLE_ROOTS", "'b'"),
        (Open([(1, 2), ("2", 3)]), "AMBIGUOUS_TREE", "2 is an integer"),
        (Open(["a", "a"]), "DUPLICATE_ID", "'a'"),
        (Open([(1, 2), (1, 2, 3)]), "UNREADABLE_TREE", "row 1"),
        (Open([{"id": 1, "parent": 2}]), "UNREADABLE_TREE", "row 0"),
        (Open([(1.0, 2.0**53)]), "AMBIGUOUS_TREE", "rounded"),
        (Open('["a"'), "INVALID_LEVEL_ORDER", "JSON"),
        (Open([]), "MISSING_TREE", ""),
        (Evaluate(NAMES, players=3_000_000_099), "INVALID_PLAYERS", "3000000099"),
        (Open(pd.Series({"b": "a", "c": "b", "d": "c"})), "AMBIGUOUS_TREE", "to_dict()"),
        (Open({"a": ["b", "c"]}), "UNREADABLE_TREE", "each node to its parent"),
        (Open({"a": np.array([1, 2])}), "UNREADABLE_TREE", "each node to its parent"),
        (Open({1: -1, 2: -1}), "AMBIGUOUS_TREE", "-1 has no row"),
        (Open({"1": None, "2": 1, "3": 1}), "AMBIGUOUS_TREE", "1 is an integer"),
    ],
    ids=range(20),
)
def test_a_refusal_names_its_cause_in_the_callers_keys(client, question, reason, words):
    error = refusal(client, question)
    assert (error.reason, words in error.message) == (reason, True), error


def test_the_move_at_fault_comes_back_as_its_key(client):
    error = refusal(client, Evaluate(NAMES, ["bo", "cy", "ed"]))
    assert (error.reason, error.field, error.node) == ("ILLEGAL_MOVE", "history[2]", "ed")
    assert "'ed'" in str(error)


def test_a_failed_question_fails_alone_and_is_no_lost_game(client):
    good, bad = Tree(ELEVEN), Tree("[1,1]")
    asked = [(good, 3), (good, 12), (good, "x"), (good, 2), (bad, 1), (bad, 1), (good, 3)]
    answers = list(client.ask_many(Respond(*it) for it in asked))
    assert [it.error.reason if isinstance(it, Failure) else it.can_win for it in answers] == [
        *[True, "UNKNOWN_MOVE", "UNKNOWN_MOVE", False],
        *["DUPLICATE_ID", "DUPLICATE_ID", True],
    ]
    failure = pickle.loads(pickle.dumps(answers[1]))
    assert (failure.index, failure.error.node) == (1, 12)
    for mistake in [bool, lambda it: it.can_win, lambda it: getattr(it, "best", None)]:
        with pytest.raises(Error, match="UNKNOWN_MOVE"):
            mistake(failure)


def test_a_list_that_changes_is_asked_as_it_was(client):
    def questions():
        tree, history = [1, 2, 3], []
        for root in range(4, 9):
            tree[0], history[:] = root, [2]
            yield Evaluate(tree, history)

    assert [it.best.node for it in client.ask_many(questions())] == [4, 5, 6, 7, 8]


@pytest.mark.parametrize("slip", [lambda: 1 / 0, lambda: [1, 2], lambda: Open([1], max_moves=-1)])
def test_a_slip_in_the_questions_is_raised_after_the_answers_before_it(client, slip):
    answers = client.ask_many(Open([n]) if n < 3 else slip() for n in range(9))
    assert [next(answers).best.node for _ in range(3)] == [0, 1, 2]
    with pytest.raises((ZeroDivisionError, TypeError, ValueError)):
        next(answers)


def test_an_endless_source_is_read_only_a_few_calls_ahead(client):
    source, read = random.Random(1), []

    def questions():
        while True:
            read.append(source.randrange(2, 10**9))
            yield Open([read[-1], 0, 1])

    answers = client.ask_many(questions())
    for index in range(30_000):
        assert next(answers).best.node == read[index]
        assert len(read) <= index + 3 * 2000
