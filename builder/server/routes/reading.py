"""How a paste or a file is understood. Nothing is stored."""

from typing import Literal

from flask import Blueprint, Response

from builder.files.pasted import read_pasted
from builder.files.text import decode
from builder.files.workflows import load_workflow
from builder.server.exchange import raw_body, reply
from builder.sessions.recordings import load_recording
from builder.sessions.viewing import viewing

routes = Blueprint("reading", __name__, url_prefix="/api/read")

SOURCE = "The file"


@routes.post("/<any(input, expected):role>")
def value(role: Literal["input", "expected"]) -> Response:
    return reply(read_pasted(raw_body(), role))


@routes.post("/workflow")
def workflow() -> Response:
    return reply(load_workflow(decode(raw_body(), SOURCE), SOURCE))


@routes.post("/recording")
def recording() -> Response:
    return reply(viewing(load_recording(decode(raw_body(), SOURCE), SOURCE)))
