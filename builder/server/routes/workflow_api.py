"""Serves a published workflow in the form of Dify's service API. The key selects the workflow."""

import json
import mimetypes
from collections.abc import Iterator
from pathlib import PureWindowsPath
from time import time

from flask import Blueprint, Response, request

from builder.app import App
from builder.dify.service import apps, runs
from builder.dify.service.requests import ServiceRequest
from builder.dispatcher import MAX_WAIT_SECONDS
from builder.files.text import check_size
from builder.publishing import openapi
from builder.resources.legacy_keys import hide_legacy_keys
from builder.server.helpers import app, base_url, body
from builder.server.public_api import PREFIX, authenticate_key, event_stream, json_response, start_run
from contract.errors import BadInput
from contract.runs import LIVE, Run
from contract.shape import JsonObject

routes = Blueprint("workflow_api", __name__, url_prefix=PREFIX)


@routes.post("/workflows/run", role="own_credential")
def run() -> Response:
    workflow_id = authenticate_key(rate_limited=True)
    params = body(ServiceRequest)
    inputs_for = params.inputs_for if params.files else params.declared_inputs
    resolve_uploads = app().publishing.keys.resolve_uploads
    started_run = start_run(workflow_id, lambda workflow: resolve_uploads(workflow_id, inputs_for(workflow)), "key")
    run = app().dispatcher.dispatch(started_run, wait=params.response_mode == "blocking")
    if params.response_mode == "streaming":
        return event_stream(_events(app(), started_run.run))
    return json_response(runs.envelope(run, runs.outcome(run, app().engine.totals(run.run_id))))


@routes.get("/workflows/run/<run_id>", role="own_credential")
def get_run(run_id: str) -> Response:
    found = app().publishing.live.get_run(authenticate_key(), run_id)
    inputs = json.dumps(hide_legacy_keys(found, app().secrets).inputs)
    return json_response({**runs.outcome(found, app().engine.totals(run_id)), "inputs": inputs})


@routes.post("/workflows/tasks/<run_id>/stop", role="own_credential")
def stop(run_id: str) -> Response:
    if app().publishing.live.get_run(authenticate_key(), run_id).status in LIVE:
        app().engine.controls.cancel(run_id)
    return json_response({"result": "success"})


@routes.get("/parameters", role="own_credential")
def parameters() -> Response:
    return json_response(apps.parameters(app().publishing.live.public_view(authenticate_key())[1]))


@routes.get("/info", role="own_credential")
def info() -> Response:
    return json_response(apps.info(app().publishing.live.public_view(authenticate_key())[1]))


@routes.get("/openapi.json", role="own_credential")
def openapi_document() -> Response:
    return json_response(openapi.openapi(*app().publishing.live.public_view(authenticate_key()), base_url() + PREFIX))


@routes.post("/files/upload", role="own_credential")
def upload() -> Response:
    workflow_id = authenticate_key(rate_limited=True)
    app().publishing.live.current(workflow_id)
    files = request.files.getlist("file")
    if len(files) != 1:
        raise BadInput("Send exactly one file, as the multipart field `file`.")
    name, content = PureWindowsPath(files[0].filename or "file"), files[0].read()  # this splits on both kinds of slash
    check_size(len(content), name.name)
    uploaded: JsonObject = {
        "id": app().publishing.keys.upload(workflow_id, name.name or "file", content),
        "name": name.name,
        "size": len(content),
        "extension": name.suffix.removeprefix("."),
        "mime_type": mimetypes.guess_type(name.name)[0] or "application/octet-stream",
        "created_by": request.form.get("user", ""),
        "created_at": int(time()),
    }
    return json_response(uploaded, 201)


def _events(sayflow: App, started_run: Run) -> Iterator[list[JsonObject]]:
    """Takes the application as an argument, because the stream is read after the request context has ended."""
    yield [runs.started(started_run)]
    updates = sayflow.publishing.progress.follow(started_run.run_id, MAX_WAIT_SECONDS)
    yield from runs.node_events(started_run, sayflow.engine.workflow_of(started_run.run_id), updates)
    yield [runs.final_event(sayflow.engine.run(started_run.run_id), sayflow.engine.totals(started_run.run_id))]
