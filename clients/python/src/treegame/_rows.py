"""Answers as the rows of a table."""

from collections.abc import Iterable, Iterator
from typing import Any

from ._answers import Evaluation, Move, Opening, Outcome, Reply, Reviewed
from ._errors import Failure

COLUMNS = (
    *("index", "question", "can_win", "outcome"),
    *("best", "score", "opponent_score", "error", "message"),
)


def rows(
    answers: Iterable[Reply | Opening | Evaluation | Reviewed | Failure],
) -> Iterator[dict[str, Any]]:
    """A dict for each answer, with the columns of `treegame batch --output-format flat`.

    `line` and `id` are left out, `index` counts the answers from 0, and what is absent is None.
    An evaluation has the move and the scores of the player to move. A review fits no row, and is
    the error UNSUPPORTED.
    """
    blank = dict.fromkeys(COLUMNS)
    for index, answer in enumerate(answers):
        yield blank | {"index": index} | _cells(answer)


def _cells(answer: object) -> dict[str, Any]:
    match answer:
        case Failure(error=error):
            return {"question": answer._question, "error": error.reason, "message": error.message}
        case Reply():
            return _verdict("respond", answer.outcome, answer.best)
        case Opening():
            return _verdict("open", answer.outcome, answer.best)
        case Evaluation(best=best):
            return _verdict("evaluate", best.outcome if best else None, best)
        case Reviewed():
            message = "a review does not fit a row: read its turns"
            return {"question": "review", "error": "UNSUPPORTED", "message": message}
    raise TypeError(f"expected the answers of ask_many, not {answer!r:.60}")


def _verdict(question: str, outcome: Outcome | None, best: Move | None) -> dict[str, Any]:
    cells: dict[str, Any] = {"question": question}
    if outcome:
        cells |= {"can_win": outcome is Outcome.WIN, "outcome": f"OUTCOME_{outcome.name}"}
    if best:
        cells |= {"best": best.node, "score": best.score, "opponent_score": best.opponent_score}
    return cells
