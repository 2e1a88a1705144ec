"""The server that `Client.local()` starts, and how it ends."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from replica import ELEVEN, until
from treegame import Client, Error, Open

# Asks once for each line of its input.
PROGRAM = """
import os, signal, sys
from treegame import Client, Open

signal.signal(signal.SIGINT, lambda *_: None)
client = Client.local()
if "fork" in sys.argv:
    if os.fork() == 0:
        sys.exit()
    os.wait()
    if os.fork() == 0:
        signal.pause()
for line in sys.stdin:
    print(client.ask(Open([7, 8, 9])).best.node, flush=True)
"""


def servers_of(pid):
    return {it for it in psutil.Process(pid).children() if it.name() == "treegame"}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def start(*flags):
    """A client, and its server's process."""
    before = servers_of(os.getpid())
    client = Client.local(*flags)
    [server] = servers_of(os.getpid()) - before
    return client, server


def test_it_listens_on_loopback_and_stops_with_its_client():
    client, server = start()
    [guard] = server.children()
    with client:
        assert client.ask(Open(ELEVEN)).best.node == 2
        assert {it.laddr.ip for it in server.net_connections()} == {"127.0.0.1"}
    assert not server.is_running()
    until(lambda: has_ended(guard))
    client.close()


def test_it_lasts_while_answers_are_due_and_outlives_the_thread_that_started_it():
    with ThreadPoolExecutor() as pool:
        client, server = pool.submit(start).result()
    answers = client.ask_many([Open(ELEVEN)])
    del client
    assert [it.best.node for it in answers] == [2]
    assert not server.is_running()


@pytest.mark.parametrize("how", ["exit", "kill", "fork"])
def test_it_outlasts_an_interrupt_and_not_its_python(how):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PROGRAM, how], process_group=0, **pipes) as python:

        def ask():
            print(file=python.stdin, flush=True)
            return python.stdout.readline()

        try:
            assert ask() == "7\n"
            [server] = servers_of(python.pid)
            if how == "exit":
                os.killpg(python.pid, signal.SIGINT)
                assert ask() == "7\n"
                python.stdin.close()
            else:
                python.kill()
            until(lambda: has_ended(server))
        finally:
            os.killpg(python.pid, signal.SIGKILL)


def test_flags_reach_it_and_another_servers_variables_do_not(monkeypatch):
    monkeypatch.setenv("TREEGAME_TLS_CERT", "missing.pem")
    with Client.local("--max-nodes", "5") as client, pytest.raises(Error, match="TOO_MANY_NODES"):
        client.ask(Open(ELEVEN))
    with pytest.raises(Error, match=r"did not start.*--max-knots"):
        Client.local("--max-knots=5")


def test_it_leaves_the_memory_to_be_measured_by_the_server_which_knows_a_containers_limit():
    client, server = start()
    with client:
        assert server.environ()["TREEGAME_MEMORY_BUDGET"] == "50%"


def test_a_missing_program_is_named_with_what_to_run(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Error, match="cargo install"):
        Client.local()


def test_a_server_that_has_died_is_not_waited_for():
    client, server = start()
    with client:
        client.ask(Open(ELEVEN))
        server.kill()
        with pytest.raises(Error, match="the local server has ended, with status -9"):
            client.ask(Open(ELEVEN))
