"""Encodes a value as the body or the query of an HTTP request."""

import json
from hashlib import sha256
from mimetypes import guess_type
from urllib.parse import quote, urlencode

from builder.engine.connectors.json_text import render_json
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import need_object, wrong_type
from builder.files.sizes import check_value_size
from builder.files.values import as_text
from contract.files import NAME, file_bytes, is_file
from contract.shape import Json
from contract.workflow.base import Value
from contract.workflow.outside_steps import BodyForm

ANY_BYTES = "application/octet-stream"


def encode_body(body: Value, form: BodyForm, scope: Scope) -> tuple[bytes, str]:
    """Returns the bytes and their content type."""
    value = render_json(body, scope) if form == "json_text" and isinstance(body, str) else evaluate(body, scope)
    check_value_size(value)
    match form:
        case "json" | "json_text":
            return json.dumps(value, ensure_ascii=False).encode(), "application/json"
        case "form":
            return encode_query(value).encode(), "application/x-www-form-urlencoded"
        case "text":
            return as_text(value).encode(), "text/plain; charset=utf-8"
        case "multipart":
            return _multipart(value)
        case "file":
            if not is_file(value):
                raise wrong_type("a file", value)
            return file_bytes(value), ANY_BYTES


def encode_query(fields: Json) -> str:
    return urlencode([(name, as_text(item)) for name, item in _pairs(fields)], quote_via=quote)


def _pairs(fields: Json) -> list[tuple[str, Json]]:
    """A list repeats its name, and a null is left out."""
    return [
        (name, item)
        for name, value in need_object(fields).items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None
    ]


def _multipart(fields: Json) -> tuple[bytes, str]:
    import httpx

    parts = [
        (name, (item[NAME], file_bytes(item), guess_type(item[NAME])[0] or ANY_BYTES))
        if is_file(item)
        else (name, (None, as_text(item).encode(), None))
        for name, item in _pairs(fields)
    ]
    # The boundary follows from the content, so that each attempt sends the same bytes.
    content_type = f"multipart/form-data; boundary={sha256(json.dumps(fields).encode()).hexdigest()}"
    return httpx.Request("POST", "/", files=parts, headers={"content-type": content_type}).read(), content_type
