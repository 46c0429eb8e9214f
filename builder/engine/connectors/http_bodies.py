"""Encodes a value as the body or the query of an HTTP request."""

import json
import re
from contextlib import suppress
from hashlib import sha256
from mimetypes import guess_type
from urllib.parse import quote, urlencode

from builder.engine.connectors.placeholders import PLACEHOLDER, Placeholders
from builder.engine.errors import StepError
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import bytes_of, need_file, need_object, text_of, wrong_type
from builder.engine.modes import mode_in
from builder.files.sizes import check_value_size
from builder.files.values import as_text, read_json
from contract.errors import BadInput
from contract.files import NAME, is_file
from contract.shape import Json
from contract.workflow.base import Value
from contract.workflow.connector_steps import BodyForm

ANY_BYTES = "application/octet-stream"
TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|(?P<bare>[^\s"',:\[\]{}][^\n",:\[\]{}]*+)""", re.DOTALL)
BARE = "\ufdd2"  # begins a string that was written without quotes
AROUND_BARE = re.compile(rf'([{{:])?\s*"{BARE}[^"]*"\s*(:)?')
NEARLY_JSON = re.compile(r"\s*(```|[\[{])")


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
            return bytes_of(need_file(value)), ANY_BYTES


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
        (name, (item[NAME], bytes_of(item), guess_type(item[NAME])[0] or ANY_BYTES))
        if is_file(item)
        else (name, (None, as_text(item).encode(), None))
        for name, item in _pairs(fields)
    ]
    # The boundary follows from the content, so that each attempt sends the same bytes.
    content_type = f"multipart/form-data; boundary={sha256(json.dumps(fields).encode()).hexdigest()}"
    return httpx.Request("POST", "/", files=parts, headers={"content-type": content_type}).read(), content_type


def render_json(template: str, scope: Scope) -> Json:
    """Renders JSON that is written as a text template. Only the template is repaired, never an inserted value."""
    placeholders, mode = Placeholders(), mode_in(scope)
    written = placeholders.render(template, scope).strip()
    if PLACEHOLDER.fullmatch(written):
        value = placeholders.value(written)
        return _repair(text_of(value)) if _is_text(value) else value

    def inserted(found: re.Match[str]) -> str:
        return mode.json_string(text_of(placeholders.value(found[0])))

    def filled(value: Json) -> Json:
        if isinstance(value, list):
            return [each for item in value for each in items(item)]
        if isinstance(value, dict):
            fields = {text_of(filled(name)): filled(item) for name, item in value.items()}
            if len(fields) < len(value):
                raise StepError("wrong_type", "An inserted name is the same as another in its object.")
            return fields
        if not isinstance(value, str):
            return value
        if value[:1] == BARE:
            return _bare(placeholders.value(value[1:]), mode.repairs_inserted_json)
        return PLACEHOLDER.sub(inserted, value)

    def items(item: Json) -> list[Json]:
        if mode.repairs_inserted_json and isinstance(item, str) and item[:1] == BARE:
            with suppress(ValueError):  # `[{{ ids }}]` may be given `1, 2`
                return list(json.loads(f"[{placeholders.text(item[1:])}]", strict=False))
        return [filled(item)]

    quoted = TOKEN.sub(_quoted, written)
    shape = _repair(quoted)
    if _signature(quoted) != _signature(json.dumps(shape, ensure_ascii=False)):
        raise StepError("wrong_type", "A value is inserted where JSON has no place for one.")
    return filled(shape)


def _quoted(token: re.Match[str]) -> str:
    is_bare = token["bare"] and PLACEHOLDER.search(token[0])
    return json.dumps(BARE + token[0].strip(), ensure_ascii=False) if is_bare else token[0]


def _signature(text: str) -> tuple[int, list[str]]:
    """Returns what a repair must preserve: the number of inserted values, and the role of each unquoted one."""
    return len(PLACEHOLDER.findall(text)), sorted("".join(found) for found in AROUND_BARE.findall(text))


def _is_text(value: Json) -> bool:
    return isinstance(value, str) or is_file(value)


def _bare(value: Json, repair: bool) -> Json:
    """Converts an unquoted value. Text that is valid JSON, as after `tojson`, is parsed; other text is not."""
    if not _is_text(value):
        return json.loads(text_of(value)) if value is not None else None
    text = text_of(value)
    try:
        return read_json(text)
    except BadInput:
        return _repair(text) if repair and NEARLY_JSON.match(text) else text


def _repair(text: str) -> Json:
    from json_repair import repair_json

    try:
        value: Json = json.loads(repair_json(text), strict=False)
    except (ValueError, RecursionError):
        raise wrong_type("JSON", text) from None
    return value
