"""The WSGI application, for any threaded server."""

from pathlib import Path

from flask import Flask

from builder.app import App
from builder.server import errors, security, sockets
from builder.server.authentication import Authenticator
from builder.server.public_api import hide_marks
from builder.server.routes import (
    access,
    chat_api,
    chats,
    editing,
    library,
    links,
    mcp,
    monitoring,
    page,
    publishing,
    resources,
    runs,
    sessions,
    values,
    workflow_api,
    workflows,
    workspace,
)
from builder.server.socket_monitor import SocketMonitor
from contract import limits

BUNDLE = Path(__file__).parent / "static"
AREAS = (
    access,
    monitoring,
    workspace,
    resources,
    editing,
    workflows,
    library,
    runs,
    values,
    sessions,
    publishing,
    workflow_api,
    chat_api,
    chats,
    links,
    mcp,
    page,
)


def create_app(app: App, bundle: Path = BUNDLE, *, loopback: bool = True) -> Flask:
    web = Flask("sayflow", static_folder=None, root_path=str(bundle))
    web.url_rule_class = security.Route  # type: ignore[assignment]
    web.config.update(
        MAX_CONTENT_LENGTH=limits.REQUEST_BYTES + 1,  # one more, to tell a full chunked body from a cut one
        SOCK_SERVER_OPTIONS=sockets.OPTIONS,
    )
    door = Authenticator(app, loopback)
    lookout = SocketMonitor(app.db, door, app.sessions.refresh)
    web.extensions.update(sayflow=app, door=door, sockets=sockets.OpenSockets(), lookout=lookout)
    web.url_map.converters["page"] = page.PagePath
    web.before_request(monitoring.start_clock)
    web.after_request(monitoring.count)
    web.before_request(security.admit)
    web.teardown_request(security.dismiss)
    web.after_request(security.protect)
    web.after_request(hide_marks)
    web.register_error_handler(Exception, errors.respond)
    for area in AREAS:
        web.register_blueprint(area.routes)
    return web
