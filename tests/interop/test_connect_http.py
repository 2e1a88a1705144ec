"""Connect as bare HTTP: the specification's statuses and headers, and the same guards as gRPC."""

import base64
import gzip
import json
import ssl
from http.client import HTTPException
from pathlib import Path

import grpc
import pytest
from google.protobuf import json_format
from grpc_status import rpc_status

from replica import ELEVEN, FREE_PORT, SERVICE, Conversation, until
from treegame.v1 import treegame_pb2 as pb
from treegame.v1.treegame_pb2_grpc import TreeGameServiceStub

OPEN = {"tree": {"levelOrder": ELEVEN}}
BYTES = json.dumps(OPEN).encode()
PAGE = "https://trees.example.com"
PREFLIGHT = {
    "access-control-request-method": "POST",
    "access-control-request-headers": "connect-protocol-version,connect-timeout-ms,content-type",
}


def best(response):
    assert response.status == 200, response.body
    assert response.headers["content-type"] == "application/json"
    return json.loads(response.body)["best"]["node"]


def refusal(response):
    """The HTTP status and the reason."""
    assert response.headers["content-type"] == "application/json"
    return response.status, json.loads(response.body)["details"][0]["debug"]["reason"]


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ({"tree": {"level_order": ELEVEN}, "max_moves": "1"}, {}),
        ({"tree": {"nodes": [{"id": 2, "parent": None}]}}, {}),
        (b"\xef\xbb\xbf" + BYTES + b"\r\n", {}),
        ([BYTES[:9], BYTES[9:]], {}),
        (BYTES, {"content-type": "Application/JSON; charset=utf-8"}),
        (BYTES, {"content-encoding": "identity", "accept-encoding": "br"}),
        (BYTES, {"connect-protocol-version": "1", "connect-timeout-ms": "9999999999"}),
        (gzip.compress(BYTES, mtime=0), {"content-encoding": "GZIP"}),
    ],
    ids=range(8),
)
def test_forms_of_a_request(server, body, headers):
    assert best(server.post("Open", body, headers)) == "2"


def test_gzip_is_answered_in_gzip(server):
    headers = {"content-encoding": "gzip", "accept-encoding": "br, gzip"}
    response = server.post("Open", gzip.compress(BYTES), headers)
    assert response.headers["content-encoding"] == "gzip"
    assert gzip.decompress(response.body) == server.post("Open", BYTES).body


@pytest.mark.parametrize(
    ("method", "body", "headers", "status", "words"),
    [
        ("Open", BYTES[:-1], {}, 400, "column"),
        ("Open", b"", {}, 400, "JSON"),
        ("Open", b"\xff", {"content-type": "application/proto"}, 400, "protobuf"),
        ("Open", BYTES, {"content-encoding": "gzip"}, 400, "gzip"),
        (
            "Open",
            b"",
            {"content-type": "application/proto", "content-encoding": "gzip"},
            400,
            "tree",
        ),
        ("Open", BYTES, {"connect-protocol-version": "2"}, 400, "connect-protocol-version"),
        ("Open", BYTES, {"connect-timeout-ms": "5s"}, 400, "connect-timeout-ms"),
        ("Open", BYTES, {"connect-timeout-ms": "1" * 11}, 400, "connect-timeout-ms"),
        ("Open", BYTES, {"content-encoding": "br"}, 501, "gzip"),
        ("Open", BYTES, {"content-type": "text/plain"}, 415, "application/json"),
        ("Open", BYTES, {"content-type": "application/grpc-web"}, 415, "grpc-web"),
        ("BatchAnalyze", BYTES, {}, 415, "gRPC only"),
        ("open", BYTES, {}, 404, "/open"),
    ],
    ids=range(13),
)
def test_a_bad_request_gets_its_status_and_its_cause(server, method, body, headers, status, words):
    response = server.post(method, body, headers)
    error = json.loads(response.body)
    assert refusal(response)[0] == status
    assert error["code"] == ("invalid_argument" if status == 400 else "unimplemented")
    assert words in error["message"]


@pytest.mark.parametrize("verb", ["GET", "PUT"])
def test_only_post_is_allowed(server, verb):
    response = server.http(verb, f"{SERVICE}/Open?encoding=json&message=%7B%7D")
    assert (refusal(response), response.headers["allow"]) == ((405, "UNSUPPORTED"), "POST")


@pytest.mark.parametrize(
    ("flag", "tree", "status", "reason"),
    [
        ("--max-nodes=99", "[1,x]", 400, "INVALID_LEVEL_ORDER"),
        ("--max-nodes=10", ELEVEN, 429, "TOO_MANY_NODES"),
        ("--max-answer-size=1KiB", str(list(range(200))), 429, "ANSWER_TOO_LARGE"),
        ("--max-message-size=1KiB", str(list(range(999))), 429, "MESSAGE_TOO_LARGE"),
        ("--memory-budget=16MiB", str(list(range(999_999))), 429, "EXCEEDS_MEMORY_BUDGET"),
    ],
    ids=range(5),
)
def test_limits_errors_and_metrics_are_those_of_grpc(serve, flag, tree, status, reason):
    server = serve(flag)
    request = pb.OpenRequest(tree=pb.Tree(level_order=tree), max_moves=200)
    with server.client() as client, pytest.raises(grpc.RpcError) as caught:
        client.Open(request)
    code, expected = caught.value.code().name, rpc_status.from_call(caught.value)

    binary = server.post("Open", request.SerializeToString(), {"content-type": "application/proto"})
    error = json.loads(binary.body)
    assert (error["code"], error["message"]) == (code.lower(), expected.message)
    assert [(it["type"], base64.b64decode(it["value"] + "==")) for it in error["details"]] == [
        (it.TypeName(), it.value) for it in expected.details
    ]
    text = json_format.MessageToJson(request).encode()
    zipped = server.post("Open", gzip.compress(text), {"content-encoding": "gzip"})
    for response in [binary, server.post("Open", text), server.post("Open", [text]), zipped]:
        assert refusal(response) == (status, reason)

    until(lambda: server.metric("calls_total", method="Open", code=code) == 5)
    assert server.metric("refusals_total", reason=reason) == 5


def test_a_page_can_read_that_the_connections_are_used_up(serve):
    server = serve("--max-connections", "1", "--cors-origin", PAGE)
    with server.client() as client:
        holder = Conversation(client)
        holder.ask(0)
        preflight = server.http("OPTIONS", f"{SERVICE}/Open", None, PREFLIGHT | {"origin": PAGE})
        response = server.post("Open", OPEN, {"origin": PAGE})
        holder.end()
    assert preflight.status == 204
    assert refusal(response) == (503, "TOO_MANY_CONNECTIONS")
    assert response.headers["access-control-allow-origin"] == PAGE


def test_both_protocols_need_tls_and_a_client_certificate(serve, pem):
    server = serve(*pem.flags, "--admin-listen", FREE_PORT)
    tls = ssl.create_default_context(cafile=pem.ca)
    with pytest.raises(OSError, match=r"CERTIFICATE_REQUIRED|EOF|reset|pipe"):
        server.post("Open", OPEN, tls=tls)
    with pytest.raises((OSError, HTTPException)):
        server.post("Open", OPEN)
    assert refusal(server.admin.post("Open", OPEN)) == (404, "UNSUPPORTED")
    tls.load_cert_chain(pem.cert, pem.key)
    assert best(server.post("Open", OPEN, tls=tls)) == "2"

    def ask_grpc(*files):
        credentials = grpc.ssl_channel_credentials(*(Path(it).read_bytes() for it in files))
        with grpc.secure_channel(server.address, credentials) as channel:
            return TreeGameServiceStub(channel).Open(json_format.ParseDict(OPEN, pb.OpenRequest()))

    with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
        ask_grpc(pem.ca)
    assert ask_grpc(pem.ca, pem.key, pem.cert).best.node == 2
    until(lambda: server.metric("calls_total", method="Open", code="OK") == 2)


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example.com"},
        {"origin": "http://trees.example.com"},
        {"origin": f"{PAGE}.example.net"},
        {"origin": f"{PAGE}:8443"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        # A name that its owner has pointed at the visitor's machine.
        {"origin": "http://other.example.com", "host": "other.example.com"},
    ],
    ids=lambda headers: " ".join(headers.values()),
)
def test_other_origins_are_refused_before_any_work(serve, headers):
    server = serve("--cors-origin", PAGE)
    preflight = server.http("OPTIONS", f"{SERVICE}/Open", None, PREFLIGHT | headers)
    for response in [preflight, server.post("Open", OPEN, headers)]:
        assert refusal(response) == (403, "ORIGIN_NOT_ALLOWED")
        assert "access-control-allow-origin" not in response.headers
    assert server.metric("tree_nodes_count") == 0


def test_by_default_only_the_servers_own_pages_may_call(server):
    assert best(server.post("Open", OPEN, {"origin": f"http://{server.address}"})) == "2"
    assert refusal(server.post("Open", OPEN, {"origin": PAGE})) == (403, "ORIGIN_NOT_ALLOWED")
    with server.client() as client, pytest.raises(grpc.RpcError, match="PERMISSION_DENIED"):
        client.Open(pb.OpenRequest(), metadata=[("origin", PAGE)])


@pytest.mark.parametrize("allowed", [PAGE, "*", f"http://localhost:5173, {PAGE.upper()}/"])
def test_an_allowed_page_can_ask_and_read(serve, allowed):
    server, origin = serve("--cors-origin", allowed), {"origin": PAGE}
    preflight = server.http("OPTIONS", f"{SERVICE}/Open", None, PREFLIGHT | origin)
    assert preflight.status == 204
    for asked, value in PREFLIGHT.items():
        granted = asked.replace("request", "allow").removesuffix("s") + "s"
        assert preflight.headers[granted] == value
    answer, error = server.post("Open", OPEN, origin), server.post("Open", {}, origin)
    assert (best(answer), refusal(error)) == ("2", (400, "MISSING_TREE"))
    for response in [preflight, answer, error]:
        assert response.headers["access-control-allow-origin"] == PAGE
        assert response.headers["vary"] == "origin"
    until(lambda: server.metric("calls_total", method="Open", code="INVALID_ARGUMENT") == 1)
    assert server.metric("calls_total", method="Open") == 2, "a preflight is not an analysis"
