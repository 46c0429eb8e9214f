from flask import Blueprint, Response

from builder.resources.usage import uses
from builder.server.exchange import app, body, query, reply
from builder.server.guard import actor
from contract.workspace import AuditMark, Used, UseList

routes = Blueprint("resources", __name__, url_prefix="/api/resources")


@routes.get("")
def listing() -> Response:
    return reply(app().inventory.listing())


@routes.get("/uses")
def users() -> Response:
    return reply(UseList(uses=uses(app().inventory, query(Used))))


@routes.put("/audit")
def audit() -> Response:
    mark = body(AuditMark)
    app().inventory.set_audited(mark.kind, mark.name, mark.audited, actor())
    return listing()
