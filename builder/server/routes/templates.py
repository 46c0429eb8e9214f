from flask import Blueprint, Response

from builder.server.exchange import app, body, reply
from builder.server.guard import actor
from contract.api import NewTemplate, TemplateTitle

routes = Blueprint("templates", __name__, url_prefix="/api/templates")


@routes.get("")
def listing() -> Response:
    return reply(app().templates.listing())


@routes.post("")
def save() -> Response:
    wanted = body(NewTemplate)
    app().templates.save(wanted.workflow_id, wanted.title, actor())
    return listing()


@routes.get("/<template_id>")
def workflow(template_id: str) -> Response:
    return reply(app().templates.workflow(template_id))


@routes.put("/<template_id>")
def rename(template_id: str) -> Response:
    app().templates.rename(template_id, body(TemplateTitle).title)
    return listing()


@routes.delete("/<template_id>")
def remove(template_id: str) -> Response:
    app().templates.remove(template_id)
    return listing()
