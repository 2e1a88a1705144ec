"""The shipped HAProxy configuration in front of two replicas."""

import contextlib
import itertools
import re
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from grpc import StatusCode

from replica import ELEVEN, ENVIRONMENT, ROOT, Conversation, Endpoint, path_question, until
from treegame.v1 import treegame_pb2 as pb
from treegame.v1.treegame_pb2_grpc import TreeGameServiceStub

CONFIG = ROOT / "examples/deploy/haproxy.cfg"
POLICY = re.search(r"```json\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.S)[1]
RETRIES = [("grpc.service_config", POLICY)]
NO_RETRIES = [("grpc.enable_retries", 0)]
# What a client makes of a response that breaks off depends on where it does.
CUT_OFF = {StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.UNKNOWN, StatusCode.INTERNAL}


@pytest.fixture
def cluster(serve, tmp_path):
    """Starts the proxy and two replicas with the given flags."""
    with contextlib.ExitStack() as stack:

        def start(*flags, env=None, tls=None, config=CONFIG):
            one, two = serve(*flags), serve(*flags)
            with socket.create_server(("127.0.0.1", 0)) as listener:
                proxy = Endpoint(f"127.0.0.1:{listener.getsockname()[1]}")
                proxy.log = tmp_path / "haproxy.log"
                addresses = {"REPLICA_ONE": one.address, "REPLICA_TWO": two.address}
                process = subprocess.Popen(
                    ["haproxy", "-dW", "-db", "-f", config],
                    env=ENVIRONMENT
                    | addresses
                    | (env or {})
                    | {"LISTEN": f"fd@{listener.fileno()}"},
                    pass_fds=[listener.fileno()],
                    stderr=stack.enter_context(proxy.log.open("w")),
                )
            stack.enter_context(process)
            stack.callback(process.kill)
            assert proxy.http("GET", "/healthz", tls=tls).status == 200
            return proxy, one, two

        yield start


def answered(replica):
    return replica.metric("tree_nodes_count")


def wait_for_more_calls(replica):
    goal = answered(replica) + 200
    until(lambda: answered(replica) >= goal)


@contextlib.contextmanager
def load(proxy, options):
    """Calls from eight threads on one connection. Checks answers, and collects failures."""
    numbers, failures, done = itertools.count(), [], threading.Event()

    def call(client):
        while not done.is_set():
            question, score = path_question(next(numbers))
            try:
                assert client.Respond(question).best.score == score
            except grpc.RpcError as error:
                failures.append((error.code(), error.details()))

    with proxy.client(options) as client, ThreadPoolExecutor(8) as pool:
        callers = [pool.submit(call, client) for _ in range(8)]
        try:
            yield failures
        finally:
            done.set()
            for caller in callers:
                caller.result()


def test_the_calls_of_one_connection_spread_over_both(cluster):
    proxy, one, two = cluster()
    with proxy.client(NO_RETRIES) as client:
        for question, score in map(path_question, range(100)):
            assert client.Respond(question).best.score == score
    assert answered(one) == answered(two) == 50


def test_connect_and_errors_pass_through(cluster):
    proxy, *_ = cluster("--max-message-size", "1KiB")
    assert b'"canWin":true' in proxy.post("Open", {"tree": {"levelOrder": ELEVEN}}).body
    with proxy.client(NO_RETRIES) as client:
        for tree, words in [("[1,x]", "INVALID_ARGUMENT"), (" " * 100_000, "--max-message-size")]:
            with pytest.raises(grpc.RpcError, match=words):
                client.Open(pb.OpenRequest(tree=pb.Tree(level_order=tree)))


def test_with_a_certificate_it_takes_both_protocols_over_tls(cluster, pem, tmp_path):
    both = tmp_path / "both.pem"
    both.write_bytes(Path(pem.cert).read_bytes() + Path(pem.key).read_bytes())
    tls = ssl.create_default_context(cafile=pem.ca)
    proxy, *_ = cluster(env={"CERTIFICATE": str(both)}, tls=tls)
    assert b'"canWin":true' in proxy.post("Open", {"tree": {"levelOrder": ELEVEN}}, tls=tls).body
    question, score = path_question(1)
    credentials = grpc.ssl_channel_credentials(Path(pem.ca).read_bytes())
    with grpc.secure_channel(proxy.address, credentials) as channel:
        assert TreeGameServiceStub(channel).Respond(question).best.score == score


def test_metrics_stay_behind_it(cluster):
    proxy, *_ = cluster()
    for path in ["/metrics", "/metrics?x", "//metrics", "/%6detrics", "/./metrics"]:
        assert proxy.http("GET", path).status == 404


def test_an_idle_channel_outlasts_the_time_for_a_request(cluster, tmp_path):
    before, after = CONFIG.read_text().split("timeout http-request 10s")
    (tmp_path / "quick.cfg").write_text(f"{before}timeout http-request 1s{after}")
    proxy, *_ = cluster(config=tmp_path / "quick.cfg")
    with grpc.insecure_channel(proxy.address) as channel:
        TreeGameServiceStub(channel).Respond(path_question(1)[0])
        states = []
        channel.subscribe(states.append)
        time.sleep(2)
        assert states == [grpc.ChannelConnectivity.READY]


def test_sigterm_fails_no_call_under_the_documented_retry_policy(cluster):
    proxy, one, two = cluster()
    with load(proxy, RETRIES) as failures:
        wait_for_more_calls(one)
        one.process.terminate()
        assert one.process.wait() == 0
        wait_for_more_calls(two)
    assert failures == []


def test_a_draining_replica_is_left_alone_before_it_stops_serving(cluster):
    proxy, one, two = cluster("--drain-delay", "1h")
    with load(proxy, NO_RETRIES) as failures:
        wait_for_more_calls(one)
        one.drain()
        until(lambda: "treegame/one is DOWN" in proxy.log.read_text())
    before = answered(one)
    with load(proxy, NO_RETRIES) as later_failures:
        wait_for_more_calls(two)
    assert (failures, later_failures, answered(one)) == ([], [], before)


def test_after_sigkill_no_answer_is_wrong(cluster):
    proxy, one, two = cluster()
    with load(proxy, NO_RETRIES) as failures:
        wait_for_more_calls(one)
        one.process.kill()
        one.process.wait()
        wait_for_more_calls(two)
    assert {code for code, _ in failures} <= CUT_OFF


@pytest.mark.parametrize(
    ("stop", "codes"), [("terminate", {StatusCode.UNAVAILABLE}), ("kill", CUT_OFF)]
)
def test_a_batch_that_loses_its_replica_never_ends_ok(cluster, stop, codes):
    proxy, one, _ = cluster()
    with proxy.client(NO_RETRIES) as client:
        batches = [Conversation(client), Conversation(client)]
        for number, batch in enumerate(batches):
            batch.ask(number)
        getattr(one.process, stop)()
        until(lambda: any(batch.call.done() for batch in batches))
        lost, kept = sorted(batches, key=lambda batch: batch.call.is_active())
        kept.ask(2)
        assert kept.end() == StatusCode.OK
        assert lost.end() in codes
