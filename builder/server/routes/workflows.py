from flask import Blueprint, Response, request

from builder.files.workflows import dump_workflow
from builder.resources.typed_keys import with_keys_moved
from builder.server.exchange import app, body, download, reply
from builder.server.guard import actor
from builder.store import positions
from contract.api import PublishFile, VersionList, WorkflowList
from contract.editing import Exported
from contract.errors import BadInput
from contract.keys import moved_notice

routes = Blueprint("workflows", __name__, url_prefix="/api/workflows")


@routes.get("")
def listing() -> Response:
    found = app().list_workflows()
    if (name := request.args.get("published_as")) is not None:
        wanted = app().published_as(name)
        found = [each for each in found if each.id == wanted]
    return reply(WorkflowList(workflows=found))


@routes.post("/publish")
def publish() -> Response:
    return reply(app().sessions.publish(body(PublishFile), actor()))


@routes.get("/<workflow_id>/file")
def file(workflow_id: str) -> Response:
    exported = _exported(workflow_id)
    return download(exported.text, exported.name, "application/yaml")


@routes.get("/<workflow_id>/export")
def export(workflow_id: str) -> Response:
    """The same file, with its notes."""
    return reply(_exported(workflow_id))


def _exported(workflow_id: str) -> Exported:
    workflow, moved = with_keys_moved(app().draft(workflow_id).workflow, app().secrets)
    target, notes = request.args.get("to", "sayflow"), list(map(moved_notice, moved))
    with app().db.read() as connection:
        placed = positions.every(connection, workflow_id)
    if target == "sayflow":
        return Exported(name=f"{workflow.name}.yaml", text=dump_workflow(workflow, placed), notes=notes)
    if target != "dify":
        raise BadInput("`to` is sayflow or dify.")
    from builder.dify import exporting

    exported = exporting.export(workflow, placed, app().connections.for_export())
    return exported.model_copy(update={"notes": [*notes, *exported.notes]})


@routes.get("/<workflow_id>/versions")
def versions(workflow_id: str) -> Response:
    return reply(VersionList(versions=app().versions(workflow_id)))
