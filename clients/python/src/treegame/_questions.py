"""The four questions. The schema's comments say what each field means."""

import io
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Generic, TypeVar

from ._answers import Evaluation, Opening, Reply, Reviewed
from ._columns import is_mapping, is_unordered
from ._errors import FOREST_HINT, Error
from ._keys import Key, Keys
from ._servers import Refusal
from ._tree import Tree, TreeLike
from .v1 import treegame_pb2 as pb

A = TypeVar("A", covariant=True)


@dataclass(slots=True)
class Question(Generic[A]):
    """A question whose answer is an `A`. `tree` is a `Tree`, or what one is made from."""

    _NAME: ClassVar[str]
    """Its field in a batch's requests and answers."""
    _ANSWER: ClassVar[Any]
    """Makes an `A` from the service's answer and the tree."""

    tree: TreeLike

    def __post_init__(self) -> None:
        # An iterator would be empty when the question is asked again. A file is left to be refused.
        for name in ("tree", "history", "candidates"):
            value: Any = getattr(self, name, None)
            if hasattr(value, "__next__") and not isinstance(value, io.IOBase):
                setattr(self, name, list(value))

    def _fill(self, request: Any, keys: Keys) -> None:
        """Writes all but the tree."""
        raise NotImplementedError


def tree_of(question: Question[Any]) -> Tree:
    if not isinstance(question, Question):
        raise TypeError(f"expected a question such as Open(tree), not {question!r:.60}")
    return question.tree if isinstance(question.tree, Tree) else Tree(question.tree)


def translated(error: pb.AnalysisError | Refusal, node: int | None, keys: Keys) -> Error:
    """The service's refusal of a question, under the caller's keys."""
    message = keys.translate(error.message)
    if error.reason in ("DISCONNECTED", "MULTIPLE_ROOTS"):
        message += f"; {FOREST_HINT}"
    return Error(error.reason, message, error.field, None if node is None else keys.key(node))


def _history_ids(keys: Keys, history: Any) -> list[int]:
    if is_unordered(history) or is_mapping(history):
        fault = f"history: this {type(history).__name__} has no order: pass a list or a column"
        raise Error("UNREADABLE_TREE", fault, "history")
    return keys.ids(history, "history")


@dataclass(slots=True)
class Respond(Question[Reply]):
    """The opponent has claimed a node. Can I win, and with which reply?"""

    _NAME, _ANSWER = "respond", Reply

    opponent_move: Key
    _: KW_ONLY
    max_moves: int = 0
    candidates: Iterable[Key] | None = None

    def _fill(self, request: pb.RespondRequest, keys: Keys) -> None:
        request.opponent_move = keys.id(self.opponent_move, "opponent_move")
        request.max_moves = self.max_moves
        if self.candidates is not None:
            request.candidates.extend(keys.ids(self.candidates, "candidates"))


@dataclass(slots=True)
class Open(Question[Opening]):
    """I claim first. Which node, and what does it guarantee? `table` asks that of every node."""

    _NAME, _ANSWER = "open", Opening

    _: KW_ONLY
    max_moves: int = 0
    candidates: Iterable[Key] | None = None
    table: bool = False

    def _fill(self, request: pb.OpenRequest, keys: Keys) -> None:
        request.max_moves = self.max_moves
        request.include_table = self.table
        if self.candidates is not None:
            request.candidates.extend(keys.ids(self.candidates, "candidates"))


@dataclass(slots=True)
class Evaluate(Question[Evaluation]):
    """These moves have been played. Who stands where, and what is best now?"""

    _NAME, _ANSWER = "evaluate", Evaluation

    history: Iterable[Key] = ()
    _: KW_ONLY
    players: int = 2
    max_moves: int = 0
    candidates: Iterable[Key] | None = None
    max_line: int = 0
    include_nodes: bool = False

    def _fill(self, request: pb.EvaluateRequest, keys: Keys) -> None:
        request.history.extend(_history_ids(keys, self.history))
        request.players = self.players
        request.max_moves = self.max_moves
        if self.candidates is not None:
            request.candidates.extend(keys.ids(self.candidates, "candidates"))
        request.max_line = self.max_line
        request.include_nodes = self.include_nodes


@dataclass(slots=True)
class Review(Question[Reviewed]):
    """This game has been played. How good was each move, and what was best instead?"""

    _NAME, _ANSWER = "review", Reviewed

    history: Iterable[Key]
    _: KW_ONLY
    players: int = 2
    max_moves: int = 0
    only_mistakes: bool = False
    first_turn: int = 0
    max_turns: int = 0

    def _fill(self, request: pb.ReviewRequest, keys: Keys) -> None:
        request.history.extend(_history_ids(keys, self.history))
        request.players = self.players
        request.max_moves = self.max_moves
        request.only_mistakes = self.only_mistakes
        request.first_turn = self.first_turn
        request.max_turns = self.max_turns
