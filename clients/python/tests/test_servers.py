"""The Python package where servers refuse, stop, or are several."""

import contextlib
import select
import signal
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import pytest

from replica import ELEVEN, FREE_PORT, SERVICE, until
from treegame import Client, Error, Failure, Open, Tree


def path(nodes):
    return Tree(np.arange(nodes - 1), np.arange(1, nodes))


def numbered(count):
    """The answer to each is its own number."""
    return (Open([number, -1, -2]) for number in range(count))


def many_calls(server, **labels):
    return server.metric("calls_total", method="AnalyzeMany", **labels)


@pytest.fixture
def nobody():
    """A loopback address that refuses connections."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        if not self.server.behind:
            self.server.has_turned_away.set()
            return
        caller, address = self.request, tuple(self.server.behind.address.split(":"))
        with contextlib.suppress(OSError), socket.create_connection(address) as replica:
            while True:
                source = select.select([caller, replica], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                (replica if source is caller else caller).sendall(data)


@pytest.fixture
def front():
    """An address that outlives the replica that is `behind` it."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as front:
        front.address = f"127.0.0.1:{front.server_address[1]}"
        front.has_turned_away = threading.Event()
        threading.Thread(target=front.serve_forever).start()
        yield front
        front.shutdown()


def test_questions_are_packed_and_a_tree_travels_once_in_a_call(server):
    tree = path(1001)
    with Client(server.address) as client:
        answers = client.ask_many(Open(tree, candidates=[node]) for node in range(1001))
        assert [it.moves[0].score for it in answers] == [min(n + 1, 1001 - n) for n in range(1001)]
    until(lambda: many_calls(server) == server.metric("tree_nodes_count"))
    assert many_calls(server) < 100


@pytest.mark.parametrize(
    ("flag", "too_much", "reason"),
    [
        ("--max-answer-size=4KiB", Open(path(999), max_moves=999), "ANSWER_TOO_LARGE"),
        ("--max-message-size=4KiB", Open(path(9999)), "MESSAGE_TOO_LARGE"),
        ("--memory-budget=16MiB", Open(path(999_999)), "EXCEEDS_MEMORY_BUDGET"),
    ],
    ids=range(3),
)
def test_a_call_that_is_too_much_is_split_and_only_its_cause_fails(serve, flag, too_much, reason):
    trees = [Tree([number, -1, -2]) for number in range(30)]
    questions = [Open(tree, max_moves=3) for tree in trees for _ in range(100)]
    questions.insert(1234, too_much)
    with Client(serve(flag).address) as client:
        answers = list(client.ask_many(questions))
    failure = answers.pop(1234)
    assert (failure.index, failure.error.reason) == (1234, reason)
    assert [it.best.node for it in answers] == [index // 100 for index in range(3000)]


def test_a_failed_question_is_a_failed_call_to_the_server(server):
    with Client(server.address) as client, pytest.raises(Error, match="DUPLICATE_ID"):
        client.ask(Open([1, 1]))
    until(lambda: server.metric("calls_total"))
    assert server.metric("refusals_total", reason="DUPLICATE_ID") == 1
    assert server.metric("calls_total", method="Open", code="OK") == many_calls(server) == 0


def test_an_answer_over_grpcs_usual_limit_arrives(serve):
    with Client(serve("--max-answer-size=64MiB").address) as client:
        assert len(client.ask(Open(path(400_000), table=True)).table["node"]) == 400_000


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_calls_spread_over_the_addresses_and_outlast_a_stop(serve, nobody, stop):
    one, two = serve(), serve()
    with Client(f"{one.address}, {nobody}, http://{two.address}/") as client:
        for index, answer in enumerate(client.ask_many(numbered(40_000))):
            assert answer.best.node == index
            if index == 24_000:
                assert min(many_calls(one), many_calls(two)) >= 3
                getattr(one.process, stop)()
    assert index == 39_999


@pytest.mark.parametrize("form", [str, lambda target: [target]], ids=["text", "list"])
def test_grpcs_own_list_of_addresses_is_several_servers(serve, form):
    one, two = serve(), serve()
    with Client(form(f"ipv4:{one.address},{two.address}")) as client:
        assert [client.ask(it).best.node for it in numbered(4)] == [0, 1, 2, 3]
    until(lambda: [it.metric("calls_total", method="Open") for it in (one, two)] == [2, 2])


def test_threads_share_a_client(serve):
    with Client([serve().address, serve().address]) as client, ThreadPoolExecutor(8) as pool:
        answers = pool.map(client.ask, numbered(400))
        assert [it.best.node for it in answers] == list(range(400))


def test_the_only_servers_restart_is_outlasted(serve, front):
    front.behind = old = serve()
    with Client(front.address, retry_for=200) as client, ThreadPoolExecutor() as pool:
        client.ask(Open(ELEVEN))
        front.behind = None
        old.process.terminate()
        old.process.wait()
        answer = pool.submit(client.ask, Open(path(200_001)))
        front.has_turned_away.wait()
        front.behind = serve()
        assert answer.result().best.node == 100_000


def test_an_overloaded_server_is_asked_again(serve):
    server = serve("--memory-budget=32MiB", "--max-wait=0s")
    head = f"POST {SERVICE}/Open HTTP/1.1\r\nhost: {server.address}\r\n"
    head += f"content-type: application/proto\r\ncontent-length: {5 << 20}\r\n\r\n"
    question = Open(path(200_001))
    with Client(server.address, retry_for=200) as client, ThreadPoolExecutor() as pool:
        with socket.create_connection(tuple(server.address.split(":"))) as upload:
            upload.sendall(head.encode() + bytes(4 << 20))
            answer = pool.submit(client.ask, question)
            until(lambda: server.metric("refusals_total", reason="OVERLOADED"))
        assert answer.result().best.node == 100_000


def test_an_outage_is_raised_and_is_no_questions_failure(server, nobody):
    advice = f"{nobody}.*`treegame serve`.*Client.local"
    with Client(nobody, retry_for=1e9) as client, pytest.raises(Error, match=advice):
        client.ask(Open(ELEVEN))
    with Client(server.address, retry_for=0.3) as client:
        answers = client.ask_many(numbered(10**9))
        next(answers)
        server.process.kill()
        with pytest.raises(Error, match="UNAVAILABLE"):
            any(isinstance(it, Failure) for it in answers)


def test_a_call_that_runs_out_of_time_is_raised(server):
    server.process.send_signal(signal.SIGSTOP)
    with Client(server.address, timeout=0.1) as client, pytest.raises(Error, match="DEADLINE"):
        next(client.ask_many(numbered(4)))


def test_tls_with_a_client_certificate(serve, pem):
    server = serve(*pem.flags, "--admin-listen", FREE_PORT)
    files = [Path(it).read_bytes() for it in [pem.ca, pem.key, pem.cert]]
    credentials = grpc.ssl_channel_credentials(*files)
    for address in [server.address, f"https://{server.address}"]:
        with Client(address, credentials=credentials) as client:
            assert client.ask(Open(ELEVEN)).best.node == 2
    with Client(f"https://{server.address}") as client, pytest.raises(Error, match="UNAVAILABLE"):
        client.ask(Open(ELEVEN))
    with pytest.raises(ValueError, match="TLS"):
        Client(f"http://{server.address}", credentials=credentials)
