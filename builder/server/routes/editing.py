from flask import Blueprint, Response, request

from builder.editor import Editor
from builder.server.exchange import app, body, number, reply
from builder.store import history, positions
from contract.catalogue import catalogue
from contract.editing import Needs, Positions, ScopeRequest, Sketch, TryRequest

routes = Blueprint("editing", __name__, url_prefix="/api")


def editor() -> Editor:
    return Editor(app().db, app().engine)


@routes.get("/steps")
def kinds() -> Response:
    return reply(catalogue())


@routes.post("/workflows/<workflow_id>/check")
def check(workflow_id: str) -> Response:
    return reply(editor().check(workflow_id, body(Sketch)))


@routes.post("/workflows/<workflow_id>/scope")
def scope(workflow_id: str) -> Response:
    return reply(editor().scope(workflow_id, body(ScopeRequest)))


@routes.post("/workflows/<workflow_id>/try")
def try_step(workflow_id: str) -> Response:
    return reply(editor().try_step(workflow_id, body(TryRequest)))


@routes.get("/workflows/<workflow_id>/needs")
def needs(workflow_id: str) -> Response:
    return reply(Needs(needs=app().inventory.needs(app().workflows.draft(workflow_id).workflow)))


@routes.get("/workflows/<workflow_id>/history")
def revisions(workflow_id: str) -> Response:
    with app().db.read() as connection:
        return reply(history.page(connection, workflow_id, number("before") or None))


@routes.get("/workflows/<workflow_id>/compare")
def compare(workflow_id: str) -> Response:
    return reply(editor().compare(workflow_id, number("before"), number("after")))


@routes.get("/sessions/<session_id>/revert")
def preview_revert(session_id: str) -> Response:
    return reply(editor().preview_revert(session_id))


@routes.get("/workflows/<workflow_id>/positions")
def placed(workflow_id: str) -> Response:
    with app().db.read() as connection:
        return reply(Positions.model_construct(positions=positions.every(connection, workflow_id)))


@routes.route("/workflows/<workflow_id>/positions", methods=["POST", "PUT"])
def place(workflow_id: str) -> Response:
    """POST moves the steps named; PUT forgets the others too."""
    moved = body(Positions).positions
    with app().db.write() as connection:
        if request.method == "PUT":
            positions.forget(connection, workflow_id)
        positions.move(connection, workflow_id, moved)
    return placed(workflow_id)


@routes.get("/runs/<run_id>/example")
def example(run_id: str) -> Response:
    return reply(editor().example_of(run_id))
