"""A worker's only routes: health, readiness and metrics."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from flask import Flask

from builder.app import App
from builder.server import failures
from builder.server.door import Door
from builder.server.listen import POLL_SECONDS
from builder.server.routes import monitoring
from builder.server.threaded import Handler, Server


@contextmanager
def probed(app: App, host: str, port: int) -> Iterator[int]:
    """Answers in the background, and gives the port."""
    web = Flask("sayflow", static_folder=None)
    web.extensions.update(sayflow=app, door=Door(app, loopback=False))
    web.register_error_handler(Exception, failures.respond)
    web.register_blueprint(monitoring.routes)
    with Server(host, port, web, Handler) as server:
        Thread(target=server.serve_forever, args=(POLL_SECONDS,), name="probes", daemon=True).start()
        try:
            yield server.port
        finally:
            server.shutdown()
