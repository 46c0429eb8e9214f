from flask import Blueprint, Response

from builder.server.exchange import app, body, number, reply
from contract.skills import Retirement

routes = Blueprint("skills", __name__, url_prefix="/api/skills")


@routes.get("")
def listing() -> Response:
    return reply(app().skills.listing())


@routes.get("/<name>")
def detail(name: str) -> Response:
    return reply(app().skills.detail(name, number("version")))


@routes.post("/<name>/test")
def test(name: str) -> Response:
    return reply(app().skills.test(name, number("version")))


@routes.put("/<name>/retired")
def retire(name: str) -> Response:
    app().skills.set_retired(name, body(Retirement).retired)
    return listing()
