"""A server of the client's own, which ends with it."""

import os
import re
import shutil
import subprocess
import weakref
from collections.abc import Iterable

from ._errors import Error

# As variables, so that the caller's flags override them. The sizes are protobuf's own limit.
SETTINGS = {
    "TREEGAME_MAX_MESSAGE_SIZE": str(2**31 - 1),
    "TREEGAME_MAX_ANSWER_SIZE": str(2**31 - 1),
    "TREEGAME_MAX_NODES": "500000000",
    "TREEGAME_MEMORY_BUDGET": "50%",
    "TREEGAME_MAX_WAIT": "1h",
    "RUST_LOG": "error",
}
# A Python that is killed runs no code, but its pipes close. So a shell waits for the end of the
# server's input, and then kills its own process group, which holds only the two of them.
GUARD = 'exec 3<&0; (read -r line <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@"'

_running: "weakref.WeakSet[subprocess.Popen[str]]" = weakref.WeakSet()


class LocalServer:
    def __init__(self, program: str | os.PathLike[str], flags: Iterable[str]) -> None:
        found = shutil.which(program)
        if found is None:
            fault = (
                f"there is no program {os.fspath(program)!r}: install it with"
                " `cargo install --locked --path .` in treegame's checkout, and have ~/.cargo/bin"
                " on PATH or pass its path as program="
            )
            raise Error("UNAVAILABLE", fault)
        command = [os.path.abspath(found), "serve", "--listen", "127.0.0.1:0", *flags]
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", GUARD, "sh", *command] if os.name == "posix" else command,
            env=_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            # A group for the guard to kill, which Ctrl-C at a prompt or in a notebook spares.
            start_new_session=True,
        )
        _running.add(self._process)
        self.stop = weakref.finalize(self, _stop, self._process)
        self.address = self._wait_for_address()

    def exit_status(self) -> int | None:
        return self._process.poll()

    def _wait_for_address(self) -> str:
        said = ""
        for line in self._process.stdout or ():
            if listening := re.search(r"listening on (\S+)", line):
                return listening[1]
            said += line
        self.stop()
        raise Error("UNAVAILABLE", f"`treegame serve` did not start: {said.strip()}")


def _environment() -> dict[str, str]:
    """Variables such as TREEGAME_TLS_CERT are meant for another server."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TREEGAME_")}
    return kept | SETTINGS


def _stop(process: "subprocess.Popen[str]") -> None:
    if process in _running:
        with process:  # Closes the pipes, and waits.
            process.kill()


def _disown() -> None:
    """A forked child must neither stop its parent's servers nor hold their input open."""
    for process in _running:
        if process.stdin:
            process.stdin.close()
    _running.clear()


if os.name == "posix":
    os.register_at_fork(after_in_child=_disown)
