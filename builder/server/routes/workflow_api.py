"""A published workflow as a service, in the form of Dify's service API. The key selects the workflow."""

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
from builder.server.public_api import PREFIX, answer, keyed, start, stream
from contract.errors import BadInput
from contract.runs import LIVE, Run
from contract.shape import JsonObject

routes = Blueprint("workflow_api", __name__, url_prefix=PREFIX)


@routes.post("/workflows/run", role="own_credential")
def run() -> Response:
    workflow_id = keyed(counted=True)
    asked = body(ServiceRequest)
    inputs = asked.inputs_for(app().publishing.live.current(workflow_id)[1]) if asked.files else asked.inputs
    begun = start(workflow_id, app().publishing.keys.resolve_uploads(workflow_id, inputs), "key")
    run = app().dispatcher.dispatch(begun, wait=asked.response_mode == "blocking")
    if asked.response_mode == "streaming":
        return stream(events(app(), begun.run))
    return answer(runs.envelope(run, runs.outcome(run, app().engine.totals(run.run_id))))


@routes.get("/workflows/run/<run_id>", role="own_credential")
def look(run_id: str) -> Response:
    found = app().publishing.live.get_run(keyed(), run_id)
    return answer(
        {
            **runs.outcome(found, app().engine.totals(run_id)),
            "inputs": json.dumps(hide_legacy_keys(found, app().secrets).inputs),
        }
    )


@routes.post("/workflows/tasks/<run_id>/stop", role="own_credential")
def stop(run_id: str) -> Response:
    if app().publishing.live.get_run(keyed(), run_id).status in LIVE:
        app().engine.controls.cancel(run_id)
    return answer({"result": "success"})


@routes.get("/parameters", role="own_credential")
def parameters() -> Response:
    return answer(apps.parameters(app().publishing.live.public_view(keyed())[1]))


@routes.get("/info", role="own_credential")
def info() -> Response:
    return answer(apps.info(app().publishing.live.public_view(keyed())[1]))


@routes.get("/openapi.json", role="own_credential")
def openapi_document() -> Response:
    return answer(openapi.openapi(*app().publishing.live.public_view(keyed()), base_url() + PREFIX))


@routes.post("/files/upload", role="own_credential")
def upload() -> Response:
    workflow_id = keyed(counted=True)
    app().publishing.live.current(workflow_id)
    files = request.files.getlist("file")
    if len(files) != 1:
        raise BadInput("Send exactly one file, as the multipart field `file`.")
    name, content = PureWindowsPath(files[0].filename or "file"), files[0].read()  # which knows both kinds of slash
    check_size(len(content), name.name)
    described: JsonObject = {
        "id": app().publishing.keys.upload(workflow_id, name.name or "file", content),
        "name": name.name,
        "size": len(content),
        "extension": name.suffix.removeprefix("."),
        "mime_type": mimetypes.guess_type(name.name)[0] or "application/octet-stream",
        "created_by": request.form.get("user", ""),
        "created_at": int(time()),
    }
    return answer(described, 201)


def events(sayflow: App, begun: Run) -> Iterator[list[JsonObject]]:
    """Read after the request's context has ended, so it is handed the application."""
    yield [runs.started(begun)]
    looks = sayflow.publishing.progress.follow(begun.run_id, MAX_WAIT_SECONDS)
    yield from runs.node_events(begun, sayflow.engine.workflow_of(begun.run_id), looks)
    yield [runs.rested(sayflow.engine.run(begun.run_id), sayflow.engine.totals(begun.run_id))]
