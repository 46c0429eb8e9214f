"""The WSGI application, for any threaded server."""

from pathlib import Path

from flask import Flask

from builder.app import App
from builder.server import failures, guard, sockets
from builder.server.door import Door
from builder.server.hiding import hide_marks
from builder.server.lookout import Lookout
from builder.server.routes import (
    access,
    assistants,
    audit,
    chat_service,
    chats,
    connections,
    doors,
    editing,
    knowledge,
    models,
    monitoring,
    page,
    prompts,
    publishing,
    reading,
    resources,
    retention,
    runs,
    secrets,
    service,
    sessions,
    skills,
    templates,
    values,
    workflows,
    workspace,
)
from contract import limits

BUNDLE = Path(__file__).parent / "static"
AREAS = (
    access,
    audit,
    monitoring,
    retention,
    workspace,
    knowledge,
    resources,
    connections,
    editing,
    models,
    secrets,
    workflows,
    templates,
    skills,
    runs,
    values,
    sessions,
    reading,
    prompts,
    publishing,
    service,
    chat_service,
    chats,
    doors,
    assistants,
    page,
)


def create_app(app: App, bundle: Path = BUNDLE, *, loopback: bool = True) -> Flask:
    web = Flask("sayflow", static_folder=None, root_path=str(bundle))
    web.config.update(
        MAX_CONTENT_LENGTH=limits.REQUEST_BYTES + 1,  # one more, to tell a full chunked body from a cut one
        SOCK_SERVER_OPTIONS=sockets.OPTIONS,
    )
    door = Door(app, loopback)
    lookout = Lookout(app.db, door, app.sessions.refresh)
    web.extensions.update(sayflow=app, door=door, sockets=sockets.Sockets(), lookout=lookout)
    web.url_map.converters["page"] = page.PagePath
    web.before_request(monitoring.start_clock)
    web.after_request(monitoring.count)
    web.before_request(guard.admit)
    web.teardown_request(guard.dismiss)
    web.after_request(guard.protect)
    web.after_request(hide_marks)
    web.register_error_handler(Exception, failures.respond)
    for area in AREAS:
        web.register_blueprint(area.routes)
    return web
