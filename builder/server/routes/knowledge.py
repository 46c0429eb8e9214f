from flask import Blueprint, Response, request

from builder.server.exchange import app, body, query, raw_body, reply
from contract.knowledge import Adding, Search

routes = Blueprint("knowledge", __name__, url_prefix="/api/knowledge")


@routes.get("")
def listing() -> Response:
    return reply(app().knowledge.listing())


@routes.post("/sample")
def add_sample() -> Response:
    app().knowledge.add_sample()
    return listing()


@routes.delete("/<base>")
def remove(base: str) -> Response:
    app().knowledge.remove(base)
    return listing()


@routes.post("/<base>/documents")
def add(base: str) -> Response:
    wanted = query(Adding)
    return reply(app().knowledge.add(base, wanted.name, raw_body(), if_taken=wanted.if_taken))


@routes.delete("/<base>/documents")
def remove_document(base: str) -> Response:
    app().knowledge.remove_document(base, request.args.get("name", ""))
    return listing()


@routes.post("/<base>/search")
def search(base: str) -> Response:
    wanted = body(Search)
    return reply(app().knowledge.search(base, wanted.query, wanted.limit))
