"""A server that freezes closes no connection, so only a client's own pings can end its wait."""

import subprocess

from replica import ENVIRONMENT
from treegame import Client, Open

QUESTION = '{"root":[1]}\n'


def test_the_command_line_stops_and_the_python_package_turns_to_another(serve):
    """Both in one test, since each waits for most of a minute."""
    frozen, other = serve(), serve()
    command = ["treegame", "batch", "-", "--server", frozen.address, "--retry-for", "0s"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with (
        subprocess.Popen(command, env=ENVIRONMENT, text=True, bufsize=1, **pipes) as batch,
        Client([frozen.address, other.address]) as client,
    ):
        try:
            batch.stdin.write(QUESTION)
            assert "OUTCOME_WIN" in batch.stdout.readline()
            assert [client.ask(Open([node])).best.node for node in range(2)] == [0, 1]

            frozen.freeze()
            batch.stdin.write(QUESTION)
            assert [client.ask(Open([node])).best.node for node in range(2)] == [0, 1]
            assert "line 2 and those after it are unanswered" in batch.communicate()[1]
        finally:
            batch.kill()
