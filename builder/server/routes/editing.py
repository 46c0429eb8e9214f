"""Serves the editor: checks, step trials, history, canvas positions and prompt suggestions."""

from flask import Blueprint, Response, request

from builder.editor import Editor
from builder.planner.prompt_writer import write_prompt
from builder.server.helpers import app, body, int_arg, reply
from builder.store import history, positions
from contract.api import PromptRequest
from contract.catalogue import catalogue
from contract.editing import Needs, Positions, ScopeRequest, TryRequest, UnsavedEdit

routes = Blueprint("editing", __name__, url_prefix="/api")


def _editor() -> Editor:
    return Editor(app().db, app().engine)


@routes.get("/steps", role="viewer")
def kinds() -> Response:
    return reply(catalogue())


@routes.post("/workflows/<workflow_id>/check", role="viewer")
def check(workflow_id: str) -> Response:
    return reply(_editor().check(workflow_id, body(UnsavedEdit)))


@routes.post("/workflows/<workflow_id>/scope", role="viewer")
def scope(workflow_id: str) -> Response:
    return reply(_editor().scope(workflow_id, body(ScopeRequest)))


@routes.post("/workflows/<workflow_id>/try", role="builder")
def try_step(workflow_id: str) -> Response:
    return reply(_editor().try_step(workflow_id, body(TryRequest)))


@routes.get("/workflows/<workflow_id>/needs", role="viewer")
def needs(workflow_id: str) -> Response:
    return reply(Needs(needs=app().inventory.needs(app().workflows.draft(workflow_id).workflow)))


@routes.get("/workflows/<workflow_id>/history", role="viewer")
def revisions(workflow_id: str) -> Response:
    return reply(app().db.query(history.page, workflow_id, int_arg("before") or None))


@routes.get("/workflows/<workflow_id>/compare", role="viewer")
def compare(workflow_id: str) -> Response:
    return reply(_editor().compare(workflow_id, int_arg("before"), int_arg("after")))


@routes.get("/sessions/<session_id>/revert", role="viewer")
def preview_revert(session_id: str) -> Response:
    return reply(_editor().preview_revert(session_id))


@routes.get("/workflows/<workflow_id>/positions", role="viewer")
def get_positions(workflow_id: str) -> Response:
    return reply(Positions.model_construct(positions=app().db.query(positions.every, workflow_id)))


@routes.route("/workflows/<workflow_id>/positions", methods=["POST", "PUT"], role="builder")
def set_positions(workflow_id: str) -> Response:
    """POST moves the given steps. PUT also forgets the positions of all others."""
    moved = body(Positions).positions
    with app().db.write() as connection:
        positions.move(connection, workflow_id, moved, only=request.method == "PUT")
    return get_positions(workflow_id)


@routes.get("/runs/<run_id>/example", role="viewer")
def example(run_id: str) -> Response:
    return reply(_editor().example_of(run_id))


@routes.post("/prompts", role="builder")
def suggest_prompt() -> Response:
    params = body(PromptRequest)
    return reply(write_prompt(app().models, params.workflow, params.step, params.hint))
