from flask import Blueprint, Response, current_app

from builder.server.door import door_of
from builder.server.exchange import app, body, reply
from contract.errors import BadInput
from contract.workspace import Policy

routes = Blueprint("workspace", __name__)


@routes.get("/api/workspace")
def info() -> Response:
    return reply(app().workspace.info())


@routes.put("/api/policy")
def set_policy() -> Response:
    policy = body(Policy)
    if policy.second_person and not door_of(current_app).has_accounts():
        raise BadInput("A second person needs an account. Add accounts with `sayflow users add NAME` first.")
    app().workspace.set_policy(policy)
    return reply(policy)
