"""Corners of gRPC, HTTP, health checking, reflection and gzip, with real clients."""

import contextlib
import gzip
import json
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.protobuf import descriptor_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from prometheus_client.openmetrics.parser import text_string_to_metric_families

from replica import ELEVEN, FREE_PORT, SERVICE, Conversation, json_values, output, until
from test_crowds import OWN_CONNECTION, SMALL, reason
from treegame.v1 import treegame_pb2 as pb

STATUS = health_pb2.HealthCheckResponse
QUESTION = json.dumps({"tree": {"levelOrder": ELEVEN}, "opponentMove": 3}).encode()


@pytest.mark.parametrize("count", [25, 12_000])
def test_a_stream_outlasts_calls_that_expired_while_the_server_was_paused(server, count):
    with server.client() as client:
        conversation = Conversation(client)
        conversation.ask(0)
        server.freeze()
        try:
            for first in range(0, count, 150):
                size = min(150, count - first)
                calls = [client.Respond.future(SMALL, timeout=0.05) for _ in range(size)]
                assert {call.code() for call in calls} == {grpc.StatusCode.DEADLINE_EXCEEDED}
        finally:
            server.process.send_signal(signal.SIGCONT)
        conversation.ask(1)
        assert conversation.end() == grpc.StatusCode.OK


@pytest.mark.parametrize("attempt", range(5))
def test_calls_that_race_a_stop_are_answered_or_never_reach_the_server(server, attempt):
    def call(client):
        while True:
            try:
                assert client.Respond(SMALL).best.score == 8
            except grpc.RpcError as error:
                return error

    with server.client() as client, ThreadPoolExecutor(8) as pool:
        callers = [pool.submit(call, client) for _ in range(8)]
        until(lambda: server.metric("calls_total", method="Respond") > 100 * (attempt + 1))
        server.process.send_signal(signal.SIGTERM)
        for caller in callers:
            assert "failed to connect" in caller.result().details()
    assert server.process.wait() == 0


def test_a_full_server_is_healthy_and_closes_only_connections_that_never_begin(serve):
    """All in one test, since a connection has ten seconds to begin."""
    server = serve("--max-connections", "5", "--admin-listen", FREE_PORT)
    host, port = server.address.split(":")
    with contextlib.ExitStack() as stack:

        def say(words):
            connection = stack.enter_context(socket.create_connection((host, int(port)), 60))
            connection.sendall(words)
            return connection

        ready = stack.enter_context(grpc.insecure_channel(server.address, OWN_CONNECTION))
        grpc.channel_ready_future(ready).result()
        # All that tonic has sent while its only thread builds a large request.
        say(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        silent = [say(it) for it in [b"", b"PRI * HT", b"GET / HTTP/1.1\r\nx: " + b"y" * 100]]

        assert server.post("Respond", QUESTION).status == 503
        assert server.http("GET", "/healthz").status == 200
        with grpc.insecure_channel(server.address) as channel:
            answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
            assert answer.status == STATUS.SERVING

        assert [it.recv(1) for it in silent] == [b""] * 3
        until(lambda: server.metric("connections") <= 2)
        assert server.metric("connections") == 2
        assert server.post("Respond", QUESTION).status == 200


@pytest.mark.parametrize("page", ["/", "/healthz", "/metrics", "/missing", f"{SERVICE}/Open"])
@pytest.mark.parametrize("version", ["--http2-prior-knowledge", "--http1.1"])
def test_head_has_no_body(server, page, version):
    head = output("curl", "-sS", "-I", version, f"http://{server.address}{page}")
    got = server.http("GET", page)
    assert head.split()[1] == str(got.status)
    assert page == "/metrics" or "Open" in page or f"content-length: {len(got.body)}" in head


def test_a_watch_of_an_unknown_name_stays_open_and_so_does_a_quiet_one(serve):
    server = serve("--idle-timeout", "200ms", "--drain-delay", "1d")
    with grpc.insecure_channel(server.address) as channel:
        health = health_pb2_grpc.HealthStub(channel)
        unknown = health.Watch(health_pb2.HealthCheckRequest(service="nothing"))
        known = health.Watch(health_pb2.HealthCheckRequest())
        assert next(unknown).status == STATUS.SERVICE_UNKNOWN
        assert next(known).status == STATUS.SERVING
        with pytest.raises(grpc.RpcError) as caught:
            health.Check(health_pb2.HealthCheckRequest(service="nothing"))
        assert caught.value.code() == grpc.StatusCode.NOT_FOUND
        time.sleep(3)
        server.drain()
        assert next(known).status == STATUS.NOT_SERVING
        assert unknown.is_active()


def test_the_metrics_are_valid_openmetrics(server):
    assert server.post("Respond", QUESTION).status == 200
    page = server.http("GET", "/metrics").body.decode()
    families = {it.name: it for it in text_string_to_metric_families(page)}
    buckets = {it.labels.get("le"): it.value for it in families["treegame_tree_nodes"].samples}
    assert (buckets["10.0"], buckets["100.0"], buckets["+Inf"]) == (0, 1, 1)


def test_health_lists_its_services(server):
    [listed] = json_values(
        output("grpcurl", "-plaintext", server.address, "grpc.health.v1.Health/List")
    )
    serving = {"status": "SERVING"}
    assert listed == {"statuses": {"": serving, "treegame.v1.TreeGameService": serving}}


def test_deflate_is_refused_with_a_reason(server):
    request = pb.OpenRequest(tree=pb.Tree(level_order=" " * 1000 + "[1]"))
    with server.client() as client, pytest.raises(grpc.RpcError) as caught:
        client.Open(request, compression=grpc.Compression.Deflate)
    assert reason(caught.value) == "UNSUPPORTED"
    assert "deflate" in caught.value.details()
    assert server.metric("refusals_total", reason="UNSUPPORTED") == 1


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_answers_say_which_encodings_are_accepted(server, tmp_path, encoding):
    message = SMALL.SerializeToString()
    (tmp_path / "frame").write_bytes(b"\0" + len(message).to_bytes(4) + message)
    headers = output(
        *("curl", "-sS", "--http2-prior-knowledge", "-o", "/dev/null", "-D", "-"),
        *("-H", "content-type: application/grpc", "-H", f"grpc-encoding: {encoding}"),
        *("--data-binary", f"@{tmp_path}/frame", f"http://{server.address}{SERVICE}/Respond"),
    )
    assert "grpc-accept-encoding: gzip,identity" in headers


@pytest.mark.parametrize("cut", [0, 1, 30, len(QUESTION)])
def test_gzip_may_have_several_members(server, cut):
    body = gzip.compress(QUESTION[:cut]) + gzip.compress(QUESTION[cut:])
    answer = server.post("Respond", body, {"content-encoding": "gzip"})
    assert json.loads(answer.body)["best"]["score"] == "8"


def test_gzip_that_is_cut_short_is_malformed(serve):
    server, whole = serve("--memory-budget", "16MiB"), gzip.compress(QUESTION)
    for end in range(1, len(whole)):
        answer = server.post("Respond", whole[:end], {"content-encoding": "gzip"})
        assert json.loads(answer.body)["details"][0]["debug"]["reason"] == "MALFORMED_MESSAGE"


def test_the_older_reflection_finds_a_symbol(server):
    request = reflection_pb2.ServerReflectionRequest(file_containing_symbol="treegame.v1.Tree")
    with grpc.insecure_channel(server.address) as channel:
        [found] = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo(
            iter([request])
        )
    file = found.file_descriptor_response.file_descriptor_proto[0]
    assert descriptor_pb2.FileDescriptorProto.FromString(file).package == "treegame.v1"


def test_grpcurl_finds_health_and_nothing_else_on_the_admin_port(serve):
    admin = serve("--admin-listen", FREE_PORT).admin.address
    assert output("grpcurl", "-plaintext", admin, "list") == "grpc.health.v1.Health\n"
    checked = output("grpcurl", "-plaintext", admin, "grpc.health.v1.Health/Check")
    assert json.loads(checked) == {"status": "SERVING"}


@pytest.mark.parametrize(
    ("flag", "origin", "status"),
    [
        ("https://a.example:443", "https://a.example", 200),
        ("http://a.example:80", "http://a.example", 200),
        ("http://[::2]:80", "http://[::2]", 200),
        ("http://a.example:443", "http://a.example", 403),
    ],
)
def test_default_ports_are_no_part_of_an_origin(serve, flag, origin, status):
    answer = serve("--cors-origin", flag).post("Respond", QUESTION, {"origin": origin})
    assert answer.status == status


def test_the_request_id_comes_back_by_every_protocol(serve):
    server = serve("--cors-origin", "https://a.example")
    metadata = [("x-request-id", "job 7")]
    with server.client() as client:
        _, call = client.Respond.with_call(SMALL, metadata=metadata)
        assert dict(call.initial_metadata())["x-request-id"] == "job 7"
        failed = client.Open.future(pb.OpenRequest(), metadata=metadata)
        assert dict(failed.trailing_metadata())["x-request-id"] == "job 7"
    answer = server.post("Open", {}, {"origin": "https://a.example", "x-request-id": "x" * 500})
    assert answer.getheader("x-request-id") == "x" * 128
    assert "x-request-id" in answer.getheader("access-control-expose-headers")
