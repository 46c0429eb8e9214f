"""Lists, publishes, renames, removes and exports workflows."""

from flask import Blueprint, Response, request
from werkzeug.exceptions import Forbidden

from builder.resources import legacy_keys
from builder.server.helpers import app, body, bool_arg, download, reply
from builder.server.security import actor, user
from builder.store import positions, workflows
from builder.workflow_loader import export_file
from contract.access import denial
from contract.api import PublishFile, VersionList, WorkflowList, WorkflowTitle
from contract.editing import ExportedFile
from contract.errors import BadInput
from contract.key_detection import moved_notice
from contract.shape import replace

routes = Blueprint("workflows", __name__, url_prefix="/api/workflows")


@routes.get("", role="viewer")
def listing() -> Response:
    found = app().workflows.listing(removed=bool_arg("removed"))
    if (name := request.args.get("published_as")) is not None:
        wanted = app().workflows.published_as(name)
        found = [each for each in found if each.id == wanted]
    return reply(WorkflowList(workflows=found))


@routes.post("/publish", role="publisher")
def publish() -> Response:
    return reply(app().sessions.publish(body(PublishFile), actor()))


@routes.get("/<workflow_id>", role="viewer")
def summary(workflow_id: str) -> Response:
    return reply(app().workflows.get(workflow_id))


@routes.put("/<workflow_id>/title", role="builder")
def rename(workflow_id: str) -> Response:
    _require_publisher_if_live(workflow_id)
    return reply(app().workflows.rename(workflow_id, body(WorkflowTitle).title))


@routes.post("/<workflow_id>/duplicate", role="builder")
def duplicate(workflow_id: str) -> Response:
    return reply(app().workflows.duplicate(workflow_id))


@routes.delete("/<workflow_id>", role="builder")
def remove(workflow_id: str) -> Response:
    _require_publisher_if_live(workflow_id)
    return reply(app().workflows.remove(workflow_id))


@routes.post("/<workflow_id>/restore", role="builder")
def restore(workflow_id: str) -> Response:
    _require_publisher_if_live(workflow_id)
    return reply(app().workflows.restore(workflow_id))


@routes.post("/<workflow_id>/erase", role="admin")
def erase(workflow_id: str) -> Response:
    return reply(app().workflows.erase(workflow_id))


def _require_publisher_if_live(workflow_id: str) -> None:
    if app().db.query(workflows.is_or_was_live, workflow_id) and (why := denial(user().role, "publisher")):
        raise Forbidden(f"This changes what is live. {why}")


@routes.get("/<workflow_id>/file", role="viewer")
def file(workflow_id: str) -> Response:
    exported = _exported(workflow_id)
    return download(exported.text, exported.name, "application/yaml")


@routes.get("/<workflow_id>/export", role="viewer")
def export(workflow_id: str) -> Response:
    """Returns the same text as `file`, as JSON and with the export's notes."""
    return reply(_exported(workflow_id))


def _exported(workflow_id: str) -> ExportedFile:
    workflow, moved = legacy_keys.move_legacy_keys(app().workflows.titled_draft(workflow_id), app().secrets)
    if (target := request.args.get("to", "sayflow")) not in ("sayflow", "dify"):
        raise BadInput("`to` is sayflow or dify.")
    layout = app().db.query(positions.every, workflow_id)
    exported = export_file(workflow, layout, target, lambda: app().connections)
    return replace(exported, notes=[*map(moved_notice, moved), *exported.notes])


@routes.get("/<workflow_id>/versions", role="viewer")
def versions(workflow_id: str) -> Response:
    return reply(VersionList(versions=app().workflows.versions(workflow_id)))
