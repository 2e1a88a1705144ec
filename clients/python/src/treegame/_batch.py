"""Any number of questions, answered in order by a few `AnalyzeMany` calls that overlap."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from ._errors import Failure
from ._pack import Pack
from ._questions import Question
from ._servers import Call, Refusal, Servers

A = TypeVar("A")

MAX_QUESTIONS = 2000
MAX_BYTES = 1 << 20
# A slow source of questions gets its answers without filling a pack.
MAX_FILLING_SECONDS = 0.1
# Fewer questions at a time may get past these.
TOO_MUCH = {"ANSWER_TOO_LARGE", "MESSAGE_TOO_LARGE", "EXCEEDS_MEMORY_BUDGET"}


@dataclass
class Part(Generic[A]):
    """The questions of a pack that are asked together: all of them, until that is too much."""

    pack: Pack[A]
    places: range
    call: Call | None = None


class Batch(Generic[A]):
    def __init__(self, servers: Servers, questions: Iterable[Question[A]]) -> None:
        self._servers = servers
        self._packs = self._pack(questions)
        self._parts: deque[Part[A]] = deque()
        self._max_calls = 2 * len(servers) + 1
        self._max_questions = MAX_QUESTIONS
        self._interruption: Exception | None = None
        """What the questions raised, which waits until those before it have their answers."""

    def answers(self) -> Iterator[A | Failure]:
        try:
            while call := self._send_ahead():
                outcome = call.result()
                part = self._parts.popleft()
                if isinstance(outcome, Refusal):
                    yield from self._refused(part, outcome)
                else:
                    # After a split, calls grow back by a sixteenth at a time.
                    more = self._max_questions + self._max_questions // 16 + 1
                    self._max_questions = min(more, MAX_QUESTIONS)
                    yield from part.pack.answers(part.places, outcome)
        finally:
            for part in self._parts:
                if part.call:
                    part.call.cancel()
        if self._interruption:
            raise self._interruption

    def _send_ahead(self) -> Call | None:
        """Keeps calls under way, and returns the oldest."""
        while True:
            for part in islice(self._parts, self._max_calls):
                if not part.call:
                    part.call = Call(self._servers, "AnalyzeMany", part.pack.request(part.places))
            oldest = self._parts[0].call if self._parts else None
            if len(self._parts) >= self._max_calls or (oldest and oldest.is_done()):
                return oldest
            pack = next(self._packs, None)
            if pack is None:
                return oldest
            self._parts.append(Part(pack, range(len(pack))))

    def _refused(self, part: Part[A], refusal: Refusal) -> Iterator[Failure]:
        error, places = refusal.error(), part.places
        if len(places) > 1 and error.reason in {*TOO_MUCH, "DEADLINE_EXCEEDED"}:
            step = min(refusal.answered or len(places) // 2, len(places) - 1)
            self._max_questions = step
            starts = reversed(range(0, len(places), step))
            self._parts.extendleft(Part(part.pack, places[at : at + step]) for at in starts)
        elif error.reason in TOO_MUCH:
            yield part.pack.failure(places.start, error)
        else:
            raise error

    def _pack(self, questions: Iterable[Question[A]]) -> Iterator[Pack[A]]:
        pack: Pack[A] = Pack(0)
        began = time.monotonic()
        try:
            for count, question in enumerate(questions, 1):
                pack.add(question)
                is_full = count - pack.first_index >= self._max_questions or pack.size >= MAX_BYTES
                if is_full or time.monotonic() - began >= MAX_FILLING_SECONDS:
                    yield pack
                    pack, began = Pack(count), time.monotonic()
        except Exception as interruption:
            self._interruption = interruption
        if pack:
            yield pack
