"""Calls that take turns at the servers, and are sent again when their failure will pass."""

import itertools
import json
import random
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import grpc
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo, RetryInfo
from google.rpc.status_pb2 import Status

from ._errors import Error
from ._local import LocalServer
from .v1 import treegame_pb2 as pb

OPTIONS = {
    # The server has its own limit on the size of an answer.
    "grpc.max_receive_message_length": -1,
    # One name may stand for several replicas.
    "grpc.service_config": json.dumps({"loadBalancingConfig": [{"round_robin": {}}]}),
    # By default a replica that restarts would be left alone for up to two minutes.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.use_local_subchannel_pool": 1,
    # Despite its name, how long a connection may take to open.
    "grpc.min_reconnect_backoff_ms": 5000,
    # A call on a machine that has vanished would never end.
    "grpc.keepalive_time_ms": 30_000,
    "grpc.keepalive_timeout_ms": 20_000,
    "grpc.http2.ping_timeout_ms": 20_000,
    "grpc.http2.max_pings_without_data": 0,
}
PASSING_REASONS = {"OVERLOADED", "SLOW_SENDER"}
# What gRPC makes of a connection that breaks depends on where it does.
BROKEN_CODES = {"UNAVAILABLE", "CANCELLED", "UNKNOWN", "INTERNAL"}
FIRST_PAUSE_SECONDS = 0.05
MAX_PAUSE_SECONDS = 1.0


@dataclass
class Refusal:
    """A whole call's failure."""

    error: Error
    details: str
    """The message, without the server's address."""
    is_from_server: bool
    will_pass: bool
    retry_delay: float
    answered: int
    """With ANSWER_TOO_LARGE: how many answers would have fitted."""
    node: int | None
    readings: Sequence[pb.Reading]

    def advising(self, advice: str) -> "Refusal":
        return replace(self, error=Error(self.error.reason, f"{self.error.message}; {advice}"))


class Server:
    def __init__(
        self, address: str, credentials: grpc.ChannelCredentials | None, options: dict[str, Any]
    ) -> None:
        self.address = address
        if address.startswith("https://"):
            credentials = credentials or grpc.ssl_channel_credentials()
        elif address.startswith("http://") and credentials:
            raise ValueError(f"credentials need TLS, but {address} starts with http://")
        target = _target(address)
        if credentials:
            self.channel = grpc.secure_channel(target, credentials, list(options.items()))
        else:
            self.channel = grpc.insecure_channel(target, list(options.items()))
        self.failed_at = float("-inf")


def _target(address: str) -> str:
    """A URL, as the command line's `--server` takes it, in gRPC's terms. gRPC's own port is 443."""
    scheme, _, host = address.rstrip("/").partition("://")
    if scheme not in ("http", "https"):
        return address
    has_port = host.rpartition(":")[2].isdigit()
    return host if has_port or scheme == "https" else f"{host}:80"


class Servers:
    def __init__(
        self,
        addresses: Sequence[str],
        credentials: grpc.ChannelCredentials | None,
        options: Iterable[tuple[str, Any]],
        timeout: float | None,
        retry_for: float,
    ) -> None:
        options_by_name = OPTIONS | dict(options)
        self._servers = [Server(address, credentials, options_by_name) for address in addresses]
        # Short programs that all began with the first address would all load the same server.
        self._turns = itertools.count(random.SystemRandom().randrange(len(addresses)))
        self.timeout, self.retry_for = timeout, retry_for
        self.have_answered = False
        self.local: LocalServer | None = None

    def __len__(self) -> int:
        return len(self._servers)

    def pick(self, but: Sequence[Server] = ()) -> Server:
        """The next in turn, passing over those that have just failed while there are others."""
        others = [server for server in self._servers if server not in but]
        lately = time.monotonic() - MAX_PAUSE_SECONDS
        choice = [server for server in others if server.failed_at < lately] or others
        return choice[next(self._turns) % len(choice)]

    def close(self) -> None:
        for server in self._servers:
            server.channel.close()
        if self.local:
            self.local.stop()


class Call:
    """A unary call with an encoded request. It starts at once."""

    def __init__(self, servers: Servers, method: str, request: bytes) -> None:
        self._servers, self._method, self._request = servers, method, request
        self._send(servers.pick())

    def is_done(self) -> bool:
        return bool(self._future.done())

    def cancel(self) -> None:
        self._future.cancel()

    def result(self) -> Any:
        """Waits for the method's response, or for a `Refusal` that more tries will not change."""
        servers, pause, give_up_at = self._servers, FIRST_PAUSE_SECONDS, None
        while True:
            outcome = self._try_each_server()
            if not isinstance(outcome, Refusal) or not outcome.will_pass:
                return outcome
            give_up_at = give_up_at or time.monotonic() + servers.retry_for
            if servers.local and (status := servers.local.exit_status()) is not None:
                return outcome.advising(f"the local server has ended, with status {status}")
            # Where no server has ever answered, the address is more likely wrong than down.
            if not servers.have_answered:
                return outcome.advising(
                    "start a server with `treegame serve`, or use Client.local()"
                )
            if time.monotonic() >= give_up_at:
                return outcome
            time.sleep(max(pause, outcome.retry_delay))
            pause = min(2 * pause, MAX_PAUSE_SECONDS)
            self._send(servers.pick())

    def _try_each_server(self) -> Any:
        tried = []
        while True:
            outcome = self._wait()
            if not isinstance(outcome, Refusal) or not outcome.will_pass:
                return outcome
            self._server.failed_at = time.monotonic()
            tried.append(self._server)
            if len(tried) == len(self._servers):
                return outcome
            self._send(self._servers.pick(but=tried))

    def _send(self, server: Server) -> None:
        self._server = server
        decode = getattr(pb, f"{self._method}Response").FromString
        path = f"/treegame.v1.TreeGameService/{self._method}"
        method: Any = server.channel.unary_unary(path, response_deserializer=decode)
        self._future = method.future(self._request, timeout=self._servers.timeout)

    def _wait(self) -> Any:
        try:
            response = self._future.result()
        except grpc.RpcError:
            refusal = _refusal(self._future, self._server.address)
            self._servers.have_answered |= refusal.is_from_server
            return refusal
        self._servers.have_answered = True
        return response


def _refusal(call: grpc.Call, address: str) -> Refusal:
    trailers: Iterable[Any] = call.trailing_metadata() or ()
    status = Status.FromString(dict(trailers).get("grpc-status-details-bin", b""))
    details = info, retry, bad, readings = ErrorInfo(), RetryInfo(), BadRequest(), pb.Readings()
    for detail, message in itertools.product(status.details, details):
        detail.Unpack(message)  # Each takes only its own type.
    code = call.code().name
    if info.reason:
        will_pass = code == "UNAVAILABLE" or info.reason in PASSING_REASONS
    else:
        will_pass = code in BROKEN_CODES
    field = bad.field_violations[0].field if bad.field_violations else ""
    return Refusal(
        error=Error(info.reason or code, f"{address}: {call.details()}", field),
        details=call.details(),
        is_from_server=bool(info.reason),
        will_pass=will_pass,
        retry_delay=retry.retry_delay.ToTimedelta().total_seconds(),
        answered=int(info.metadata.get("answered", "0")),
        node=int(info.metadata["node"]) if "node" in info.metadata else None,
        readings=readings.readings,
    )
