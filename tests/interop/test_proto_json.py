"""Requests over Connect, in each spelling that protobuf's JSON mapping allows."""

import json

import pytest
from google.protobuf import json_format

from replica import ELEVEN
from treegame.v1 import treegame_pb2 as pb

TREE = '"tree":{"levelOrder":"[1,100,3]"}'


@pytest.mark.parametrize(
    "fields",
    [
        '"opponentMove":"1e2"',
        '"opponentMove":"100.0"',
        '"opponentMove":1e2',
        '"opponentMove":3,"opponentMove":100',
        '"opponentMove":3,"opponent_move":100,"candidates":null',
        '"candidates":[1],"opponentMove":100,"candidates":[]',
        f'"tree":{{"blocked":[1]}},"opponentMove":100,{TREE}',
        '"opponentMove":100,"tree":{"levelOrder":"[1,100,3]","weights":{"1":null}}',
    ],
)
def test_a_spelling_gets_the_plain_requests_answer(server, fields):
    plain = server.post("Respond", f'{{{TREE},"opponentMove":100}}')
    assert json.loads(plain.body)["best"]["score"] == "2"
    assert server.post("Respond", f"{{{TREE},{fields}}}").body == plain.body


@pytest.mark.parametrize("value", ['"1e-2"', '"100.5"', '"1e19"', '""', "true", "1e-400"])
def test_what_is_no_integer_is_refused_by_its_field(server, value):
    response = server.post("Respond", f'{{{TREE},"opponentMove":{value}}}')
    assert response.status == 400
    assert "`opponent_move`" in json.loads(response.body)["message"]


def test_columns_go_in_and_a_table_comes_out(server):
    columns = {"ids": [-1, str(2**63 - 1)], "parents": ["-1", -1.0], "weights": ["1e1", 3]}
    request = {"tree": {"columns": columns}, "includeTable": True}
    assert json.loads(server.post("Open", request).body)["table"] == {
        "nodes": ["-1", str(2**63 - 1)],
        "parents": ["-1", "-1"],
        "subtrees": ["13", "3"],
        "bestReplies": [str(2**63 - 1), "-1"],
        "scores": ["10", "3"],
        "opponentScores": ["3", "10"],
    }


@pytest.mark.parametrize("count", [0, 1, 3])
def test_many_questions_get_the_answers_of_grpc(server, count):
    items = [
        {"id": "1e2", "open": {"tree": {"levelOrder": ELEVEN}}},
        {"reuseTree": True, "review": {"history": [3, 1]}},
        {},
    ]
    request = {"requests": items[:count]}
    with server.client() as client:
        expected = client.AnalyzeMany(json_format.ParseDict(request, pb.AnalyzeManyRequest()))
    assert len(expected.responses) == count
    answer = json.loads(server.post("AnalyzeMany", request).body)
    assert answer == json_format.MessageToDict(expected)
