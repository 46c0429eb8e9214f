"""Helps the routes under /v1, whose callers have a workflow's key or a secret link instead of an account."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from time import monotonic

from flask import Response, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from builder.publishing.live import RunInputs
from builder.resources.secrets import Secrets
from builder.server.helpers import app, web
from builder.store.packing import dumps
from builder.store.runs import StoredRun
from contract.runs import Trigger
from contract.shape import Json, JsonObject

PREFIX = "/v1"
PING_SECONDS = 10
MARK = re.compile(rb"\[secret (\$?[\w.-]+)(?: as [\w-]+)?\]")
INTERNAL_SECRET_PREFIXES = ("connection.", "model.", "workflow.", "notification.", "$")
HIDDEN = b"[hidden]"
TRIGGERS: dict[str, Trigger] = {"webhook": "webhook", "key": "api_key"}


def authenticate_key(*, rate_limited: bool = False) -> str:
    """Returns the id of the workflow whose key the request holds."""
    header = request.authorization
    key = header.token if header and header.type == "bearer" else None
    if not key or (found := app().publishing.keys.find(key)) is None:
        cause = "This key belongs to no workflow." if key else "Send the workflow's key as `Authorization: Bearer KEY`."
        raise Unauthorized(cause, www_authenticate=WWWAuthenticate("bearer"))
    if rate_limited:
        limit_rate(found[0])
    return found[1]


def limit_rate(caller: str) -> None:
    limit = app().settings.calls_a_minute
    web().call_limiter.hit({caller: limit}, f"The limit is {limit} calls a minute. Try again in {{wait}} s.")


def start_run(workflow_id: str, inputs: RunInputs, source: str, idempotency_key: str | None = None) -> StoredRun:
    """Stores a run, or returns the one that an earlier request with the same Idempotency-Key stored."""
    key = request.headers.get("Idempotency-Key") or idempotency_key
    return app().publishing.live.start_run(workflow_id, inputs, (source, key) if key else None, TRIGGERS[source])


def json_response(value: Json, status: int = 200) -> Response:
    """Flask's `jsonify` is not used because it sorts keys, which would reorder a table's columns."""
    return Response(json.dumps(value) + "\n", status, mimetype="application/json")


def event_stream(batches: Iterable[list[JsonObject]]) -> Response:
    """Sends server-sent events. An empty batch sends a ping if the stream has been quiet."""

    def lines() -> Iterator[str]:
        last = monotonic()
        for events in batches:
            if events or monotonic() - last >= PING_SECONDS:
                yield "".join(f"data: {json.dumps(event)}\n\n" for event in events) or "event: ping\n\n"
                last = monotonic()

    return Response(lines(), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})


def hide_marks(response: Response) -> Response:
    """Masks the marks of secrets, whose names would tell an outsider what Sayflow is connected to."""
    if request.path.startswith(f"{PREFIX}/"):
        hide = partial(_mask, secrets=app().secrets)
        if response.is_streamed:
            response.response = map(hide, response.iter_encoded())
        else:
            response.set_data(hide(response.get_data()))
    return response


def without_marks(value: Json) -> Json:
    """Masks a value before it is compressed, as in a workbook, where `hide_marks` cannot see it."""
    data = dumps(value)
    return json.loads(_mask(data, app().secrets)) if MARK.search(data) else value


def _mask(data: bytes, secrets: Secrets) -> bytes:
    """Text that only looks like a mark, such as `[secret santa]`, is left alone."""

    def replacement(found: re.Match[bytes]) -> bytes:
        name = found[1].decode()
        return HIDDEN if name.startswith(INTERNAL_SECRET_PREFIXES) or secrets.has(name) else found[0]

    return MARK.sub(replacement, data)
