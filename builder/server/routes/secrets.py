from flask import Blueprint, Response

from builder.server.exchange import app, body, reply
from contract.models import SecretList, SecretValue

routes = Blueprint("secrets", __name__, url_prefix="/api/secrets")


@routes.get("")
def listing() -> Response:
    return reply(SecretList(secrets=app().secrets.listing()))


@routes.put("/<name>")
def save(name: str) -> Response:
    app().secrets.set(name, body(SecretValue).value)
    return listing()


@routes.delete("/<name>")
def remove(name: str) -> Response:
    app().secrets.remove(name)
    return listing()
