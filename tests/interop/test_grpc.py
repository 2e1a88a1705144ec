"""The situations of gRPC's interoperability suite, played by grpcio."""

import grpc
import pytest
from google.rpc.error_details_pb2 import ErrorInfo
from grpc import Compression, StatusCode
from grpc_status import rpc_status

from replica import SERVICE, Conversation, path_question, until
from treegame.v1 import treegame_pb2 as pb


@pytest.fixture
def client(server):
    with server.client() as client:
        yield client


def refusal(method, request, **options):
    """The code, the reason and the message. `from_call` also checks that the details agree."""
    with pytest.raises(grpc.RpcError) as caught:
        method(request, **options)
    info = ErrorInfo()
    assert rpc_status.from_call(caught.value).details[0].Unpack(info)
    return caught.value.code(), info.reason, caught.value.details()


def wait_for_release(server):
    until(lambda: server.metric("calls_total", method="BatchAnalyze") == 1)
    until(lambda: server.metric("memory_used_bytes") == 0)


def test_empty_unary(client):
    assert refusal(client.Open, pb.OpenRequest())[:2] == (
        StatusCode.INVALID_ARGUMENT,
        "MISSING_TREE",
    )


def test_empty_message_in_a_stream(client):
    [answer] = client.BatchAnalyze(iter([pb.BatchAnalyzeRequest()]))
    assert (answer.index, answer.error.reason) == (0, "MISSING_QUESTION")


def test_empty_stream(client):
    assert Conversation(client).end() == StatusCode.OK


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_large_unary(client, compression):
    nodes = 100_001
    tree = pb.Tree(edges=pb.Edges(sources=range(nodes - 1), targets=range(1, nodes)))
    answer = client.Open(pb.OpenRequest(tree=tree, max_moves=nodes), compression=compression)
    assert (answer.best.node, answer.best.score, len(answer.moves)) == (50_000, 50_001, nodes)


def test_ping_pong(client):
    conversation = Conversation(client)
    for number in range(20):
        conversation.ask(number)
    assert conversation.end() == StatusCode.OK


def test_gzip_per_message(client):
    """grpcio sends a message plain where gzip would not shrink it, so both kinds are here."""
    names = ["a", "b" * 10_000, "c", "d" * 10_000]
    question, score = path_question(0)
    items = (pb.BatchAnalyzeRequest(id=name, respond=question) for name in names)
    answers = client.BatchAnalyze(items, compression=Compression.Gzip)
    assert [(it.id, it.respond.best.score) for it in answers] == [(it, score) for it in names]


def test_cancel_after_begin(server, client):
    conversation = Conversation(client)
    conversation.call.initial_metadata()
    conversation.call.cancel()
    assert conversation.end() == StatusCode.CANCELLED
    wait_for_release(server)


def test_cancel_after_first_response(server, client):
    cancelled = Conversation(client)
    cancelled.ask(0)
    cancelled.call.cancel()
    assert cancelled.end() == StatusCode.CANCELLED
    wait_for_release(server)
    assert server.metric("calls_total", method="BatchAnalyze", code="CANCELLED") == 1
    question, score = path_question(1)
    assert client.Respond(question).best.score == score


def test_timeout_on_sleeping_server(server, client):
    conversation = Conversation(client, timeout=0.5)
    assert conversation.call.code() == StatusCode.DEADLINE_EXCEEDED
    conversation.end()
    until(lambda: server.metric("memory_used_bytes") == 0)


def test_special_status_message(client):
    request = pb.OpenRequest(tree=pb.Tree(level_order="[1,木☺😈%41]"))
    code, reason, message = refusal(client.Open, request)
    assert (code, reason) == (StatusCode.INVALID_ARGUMENT, "INVALID_LEVEL_ORDER")
    assert "木☺😈%41" in message


@pytest.mark.parametrize("path", [f"{SERVICE}/Resign", "/treegame.v2.TreeGameService/Open"])
def test_unimplemented_method_and_service(server, path):
    with grpc.insecure_channel(server.address) as channel:
        code, reason, _ = refusal(channel.unary_unary(path), b"")
    assert (code, reason) == (StatusCode.UNIMPLEMENTED, "UNSUPPORTED")


def test_a_batch_far_larger_than_the_windows(client):
    questions = [path_question(number) for number in range(499)] * 8
    answers = client.BatchAnalyze(pb.BatchAnalyzeRequest(respond=it) for it, _ in questions)
    assert [it.respond.best.score for it in answers] == [score for _, score in questions]
