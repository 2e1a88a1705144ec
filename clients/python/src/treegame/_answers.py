"""Answers under the caller's keys. What the service leaves out is None, never 0."""

from collections.abc import Iterable
from enum import Enum
from typing import Any, NamedTuple

from ._columns import Array
from ._keys import Key
from ._tree import Tree
from ._weights import Points
from .v1 import treegame_pb2 as pb


class Outcome(Enum):
    WIN = pb.OUTCOME_WIN
    DRAW = pb.OUTCOME_DRAW
    LOSS = pb.OUTCOME_LOSS


class Direction(Enum):
    PARENT = pb.DIRECTION_PARENT
    LEFT = pb.DIRECTION_LEFT
    RIGHT = pb.DIRECTION_RIGHT
    CHILD = pb.DIRECTION_CHILD


class Grade(Enum):
    """A mistake is worse than the best move. A blunder also throws away a win or a draw."""

    BEST = pb.GRADE_BEST
    MISTAKE = pb.GRADE_MISTAKE
    BLUNDER = pb.GRADE_BLUNDER


class Move(NamedTuple):
    """A move, and how the game ends for its player. Three players or more have only a score."""

    node: Key
    outcome: Outcome | None
    score: Points
    opponent_score: Points | None


class Branch(NamedTuple):
    """One of the pieces that claiming a node cuts the tree into. Pairs have no directions."""

    neighbor: Key
    direction: Direction | None
    weight: Points


class Standing(NamedTuple):
    """A player's points now and under perfect play. The nodes come with `include_nodes`."""

    player: int
    score: Points
    final_score: Points | None
    outcome: Outcome | None
    nodes: list[Key]
    final_nodes: list[Key]


class Turn(NamedTuple):
    """The move `history[place]`, beside the best one there."""

    place: int
    player: int
    played: Move
    best: Move
    grade: Grade
    moves: list[Move]


class Answer:
    """Converts a field when it is read, since most programs read one field of many answers."""

    def __init__(self, message: Any, tree: Tree) -> None:
        self._message, self._keys, self._names = message, tree._keys, tree._names
        self._unit = tree._unit

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields() == other._fields()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r:.2000}" for name, value in self._fields().items())
        return f"{type(self).__name__}({fields})"

    def _fields(self) -> dict[str, Any]:
        fields = {it: getattr(self, it, None) for it in dir(self) if not it.startswith("_")}
        if table := fields.pop("table", None):
            fields["table"] = {name: column.tolist() for name, column in table.items()}
        return fields

    def _nodes(self, ids: Iterable[int]) -> list[Key]:
        return list(map(self._keys.key, ids))

    def _move(self, move: pb.Move) -> Move:
        of = self._unit.of
        opposing = of(move.opponent_score) if move.HasField("opponent_score") else None
        return Move(self._keys.key(move.node), _outcome(move.outcome), of(move.score), opposing)

    def _moves(self, moves: Iterable[pb.Move]) -> list[Move]:
        return list(map(self._move, moves))

    def _standing(self, standing: pb.Standing) -> Standing:
        of = self._unit.of
        return Standing(
            player=standing.player,
            score=of(standing.score),
            final_score=of(standing.final_score) if standing.HasField("final_score") else None,
            outcome=_outcome(standing.outcome),
            nodes=self._nodes(standing.nodes),
            final_nodes=self._nodes(standing.final_nodes),
        )


def _outcome(number: int) -> Outcome | None:
    return Outcome(number) if number else None


class Choice(Answer):
    @property
    def best(self) -> Move | None:
        """None where no move is left."""
        return self._move(self._message.best) if self._message.HasField("best") else None

    @property
    def moves(self) -> list[Move]:
        """The `max_moves` best, or the `candidates`."""
        return self._moves(self._message.moves)


class FirstClaim(Choice):
    @property
    def can_win(self) -> bool:
        """False on a draw."""
        return bool(self._message.can_win)

    @property
    def outcome(self) -> Outcome:
        return Outcome(self._message.outcome)

    @property
    def branches(self) -> list[Branch]:
        """The 16 heaviest pieces around the opening move, heaviest first."""
        return list(map(self._branch, self._message.branches))

    def _branch(self, branch: pb.Branch) -> Branch:
        direction = Direction(branch.direction) if branch.direction else None
        return Branch(self._keys.key(branch.neighbor), direction, self._unit.of(branch.weight))


class Reply(FirstClaim):
    """The answer to `Respond`."""


class Opening(FirstClaim):
    """The answer to `Open`."""

    @property
    def best(self) -> Move:
        """Its node is the tree's balance point."""
        return self._move(self._message.best)

    @property
    def best_reply(self) -> Key | None:
        """None where no node is left to claim."""
        message = self._message
        return self._keys.key(message.best_reply) if message.HasField("best_reply") else None

    @property
    def table(self) -> dict[str, Array]:
        """Every opening, as columns for a data frame. Only where the question had `table=True`.

        The root is its own `parent`, and a node is its own `best_reply` where there is none.
        """
        if not self._message.HasField("table"):
            raise AttributeError("there is no table: ask for one with Open(tree, table=True)")
        table, keys, scores = self._message.table, self._keys.column, self._unit.column
        return {
            "node": keys(table.nodes),
            **({"name": self._names.column(table.nodes)} if self._names else {}),
            "parent": keys(table.parents),
            "subtree": scores(table.subtrees),
            "best_reply": keys(table.best_replies),
            "score": scores(table.scores),
            "opponent_score": scores(table.opponent_scores),
        }


class Evaluation(Choice):
    """The answer to `Evaluate`."""

    @property
    def to_move(self) -> int | None:
        """Players count from 1. None once the game is over."""
        return self._message.to_move or None

    @property
    def standings(self) -> list[Standing]:
        """One for each player, in order of play."""
        return list(map(self._standing, self._message.standings))

    @property
    def line(self) -> list[Key]:
        """Up to `max_line` moves of perfect play."""
        return self._nodes(self._message.line)


class Reviewed(Answer):
    """The answer to `Review`."""

    @property
    def turns(self) -> list[Turn]:
        """In order of play."""
        return list(map(self._turn, self._message.turns))

    @property
    def standings(self) -> list[Standing]:
        """After the last move."""
        return list(map(self._standing, self._message.standings))

    def _turn(self, turn: pb.Turn) -> Turn:
        return Turn(
            place=turn.index,
            player=turn.player,
            played=self._move(turn.played),
            best=self._move(turn.best),
            grade=Grade(turn.grade),
            moves=self._moves(turn.moves),
        )
