"""What a refusal is raised as, and what stands in a batch for the answer that it prevents."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

FOREST_HINT = 'if it is meant as a forest, pass roots="join" or roots="apart" to Tree'


class Reading(NamedTuple):
    """A way to read a file that was tried and works: `client.read(path, **options)`."""

    options: dict[str, Any]
    summary: str


class Error(Exception):
    """A tree, a question or a call was refused.

    `reason` is stable, such as "CYCLE". Where no server gave one it is gRPC's code, such as
    "UNAVAILABLE". `field` is the offending field, and `node` the move at fault, if there is one.
    For a file, `readings` are the ways in which it can be read.
    """

    def __init__(
        self,
        reason: str,
        message: str,
        field: str = "",
        node: Any = None,
        readings: Sequence[Reading] = (),
    ) -> None:
        super().__init__(reason, message, field, node, readings)
        self.reason, self.message, self.field, self.node = reason, message, field, node
        self.readings = readings

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


@dataclasses.dataclass(frozen=True, slots=True)
class Failure:
    """The question at `index` has no answer. Using this as if it were one raises `error`."""

    index: int
    error: Error
    _question: str | None = dataclasses.field(default=None, repr=False, compare=False)

    def __bool__(self) -> NoReturn:
        raise self.error.with_traceback(None)

    # Hidden from type checkers, so that they ask for an `isinstance` first.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            # pickle, pandas and notebooks look for such names on any object.
            if name.startswith("_"):
                raise AttributeError(name)
            raise self.error.with_traceback(None)
