"""Serves stored large values, and parses pasted text and uploaded files."""

from io import BytesIO
from typing import Literal, cast

from flask import Blueprint, Response, request, send_file

from builder.files.contents import csv_file, xlsx_file
from builder.files.pasted import read_pasted, read_upload
from builder.files.previews import preview
from builder.files.text import decode
from builder.resources.legacy_keys import hide_legacy_keys
from builder.server.helpers import app, body, bool_arg, int_arg, raw_body, reply
from builder.server.security import user
from builder.sessions.recording_frames import open_recording
from builder.sessions.recordings import load_recording
from builder.store import blobs, values
from builder.store.packing import dumps
from builder.workflow_loader import open_text
from contract.api import ParsedValue, Rows
from contract.errors import BadInput
from contract.files import NAME, file_bytes, file_value, is_file
from contract.shape import Json, JsonObject

routes = Blueprint("values", __name__, url_prefix="/api")

SOURCE = "The file"


@routes.get("/values/<value_id>", role="viewer")
def get_value(value_id: str) -> Response:
    return Response(dumps(_read(value_id, int_arg("first"))), mimetype="application/json")


@routes.get("/values/<value_id>/<any(file, csv, xlsx):form>", role="viewer")
def download_value(value_id: str, form: Literal["file", "csv", "xlsx"]) -> Response:
    return as_download(_read(value_id), request.args.get("name") or "value", form)


def as_download(value: Json, name: str, form: Literal["file", "csv", "xlsx"]) -> Response:
    if form != "file":
        if not (isinstance(value, list) and all(isinstance(row, dict) for row in value)):
            raise BadInput("Only a list of rows can be a table. Download this value as JSON.")
        value = (csv_file if form == "csv" else xlsx_file)(f"{name}.{form}", cast(list[JsonObject], value))
    if is_file(value):
        name, data = value[NAME], file_bytes(value)
    else:
        name, data = (f"{name}.txt", value.encode()) if isinstance(value, str) else (f"{name}.json", dumps(value))
    name = "".join(filter(str.isprintable, name))
    return send_file(BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name)


def _read(value_id: str, first: int = 0) -> Json:
    with app().db.read() as connection:
        value = values.read(connection, value_id, first)
        is_of_a_session = blobs.is_of_a_session(connection, value_id)
    return hide_legacy_keys(value, app().secrets) if is_of_a_session else value


@routes.post("/read/<any(input, expected):role>", role="builder")
def read_value(role: Literal["input", "expected"]) -> Response:
    name = request.args.get("name")
    return reply(read_upload(raw_body(), name, role) if name else read_pasted(raw_body(), role))


@routes.post("/read/preview", role="viewer")
def preview_file() -> Response:
    return reply(preview(cast(dict[str, str], file_value(request.args.get("name") or SOURCE, raw_body()))))


@routes.post("/read/rows", role="viewer")
def rows_as_file() -> Response:
    """Returns the rows as an XLSX file, or with `csv` as a CSV file, for the page to download."""
    rows = body(Rows).rows
    file = csv_file("rows.csv", rows) if bool_arg("csv") else xlsx_file("rows.xlsx", rows)
    return reply(ParsedValue(read_as="file", value=file, text=""))


@routes.post("/read/workflow", role="builder")
def read_workflow() -> Response:
    """Moves the file's keys into connections and secrets only for an admin, since only an admin may add those."""
    store = (lambda: app().connections) if user().role == "admin" else None
    return reply(open_text(decode(raw_body(), SOURCE), SOURCE, store))


@routes.post("/read/recording", role="builder")
def read_recording() -> Response:
    return reply(open_recording(load_recording(decode(raw_body(), SOURCE), SOURCE)))
