from flask import Blueprint, Response

from builder.resources.dependents import find_dependents
from builder.resources.recommendations import recommend
from builder.server.exchange import app, body, query, reply
from builder.server.guard import actor
from builder.store import sessions
from contract.editing import PlanNeeds
from contract.errors import NotFound
from contract.workspace import AuditMark, Used, UseList

routes = Blueprint("resources", __name__, url_prefix="/api/resources")


@routes.get("")
def listing() -> Response:
    return reply(app().inventory.listing())


@routes.get("/plan/<session_id>")
def of_plan(session_id: str) -> Response:
    with app().db.read() as connection:
        staged = sessions.load(connection, session_id).ctx.staged
    if staged is None:
        raise NotFound("No plan is waiting.")
    workflow = staged.plan.workflow
    return reply(PlanNeeds(needs=app().inventory.needs(workflow), resources=recommend(app().inventory, workflow)))


@routes.get("/uses")
def users() -> Response:
    return reply(UseList(uses=find_dependents(app().inventory, query(Used))))


@routes.put("/audit")
def audit() -> Response:
    mark = body(AuditMark)
    app().inventory.set_audited(mark.kind, mark.name, mark.audited, actor())
    return listing()
