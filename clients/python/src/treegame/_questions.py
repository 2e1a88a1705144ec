"""The four questions. The schema's comments say what each field means."""

import io
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from ._answers import Evaluation, Opening, Reply, Reviewed
from ._keys import Key, Keys
from ._nodes import candidate_ids, history_ids
from ._tree import Tree, TreeLike
from .v1 import treegame_pb2 as pb

A = TypeVar("A", covariant=True)
Request: TypeAlias = pb.RespondRequest | pb.OpenRequest | pb.EvaluateRequest | pb.ReviewRequest


@dataclass(slots=True)
class Question(Generic[A]):
    """A question whose answer is an `A`. `tree` is a `Tree`, or what one is made from."""

    _NAME: ClassVar[str]

    tree: TreeLike

    def __post_init__(self) -> None:
        # An iterator would be empty when the question is asked again. A file is left to be refused.
        for name in ("tree", "history", "candidates"):
            value: Any = getattr(self, name, None)
            if hasattr(value, "__next__") and not isinstance(value, io.IOBase):
                setattr(self, name, list(value))

    def _fill(self, item: pb.BatchAnalyzeRequest, keys: Keys) -> Request:
        """Writes all but the tree, and returns the request that takes it."""
        raise NotImplementedError

    @staticmethod
    def _answer(item: pb.BatchAnalyzeResponse, tree: Tree) -> A:
        raise NotImplementedError


@dataclass(slots=True)
class Respond(Question[Reply]):
    """The opponent has claimed a node. Can I win, and with which reply?"""

    _NAME = "respond"

    opponent_move: Key
    _: KW_ONLY
    max_moves: int = 0
    candidates: Iterable[Key] | None = None

    def _fill(self, item: pb.BatchAnalyzeRequest, keys: Keys) -> Request:
        request = item.respond
        request.opponent_move = keys.id(self.opponent_move, "opponent_move")
        request.max_moves = self.max_moves
        if self.candidates is not None:
            request.candidates.extend(candidate_ids(keys, self.candidates))
        return request

    @staticmethod
    def _answer(item: pb.BatchAnalyzeResponse, tree: Tree) -> Reply:
        return Reply(item.respond, tree._keys, tree._unit)


@dataclass(slots=True)
class Open(Question[Opening]):
    """I claim first. Which node, and what does it guarantee?"""

    _NAME = "open"

    _: KW_ONLY
    max_moves: int = 0
    candidates: Iterable[Key] | None = None

    def _fill(self, item: pb.BatchAnalyzeRequest, keys: Keys) -> Request:
        request = item.open
        request.max_moves = self.max_moves
        if self.candidates is not None:
            request.candidates.extend(candidate_ids(keys, self.candidates))
        return request

    @staticmethod
    def _answer(item: pb.BatchAnalyzeResponse, tree: Tree) -> Opening:
        return Opening(item.open, tree._keys, tree._unit)


@dataclass(slots=True)
class Evaluate(Question[Evaluation]):
    """These moves have been played. Who stands where, and what is best now?"""

    _NAME = "evaluate"

    history: Iterable[Key] = ()
    _: KW_ONLY
    players: int = 2
    max_moves: int = 0
    candidates: Iterable[Key] | None = None
    max_line: int = 0
    include_nodes: bool = False

    def _fill(self, item: pb.BatchAnalyzeRequest, keys: Keys) -> Request:
        request = item.evaluate
        request.history.extend(history_ids(keys, self.history))
        request.players = self.players
        request.max_moves = self.max_moves
        if self.candidates is not None:
            request.candidates.extend(candidate_ids(keys, self.candidates))
        request.max_line = self.max_line
        request.include_nodes = self.include_nodes
        return request

    @staticmethod
    def _answer(item: pb.BatchAnalyzeResponse, tree: Tree) -> Evaluation:
        return Evaluation(item.evaluate, tree._keys, tree._unit)


@dataclass(slots=True)
class Review(Question[Reviewed]):
    """This game has been played. How good was each move, and what was best instead?"""

    _NAME = "review"

    history: Iterable[Key]
    _: KW_ONLY
    players: int = 2
    max_moves: int = 0
    only_mistakes: bool = False
    first_turn: int = 0
    max_turns: int = 0

    def _fill(self, item: pb.BatchAnalyzeRequest, keys: Keys) -> Request:
        request = item.review
        request.history.extend(history_ids(keys, self.history))
        request.players = self.players
        request.max_moves = self.max_moves
        request.only_mistakes = self.only_mistakes
        request.first_turn = self.first_turn
        request.max_turns = self.max_turns
        return request

    @staticmethod
    def _answer(item: pb.BatchAnalyzeResponse, tree: Tree) -> Reviewed:
        return Reviewed(item.review, tree._keys, tree._unit)
