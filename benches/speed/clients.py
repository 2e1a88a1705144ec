"""Each way to ask from Python, from lists in memory to a count of wins. The ways take turns."""

import json
import sys
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import grpc

from treegame import Client, Failure, Respond
from treegame.v1 import treegame_pb2 as pb
from treegame.v1.treegame_pb2_grpc import TreeGameServiceStub

Case = tuple[list[int | None], int]

ROUNDS = 7
PACK = 2000
CALLS_IN_FLIGHT = 3

address, path = sys.argv[1:]
stub = TreeGameServiceStub(grpc.insecure_channel(address))  # type: ignore[no-untyped-call]
client = Client(address)


def fill(request: pb.RespondRequest, case: Case) -> None:
    request.tree.level_order = str(case[0]).replace("None", "null")
    request.opponent_move = case[1]


def unary(cases: list[Case]) -> int:
    wins = 0
    for case in cases:
        fill(request := pb.RespondRequest(), case)
        wins += stub.Respond(request).can_win
    return wins


def stream(cases: list[Case]) -> int:
    def item(case: Case) -> pb.BatchAnalyzeRequest:
        fill((request := pb.BatchAnalyzeRequest()).respond, case)
        return request

    answers = stub.BatchAnalyze(map(item, cases))
    return sum(it.respond.can_win for it in answers if not it.HasField("error"))


def many(cases: list[Case]) -> int:
    def count(response: pb.AnalyzeManyResponse) -> int:
        return sum(it.respond.can_win for it in response.responses if not it.HasField("error"))

    wins = 0
    calls: deque[grpc.Future[pb.AnalyzeManyResponse]] = deque()
    for start in range(0, len(cases), PACK):
        request = pb.AnalyzeManyRequest()
        add = request.requests.add
        for case in cases[start : start + PACK]:
            fill(add().respond, case)
        calls.append(stub.AnalyzeMany.future(request))
        if len(calls) == CALLS_IN_FLIGHT:
            wins += count(calls.popleft().result())
    return wins + sum(count(call.result()) for call in calls)


def package(cases: list[Case]) -> int:
    answers = client.ask_many(Respond(tree, opponent) for tree, opponent in cases)
    return sum(it.can_win for it in answers if not isinstance(it, Failure))


def main() -> None:
    cases: list[Case] = json.loads(Path(path).read_text())
    wins = unary(cases)
    ways: list[tuple[str, Callable[[list[Case]], int], int]] = [
        ("unary", unary, 1),
        ("BatchAnalyze", stream, 2),
        ("AnalyzeMany", many, 50),
        ("ask_many", package, 50),
    ]
    for name, ask, repeats in ways * ROUNDS:
        repeated = cases * repeats
        start = time.perf_counter()
        counted = ask(repeated)
        print(name, (time.perf_counter() - start) / len(repeated))
        assert counted == wins * repeats


if __name__ == "__main__":
    main()
