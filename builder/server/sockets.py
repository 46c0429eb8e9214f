"""Wraps flask-sock's connections so that several threads can write to them and they close cleanly."""

import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Condition, RLock
from typing import Any, cast

from simple_websocket import ConnectionClosed, Server
from wsproto.frame_protocol import CloseReason
from wsproto.utilities import LocalProtocolError

from builder.monitoring import metrics
from builder.server import socket_selector
from contract import limits

OPTIONS = {
    "max_message_size": limits.REQUEST_BYTES,
    "ping_interval": 25,
    "selector_class": socket_selector.Selector if sys.platform == "linux" else None,
}
CLOSE_SECONDS = 1.0
CLOSED_ERRORS = (ConnectionClosed, LocalProtocolError, OSError)


class _LockedSocket:
    """Serializes writes, so that the library's pings and pongs cannot land in the middle of a long message."""

    def __init__(self, sock: socket.socket) -> None:
        self._socket = sock
        self.lock = RLock()

    def sendall(self, data: bytes) -> None:
        with self.lock:
            try:
                self._socket.sendall(data)
            except OSError:  # part of a message may have been sent; the shutdown also wakes the reader
                with suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
                raise

    def __getattr__(self, name: str) -> Any:
        return getattr(self._socket, name)


class WebSocket:
    def __init__(self, ws: Server) -> None:
        self._ws = ws
        self._socket = _LockedSocket(ws.sock)
        ws.sock = cast(socket.socket, self._socket)

    def messages(self) -> Iterator[str | bytes]:
        """Yields the client's messages until either side closes."""
        with suppress(*CLOSED_ERRORS):
            while True:
                if (message := self._ws.receive()) is not None:
                    yield message

    def wake_if_closed(self) -> None:
        """The library can miss the wake-up for a close, and `messages` would then wait for ever."""
        if not self._ws.connected:
            self._ws.event.set()

    def send(self, text: str) -> bool:
        """Returns whether the client was still connected."""
        with self._socket.lock, suppress(*CLOSED_ERRORS):
            self._ws.send(text)
            return True
        return False

    def close(self, reason: CloseReason, message: str = "", timeout: float = CLOSE_SECONDS) -> None:
        if self._socket.lock.acquire(timeout=timeout):  # a client that has stopped reading holds the lock
            with suppress(*CLOSED_ERRORS):
                self._ws.close(reason, message)
            self._socket.lock.release()
        self._ws.event.set()

    def finish(self) -> None:
        """Without the shutdown an HTTP reply would follow the close frame, and browsers report that as an error."""
        self.close(CloseReason.NORMAL_CLOSURE)
        self._ws.thread.join(CLOSE_SECONDS)
        self.abort()
        self._ws.thread.join()

    def abort(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


class OpenSockets:
    """The open connections of one server."""

    def __init__(self) -> None:
        self._open: set[WebSocket] = set()
        self._changed = Condition()
        self._closing = False

    @contextmanager
    def track(self, ws: Server) -> Iterator[WebSocket]:
        connection = WebSocket(ws)
        with self._changed:
            self._open.add(connection)
            if self._closing:
                connection.close(CloseReason.GOING_AWAY)
        try:
            with metrics.open_sockets.track_inprogress():
                yield connection
        finally:
            connection.finish()
            with self._changed:
                self._open.discard(connection)
                self._changed.notify_all()

    def close_all(self) -> None:
        """Tells every client that the server is going away, and disconnects those that do not answer."""
        deadline = time.monotonic() + CLOSE_SECONDS
        with self._changed:
            self._closing = True
            for connection in self._open:
                connection.close(CloseReason.GOING_AWAY, "Sayflow is stopping.", max(0, deadline - time.monotonic()))
            self._changed.wait_for(lambda: not self._open, CLOSE_SECONDS)
            for connection in self._open:
                connection.abort()
            self._changed.wait_for(lambda: not self._open, 2 * CLOSE_SECONDS)
