"""Calls that take turns at the servers, and are sent again when their failure will pass."""

import itertools
import json
import random
import time
from collections.abc import Iterable, Sequence
from typing import Any

import grpc
from google.protobuf.message import Message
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
BROKEN_CODES = {"CANCELLED", "UNKNOWN", "INTERNAL"}
FIRST_PAUSE_SECONDS = 0.05
MAX_PAUSE_SECONDS = 1.0


class Refusal:
    """A whole call's failure, with the details that the server gave."""

    def __init__(self, call: grpc.Call, address: str) -> None:
        trailers: Iterable[Any] = call.trailing_metadata() or ()
        status = Status.FromString(dict(trailers).get("grpc-status-details-bin", b""))
        details = info, retry, bad, readings = ErrorInfo(), RetryInfo(), BadRequest(), pb.Readings()
        for detail, message in itertools.product(status.details, details):
            detail.Unpack(message)  # Each takes only its own type.
        code = call.code().name
        self.address, self.message = address, call.details()
        self.reason, self.is_from_server = info.reason or code, bool(info.reason)
        self.field = bad.field_violations[0].field if bad.field_violations else ""
        self.node = int(info.metadata["node"]) if "node" in info.metadata else None
        passing = PASSING_REASONS if info.reason else BROKEN_CODES
        self.will_pass = code == "UNAVAILABLE" or self.reason in passing
        self.retry_delay: float = retry.retry_delay.ToTimedelta().total_seconds()
        self.answered = int(info.metadata.get("answered", "0"))
        """With ANSWER_TOO_LARGE: how many answers would have fitted."""
        self.readings = readings.readings

    def error(self, advice: str = "") -> Error:
        return Error(self.reason, f"{self.address}: {self.message}{advice}", self.field)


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

    def __init__(
        self, servers: Servers, method: str, request: bytes, response: type[Message] | None = None
    ) -> None:
        """`response` is the type to decode the answer as, if not the method's own."""
        self._servers, self._method, self._request = servers, method, request
        self._decode = (response or getattr(pb, f"{method}Response")).FromString
        self._send(servers.pick())

    def is_done(self) -> bool:
        return bool(self._future.done())

    def cancel(self) -> None:
        self._future.cancel()

    def result(self) -> Any:
        """Waits for the response, or for a `Refusal` that more tries would not change.

        After any other failure the next server is tried, with a pause once all have failed, until
        that is given up with an `Error`.
        """
        servers, pause, give_up_at = self._servers, FIRST_PAUSE_SECONDS, None
        tried: list[Server] = []
        while True:
            try:
                response = self._future.result()
            except grpc.RpcError:
                refusal = Refusal(self._future, self._server.address)
            else:
                servers.have_answered = True
                return response
            servers.have_answered |= refusal.is_from_server
            if not refusal.will_pass:
                return refusal
            self._server.failed_at = time.monotonic()
            tried.append(self._server)
            if len(tried) == len(servers):
                give_up_at = give_up_at or time.monotonic() + servers.retry_for
                self._raise_if_hopeless(refusal, give_up_at)
                time.sleep(max(pause, refusal.retry_delay))
                pause, tried = min(2 * pause, MAX_PAUSE_SECONDS), []
            self._send(servers.pick(but=tried))

    def _raise_if_hopeless(self, refusal: Refusal, give_up_at: float) -> None:
        if self._servers.local and (status := self._servers.local.exit_status()) is not None:
            raise refusal.error(f"; the local server has ended, with status {status}")
        # Where no server has ever answered, the address is more likely wrong than down.
        if not self._servers.have_answered:
            raise refusal.error("; start a server with `treegame serve`, or use Client.local()")
        if time.monotonic() >= give_up_at:
            raise refusal.error()

    def _send(self, server: Server) -> None:
        self._server = server
        path = f"/treegame.v1.TreeGameService/{self._method}"
        method: Any = server.channel.unary_unary(path, response_deserializer=self._decode)
        self._future = method.future(self._request, timeout=self._servers.timeout)
