from flask import Blueprint, Response

from builder.resources.connection_catalog import presets
from builder.resources.curl import from_curl
from builder.server.exchange import app, body, reply
from contract.connections import ConnectionForm, ConnectionList, CurlLine, McpConnection
from contract.errors import BadInput

routes = Blueprint("connections", __name__, url_prefix="/api/connections")


@routes.get("")
def listing() -> Response:
    return reply(ConnectionList(connections=app().connections.list(), presets=list(presets().values())))


@routes.put("/<name>")
def save(name: str) -> Response:
    form = body(ConnectionForm)
    if isinstance(form.settings, McpConnection) and form.settings.command:  # or a request could run any program
        raise BadInput("A server that is started as a program is added with `sayflow connections add mcp`.")
    app().connections.save(name, form)
    return reply(app().connections.get(name))


@routes.put("/<name>/curl")
def save_curl(name: str) -> Response:
    pasted = body(CurlLine)
    app().connections.save(name, from_curl(pasted.line, pasted.secret))
    return reply(app().connections.get(name))


@routes.post("/<name>/test")
def test(name: str) -> Response:
    return reply(app().workspace.test_connection(name))


@routes.delete("/<name>")
def remove(name: str) -> Response:
    app().connections.remove(name)
    return listing()
