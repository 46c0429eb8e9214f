from typing import get_args

from flask import Blueprint, Response, jsonify, request

from builder.server.helpers import app, body, bool_arg, int_arg, reply
from builder.server.security import actor
from contract import limits
from contract.api import DecideRequest, Inbox, RerunRequest, ResolveRequest, ResumeRequest, RunList, RunRequest
from contract.errors import BadInput
from contract.runs import Run, RunStatus
from contract.workflow.names import hint

PAGE = 50

routes = Blueprint("runs", __name__, url_prefix="/api")


@routes.post("/workflows/<workflow_id>/runs", role="builder")
def start(workflow_id: str) -> Response:
    asked, wait = body(RunRequest), bool_arg("wait")
    if not asked.draft:
        return _run(
            app().workflows.run_published(workflow_id, asked.inputs, asked.version, wait=wait, steps=asked.steps)
        )
    if asked.version is not None:
        raise BadInput("Ask for the draft or for a version, not both.")
    return _run(
        app().workflows.run_draft(
            workflow_id, asked.inputs, wait=wait, steps=asked.steps, real_writes=asked.real_writes
        )
    )


@routes.get("/runs", role="viewer")
@routes.get("/workflows/<workflow_id>/runs", role="viewer")
def listing(workflow_id: str | None = None) -> Response:
    if workflow_id := workflow_id or request.args.get("workflow") or None:
        app().workflows.get(workflow_id)  # an unknown workflow is not one with no runs
    limit = int_arg("limit") or PAGE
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
    wait = bool_arg("wait")
    app().engine.controls.cancel(run_id)
    return _run(app().dispatcher.dispatch(run_id, wait))


@routes.post("/runs/<run_id>/resume", role="builder")
def resume(run_id: str) -> Response:
    wait = bool_arg("wait")
    app().engine.controls.resume(run_id, body(ResumeRequest).steps)
    return _run(app().dispatcher.dispatch(run_id, wait))


@routes.post("/runs/<run_id>/rerun", role="builder")
def rerun(run_id: str) -> Response:
    asked, wait = body(RerunRequest), bool_arg("wait")
    if asked.live:
        new = app().publishing.reruns.rerun_on_live(run_id, asked.steps, repeat_writes=asked.repeat_writes)
        return _run(app().dispatcher.dispatch(new, wait))
    app().engine.controls.rerun(run_id, asked.steps)
    return _run(app().dispatcher.dispatch(run_id, wait))


@routes.post("/runs/<run_id>/decide", role="publisher")
def decide(run_id: str) -> Response:
    wait = bool_arg("wait")
    app().engine.controls.decide(run_id, body(DecideRequest), actor())
    return _run(app().dispatcher.dispatch(run_id, wait))


@routes.post("/runs/<run_id>/resolve", role="publisher")
def resolve(run_id: str) -> Response:
    wait = bool_arg("wait")
    app().engine.controls.resolve(run_id, body(ResolveRequest), actor())
    return _run(app().dispatcher.dispatch(run_id, wait))


def _run(run: Run) -> Response:
    if not bool_arg("whole", True):
        shown = app().engine.run(run.run_id, whole=False)
        run = run.model_copy(update={"inputs": shown.inputs, "outputs": shown.outputs})
    return reply(run)
