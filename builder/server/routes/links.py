"""The form and the webhook. Knowing the address is the right to use it."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from secrets import token_hex
from typing import Literal

from flask import Blueprint, Response, request
from werkzeug.exceptions import Unauthorized

from builder.app import App
from builder.files.contents import rows_or_text
from builder.files.values import read_json
from builder.publishing.links import webhook_inputs
from builder.publishing.live import derive_id
from builder.publishing.openapi import title_of
from builder.publishing.visitors import failure_message, reading_notes, value_at
from builder.server.helpers import app, body, bool_arg, int_arg, raw_body, reply, text_body
from builder.server.public_api import PREFIX, answer, count, start, stream, without_marks
from builder.server.routes.values import as_download
from builder.store.audit_log import current_actor
from contract.access import VISITOR
from contract.errors import NotFound
from contract.files import is_file
from contract.publishing import FormEntry, FormInfo
from contract.shape import Json, JsonObject

SIGNATURE = "X-Hub-Signature-256"
PATIENCE_SECONDS = 120
RESULT = "/forms/<token>/<result_key>"

routes = Blueprint("links", __name__, url_prefix=PREFIX)


@routes.get("/forms/<token>", role="own_credential")
def form(token: str) -> Response:
    _, workflow = app().publishing.live.public_view(app().publishing.links.resolve("form", token))
    return reply(FormInfo(title=title_of(workflow), inputs=workflow.inputs))


@routes.post("/forms/<token>", role="own_credential")
def submit(token: str) -> Response:
    workflow_id = app().publishing.links.resolve("form", token)
    count(token)
    current_actor.set(VISITOR)
    key = request.headers.get("Idempotency-Key")
    result_key = derive_id(workflow_id, key or token_hex(), prefix="")
    run = app().publishing.live.start_run(
        workflow_id, body(FormEntry).inputs, (token, result_key), "form", is_new=not key
    )
    app().dispatcher.dispatch(run, wait=False)
    response = stream(_for_a_visitor(app(), run.run_id, bool_arg("whole", True)))
    response.location = f"{request.path}/{result_key}"
    return response


@routes.get(RESULT, role="own_credential")
def result(token: str, result_key: str) -> Response:
    return stream(_for_a_visitor(app(), _run_behind(token, result_key), bool_arg("whole", True)))


@routes.get(f"{RESULT}/<any(value, contents, file, csv, xlsx):form>", role="own_credential")
def output(token: str, result_key: str, form: Literal["value", "contents", "file", "csv", "xlsx"]) -> Response:
    """By its path, and not by a summary's id, which could name any stored value."""
    path = request.args.get("path", "")
    held = value_at(app().engine.run(_run_behind(token, result_key)).outputs, path)
    if held is None:
        raise NotFound("This result has no such output.")
    if form == "contents" or form == "value":
        held = rows_or_text(held) if form == "contents" and is_file(held) else held
        if first := int_arg("first"):
            held = dict(islice(held.items(), first)) if isinstance(held, dict) else held
            held = held[:first] if isinstance(held, str | list) else held
        return answer(held)
    response = as_download(without_marks(held), path or "outputs", form)
    response.direct_passthrough = False
    response.make_sequence()  # so that its length is set again if a mark in a file is hidden
    return response


@routes.post("/hooks/<token>", role="own_credential")
def hook(token: str) -> Response:
    publishing, sent, headers = app().publishing, raw_body(), request.headers
    workflow_id, signature = publishing.links.resolve("webhook", token), headers.get(SIGNATURE, "")
    key = headers.get("Idempotency-Key") or headers.get("X-GitHub-Delivery", "")
    accepts = partial(publishing.links.verify_signature, workflow_id, signature=signature)
    if not (accepts(sent) or (key and accepts(f"{key}.".encode() + sent))):
        raise Unauthorized(f"Send `{SIGNATURE}: sha256=HEX`, the body's HMAC under the webhook's secret.")
    count(token)
    inputs = webhook_inputs(_payload(), publishing.live.current(workflow_id)[1])
    if (door := publishing.links.get(workflow_id, "webhook")) and door.signed:
        run = publishing.deliveries.start(workflow_id, inputs, signature, key)
    else:
        run = start(workflow_id, inputs, "webhook", key)
    if isinstance(run, str):
        return answer({"run_id": run}, 202)
    app().dispatcher.dispatch(run, wait=False)
    return answer({"run_id": run.run_id}, 202)


def _payload() -> Json:
    text = text_body()
    if request.is_json or text.lstrip().startswith(("{", "[")):  # curl calls every body a form
        return read_json(text)
    return dict(request.form.items()) if request.mimetype.endswith(("form-urlencoded", "form-data")) else text


def _run_behind(token: str, result_key: str) -> str:
    """The key gives the run's id, and not the reverse: an id is quoted in mails and logs, and is no right to see it."""
    run_id = derive_id(app().publishing.links.resolve("form", token), token, result_key)
    try:
        return app().engine.run(run_id, whole=False).run_id
    except NotFound:
        raise NotFound("There is no result at this address. It may have been removed.") from None


def _for_a_visitor(sayflow: App, run_id: str, whole: bool) -> Iterator[list[JsonObject]]:
    workflow = sayflow.engine.workflow_of(run_id)
    titles = {step.id: step.title or step.id for step in workflow.steps}
    for records in sayflow.publishing.progress.follow(run_id, PATIENCE_SECONDS, whole=False):
        yield [{"step": record.step, "title": titles[record.step], "status": record.status} for record in records]
    run = sayflow.engine.run(run_id, whole=whole)
    ending: JsonObject = {"run_id": run_id, "status": run.status, "outputs": run.outputs}
    if notes := reading_notes(run, workflow):
        ending["notes"] = [*notes]
    if message := failure_message(run, workflow):
        ending["message"] = message
    yield [ending]
