"""The real server in a process of its own, and plain HTTP to it."""

import contextlib
import http.client
import json
import os
import queue
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import grpc

from treegame.v1 import treegame_pb2 as pb
from treegame.v1.treegame_pb2_grpc import TreeGameServiceStub

ROOT = Path(__file__).resolve().parents[2]
MANUAL = (ROOT / "docs/operations.md").read_text()
SERVICE = "/treegame.v1.TreeGameService"
FREE_PORT = "127.0.0.1:0"
ELEVEN = "[1,2,3,4,5,6,7,8,9,10,11]"
# The settings of whoever runs the tests must not reach the server, nor a proxy take its calls.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith("TREEGAME_")
} | {"no_proxy": "127.0.0.1,localhost", "TREEGAME_LISTEN": FREE_PORT}


class Endpoint:
    """Something that answers on a loopback address."""

    def __init__(self, address):
        self.address = address

    @contextlib.contextmanager
    def client(self, options=()):
        with grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0), *options]) as it:
            yield TreeGameServiceStub(it)

    def http(self, method, path, body=None, headers=None, tls=None):
        """The response, with its bytes in `body`."""
        if tls:
            connection = http.client.HTTPSConnection(self.address, context=tls)
        else:
            connection = http.client.HTTPConnection(self.address)
        with contextlib.closing(connection):
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
        return response

    def post(self, method, body, headers=None, tls=None):
        """A Connect call, in JSON unless the headers say otherwise."""
        body = json.dumps(body) if isinstance(body, dict) else body
        headers = {"content-type": "application/json"} | (headers or {})
        return self.http("POST", f"{SERVICE}/{method}", body, headers, tls)


class Replica(Endpoint):
    """Runs a command that starts the server, and stops it when the `with` block ends."""

    def __init__(self, *command, env=None, cwd=ROOT):
        with tempfile.TemporaryFile("w+") as log:
            self.process = subprocess.Popen(
                command,
                env=ENVIRONMENT | (env or {}),
                cwd=cwd,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
            self.greeting = ""
            while "try:" not in self.greeting:
                line = self.process.stdout.readline()
                if not line:
                    log.seek(0)
                    raise AssertionError(f"{command} did not start: {log.read()}")
                self.greeting += line
        super().__init__(re.search(r"listening on (\S+)", self.greeting)[1])
        admin = re.search(r"metrics are on (\S+)", self.greeting)
        self.admin = Endpoint(admin[1] if admin else self.address)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def metric(self, name, **labels):
        """The sum of the series with these labels."""
        lines = self.admin.http("GET", "/metrics").body.decode().splitlines()
        # A metric with labels is left out until it has counted something.
        assert re.sub("_(count|sum)$", "", f"`treegame_{name}") + "`" in MANUAL, name
        return sum(
            float(line.split()[-1])
            for line in lines
            if re.match(f"treegame_{name}[ {{]", line)
            and all(f'{label}="{value}"' in line for label, value in labels.items())
        )

    def freeze(self):
        """Sends SIGSTOP, and waits for it to take effect."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)

    def drain(self):
        """Sends SIGTERM to a server with a drain delay, and waits for it to take note."""
        self.process.send_signal(signal.SIGTERM)
        until(lambda: self.admin.http("GET", "/healthz").status == 503)


def run(*command, env=None, cwd=ROOT, **options):
    return subprocess.run(
        command, env=ENVIRONMENT | (env or {}), cwd=cwd, capture_output=True, text=True, **options
    )


def output(*command, **options):
    """What a command that must succeed prints."""
    done = run(*command, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def json_values(text):
    """JSON values that follow one another, as grpcurl prints a stream."""
    values = []
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end:]
    return values


def until(holds):
    """pytest's timeout ends a wait in vain."""
    while not holds():
        time.sleep(0.02)


def path_question(number):
    """One of many different questions, and the score of the best reply: a path's longer side."""
    nodes = 3 + number % 499
    claimed = number % nodes
    tree = pb.Tree(edges=pb.Edges(sources=range(nodes - 1), targets=range(1, nodes)))
    return pb.RespondRequest(tree=tree, opponent_move=claimed), max(claimed, nodes - 1 - claimed)


class Conversation:
    """A batch in which each answer is read before the next question is sent."""

    def __init__(self, client, **options):
        self.outbox = queue.SimpleQueue()
        self.call = client.BatchAnalyze(iter(self.outbox.get, None), **options)

    def ask(self, number):
        question, score = path_question(number)
        self.outbox.put(pb.BatchAnalyzeRequest(id=str(number), respond=question))
        answer = next(self.call)
        assert (answer.id, answer.respond.best.score) == (str(number), score)

    def end(self):
        """Stops sending, and returns the call's status code."""
        self.outbox.put(None)
        with contextlib.suppress(grpc.RpcError):
            assert list(self.call) == []
        return self.call.code()
