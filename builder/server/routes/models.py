from flask import Blueprint, Response

from builder.server.exchange import app, body, reply
from contract.models import ModelChoice, ModelForm, ModelList, ModelTrial

routes = Blueprint("models", __name__, url_prefix="/api/models")


@routes.get("")
def settings() -> Response:
    return reply(app().models.settings())


@routes.put("/saved/<name>")
def save(name: str) -> Response:
    app().models.save(name, body(ModelForm))
    return settings()


@routes.delete("/saved/<name>")
def remove(name: str) -> Response:
    app().models.remove(name)
    return settings()


@routes.put("/choice")
def choose() -> Response:
    app().models.choose(body(ModelChoice))
    return settings()


@routes.post("/list")
def offered() -> Response:
    return reply(ModelList(models=app().models.offered(body(ModelTrial))))


@routes.post("/test")
def test() -> Response:
    return reply(app().models.test(body(ModelTrial)))
