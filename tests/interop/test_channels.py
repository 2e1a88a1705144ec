"""The channel options that docs/clients.md and the examples give do what it says."""

import re

import grpc
import pytest

from replica import FREE_PORT, ROOT, Conversation, output, path_question, until
from treegame.v1 import treegame_pb2 as pb
from treegame.v1.treegame_pb2_grpc import TreeGameServiceStub

PAGE = (ROOT / "docs/clients.md").read_text()
POLICY = re.search(r"```json\n(.*?)```", PAGE, re.S)[1]
LARGE = " " * (20 << 20) + "[1]"
NODE_CALL = f"""
import {{ connect }} from "./examples/node/service.js";
const client = connect(process.argv[1]);
client.open({{ tree: {{ levelOrder: " ".repeat({len(LARGE)}) }} }}, (error) => {{
  console.log(error.code);
  client.close();
}});
"""


def documented_channel(option, **names):
    """Runs the page's Python block that sets this option."""
    [code] = [it for it in re.findall(r"```python\n(.*?)```", PAGE, re.S) if option in it]
    scope = {"grpc": grpc, "policy": POLICY, **names}
    exec(code, scope)
    return scope["channel"]


def call_from_python(address):
    with documented_channel("retry_buffer_size", address=address) as channel:
        with pytest.raises(grpc.RpcError) as caught:
            TreeGameServiceStub(channel).Open(pb.OpenRequest(tree=pb.Tree(level_order=LARGE)))
        return caught.value.code().value[0]


def call_from_node(address):
    return int(output("node", "--input-type=module", "-e", NODE_CALL, address))


@pytest.mark.parametrize("call", [call_from_python, call_from_node])
def test_a_large_request_is_sent_again(serve, call):
    server = serve("--max-connections", "1", "--admin-listen", FREE_PORT)
    with server.client([("grpc.use_local_subchannel_pool", 1)]) as client:
        holder = Conversation(client)
        holder.ask(0)
        assert call(server.address) == grpc.StatusCode.UNAVAILABLE.value[0]
        holder.end()
    assert server.metric("refusals_total", reason="TOO_MANY_CONNECTIONS") > 1


def test_a_bare_channel_spreads_over_a_list_of_addresses(serve):
    one, two = serve(), serve()
    question, score = path_question(0)
    with documented_channel("default_authority", one=one.address, two=two.address) as channel:

        def both_have_answered():
            assert TreeGameServiceStub(channel).Respond(question).best.score == score
            return one.metric("tree_nodes_count") and two.metric("tree_nodes_count")

        until(both_have_answered)
