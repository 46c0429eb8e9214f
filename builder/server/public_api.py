"""What the routes under /v1 share. Their callers have a workflow's key or a secret address, and no account."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from time import monotonic

from flask import Response, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import TooManyRequests, Unauthorized

from builder.resources.secrets import Secrets
from builder.server.helpers import app
from builder.store.packing import dumps
from builder.store.runs import StoredRun
from contract.runs import Trigger
from contract.shape import Json, JsonObject

PREFIX = "/v1"
PING_SECONDS = 10
MARK = re.compile(rb"\[secret (\$?[\w.-]+)(?: as [\w-]+)?\]")
OWN_NAMES = ("connection.", "model.", "workflow.", "notification.", "$")
HIDDEN = b"[hidden]"
TRIGGERS: dict[str, Trigger] = {"webhook": "webhook", "key": "api_key"}


def keyed(*, counted: bool = False) -> str:
    """The workflow whose key was sent."""
    given = request.authorization
    key = given.token if given and given.type == "bearer" else None
    if not key or (found := app().publishing.keys.find(key)) is None:
        cause = "This key belongs to no workflow." if key else "Send the workflow's key as `Authorization: Bearer KEY`."
        raise Unauthorized(cause, www_authenticate=WWWAuthenticate("bearer"))
    if counted:
        count(found[0])
    return found[1]


def count(caller: str) -> None:
    if seconds := app().publishing.rates.take(caller):
        cause = f"The limit is {app().publishing.rates.limit} calls a minute. Try again in {seconds} s."
        raise TooManyRequests(cause, retry_after=seconds)


def start(workflow_id: str, inputs: JsonObject, door: str, once: str | None = None) -> StoredRun:
    """Stores a run; or finds the one that an earlier request with the same Idempotency-Key stored."""
    once = request.headers.get("Idempotency-Key") or once
    return app().publishing.live.start_run(workflow_id, inputs, (door, once) if once else None, TRIGGERS[door])


def answer(value: Json, status: int = 200) -> Response:
    """Not `jsonify`, which sorts keys, and so a table's columns."""
    return Response(json.dumps(value) + "\n", status, mimetype="application/json")


def stream(batches: Iterable[list[JsonObject]]) -> Response:
    """Server-sent events. An empty batch is a chance to show that the line is alive."""

    def lines() -> Iterator[str]:
        last = monotonic()
        for events in batches:
            if events or monotonic() - last >= PING_SECONDS:
                yield "".join(f"data: {json.dumps(event)}\n\n" for event in events) or "event: ping\n\n"
                last = monotonic()

    return Response(lines(), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})


def hide_marks(response: Response) -> Response:
    if request.path.startswith(f"{PREFIX}/"):
        hide = partial(_hidden, secrets=app().secrets)
        if response.is_streamed:
            response.response = map(hide, response.iter_encoded())
        else:
            response.set_data(hide(response.get_data()))
    return response


def without_marks(value: Json) -> Json:
    """For a value that will be packed, as in a workbook, where `hide_marks` cannot see them."""
    data = dumps(value)
    return json.loads(_hidden(data, app().secrets)) if MARK.search(data) else value


def _hidden(data: bytes, secrets: Secrets) -> bytes:
    """Text that only looks like a mark, such as `[secret santa]`, stays."""

    def shown(found: re.Match[bytes]) -> bytes:
        name = found[1].decode()
        return HIDDEN if name.startswith(OWN_NAMES) or secrets.has(name) else found[0]

    return MARK.sub(shown, data)
