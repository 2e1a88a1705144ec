"""The official Connect client for JavaScript."""

import json

import pytest

from replica import ELEVEN, output

TREE = {"levelOrder": ELEVEN}
LARGE = {"tree": {"levelOrder": str(list(range(1_000_000)))}}
EVERY_WAY = pytest.mark.parametrize(
    "way",
    [
        {"transport": transport, "useBinaryFormat": binary}
        for transport in ["web", "node", "gzip"]
        for binary in [False, True]
    ],
    ids=lambda way: f"{way['transport']}-{'binary' if way['useBinaryFormat'] else 'json'}",
)


def ask(server, method, request, transport="web", call=None, typo=None, **options):
    options["baseUrl"] = f"http://{server.address}"
    task = {"transport": transport, "options": options, "call": call or {}, "typo": typo}
    task |= {"method": method, "request": request}
    return json.loads(output("node", "tests/interop/connect.js", input=json.dumps(task)))


@EVERY_WAY
def test_an_answer(server, way):
    answer = ask(server, "respond", {"tree": TREE, "opponentMove": 3}, **way)
    best = {"node": "1", "outcome": "OUTCOME_WIN", "score": "8", "opponentScore": "3"}
    assert (answer["canWin"], answer["best"]) == (True, best)


@EVERY_WAY
def test_an_error_has_its_details(server, way):
    error = ask(server, "open", {"tree": {"nodes": [{"id": 7}, {"id": 7}]}}, **way)
    assert "7" in error.pop("message")
    assert error == {
        "code": "InvalidArgument",
        "reason": "DUPLICATE_ID",
        "field": "tree.nodes[1].id",
    }


def test_the_other_unary_methods(server):
    assert ask(server, "open", {"tree": TREE})["bestReply"] == "1"
    assert ask(server, "evaluate", {"tree": TREE, "history": [3, 1]})["toMove"] == 1
    assert len(ask(server, "parseTree", {"text": ELEVEN})["tree"]["nodes"]) == 11


def test_ids_keep_all_64_bits(server):
    node = str(2**63 - 1)
    assert ask(server, "open", {"tree": {"nodes": [{"id": node}]}})["best"]["node"] == node


@pytest.mark.parametrize("typo", [("maxMoves", "maxMove"), ("levelOrder", "levelorder")])
def test_a_misspelled_field_is_named(server, typo):
    error = ask(server, "open", {"tree": TREE, "maxMoves": 1}, typo=typo)
    assert (error["code"], error["reason"]) == ("InvalidArgument", "MALFORMED_MESSAGE")
    assert f"`{typo[1]}`" in error["message"]


def test_timeouts(server):
    assert ask(server, "open", {"tree": TREE}, call={"timeoutMs": 200_000})["canWin"]
    assert ask(server, "open", LARGE, call={"timeoutMs": 1})["code"] == "DeadlineExceeded"


@pytest.mark.parametrize("transport", ["web", "node"])
def test_the_server_keeps_the_timeout_itself(server, transport):
    """With the bare header the client sets no timer, and only the server gives a reason."""
    error = ask(server, "open", LARGE, transport, call={"headers": {"connect-timeout-ms": "1"}})
    assert (error["code"], error.get("reason")) == ("DeadlineExceeded", "DEADLINE_EXCEEDED")


@pytest.mark.parametrize("transport", ["web", "node", "gzip"])
def test_a_refusal_reaches_a_client_that_is_still_sending(serve, transport):
    error = ask(serve("--max-message-size", "1KiB"), "open", LARGE, transport)
    assert (error["code"], error.get("reason")) == ("ResourceExhausted", "MESSAGE_TOO_LARGE")


@pytest.mark.parametrize("transport", ["web", "node"])
def test_get_is_refused_in_words(server, transport):
    error = ask(server, "open", {"tree": TREE}, transport, useHttpGet=True)
    assert (error["code"], error["reason"]) == ("Unimplemented", "UNSUPPORTED")
    assert "use POST" in error["message"]


@pytest.mark.parametrize("binary", [False, True])
def test_a_stream_is_refused_in_words(server, binary):
    error = ask(server, "batchAnalyze", {"open": {"tree": TREE}}, "node", useBinaryFormat=binary)
    assert (error["code"], error["reason"]) == ("Unimplemented", "UNSUPPORTED")
    assert "gRPC only" in error["message"]
    assert server.metric("calls_total", method="BatchAnalyze", code="UNIMPLEMENTED") == 1
