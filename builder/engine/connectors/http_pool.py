"""Pools HTTP connections, and applies one deadline to all the reads and writes of a request."""

import socket
import ssl
import weakref
from collections.abc import Callable
from threading import Event, Lock
from time import monotonic
from typing import NamedTuple, TypeVar

import httpcore

from contract.errors import Stopped

T = TypeVar("T")
POLL_SECONDS = 0.1
IDLE_SECONDS = 5  # a router may drop a quiet connection without telling either end
MOST_IDLE = 32


class PoolKey(NamedTuple):
    """Requests share a connection only if all these fields match, so its certificate and address checks still hold."""

    scheme: str
    host: str
    port: int
    trusted: bool


class DeadlineStream(httpcore.NetworkStream):
    """A socket with one overall deadline. httpcore times each read, so a slow trickle would never time out."""

    def __init__(self, sock: socket.socket, deadline: float, stopped: Event | None) -> None:
        self._socket, self.deadline, self.stopped = sock, deadline, stopped

    def handshake(self, context: ssl.SSLContext, host: str) -> None:
        self._socket = context.wrap_socket(self._socket, server_hostname=host, do_handshake_on_connect=False)
        self._wait_for(self._socket.do_handshake)

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._wait_for(lambda: self._socket.recv(max_bytes))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        remaining = memoryview(buffer)
        try:
            while remaining:
                remaining = remaining[self._wait_for(lambda: self._socket.send(remaining)) :]  # noqa: B023
        except (ConnectionError, ssl.SSLError) as error:  # httpcore then reads the refusal, if one was sent
            raise httpcore.WriteError(error) from error

    def close(self) -> None:
        self._socket.close()

    def is_reusable(self) -> bool:
        """Returns False if the socket is readable, which between requests means that the server has closed it."""
        self._socket.settimeout(0)
        try:
            self._socket.recv(1)
        except OSError as error:
            return isinstance(error, BlockingIOError | ssl.SSLWantReadError)
        return False

    def _wait_for(self, operation: Callable[[], T]) -> T:
        while (left := self.deadline - monotonic()) > 0:
            if self.stopped and self.stopped.is_set():
                raise Stopped
            self._socket.settimeout(min(left, POLL_SECONDS))
            try:
                return operation()
            except TimeoutError as error:
                if error.errno:  # the operating system timed the connection out
                    raise
        raise TimeoutError("the time ran out")


class PooledConnection(httpcore.HTTP11Connection):
    def __init__(self, origin: PoolKey, stream: DeadlineStream) -> None:
        super().__init__(httpcore.Origin(origin.scheme.encode(), origin.host.encode(), origin.port), stream)
        self.origin, self.socket = origin, stream


class ConnectionPool:
    def __init__(self) -> None:
        self._idle: dict[PooledConnection, float] = {}  # when each became idle, oldest first
        self._lock = Lock()
        weakref.finalize(self, _close_all, self._idle)

    def take(self, origin: PoolKey) -> PooledConnection | None:
        with self._lock:
            for connection, since in reversed(list(self._idle.items())):
                is_old = monotonic() - since > IDLE_SECONDS
                if is_old or connection.origin == origin:
                    del self._idle[connection]
                    if not is_old and connection.socket.is_reusable():
                        return connection
                    connection.close()
        return None

    def release(self, connection: PooledConnection) -> None:
        if not connection.is_idle():
            connection.close()
            return
        with self._lock:
            self._idle[connection] = monotonic()
            if len(self._idle) > MOST_IDLE:
                oldest = next(iter(self._idle))
                del self._idle[oldest]
                oldest.close()


def _close_all(connections: dict[PooledConnection, float]) -> None:
    for connection in connections:
        connection.close()
