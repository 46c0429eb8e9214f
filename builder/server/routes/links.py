"""Serves the public form and the webhook. Anyone who knows the address may use them."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import PureWindowsPath
from secrets import token_hex
from typing import Literal, TypeAlias, cast

from flask import Blueprint, Response, request
from werkzeug.exceptions import Unauthorized

from builder.app import App
from builder.engine.connectors.http_messages import json_or_null
from builder.files.contents import rows_or_text, unnamed_file
from builder.files.formats import media_type
from builder.files.previews import preview
from builder.files.values import read_json
from builder.publishing.links import handshake_answer, webhook_inputs
from builder.publishing.live import derive_id
from builder.publishing.openapi import title_of
from builder.publishing.visitors import failure_message, reading_notes, value_at
from builder.server.helpers import app, body, bool_arg, int_arg, raw_body, reply, text_body
from builder.server.public_api import PREFIX, event_stream, json_response, limit_rate, start_run, without_marks
from builder.server.routes.values import as_download
from builder.store.audit_log import current_actor
from contract.access import VISITOR
from contract.errors import NotFound
from contract.files import file_value, is_file
from contract.publishing import FormEntry, FormInfo
from contract.shape import Json, JsonObject

SIGNATURE = "X-Hub-Signature-256"
FOLLOW_SECONDS = 120
RESULT = "/forms/<token>/<result_key>"
OUTPUT = "<any(value, contents, preview, file, csv, xlsx):form>"
OutputForm: TypeAlias = Literal["value", "contents", "preview", "file", "csv", "xlsx"]

routes = Blueprint("links", __name__, url_prefix=PREFIX)


@routes.get("/forms/<token>", role="own_credential")
def form(token: str) -> Response:
    _, workflow = app().publishing.live.public_view(app().publishing.links.resolve("form", token))
    return reply(FormInfo(title=title_of(workflow), inputs=workflow.inputs))


@routes.post("/forms/<token>", role="own_credential")
def submit(token: str) -> Response:
    workflow_id = app().publishing.links.resolve("form", token)
    limit_rate(token)
    current_actor.set(VISITOR)
    key = request.headers.get("Idempotency-Key")
    result_key = derive_id(workflow_id, key or token_hex(), prefix="")
    run = app().publishing.live.start_run(
        workflow_id, body(FormEntry).inputs, (token, result_key), "form", is_new=not key
    )
    app().dispatcher.dispatch(run, wait=False)
    response = event_stream(_visitor_events(app(), run.run_id, bool_arg("whole", True)))
    response.location = f"{request.path}/{result_key}"
    return response


@routes.get(RESULT, role="own_credential")
def result(token: str, result_key: str) -> Response:
    return event_stream(_visitor_events(app(), _result_run_id(token, result_key), bool_arg("whole", True)))


@routes.get(f"{RESULT}/{OUTPUT}", role="own_credential")
def output(token: str, result_key: str, form: OutputForm) -> Response:
    return visitor_output(app().engine.run(_result_run_id(token, result_key)).outputs, form)


def visitor_output(outputs: JsonObject, form: OutputForm) -> Response:
    """Finds the value by its path in the outputs, because a value's id could name any stored value."""
    path = request.args.get("path", "")
    value = value_at(outputs, path)
    if value is None or (form == "preview" and not is_file(value)):
        raise NotFound("This result has no such output.")
    if form == "preview":
        return reply(preview(cast(dict[str, str], without_marks(value))))
    if form == "contents" or form == "value":
        value = rows_or_text(value) if form == "contents" and is_file(value) else value
        if first := int_arg("first"):
            value = dict(islice(value.items(), first)) if isinstance(value, dict) else value
            value = value[:first] if isinstance(value, str | list) else value
        return json_response(value)
    response = as_download(without_marks(value), path or "outputs", form)
    response.direct_passthrough = False
    response.make_sequence()  # so that its length is set again if a mark in a file is hidden
    return response


@routes.post("/hooks/<token>", role="own_credential")
def hook(token: str) -> Response:
    publishing, payload, headers = app().publishing, raw_body(), request.headers
    workflow_id, signature = publishing.links.resolve("webhook", token), headers.get(SIGNATURE, "")
    key = headers.get("Idempotency-Key") or headers.get("X-GitHub-Delivery", "")
    accepts = partial(publishing.links.verify_signature, workflow_id, signature=signature)
    if not (accepts(payload) or (key and accepts(f"{key}.".encode() + payload))):
        raise Unauthorized(f"Send `{SIGNATURE}: sha256=HEX`, the body's HMAC under the webhook's secret.")
    limit_rate(token)
    sent = _payload()
    event = _event_in(sent)
    if (answer := handshake_answer(event, headers.get("X-GitHub-Event"))) is not None:
        return json_response(answer)
    workflow = publishing.live.current(workflow_id)[1]
    inputs = webhook_inputs(sent if "payload" in workflow.inputs else event, workflow, _uploads())
    if (link := publishing.links.get(workflow_id, "webhook")) and link.signed:
        run = publishing.deliveries.start(workflow_id, inputs, signature, key)
    else:
        run = start_run(workflow_id, inputs, "webhook", key)
    if isinstance(run, str):
        return json_response({"run_id": run}, 202)
    app().dispatcher.dispatch(run, wait=False)
    return json_response({"run_id": run.run_id}, 202)


def _payload() -> Json:
    if request.mimetype == "multipart/form-data" and request.files:
        return dict(request.form.items())
    if media_type(raw_body()):
        return {}
    text = text_body()
    if request.is_json or text.lstrip().startswith(("{", "[")):  # curl labels every body as a form by default
        return read_json(text)
    return dict(request.form.items()) if request.mimetype.endswith(("form-urlencoded", "form-data")) else text


def _uploads() -> list[tuple[str, Json]]:
    """Returns a form's files with their fields' names, or the body if that is a file."""
    if media_type(raw_body()):
        return [("", unnamed_file("body", raw_body()))]
    return [
        (field.partition("[")[0], file_value(PureWindowsPath(file.filename).name, file.read()))
        for field, file in request.files.items(multi=True)
        if file.filename  # A browser also sends a chooser that was left empty.
    ]


def _event_in(sent: Json) -> Json:
    """GitHub's default delivery, and Slack's for a button, is a form whose one field holds the JSON."""
    inner = sent.get("payload") if isinstance(sent, dict) and list(request.form) == ["payload"] else None
    return (json_or_null(inner) or sent) if isinstance(inner, str) and inner.startswith("{") else sent


def _result_run_id(token: str, result_key: str) -> str:
    """The run's id is derived from the key and not the reverse, because ids appear in mails and logs."""
    run_id = derive_id(app().publishing.links.resolve("form", token), token, result_key)
    try:
        return app().engine.run(run_id, whole=False).run_id
    except NotFound:
        raise NotFound("There is no result at this address. It may have been removed.") from None


def _visitor_events(sayflow: App, run_id: str, whole: bool) -> Iterator[list[JsonObject]]:
    workflow = sayflow.engine.workflow_of(run_id)
    titles = {step.id: step.title or step.id for step in workflow.steps}
    for records in sayflow.publishing.progress.follow(run_id, FOLLOW_SECONDS, whole=False):
        yield [{"step": record.step, "title": titles[record.step], "status": record.status} for record in records]
    run = sayflow.engine.run(run_id, whole=whole)
    last_event: JsonObject = {"run_id": run_id, "status": run.status, "outputs": run.outputs}
    if notes := reading_notes(run, workflow):
        last_event["notes"] = [*notes]
    if message := failure_message(run, workflow):
        last_event["message"] = message
    yield [last_event]
