"""The questions of one `AnalyzeMany` call, and what it takes to read their answers."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from ._errors import Error, Failure
from ._questions import Question, translated, tree_of
from ._tree import Tree
from .v1 import treegame_pb2 as pb

A = TypeVar("A")


class Pack(Generic[A]):
    """Each question is written as it is added, so its caller may go on to change its lists."""

    def __init__(self, first_index: int) -> None:
        self.first_index = first_index
        self.size = 0
        """Bytes of request, but for the first tree, which any number of questions may reuse."""
        self._request = pb.AnalyzeManyRequest()
        self._items = self._request.requests
        self._kinds: list[type[Question[A]]] = []
        self._trees: list[Tree | Error] = []
        """An error stands for a question that could not be written. Its item is an empty one."""

    def __len__(self) -> int:
        return len(self._trees)

    def add(self, question: Question[A]) -> None:
        item = self._items.add()
        try:
            self._trees.append(self._write(question, item))
        except Error as error:
            item.Clear()
            self._trees.append(error)
        except Exception:
            del self._items[-1]
            raise
        self._kinds.append(type(question))

    def _write(self, question: Question[A], item: pb.BatchAnalyzeRequest) -> Tree:
        tree = tree_of(question)
        request = getattr(item, question._NAME)
        question._fill(request, tree._keys)
        self.size += item.ByteSize()
        if self._trees and tree is self._trees[-1]:
            item.reuse_tree = True
        else:
            tree._fill(request)
            self.size += len(tree._content) if self._trees else 0
        return tree

    def request(self, places: range) -> bytes:
        if len(places) == len(self):
            return self._request.SerializeToString()
        request = pb.AnalyzeManyRequest(requests=self._items[places.start : places.stop])
        first, tree = request.requests[0], self._trees[places.start]
        if first.reuse_tree and isinstance(tree, Tree):
            first.reuse_tree = False
            tree._fill(getattr(first, self._kinds[places.start]._NAME))
        return request.SerializeToString()

    def answers(self, places: range, response: pb.AnalyzeManyResponse) -> Iterator[A | Failure]:
        refusal = pb.AnalysisError()
        for place, item in zip(places, response.responses, strict=True):
            tree, kind = self._trees[place], self._kinds[place]
            if isinstance(tree, Error):
                yield self.failure(place, tree)
            elif not item.HasField("error"):
                yield kind._ANSWER(getattr(item, kind._NAME), tree)
            else:
                # A refused tree is not remembered, and its fault is that of all who reuse it.
                if item.error.reason != "NO_TREE_TO_REUSE":
                    refusal = item.error
                node = refusal.node if refusal.HasField("node") else None
                yield self.failure(place, translated(refusal, node, tree._keys))

    def failure(self, place: int, error: Error) -> Failure:
        return Failure(self.first_index + place, error, self._kinds[place]._NAME)
