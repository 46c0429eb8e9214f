"""The server: threaded werkzeug for one person, and gunicorn when it is shared."""

import os
import socket
import sys
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread
from urllib.parse import quote

from flask import Flask

from builder.app import App
from builder.resources.accounts import Accounts
from builder.server import errors
from builder.server.admission import AdmissionControl
from builder.server.authentication import Authenticator, door_of
from builder.server.factory import create_app
from builder.server.routes import monitoring
from builder.server.security import Route, is_loopback
from builder.server.sockets import sockets_of
from builder.server.werkzeug_server import BACKLOG, KeepAliveHandler, ThreadedServer, cannot_listen, set_stall_timeout
from builder.settings import Settings
from builder.shutdown import ShutdownSignal, drain, exit_soon
from contract.errors import BadInput

HIGHEST_PORT = 65535
OPEN_FILES = 10_000
POLL_SECONDS = 0.1
SWITCH_SECONDS = 0.0003  # how long each call to the database waits for a thread that is planning; Python has 0.005
UNENCRYPTED = "Passwords cross the network unencrypted. Put a proxy with TLS in front, and set SAYFLOW_PUBLIC_URL."


@contextmanager
def listening(
    app: App,
    host: str = "127.0.0.1",
    port: int = 0,
    stop: ShutdownSignal | None = None,
    announce: Callable[[str, Authenticator], None] | None = None,
) -> Iterator[str]:
    """Serves in the background, and gives the address. With a `stop`, it drains before it ends."""
    _check(app, host, port)
    web = create_app(app, loopback=is_loopback(host))
    intake = AdmissionControl(web, app.draining)
    with ThreadedServer(host, port, intake, KeepAliveHandler) as server:
        app.recover()  # after binding, so that a second `serve` on a taken port takes over no work
        thread = Thread(target=server.serve_forever, args=(POLL_SECONDS,), name="http", daemon=True)
        thread.start()
        try:
            if announce:
                announce(_address(host, server.port), door_of(web))
            yield _address(host, server.port)
            if stop:
                app.draining.set()
                sockets_of(web).close_all()
                drain(app, stop, intake.is_answering)
        finally:
            server.shutdown()
            thread.join()
            sockets_of(web).close_all()


def serve(settings: Settings, host: str, port: int, open_browser: bool) -> None:
    """Serves until SIGTERM or Ctrl-C."""
    _allow_many_sockets()
    sys.setswitchinterval(SWITCH_SECONDS)
    if (settings.database_url or not is_loopback(host)) and os.name != "nt":
        _serve_shared(settings, host, port, open_browser)
        return
    stop = ShutdownSignal(settings.drain_seconds)
    with stop.installed(), App(settings) as app:
        with listening(app, host, port, stop, partial(_announce, settings, host, open_browser)):
            stop.wait()
        exit_soon()


def _serve_shared(settings: Settings, host: str, port: int, open_browser: bool) -> None:
    from builder.server import gunicorn_server

    with App(settings) as app:
        _check(app, host, port)
        if app.db.is_shared:
            app.secrets.check_key()  # here, or gunicorn would start its process again and again
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise cannot_listen(host, port, error) from error
    set_stall_timeout(listener)
    announce = partial(_announce, settings, host, open_browser, _address(host, listener.getsockname()[1]))
    gunicorn_server.serve(settings, listener, is_loopback(host), announce)


def _check(app: App, host: str, port: int) -> None:
    if not is_loopback(host) and not Accounts(app.db).exist():
        raise BadInput(
            f"Cannot listen on {host!r}: there are no accounts yet, and other machines are let in only with one. "
            "Add the first with `sayflow users add NAME`, or use 127.0.0.1."
        )
    if not 0 <= port <= HIGHEST_PORT:
        raise BadInput(f"The port must be between 0 and {HIGHEST_PORT}, not {port}.")


def _address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _announce(settings: Settings, host: str, open_browser: bool, address: str, door: Authenticator) -> None:
    shown = link = address
    if door.token and not door.has_accounts():
        link = f"{address}/?token={door.tickets.issue(single_use=True)}"
        if not settings.token:  # what is not a terminal may be a log
            token = door.token if sys.stderr.isatty() else door.tickets.issue(single_use=False)
            shown = f"{address}/?token={quote(token, safe='')}"
    print(f"Sayflow is ready at {shown}", file=sys.stderr, flush=True)
    if not is_loopback(host) and not settings.public_url.startswith("https://"):
        print(UNENCRYPTED, file=sys.stderr, flush=True)
    if open_browser and _has_display():
        Thread(target=webbrowser.open, args=(link,), daemon=True).start()  # some browsers do not return


def _allow_many_sockets() -> None:
    """Each takes a file descriptor or two, and a process often starts with leave for only 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES if most < 0 else min(most, OPEN_FILES), most))


def _has_display() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return True
    return sys.platform in ("darwin", "win32") and "SSH_CONNECTION" not in os.environ


@contextmanager
def serving_probes(app: App, host: str, port: int) -> Iterator[int]:
    """Answers in the background, and gives the port."""
    web = Flask("sayflow", static_folder=None)
    web.url_rule_class = Route  # type: ignore[assignment]
    web.extensions.update(sayflow=app, door=Authenticator(app, loopback=False))
    web.register_error_handler(Exception, errors.respond)
    web.register_blueprint(monitoring.routes)
    with ThreadedServer(host, port, web, KeepAliveHandler) as server:
        Thread(target=server.serve_forever, args=(POLL_SECONDS,), name="probes", daemon=True).start()
        try:
            yield server.port
        finally:
            server.shutdown()
