"""Defines the Flask application class, which holds the state that one server's requests share."""

from typing import Any, Literal

from flask import Flask
from werkzeug.routing import Rule

from builder.app import App
from builder.server.authentication import Authenticator
from builder.server.rate_limits import RateLimiter
from builder.server.socket_monitor import SocketMonitor
from builder.server.sockets import OpenSockets
from contract.access import Role


class Route(Rule):
    """A URL rule with the `role` that was given to its decorator. A route without one is denied to everyone.

    `role` is the lowest role that may use the route. It may also be "anyone", which needs no sign-in, or
    "own_credential", for a route that checks a key, signature or secret link itself.
    """

    def __init__(self, path: str, role: Role | Literal["anyone", "own_credential"] | None = None, **options: Any):
        super().__init__(path, **options)
        self.role = role


class WebApp(Flask):
    url_rule_class = Route  # type: ignore[assignment]

    def __init__(self, app: App, loopback: bool, root_path: str | None = None) -> None:
        super().__init__("sayflow", static_folder=None, root_path=root_path)
        self.sayflow = app
        self.auth = Authenticator(app, loopback)
        self.call_limiter = RateLimiter(app.db, window_seconds=60, in_memory=not app.db.is_shared)
        self.sockets = OpenSockets()
        self.socket_monitor = SocketMonitor(app.db, self.auth, app.sessions.refresh)
