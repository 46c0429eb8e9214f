"""How a paste or a file is understood. Nothing is stored but the keys in a workflow file."""

from typing import Literal

from flask import Blueprint, Response, request

from builder.files.contents import csv_file, xlsx_file
from builder.files.pasted import read_pasted, read_upload
from builder.files.text import decode
from builder.server.exchange import app, body, flag, raw_body, reply
from builder.server.guard import user
from builder.sessions.recordings import load_recording
from builder.sessions.viewing import viewing
from builder.workflow_loader import open_text
from contract.api import Reading, Rows

routes = Blueprint("reading", __name__, url_prefix="/api/read")

SOURCE = "The file"


@routes.post("/<any(input, expected):role>")
def value(role: Literal["input", "expected"]) -> Response:
    name = request.args.get("name")
    return reply(read_upload(raw_body(), name, role) if name else read_pasted(raw_body(), role))


@routes.post("/rows")
def rows() -> Response:
    """The rows as a workbook, or with `csv` as that, for the page to hand over."""
    given = body(Rows).rows
    file = csv_file("rows.csv", given) if flag("csv") else xlsx_file("rows.xlsx", given)
    return reply(Reading(read_as="file", value=file, text=""))


@routes.post("/workflow")
def workflow() -> Response:
    """Only an admin may add a connection or a secret, so only an admin's file does."""
    store = (lambda: app().connections) if user().role == "admin" else None
    return reply(open_text(decode(raw_body(), SOURCE), SOURCE, store))


@routes.post("/recording")
def recording() -> Response:
    return reply(viewing(load_recording(decode(raw_body(), SOURCE), SOURCE)))
