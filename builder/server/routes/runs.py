"""Starts, lists and controls runs."""

from typing import get_args

from flask import Blueprint, Response, jsonify, request

from builder.server.helpers import app, body, bool_arg, int_arg, reply
from builder.server.security import actor
from builder.store.runs import StoredRun
from contract import limits
from contract.api import DecideRequest, Inbox, RerunRequest, ResolveRequest, ResumeRequest, RunList, RunRequest
from contract.errors import BadInput
from contract.runs import Run, RunStatus
from contract.shape import replace
from contract.wording import hint

PAGE_SIZE = 50

routes = Blueprint("runs", __name__, url_prefix="/api")


@routes.post("/workflows/<workflow_id>/runs", role="builder")
def start(workflow_id: str) -> Response:
    params, wait, workflows = body(RunRequest), bool_arg("wait"), app().workflows
    inputs, steps = params.inputs, params.steps
    if not params.draft:
        return _run_reply(workflows.run_published(workflow_id, inputs, params.version, wait=wait, steps=steps))
    if params.version is not None:
        raise BadInput("Ask for the draft or for a version, not both.")
    return _run_reply(workflows.run_draft(workflow_id, inputs, wait=wait, steps=steps, real_writes=params.real_writes))


@routes.get("/runs", role="viewer")
@routes.get("/workflows/<workflow_id>/runs", role="viewer")
def listing(workflow_id: str | None = None) -> Response:
    if workflow_id := workflow_id or request.args.get("workflow") or None:
        app().workflows.get(workflow_id)  # raises NotFound, where the list would only be empty
    limit = int_arg("limit") or PAGE_SIZE
    if limit > limits.RUNS_A_PAGE:
        raise BadInput(f"`limit` may be at most {limits.RUNS_A_PAGE}.")
    statuses = [status for given in request.args.getlist("status") for status in given.split(",") if status]
    for status in statuses:
        if status not in get_args(RunStatus):
            raise BadInput(f"There is no status {status[:40]!r}.{hint(status, get_args(RunStatus))}")
    before = request.args.get("before")
    found = app().engine.list_runs(workflow_id, limit + 1, statuses=statuses, before=before, whole=bool_arg("whole"))
    return reply(RunList(runs=found[:limit], next=found[limit - 1].run_id if found[limit:] else None))


@routes.get("/runs/<run_id>", role="viewer")
def detail(run_id: str) -> Response:
    if (found := app().engine.detail(run_id, whole=bool_arg("whole", True))) is None:
        raise app().pruner.missing(run_id)
    return reply(app().engine.live_steps.shown_in(found))


@routes.delete("/runs/<run_id>", role="publisher")
def delete(run_id: str) -> Response:
    app().workflows.delete_run(run_id)
    return jsonify(deleted=run_id)


@routes.get("/inbox", role="viewer")
def inbox() -> Response:
    return reply(Inbox(items=app().engine.controls.inbox(whole=bool_arg("whole"))))


@routes.post("/runs/<run_id>/cancel", role="builder")
def cancel(run_id: str) -> Response:
    app().engine.controls.cancel(run_id)
    return _dispatch(run_id)


@routes.post("/runs/<run_id>/resume", role="builder")
def resume(run_id: str) -> Response:
    app().engine.controls.resume(run_id, body(ResumeRequest).steps)
    return _dispatch(run_id)


@routes.post("/runs/<run_id>/rerun", role="builder")
def rerun(run_id: str) -> Response:
    params = body(RerunRequest)
    if params.live:
        return _dispatch(app().publishing.live.rerun(run_id, params.steps, repeat_writes=params.repeat_writes))
    app().engine.controls.rerun(run_id, params.steps)
    return _dispatch(run_id)


@routes.post("/runs/<run_id>/decide", role="publisher")
def decide(run_id: str) -> Response:
    app().engine.controls.decide(run_id, body(DecideRequest), actor())
    return _dispatch(run_id)


@routes.post("/runs/<run_id>/resolve", role="publisher")
def resolve(run_id: str) -> Response:
    app().engine.controls.resolve(run_id, body(ResolveRequest), actor())
    return _dispatch(run_id)


@routes.before_request
def validate_wait() -> None:
    """Rejects a bad `wait` before the route changes the run."""
    if request.method == "POST":
        bool_arg("wait")


def _dispatch(run: str | StoredRun) -> Response:
    return _run_reply(app().dispatcher.dispatch(run, bool_arg("wait")))


def _run_reply(run: Run) -> Response:
    if not bool_arg("whole", True):
        summarized = app().engine.run(run.run_id, whole=False)
        run = replace(run, inputs=summarized.inputs, outputs=summarized.outputs)
    return reply(run)
