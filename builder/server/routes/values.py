"""The large values that summaries stand for."""

from io import BytesIO
from typing import Literal, cast

from flask import Blueprint, Response, request, send_file

from builder.files.contents import csv_file, xlsx_file
from builder.resources.legacy_keys import hide_legacy_keys
from builder.server.exchange import app, number
from builder.store import blobs, values
from builder.store.packing import dumps
from contract.errors import BadInput
from contract.files import NAME, file_bytes, is_file
from contract.shape import Json, JsonObject

routes = Blueprint("values", __name__, url_prefix="/api/values")


@routes.get("/<value_id>")
def value(value_id: str) -> Response:
    return Response(dumps(_read(value_id, number("first"))), mimetype="application/json")


@routes.get("/<value_id>/<any(file, csv, xlsx):form>")
def download(value_id: str, form: Literal["file", "csv", "xlsx"]) -> Response:
    return as_download(_read(value_id), request.args.get("name") or "value", form)


def as_download(held: Json, name: str, form: Literal["file", "csv", "xlsx"]) -> Response:
    if form != "file":
        if not (isinstance(held, list) and all(isinstance(row, dict) for row in held)):
            raise BadInput("Only a list of rows can be a table. Download this value as JSON.")
        held = (csv_file if form == "csv" else xlsx_file)(f"{name}.{form}", cast(list[JsonObject], held))
    if is_file(held):
        name, data = held[NAME], file_bytes(held)
    else:
        name, data = (f"{name}.txt", held.encode()) if isinstance(held, str) else (f"{name}.json", dumps(held))
    name = "".join(filter(str.isprintable, name))
    return send_file(BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name)


def _read(value_id: str, first: int = 0) -> Json:
    with app().db.read() as connection:
        held = values.read(connection, value_id, first)
        is_of_a_session = blobs.is_of_a_session(connection, value_id)
    return hide_legacy_keys(held, app().secrets) if is_of_a_session else held
