"""The server: threaded werkzeug, on loopback unless there are accounts."""

import errno
import os
import signal
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socketserver import TCPServer
from threading import Event, Thread
from urllib.parse import quote

from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from builder.app import App
from builder.resources.accounts import Accounts
from builder.server.door import server_token
from builder.server.factory import create_app
from builder.server.guard import is_loopback
from builder.server.sockets import sockets_of
from contract.errors import BadInput, Unavailable

HIGHEST_PORT = 65535
POLL_SECONDS = 0.1
UNENCRYPTED = "Passwords cross the network unencrypted. Put a proxy with TLS in front, and set SAYFLOW_PUBLIC_URL."


class _Handler(WSGIRequestHandler):
    disable_nagle_algorithm = True  # else a second frame waits some 40 ms for the first one's acknowledgement
    error_content_type = "application/json"  # for requests too broken to reach Flask
    error_message_format = '{"code":"bad_input","error":"%(explain)s"}\n'

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only faults are logged."""


class _Server(ThreadedWSGIServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is taken

    def server_bind(self) -> None:
        try:
            TCPServer.server_bind(self)  # HTTPServer's own asks DNS for a name that nothing uses
        except OSError as error:
            cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
            raise Unavailable(
                f"Cannot listen on port {self.port} of {self.host}: {cause}. "
                "Choose another with --port; --port 0 picks a free one."
            ) from error


@contextmanager
def listening(app: App, host: str = "127.0.0.1", port: int = 0) -> Iterator[str]:
    """Serves in the background, and gives the address."""
    if not is_loopback(host) and not Accounts(app.db).exist():
        raise BadInput(
            f"Cannot listen on {host!r}: there are no accounts yet, and other machines are let in only with one. "
            "Add the first with `sayflow users add NAME`, or use 127.0.0.1."
        )
    if not 0 <= port <= HIGHEST_PORT:
        raise BadInput(f"The port must be between 0 and {HIGHEST_PORT}, not {port}.")
    web = create_app(app, loopback=is_loopback(host))
    with _Server(host, port, web, _Handler) as server:
        app.recover()  # after binding, so that a second `serve` on a taken port takes over no work
        thread = Thread(target=server.serve_forever, args=(POLL_SECONDS,), name="http", daemon=True)
        thread.start()
        try:
            yield f"http://[{host}]:{server.port}" if ":" in host else f"http://{host}:{server.port}"
        finally:
            server.shutdown()
            thread.join()
            sockets_of(web).close_all()


def serve(app: App, host: str, port: int, open_browser: bool) -> None:
    """Serves until SIGTERM or Ctrl-C."""
    with suppress(KeyboardInterrupt), _interrupted_by_signals(), listening(app, host, port) as address:
        link = address if Accounts(app.db).exist() else f"{address}/?token={quote(server_token(app.settings), safe='')}"
        shown = address if app.settings.token else link  # a token that was given stays out of logs
        print(f"Sayflow is ready at {shown}", file=sys.stderr, flush=True)
        if not is_loopback(host) and not app.settings.public_url.startswith("https://"):
            print(UNENCRYPTED, file=sys.stderr, flush=True)
        if open_browser and _has_display():
            Thread(target=webbrowser.open, args=(link,), daemon=True).start()  # some browsers do not return
        while True:
            Event().wait(1)  # Windows cannot interrupt an endless wait


@contextmanager
def _interrupted_by_signals() -> Iterator[None]:
    before = {each: signal.signal(each, signal.default_int_handler) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _has_display() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return True
    return sys.platform in ("darwin", "win32") and "SSH_CONNECTION" not in os.environ
