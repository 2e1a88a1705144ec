"""A grpcio client. docs/clients.md has the command that generates `treegame.v1`."""

import sys
from collections.abc import Iterator

import grpc
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo
from grpc_status import rpc_status

from treegame.v1 import treegame_pb2 as pb
from treegame.v1.treegame_pb2_grpc import TreeGameServiceStub

TREE = pb.Tree(level_order="[1,2,3,4,5,6,7,8,9,10,11]")


def describe(move: pb.Move) -> str:
    return f"node {move.node} ends {move.score} to {move.opponent_score}"


def questions() -> Iterator[pb.BatchAnalyzeRequest]:
    """The tree travels once. It has no node 12."""
    for index, node in enumerate([1, 12, 2]):
        question = pb.RespondRequest(tree=None if index else TREE, opponent_move=node)
        yield pb.BatchAnalyzeRequest(id=str(node), respond=question, reuse_tree=index > 0)


def reason_and_field(call: grpc.Call) -> str:
    status, info, request = rpc_status.from_call(call), ErrorInfo(), BadRequest()
    for detail in status.details if status else []:
        detail.Unpack(info if detail.Is(info.DESCRIPTOR) else request)
    return f"{info.reason} at {', '.join(it.field for it in request.field_violations)}"


def main(address: str = "127.0.0.1:50051") -> None:
    with grpc.insecure_channel(address) as channel:
        client = TreeGameServiceStub(channel)

        reply = client.Respond(pb.RespondRequest(tree=TREE, opponent_move=3), timeout=10)
        print("respond:", describe(reply.best))
        opening = client.Open(pb.OpenRequest(tree=TREE), timeout=10)
        print("open:", describe(opening.best))

        # grpcio sends from a thread of its own while this one reads.
        for item in client.BatchAnalyze(questions(), timeout=10):
            if item.HasField("error"):
                print(f"batch {item.id}: {item.error.reason} at {item.error.field}")
            else:
                print(f"batch {item.id}: {describe(item.respond.best)}")

        orphan = pb.Tree(nodes=[pb.Node(id=1, left=2)])
        try:
            client.Open(pb.OpenRequest(tree=orphan), timeout=10)
        except grpc.RpcError as error:
            if not isinstance(error, grpc.Call) or error.code() != grpc.StatusCode.INVALID_ARGUMENT:
                raise
            print("error:", reason_and_field(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
