"""Crowds of honest grpcio callers on a small budget. Each must get its answer."""

import contextlib
import json
import queue
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status

from replica import ELEVEN, Endpoint, output, until
from treegame.v1 import treegame_pb2 as pb

MIB = 1 << 20
# grpcio would otherwise put all channels to one address on one connection.
OWN_CONNECTION = [("grpc.use_local_subchannel_pool", 1)]
SMALL = pb.RespondRequest(tree=pb.Tree(level_order=ELEVEN), opponent_move=3)


def path(nodes, **terrain):
    return pb.Tree(edges=pb.Edges(sources=range(1, nodes), targets=range(2, nodes + 1)), **terrain)


def on_path(nodes):
    """The best reply scores all but one node."""
    return pb.RespondRequest(tree=path(nodes), opponent_move=1)


def reason(error):
    info = ErrorInfo()
    assert any(detail.Unpack(info) for detail in rpc_status.from_call(error).details)
    return info.reason


def retrying(method, request, attempts):
    """Sends a request again where docs/errors.md says to."""
    for _ in range(attempts - 1):
        try:
            return method(request)
        except grpc.RpcError as error:
            if reason(error) not in ("OVERLOADED", "SLOW_SENDER"):
                raise
            time.sleep(1)
    return method(request)


def together(count, work):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def status(server, name):
    lines = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))


class Stream:
    def __init__(self, client):
        self.outbox = queue.SimpleQueue()
        self.call = client.BatchAnalyze(iter(self.outbox.get, None))

    def ask(self, question):
        self.outbox.put(pb.BatchAnalyzeRequest(respond=question))
        answer = next(self.call)
        assert not answer.HasField("error"), answer.error
        return answer.respond


@pytest.fixture
def server(serve):
    return serve("--memory-budget", "128MiB")


@pytest.fixture
def connect(server):
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(server.client(OWN_CONNECTION))


def test_gzip_calls_take_no_threads_and_stay_in_the_bound(server, connect):
    padded = pb.RespondRequest(tree=pb.Tree(level_order=ELEVEN + " " * 500), opponent_move=3)
    client, threads = connect(), status(server, "Threads")
    for _ in range(20):
        calls = [
            client.Respond.future(padded, compression=grpc.Compression.Gzip) for _ in range(200)
        ]
        assert [call.result().best.score for call in calls] == [8] * 200
        assert status(server, "Threads") == threads
    assert status(server, "VmHWM") << 10 <= 256 * MIB


def test_callers_who_each_need_most_of_the_budget_are_answered_in_turn(serve):
    # Nobody may sit out a wait, so the test would not end if one did.
    server = serve("--memory-budget", "32MiB", "--max-wait", "1d")
    request = pb.OpenRequest(tree=path(150_000, weights=dict.fromkeys(range(1, 150_001), 2)))

    def call(_):
        with server.client(OWN_CONNECTION) as client:
            return retrying(client.Open, request, attempts=8).best.score

    assert together(8, call) == [150_000] * 8
    assert server.metric("wait_seconds_count", on="memory") > 0
    assert status(server, "VmHWM") << 10 <= 160 * MIB


def test_a_large_request_gets_its_turn_among_smaller_ones(server, connect):
    smaller, larger, done = on_path(200_000), on_path(1_500_000), threading.Event()

    def loop(client):
        while not done.is_set():
            assert retrying(client.Respond, smaller, attempts=10).best.score == 199_999

    with ThreadPoolExecutor(8) as pool:
        loops = [pool.submit(loop, connect()) for _ in range(8)]
        try:
            until(lambda: server.metric("tree_nodes_count") > 16)
            assert connect().Respond(larger).best.score == 1_499_999
        finally:
            done.set()
        for it in loops:
            it.result()


def test_a_hundred_streams_of_small_trees_are_all_answered(connect):
    client = connect()
    streams = [Stream(client) for _ in range(100)]
    for _ in range(3):
        assert [stream.ask(SMALL).best.score for stream in streams] == [8] * 100


def test_a_hundred_streams_that_send_at_once_are_all_answered(connect):
    client, item = connect(), pb.BatchAnalyzeRequest(respond=SMALL)

    def scores(_):
        return [it.respond.best.score for it in client.BatchAnalyze(iter([item] * 20))]

    assert together(100, scores) == [[8] * 20] * 100


def test_remembered_trees_do_not_keep_a_small_call_out(server, connect):
    client, question = connect(), on_path(10_000)
    streams = [Stream(client) for _ in range(60)]
    assert [stream.ask(question).best.score for stream in streams] == [9_999] * 60
    assert connect().Respond(SMALL).best.score == 8
    assert server.metric("refusals_total") == server.metric("wait_seconds_count", on="memory") == 0


def test_a_stream_gives_back_the_memory_of_an_answer_that_was_read(server, connect):
    stream = Stream(connect())
    listing = pb.RespondRequest(tree=path(200_000), opponent_move=1, max_moves=200_000)
    assert stream.ask(listing).ByteSize() > 3_000_000
    assert stream.ask(SMALL).best.score == 8
    # The stream keeps the room of its longest message.
    until(lambda: server.metric("memory_used_bytes") < listing.ByteSize())


def test_a_channel_gives_back_what_its_tiny_questions_took(server, connect):
    client = connect()
    slow = pb.EvaluateRequest(history=[1, 299_999])
    tiny = pb.BatchAnalyzeRequest(reuse_tree=True, respond=pb.RespondRequest(opponent_move=1))
    items = [pb.BatchAnalyzeRequest(respond=on_path(300_000))]
    items += [pb.BatchAnalyzeRequest(reuse_tree=True, evaluate=slow)] * 400 + [tiny] * 10_000
    assert sum(not it.HasField("error") for it in client.BatchAnalyze(iter(items))) == len(items)
    until(lambda: server.metric("memory_used_bytes") < MIB)
    assert client.Respond(on_path(1_800_000)).best.score == 1_799_999


@contextlib.contextmanager
def slow_link(server, bytes_a_second):
    """A proxy to the server, whose connections share one rate on the way there."""
    link, sockets = threading.Lock(), [socket.create_server(("127.0.0.1", 0))]
    host, port = server.address.split(":")

    def carry(source, target, is_slow):
        with contextlib.suppress(OSError):
            while data := source.recv(16_384):
                if is_slow:
                    with link:
                        time.sleep(len(data) / bytes_a_second)
                target.sendall(data)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                ends = [sockets[0].accept()[0], socket.create_connection((host, int(port)))]
                sockets.extend(ends)
                threading.Thread(target=carry, args=(*ends, True), daemon=True).start()
                threading.Thread(target=carry, args=(*ends[::-1], False), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield Endpoint(f"127.0.0.1:{sockets[0].getsockname()[1]}")
    finally:
        for it in sockets:
            it.close()


def test_callers_who_share_a_slow_link_do_not_evict_each_other(serve):
    """Two fit at once, and the third waits for long enough to ask them to make way."""
    server = serve("--memory-budget", "16MiB", "--max-wait", "8s")
    request = on_path(200_000)
    assert request.ByteSize() > 1_100_000

    def call(_):
        with link.client(OWN_CONNECTION) as client:
            return client.Respond(request).best.score

    with slow_link(server, 450_000) as link:
        assert together(3, call) == [199_999] * 3


def test_searches_do_not_hold_up_a_linear_question(serve):
    # These searches would take hours.
    server = serve("--max-work", str(2**64 - 1))
    nodes = 200_000
    legs = pb.Edges(sources=[max(1, it - 7) for it in range(2, nodes + 1)])
    legs.targets.extend(range(2, nodes + 1))
    tips = range(nodes - 6, nodes + 1)
    search = pb.EvaluateRequest(tree=pb.Tree(edges=legs), players=8, history=tips)
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(server.client(OWN_CONNECTION)) for _ in range(3)]
        searches = [clients[it % 2].Evaluate.future(search) for it in range(6)]
        until(lambda: server.metric("memory_used_bytes") > 20 * MIB)
        # In this form it is too large for an I/O thread.
        linked = [pb.Node(id=it, parent=it - 1 or None) for it in range(1, 2001)]
        linear = pb.RespondRequest(tree=pb.Tree(nodes=linked), opponent_move=1, max_moves=5)
        for _ in range(20):
            assert clients[2].Respond(linear, timeout=30).best.score == 1999
            time.sleep(0.1)
        assert not any(it.done() for it in searches)


def test_a_stream_gives_back_what_it_built_early(serve):
    server = serve("--memory-budget", "64MiB", "--max-wait", "1d")
    tree = pb.BatchAnalyzeRequest(respond=on_path(400_000))
    light = pb.BatchAnalyzeRequest(reuse_tree=True, evaluate=pb.EvaluateRequest(history=[1, 9]))
    listing = pb.RespondRequest(opponent_move=1, max_moves=90_000)
    heavy = pb.BatchAnalyzeRequest(reuse_tree=True, respond=listing)
    with server.client() as client:
        answers = list(client.BatchAnalyze(iter([tree, *[light] * 100, heavy, tree]), timeout=60))
    kinds = [it.WhichOneof("answer") for it in answers]
    assert kinds == ["respond", *["evaluate"] * 100, "respond", "respond"]
    assert len(answers[-2].respond.moves) == 90_000


SLOW_READERS = """
import { connect } from "./examples/node/service.js";
const client = connect(process.argv[1]);
const levelOrder = JSON.stringify(Array.from({ length: 5000 }, (_, node) => node));
const hurry = Date.now() + 8000;
async function read() {
  const stream = client.batchAnalyze();
  stream.write({ open: { tree: { levelOrder } } });
  for (let count = 1; count < 12; count++) {
    stream.write({ reuseTree: true, open: { maxMoves: 5000 } });
  }
  stream.end();
  let count = 0;
  try {
    for await (const _ of stream) {
      count++;
      if (Date.now() < hurry) await new Promise((wake) => setTimeout(wake, 2000));
    }
    return `${count} answers`;
  } catch (error) {
    return error.metadata.get("grpc-status-details-bin").join().match(/OVERLOADED|IDLE|$/)[0];
  }
}
console.log(JSON.stringify(await Promise.all(Array.from({ length: 190 }, read))));
process.exit();
"""


def test_streams_that_are_read_slowly_go_on_or_end_with_a_reason(serve):
    server = serve("--memory-budget", "64MiB", "--max-wait", "2s")
    ends = json.loads(output("node", "--input-type=module", "-e", SLOW_READERS, server.address))
    assert {"12 answers"} <= set(ends) <= {"12 answers", "OVERLOADED", "IDLE"}
    assert server.metric("wait_seconds_count", on="memory") > 0, "the budget was never full"
    until(lambda: server.metric("memory_used_bytes") == 0)
    until(lambda: status(server, "VmRSS") << 10 < 64 * MIB)
    assert status(server, "VmHWM") << 10 <= (64 + 128) * MIB
