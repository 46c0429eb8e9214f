"""Extends werkzeug's threaded server with keep-alive and with a timeout for stalled clients."""

import errno
import os
import socket
import struct
import sys
from contextlib import suppress
from io import BufferedReader, BytesIO
from socketserver import TCPServer
from typing import Any, cast
from wsgiref.types import WSGIApplication

from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from contract.errors import Unavailable

BACKLOG = 4_096  # connections that the system holds until they are accepted
MAX_BUFFERED_BYTES = 65_536
STALL_SECONDS = 20


class _ResetTolerantReader(BufferedReader):
    """Werkzeug reads the rest of the request after responding, and never closes the response if that read fails."""

    def read(self, size: int | None = -1, /) -> bytes:
        try:
            return super().read(size) or b""
        except ConnectionError:
            return b""


class KeepAliveHandler(WSGIRequestHandler):
    """Werkzeug closes every connection, since it cannot tell the rest of a body from the next request.

    So a small body is read beforehand, and werkzeug is given only that.
    """

    disable_nagle_algorithm = True  # otherwise a second frame waits about 40 ms for an acknowledgement
    error_content_type = "application/json"  # for requests too broken to reach Flask
    error_message_format = '{"code":"bad_input","error":"%(explain)s"}\n'
    _keep_alive = False

    def setup(self) -> None:
        super().setup()
        self.rfile = _ResetTolerantReader(cast(Any, self.rfile).detach())

    def run_wsgi(self) -> None:
        incoming = self.rfile
        if not self.close_connection and (size := self._buffered_size()) is not None:
            self.rfile = BytesIO(body := incoming.read(size))
            self._keep_alive = len(body) == size
        try:
            super().run_wsgi()
        finally:
            self.rfile, self._keep_alive = incoming, False

    def send_header(self, keyword: str, value: str) -> None:
        if keyword == "Connection" and self._keep_alive:
            keyword, value = "Keep-Alive", f"timeout={STALL_SECONDS}"
        super().send_header(keyword, value)

    def connection_dropped(self, error: BaseException, environ: object = None) -> None:
        self.close_connection = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only errors are logged."""

    def _buffered_size(self) -> int | None:
        """Returns the body's size, if the request states it and the body is small enough to buffer."""
        if self.request_version != "HTTP/1.1" or "Transfer-Encoding" in self.headers or "Upgrade" in self.headers:
            return None
        size = ",".join(self.headers.get_all("Content-Length", ["0"]))
        with suppress(ValueError):
            return int(size) if size.isdigit() and int(size) <= MAX_BUFFERED_BYTES else None
        return None


class ThreadedServer(ThreadedWSGIServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is taken
    request_queue_size = BACKLOG

    def __init__(self, host: str, port: int, application: WSGIApplication) -> None:
        self._connections: set[socket.socket] = set()
        super().__init__(host, port, application, KeepAliveHandler)

    def server_bind(self) -> None:
        set_stall_timeout(self.socket)
        try:
            TCPServer.server_bind(self)  # HTTPServer's version makes a needless DNS lookup
        except OSError as error:
            raise cannot_listen(self.host, self.port, error) from error

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def __exit__(self, *error: Any) -> None:
        """Responses in progress are finished, but no connection waits for another request."""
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
    """Makes the OS drop a client that stops reading or sending. Accepted connections inherit the timeout."""
    milliseconds = STALL_SECONDS * 1000
    timeout = struct.pack("L", milliseconds) if sys.platform == "win32" else struct.pack("ll", STALL_SECONDS, 0)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timeout)
    if sys.platform == "linux":  # this option also frees the kernel's buffers
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
    else:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeout)
