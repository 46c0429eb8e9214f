"""The form and the webhook. Knowing the address is the right to use it."""

from collections.abc import Iterator

from flask import Blueprint, Response, request
from werkzeug.exceptions import Unauthorized

from builder.app import App
from builder.files.cells import read_json
from builder.publishing.describing import title_of
from builder.publishing.doors import inputs_from
from builder.server.callers import PREFIX, answer, count, start, stream
from builder.server.exchange import app, body, raw_body, reply, text_body
from builder.store.actor import acting
from contract.access import VISITOR
from contract.publishing import FormEntry, FormInfo
from contract.runs import RunNote
from contract.shape import Json, JsonObject
from contract.workflow.references import references
from contract.workflow.steps import Step

SIGNATURE = "X-Hub-Signature-256"
PATIENCE_SECONDS = 120

routes = Blueprint("doors", __name__, url_prefix=PREFIX)


@routes.get("/forms/<token>")
def form(token: str) -> Response:
    _, workflow = app().publishing.live.described(app().publishing.doors.behind("form", token))
    return reply(FormInfo(title=title_of(workflow), inputs=workflow.inputs))


@routes.post("/forms/<token>")
def submit(token: str) -> Response:
    workflow_id = app().publishing.doors.behind("form", token)
    count(token)
    acting.set(VISITOR)
    run = start(workflow_id, body(FormEntry).inputs, "form")
    app().carry_on(run, wait=False)
    return stream(_for_a_visitor(app(), run.run_id))


@routes.post("/hooks/<token>")
def hook(token: str) -> Response:
    publishing, sent = app().publishing, raw_body()
    workflow_id = publishing.doors.behind("webhook", token)
    if not publishing.doors.accepts(workflow_id, sent, request.headers.get(SIGNATURE, "")):
        raise Unauthorized(f"Send `{SIGNATURE}: sha256=HEX`, the body's HMAC under the webhook's secret.")
    count(token)
    inputs = inputs_from(_payload(), publishing.live.version(workflow_id)[1])
    run = start(workflow_id, inputs, "webhook", request.headers.get("X-GitHub-Delivery"))
    app().carry_on(run, wait=False)
    return answer({"run_id": run.run_id}, 202)


def _payload() -> Json:
    text = text_body()
    if request.is_json or text.lstrip().startswith(("{", "[")):  # curl calls every body a form
        return read_json(text)
    return dict(request.form.items()) if request.mimetype.endswith(("form-urlencoded", "form-data")) else text


def _for_a_visitor(sayflow: App, run_id: str) -> Iterator[list[JsonObject]]:
    """Titles, the outputs and a `fail` step's message only: what a step read, or why it failed, may be private."""
    steps = sayflow.engine.workflow_of(run_id).steps
    titles = {step.id: step.title or step.id for step in steps}
    for records in sayflow.publishing.progress.follow(run_id, PATIENCE_SECONDS, whole=False):
        yield [{"step": record.step, "title": titles[record.step], "status": record.status} for record in records]
    run = sayflow.engine.run(run_id)
    said = run.fault and run.fault.own_words()
    ending: JsonObject = {"run_id": run_id, "status": run.status, "outputs": run.outputs}
    if run.notes and (notes := _on_own_files(run.notes, steps)):
        ending["notes"] = notes
    yield [ending | {"message": said} if said else ending]


def _on_own_files(notes: list[RunNote], steps: list[Step]) -> list[Json]:
    """The notes on how the visitor's own files were read."""
    readers = (step for step in steps if step.kind in ("parse", "document_text"))
    own = {"", *(step.id for step in readers if {read.path[0] for read in references(step)} == {"inputs"})}
    return [note.text for note in notes if note.step in own]
