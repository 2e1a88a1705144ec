"""The client, which asks a server of its own or those at given addresses."""

import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

import grpc

from ._batch import Batch
from ._errors import Failure
from ._files import read_file
from ._keys import Key
from ._local import LocalServer
from ._questions import Question, translated, tree_of
from ._servers import Call, Refusal, Servers
from ._tree import Tree
from .v1 import treegame_pb2 as pb

A = TypeVar("A")

DEFAULT_ADDRESS = "127.0.0.1:50051"


class Client:
    """Asks one server, or several in turn. Threads may share it.

    `addresses` are `host:port` or URLs, in a list or with commas between. The default is the
    variable TREEGAME_SERVER, or else 127.0.0.1:50051. `https://` or `credentials` turn on TLS.

    `timeout` is the most seconds for one call, and `retry_for` is how long calls are sent again
    while every server is down or overloaded. `options` are gRPC's, for the channels.
    """

    def __init__(
        self,
        addresses: str | Iterable[str] | None = None,
        *,
        credentials: grpc.ChannelCredentials | None = None,
        timeout: float | None = None,
        retry_for: float = 30,
        options: Iterable[tuple[str, Any]] = (),
    ) -> None:
        if addresses is None:
            addresses = os.environ.get("TREEGAME_SERVER") or DEFAULT_ADDRESS
        if isinstance(addresses, str):
            addresses = addresses.split()
        # This splits gRPC's own "ipv4:A,B" too, which would be an authority that HTTP/2 forbids.
        addresses = [it.strip() for entry in addresses for it in entry.split(",") if it.strip()]
        if not addresses:
            raise ValueError("give one address or more")
        self._servers = Servers(addresses, credentials, options, timeout, retry_for)

    @classmethod
    def local(
        cls,
        *flags: str,
        program: str | os.PathLike[str] = "treegame",
        timeout: float | None = None,
    ) -> Self:
        """A client of a server of its own, on a free loopback port.

        The server may take half of the machine's or the container's memory. `flags` are
        those of `treegame serve`, such as "--max-work=1000000000". It stops when the client
        is closed or dropped, or Python ends. Except on Windows, that includes a kill.
        """
        server = LocalServer(program, flags)
        client = cls(server.address, timeout=timeout, options=[("grpc.enable_http_proxy", 0)])
        client._servers.local = server
        return client

    def read(
        self, path: str | os.PathLike[str], *, blocked: Iterable[Key] | None = None, **options: Any
    ) -> Tree:
        """The tree in a file of any format, under the file's own keys. Its notes are warnings.

        `options` are the command line's flags for reading, as in `weight_column="budget"`.
        A label that repeats has the key "label@id", and a node without one "@id". Where the file
        can be read in several ways, the error's `readings` have the options for each.
        """
        tree, notes = read_file(self._servers, Path(path), blocked, options)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return tree

    def ask(self, question: Question[A]) -> A:
        """The answer to one question. Raises `Error` if there is none."""
        tree, method = tree_of(question), question._NAME.capitalize()
        question._fill(request := getattr(pb, f"{method}Request")(), tree._keys)
        outcome = Call(self._servers, method, tree._encode_with(request)).result()
        if not isinstance(outcome, Refusal):
            answer: A = question._ANSWER(outcome, tree)
            return answer
        if outcome.is_from_server:
            raise translated(outcome, outcome.node, tree._keys)
        raise outcome.error()

    def ask_many(self, questions: Iterable[Question[A]]) -> Iterator[A | Failure]:
        """An answer for each question, in order, or a `Failure` where that question is refused.

        Questions are read only a few calls ahead of the answers, so there may be any number.
        Raises `Error` where the servers cannot be asked, after the answers to all before that.
        """
        return Batch(self._servers, questions).answers()

    def close(self) -> None:
        self._servers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
