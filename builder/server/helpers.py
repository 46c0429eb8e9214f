"""Helps routes to read the current request and to build responses."""

import json
from io import BytesIO
from typing import TypeVar, cast

from flask import Response, current_app, g, request, send_file
from pydantic import BaseModel
from werkzeug.exceptions import RequestEntityTooLarge

from builder.app import App
from builder.files.text import decode
from builder.files.values import read_json
from builder.resources.legacy_keys import hide_legacy_keys
from builder.server.application import WebApp
from contract import limits
from contract.api import RunList
from contract.errors import BadInput, refusing_invalid
from contract.runs import Run, RunDetail
from contract.shape import replace

Body = TypeVar("Body", bound=BaseModel)

MAX_DIGITS = 18  # more would overflow a database integer
BLUEPRINTS_WITH_WORKFLOWS = ("sessions", "editing", "workflows", "library")


def web() -> WebApp:
    return cast(WebApp, current_app)


def app() -> App:
    return web().sayflow


def base_url() -> str:
    return app().settings.public_url or request.host_url.rstrip("/")


def raw_body() -> bytes:
    data = request.get_data()
    if len(data) > limits.REQUEST_BYTES:
        raise RequestEntityTooLarge
    return data


def text_body(encoding: str = "") -> str:
    """An empty body is read as an empty JSON object."""
    return decode(raw_body() or b"{}", "The request's body", encoding, limit=limits.REQUEST_BYTES)


def body(shape: type[Body]) -> Body:
    """Parses the JSON body. JSON is always Unicode, so no other encoding is tried."""
    with refusing_invalid():
        return shape.model_validate(read_json(text_body(json.detect_encoding(raw_body()))))


def query(shape: type[Body]) -> Body:
    with refusing_invalid():
        return shape.model_validate(request.args.to_dict())


def int_arg(name: str) -> int:
    """Reads a whole number from the query string. The default is 0."""
    text = request.args.get(name, "0")
    if not (text.isascii() and text.isdigit() and len(text) <= MAX_DIGITS):
        raise BadInput(f"`{name}` must be a whole number, 0 or more, not {text[:40]!r}.")
    return int(text)


def bool_arg(name: str, default: bool = False) -> bool:
    text = request.args.get(name, str(default)).lower()
    if text not in ("0", "1", "false", "true"):
        raise BadInput(f"`{name}` must be 1 or 0, not {text[:40]!r}.")
    return text in ("1", "true")


def reply(shape: BaseModel, status: int = 200) -> Response:
    if isinstance(shape, RunList):
        shape = replace(shape, runs=[hide_legacy_keys(run, app().secrets) for run in shape.runs])
    elif request.blueprint in BLUEPRINTS_WITH_WORKFLOWS or ("user" in g and isinstance(shape, Run | RunDetail)):
        shape = hide_legacy_keys(shape, app().secrets)
    return Response(shape.model_dump_json() + "\n", status, mimetype="application/json")


def download(text: str, name: str, mimetype: str) -> Response:
    return send_file(BytesIO(text.encode()), mimetype, as_attachment=True, download_name=name)
