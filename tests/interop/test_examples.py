"""The three examples, each on another implementation of gRPC."""

import pytest

from replica import json_values, output, run

COMMANDS = [
    ["node", "examples/node/client.js"],
    ["target/debug/examples/rust"],
]
GRPCURL = ["examples/grpcurl/client.sh"]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda it: it[-1])
def test_an_example_prints_the_answers(server, command):
    assert output(*command, server.address).splitlines() == [
        "respond: node 1 ends 8 to 3",
        "open: node 2 ends 7 to 4",
        "batch 1: node 2 ends 7 to 4",
        "batch 12: UNKNOWN_MOVE at opponent_move",
        "batch 2: node 1 ends 4 to 7",
        "error: UNKNOWN_NODE at tree.nodes[0].left",
    ]


def test_the_grpcurl_script_prints_the_answers(server):
    reply, opening, first, bad, last, failure = json_values(output(*GRPCURL, server.address))
    moves = [it["best"] for it in [reply, opening, first["respond"], last["respond"]]]
    assert [(it["node"], it["score"]) for it in moves] == [
        ("1", "8"),
        ("2", "7"),
        ("2", "7"),
        ("1", "4"),
    ]
    assert (bad["error"]["reason"], bad["error"]["field"]) == ("UNKNOWN_MOVE", "opponent_move")
    details = {it["@type"].split(".")[-1]: it for it in failure["details"]}
    assert details["ErrorInfo"]["reason"] == "UNKNOWN_NODE"
    assert details["BadRequest"]["fieldViolations"][0]["field"] == "tree.nodes[0].left"


@pytest.mark.parametrize("command", [*COMMANDS, GRPCURL], ids=lambda it: it[-1])
def test_an_example_fails_aloud_when_it_is_refused(serve, command):
    done = run(*command, serve("--max-nodes", "5").address)
    assert done.returncode != 0
    assert "--max-nodes" in done.stdout + done.stderr


def test_grpcurl_works_from_the_schema_file_too(server):
    schema = ["-import-path", "proto", "-proto", "treegame/v1/treegame.proto"]
    call = ["-d", '{"tree": {"level_order": "[1,2,3]"}}', server.address]
    printed = output("grpcurl", "-plaintext", *schema, *call, "treegame.v1.TreeGameService/Open")
    assert json_values(printed)[0]["best"]["score"] == "2"
    assert server.metric("calls_total", method="Reflection") == 0
