"""A published workflow as a service, in the form of Dify's service API. The key selects the workflow."""

from typing import Literal

from flask import Blueprint, Response, jsonify, request
from pydantic import BaseModel, ConfigDict, Field
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from builder.server.exchange import app, body
from contract.errors import BadInput
from contract.runs import RunDetail
from contract.shape import JsonObject

PREFIX = "/v1"
CODES = {400: "invalid_param", 500: "internal_server_error"}
STATUSES = {
    "partial_succeeded": "partial-succeeded",
    "cancelled": "stopped",
    "waiting": "paused",
    "needs_reconciliation": "paused",
}

routes = Blueprint("service", __name__, url_prefix=PREFIX)


class ServiceRequest(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    inputs: JsonObject
    user: str = Field(min_length=1)
    response_mode: Literal["blocking", "streaming"] = "blocking"
    files: list[JsonObject] | None = None


@routes.post("/workflows/run")
def run() -> Response:
    workflow_id = _workflow_for_key()
    asked = body(ServiceRequest)
    if asked.response_mode == "streaming":
        raise BadInput('Sayflow does not stream a run; send "response_mode": "blocking".')
    if asked.files:
        raise BadInput("Sayflow does not take `files`; send a file's text as an input.")
    run_id = app().run_published(workflow_id, asked.inputs, wait=True).run_id
    detail = app().engine.detail(run_id)
    assert detail is not None
    return jsonify(task_id=run_id, workflow_run_id=run_id, data=_outcome(detail))


def _workflow_for_key() -> str:
    given = request.authorization
    key = given.token if given and given.type == "bearer" else None
    if not key or (workflow_id := app().workflow_for_key(key)) is None:
        cause = "This key belongs to no workflow." if key else "Send the workflow's key as `Authorization: Bearer KEY`."
        raise Unauthorized(cause, www_authenticate=WWWAuthenticate("bearer"))
    return workflow_id


def _outcome(detail: RunDetail) -> JsonObject:
    run = detail.run
    return {
        "id": run.run_id,
        "workflow_id": run.workflow_id,
        "status": STATUSES.get(run.status, run.status),
        "outputs": run.outputs,
        "error": run.fault.message if run.fault else None,
        "elapsed_time": ((run.finished_at or run.started_at) - run.started_at).total_seconds(),
        "total_tokens": sum(step.input_tokens + step.output_tokens for step in detail.steps),
        "total_steps": sum(step.status != "skipped" for step in detail.steps),
        "created_at": int(run.started_at.timestamp()),
        "finished_at": int(run.finished_at.timestamp()) if run.finished_at else None,
    }
