from flask import Blueprint, Response

from builder.server.exchange import app, body, reply
from contract.retention import Pruning, Retention

routes = Blueprint("retention", __name__, url_prefix="/api/retention")


@routes.get("")
def policy() -> Response:
    return reply(app().pruner.policy())


@routes.put("")
def set_policy() -> Response:
    app().pruner.set_policy(asked := body(Retention))
    return reply(asked)


@routes.post("/preview")
def preview() -> Response:
    days = body(Retention).days
    return reply(app().pruner.prune(days, dry_run=True) if days else Pruning())
