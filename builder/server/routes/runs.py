from flask import Blueprint, Response

from builder.server.exchange import app, body, flag, reply
from contract.api import RunList, RunRequest
from contract.errors import NotFound

routes = Blueprint("runs", __name__, url_prefix="/api")


@routes.post("/workflows/<workflow_id>/runs")
def start(workflow_id: str) -> Response:
    asked = body(RunRequest)
    return reply(app().run_published(workflow_id, asked.inputs, asked.version, wait=flag("wait")))


@routes.get("/workflows/<workflow_id>/runs")
def listing(workflow_id: str) -> Response:
    app().draft(workflow_id)  # an unknown workflow is not one with no runs
    return reply(RunList(runs=app().engine.list_runs(workflow_id)))


@routes.get("/runs/<run_id>")
def detail(run_id: str) -> Response:
    if (found := app().engine.detail(run_id)) is None:
        raise NotFound(f"There is no run {run_id!r}.")
    return reply(found)
