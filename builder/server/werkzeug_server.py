"""Werkzeug's threaded server, with connections kept alive between small requests."""

import errno
import os
import socket
import struct
import sys
from contextlib import suppress
from io import BufferedReader, BytesIO
from socketserver import TCPServer
from typing import Any, cast

from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from contract.errors import Unavailable

BACKLOG = 4_096  # connections that the system holds until they are accepted
MAX_BUFFERED_BYTES = 65_536
STALL_SECONDS = 20


class _EndsOnReset(BufferedReader):
    """After a reply werkzeug reads what is left, and if that read fails it never closes the reply."""

    def read(self, size: int | None = -1, /) -> bytes:
        try:
            return super().read(size) or b""
        except ConnectionError:
            return b""


class KeepAliveHandler(WSGIRequestHandler):
    """Werkzeug closes every connection, since it cannot tell the rest of a body from the next request.

    So a small body is read beforehand, and werkzeug is given only that.
    """

    disable_nagle_algorithm = True  # else a second frame waits some 40 ms for the first one's acknowledgement
    error_content_type = "application/json"  # for requests too broken to reach Flask
    error_message_format = '{"code":"bad_input","error":"%(explain)s"}\n'
    _stays_open = False

    def setup(self) -> None:
        super().setup()
        self.rfile = _EndsOnReset(cast(Any, self.rfile).detach())

    def run_wsgi(self) -> None:
        incoming = self.rfile
        if not self.close_connection and (size := self._small_size()) is not None:
            self.rfile = BytesIO(body := incoming.read(size))
            self._stays_open = len(body) == size
        try:
            super().run_wsgi()
        finally:
            self.rfile, self._stays_open = incoming, False

    def send_header(self, keyword: str, value: str) -> None:
        if keyword == "Connection" and self._stays_open:
            keyword, value = "Keep-Alive", f"timeout={STALL_SECONDS}"
        super().send_header(keyword, value)

    def connection_dropped(self, error: BaseException, environ: object = None) -> None:
        self.close_connection = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only faults are logged."""

    def _small_size(self) -> int | None:
        """Of the body, if the request says plainly where it ends."""
        if self.request_version != "HTTP/1.1" or "Transfer-Encoding" in self.headers or "Upgrade" in self.headers:
            return None
        size = ",".join(self.headers.get_all("Content-Length", ["0"]))
        with suppress(ValueError):
            return int(size) if size.isdigit() and int(size) <= MAX_BUFFERED_BYTES else None
        return None


class ThreadedServer(ThreadedWSGIServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is taken
    request_queue_size = BACKLOG

    def __init__(self, *parts: Any) -> None:
        self._connections: set[socket.socket] = set()
        super().__init__(*parts)

    def server_bind(self) -> None:
        set_stall_timeout(self.socket)
        try:
            TCPServer.server_bind(self)  # HTTPServer's own asks DNS for a name that nothing uses
        except OSError as error:
            raise cannot_listen(self.host, self.port, error) from error

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def __exit__(self, *error: Any) -> None:
        """Replies under way are finished, but no connection waits for another request."""
        super().__exit__(*error)
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RD)


def cannot_listen(host: str, port: int, error: OSError) -> Unavailable:
    cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
    return Unavailable(
        f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port; --port 0 picks a free one."
    )


def set_stall_timeout(listener: socket.socket) -> None:
    """Each connection that it accepts inherits this. The time counts from the last byte that moved."""
    milliseconds = STALL_SECONDS * 1000
    span = struct.pack("L", milliseconds) if sys.platform == "win32" else struct.pack("ll", STALL_SECONDS, 0)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, span)
    if sys.platform == "linux":  # which also frees what the system has buffered
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
    else:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, span)
