from flask import Blueprint, Response, request

from builder.files.workflows import dump_workflow
from builder.server.exchange import app, download, reply
from contract.api import VersionList, WorkflowList

routes = Blueprint("workflows", __name__, url_prefix="/api/workflows")


@routes.get("")
def listing() -> Response:
    found = app().list_workflows()
    if (name := request.args.get("published_as")) is not None:
        wanted = app().published_as(name)
        found = [each for each in found if each.id == wanted]
    return reply(WorkflowList(workflows=found))


@routes.get("/<workflow_id>/file")
def file(workflow_id: str) -> Response:
    workflow = app().draft(workflow_id).workflow
    return download(dump_workflow(workflow), f"{workflow.name}.yaml", "application/yaml")


@routes.get("/<workflow_id>/versions")
def versions(workflow_id: str) -> Response:
    return reply(VersionList(versions=app().versions(workflow_id)))
