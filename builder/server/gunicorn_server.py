"""Runs the server under gunicorn, as one threaded worker process that is restarted if it dies."""

import signal
import socket
from collections.abc import Callable
from threading import Thread
from types import FrameType
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.workers.gthread import ThreadWorker

from builder.app import App
from builder.server.admission import MAX_CALLS, AdmissionControl
from builder.server.authentication import Authenticator
from builder.server.factory import create_app
from builder.settings import Settings
from builder.shutdown import CLOSING_SECONDS, LAST_WRITES_SECONDS, ShutdownSignal, drain, exit_soon

Announce = Callable[[Authenticator], None]

MAX_SOCKETS = 1_000  # each keeps a thread
THREADS = MAX_SOCKETS + MAX_CALLS + 500
OPTIONS = {
    "workers": 1,
    "threads": THREADS,
    "worker_connections": 2 * THREADS,
    "keepalive": 75,  # longer than a proxy's usual timeout, so that the proxy closes first
    "timeout": 120,
    "limit_request_line": 8190,
    "forwarded_allow_ips": "",  # SAYFLOW_PUBLIC_URL is used instead of a proxy's headers
    "control_socket_disable": True,
    "loglevel": "warning",
}


def serve(settings: Settings, listener: socket.socket, loopback: bool, announce: Announce) -> None:
    """Ends by raising SystemExit. No `App` may be open, because the process forks."""
    _GunicornApplication(settings, listener, loopback, announce).run()


class GunicornLogger(Logger):  # type: ignore[misc]
    """Writes to Sayflow's log. Gunicorn's own handler prints error texts and request paths, which may be secret."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


class _GunicornApplication(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, listener: socket.socket, loopback: bool, announce: Announce) -> None:
        self.settings, self.loopback, self.announce = settings, loopback, announce
        self._listener = listener.detach()
        super().__init__()

    def load_config(self) -> None:
        graceful_timeout = int(self.settings.drain_seconds) + LAST_WRITES_SECONDS + CLOSING_SECONDS
        options: dict[str, object] = {"bind": f"fd://{self._listener}", "graceful_timeout": graceful_timeout}
        options |= {"worker_class": _DrainingWorker, "logger_class": GunicornLogger}
        for name, value in {**OPTIONS, **options}.items():
            if name in self.cfg.settings:  # older releases lack some
                self.cfg.set(name, value)


class _DrainingWorker(ThreadWorker):  # type: ignore[misc]
    """Keeps answering while it drains, so that the readiness check can fail and requests can finish."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._stop = ShutdownSignal(self.app.settings.drain_seconds)

    def load_wsgi(self) -> None:
        self._sayflow = App(self.app.settings)
        self._web = create_app(self._sayflow, loopback=self.app.loopback)
        self.wsgi = AdmissionControl(self._web, self._sayflow.draining, MAX_SOCKETS)

    def run(self) -> None:
        with self._sayflow:
            self._sayflow.recover()
            self.app.announce(self._web.auth)
            drainer = Thread(target=self._drain, name="drain", daemon=True)
            drainer.start()
            super().run()
            drainer.join()

    def handle_exit(self, number: int, _frame: FrameType | None) -> None:
        self._stop.request(number)

    handle_quit = handle_exit

    def is_parent_alive(self) -> bool:
        if not self._stop.is_requested and not super().is_parent_alive():
            self._stop.request(signal.SIGINT)
        return True

    def _drain(self) -> None:
        self._stop.wait()
        self._sayflow.draining.set()
        self._web.sockets.close_all()
        drain(self._sayflow, self._stop, self.wsgi.is_answering)
        exit_soon()
        super().handle_exit(signal.SIGTERM, None)
