from flask import Blueprint, Response, jsonify

from builder.server.exchange import app, body, reply
from contract.workspace import Policy

routes = Blueprint("workspace", __name__)


@routes.get("/healthz")
def health() -> Response:
    return jsonify(ok=True)


@routes.get("/api/workspace")
def info() -> Response:
    return reply(app().info())


@routes.put("/api/policy")
def set_policy() -> Response:
    policy = body(Policy)
    app().set_policy(policy)
    return reply(policy)
