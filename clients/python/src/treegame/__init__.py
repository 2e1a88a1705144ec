"""A client for the service that solves the tree game exactly.

Start at `Client`. The generated messages and stubs are in `treegame.v1`.
"""

from ._answers import (
    Branch,
    Direction,
    Evaluation,
    Grade,
    Move,
    Opening,
    Outcome,
    Reply,
    Reviewed,
    Standing,
    Turn,
)
from ._client import Client
from ._errors import Error, Failure, Reading
from ._questions import Evaluate, Open, Question, Respond, Review
from ._rows import rows
from ._tree import Tree

__all__ = [
    "Branch",
    "Client",
    "Direction",
    "Error",
    "Evaluate",
    "Evaluation",
    "Failure",
    "Grade",
    "Move",
    "Open",
    "Opening",
    "Outcome",
    "Question",
    "Reading",
    "Reply",
    "Respond",
    "Review",
    "Reviewed",
    "Standing",
    "Tree",
    "Turn",
    "rows",
]
