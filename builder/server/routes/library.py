"""Serves saved skills and templates."""

from flask import Blueprint, Response

from builder.server.helpers import app, body, int_arg, reply
from builder.server.security import actor
from contract.api import NewTemplate, Retirement, TemplateTitle

routes = Blueprint("library", __name__, url_prefix="/api")


@routes.get("/skills", role="viewer")
def list_skills() -> Response:
    return reply(app().skills.listing())


@routes.get("/skills/<name>", role="viewer")
def get_skill(name: str) -> Response:
    return reply(app().skills.detail(name, int_arg("version")))


@routes.post("/skills/<name>/test", role="builder")
def test_skill(name: str) -> Response:
    return reply(app().skills.test(name, int_arg("version")))


@routes.put("/skills/<name>/retired", role="publisher")
def retire_skill(name: str) -> Response:
    app().skills.set_retired(name, body(Retirement).retired)
    return list_skills()


@routes.get("/templates", role="viewer")
def list_templates() -> Response:
    return reply(app().templates.listing())


@routes.post("/templates", role="builder")
def save_template() -> Response:
    params = body(NewTemplate)
    app().templates.save(params.workflow_id, params.title, actor())
    return list_templates()


@routes.get("/templates/<template_id>", role="viewer")
def get_template(template_id: str) -> Response:
    return reply(app().templates.workflow(template_id))


@routes.put("/templates/<template_id>", role="builder")
def rename_template(template_id: str) -> Response:
    app().templates.rename(template_id, body(TemplateTitle).title)
    return list_templates()


@routes.delete("/templates/<template_id>", role="builder")
def remove_template(template_id: str) -> Response:
    app().templates.remove(template_id)
    return list_templates()
