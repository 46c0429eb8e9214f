"""Starts the server: werkzeug for one person on loopback, and gunicorn for a shared deployment."""

import os
import socket
import sys
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread
from urllib.parse import quote

from builder.app import App
from builder.resources.accounts import Accounts
from builder.server import errors
from builder.server.admission import AdmissionControl
from builder.server.application import WebApp
from builder.server.authentication import Authenticator
from builder.server.factory import create_app
from builder.server.routes import monitoring
from builder.server.security import is_loopback
from builder.server.werkzeug_server import BACKLOG, ThreadedServer, cannot_listen, set_stall_timeout
from builder.settings import Settings
from builder.shutdown import ShutdownSignal, drain, exit_soon
from contract.errors import BadInput

HIGHEST_PORT = 65535
OPEN_FILES = 10_000
POLL_SECONDS = 0.1
SWITCH_SECONDS = 0.0003  # a database call waits this long for a CPU-bound thread; Python's default is 0.005
NO_TLS_WARNING = "Passwords cross the network unencrypted. Put a proxy with TLS in front, and set SAYFLOW_PUBLIC_URL."


@contextmanager
def listening(
    app: App,
    host: str = "127.0.0.1",
    port: int = 0,
    stop: ShutdownSignal | None = None,
    announce: Callable[[str, Authenticator], None] | None = None,
) -> Iterator[str]:
    """Serves in a background thread and yields the address. With `stop`, it drains before it ends."""
    _check_address(app, host, port)
    web = create_app(app, loopback=is_loopback(host))
    admission = AdmissionControl(web, app.draining)
    with ThreadedServer(host, port, admission) as server:
        app.recover()  # after binding, so that a second `serve` on a taken port takes over no work
        thread = Thread(target=server.serve_forever, args=(POLL_SECONDS,), name="http", daemon=True)
        thread.start()
        try:
            if announce:
                announce(_address(host, server.port), web.auth)
            yield _address(host, server.port)
            if stop:
                app.draining.set()
                web.sockets.close_all()
                drain(app, stop, admission.is_answering)
        finally:
            server.shutdown()
            thread.join()
            web.sockets.close_all()


def serve(settings: Settings, host: str, port: int, open_browser: bool) -> None:
    """Serves until SIGTERM or Ctrl-C."""
    _raise_open_file_limit()
    sys.setswitchinterval(SWITCH_SECONDS)
    # gunicorn forks, which Windows cannot do, and after which macOS's system libraries may crash.
    if (settings.database_url or not is_loopback(host)) and sys.platform not in ("win32", "darwin"):
        _serve_with_gunicorn(settings, host, port, open_browser)
        return
    stop = ShutdownSignal(settings.drain_seconds)
    with stop.installed(), App(settings) as app:
        with listening(app, host, port, stop, partial(_announce, settings, host, open_browser)):
            stop.wait()
        exit_soon()


def _serve_with_gunicorn(settings: Settings, host: str, port: int, open_browser: bool) -> None:
    from builder.server import gunicorn_server

    with App(settings) as app:
        _check_address(app, host, port)
        if app.db.is_shared:
            app.secrets.check_key()  # fail here, because gunicorn would restart a failing worker for ever
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise cannot_listen(host, port, error) from error
    set_stall_timeout(listener)
    announce = partial(_announce, settings, host, open_browser, _address(host, listener.getsockname()[1]))
    gunicorn_server.serve(settings, listener, is_loopback(host), announce)


def _check_address(app: App, host: str, port: int) -> None:
    if not is_loopback(host) and not Accounts(app.db).exist():
        raise BadInput(
            f"Cannot listen on {host!r}: there are no accounts yet, and other machines are let in only with one. "
            "Add the first with `sayflow users add NAME`, or use 127.0.0.1."
        )
    if not 0 <= port <= HIGHEST_PORT:
        raise BadInput(f"The port must be between 0 and {HIGHEST_PORT}, not {port}.")


def _address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _announce(settings: Settings, host: str, open_browser: bool, address: str, auth: Authenticator) -> None:
    shown = link = address
    if auth.token and not auth.has_accounts():
        link = f"{address}/?token={auth.tickets.issue(single_use=True)}"
        if not settings.token:  # output that is not a terminal may be a log, so it gets a ticket
            token = auth.token if sys.stderr.isatty() else auth.tickets.issue(single_use=False)
            shown = f"{address}/?token={quote(token, safe='')}"
    print(f"Sayflow is ready at {shown}", file=sys.stderr, flush=True)
    if not is_loopback(host) and not settings.public_url.startswith("https://"):
        print(NO_TLS_WARNING, file=sys.stderr, flush=True)
    if open_browser and _has_display():
        Thread(target=webbrowser.open, args=(link,), daemon=True).start()  # some browsers do not return


def _raise_open_file_limit() -> None:
    """Each socket takes one or two file descriptors, and the default limit is often only 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES if hard < 0 else min(hard, OPEN_FILES), hard))


def _has_display() -> bool:
    """Without a display, `webbrowser` would start a text browser in this terminal."""
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return True
    return sys.platform in ("darwin", "win32") and "SSH_CONNECTION" not in os.environ


@contextmanager
def serving_probes(app: App, host: str, port: int) -> Iterator[int]:
    """Serves only health, readiness and metrics, for a worker, and yields the port."""
    web = WebApp(app, loopback=False)
    web.register_error_handler(Exception, errors.respond)
    web.register_blueprint(monitoring.routes)
    with ThreadedServer(host, port, web) as server:
        Thread(target=server.serve_forever, args=(POLL_SECONDS,), name="probes", daemon=True).start()
        try:
            yield server.port
        finally:
            server.shutdown()
