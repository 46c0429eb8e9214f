"""The HTTP request node."""

import json
import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from builder.dify.importing.credentials import pairs_in
from builder.dify.importing.draft import Mapped
from builder.dify.importing.reader import Reader
from builder.dify.importing.report import CannotRun
from builder.dify.importing.shape import Count, Failing, Part, Selector, Text
from builder.dify.importing.signing import Authorization, Parts, signed
from builder.dify.importing.values import REFERENCE, Source, spelt, tag
from contract.shape import Json, JsonObject
from contract.workflow.outside_steps import BodyForm, HttpStep

LONGEST_WAIT = 600
FORMS: dict[str, BodyForm] = {"x-www-form-urlencoded": "form", "form-data": "multipart"}
BARE_REFERENCE = re.compile(rf'"(?:[^"\\]|\\.)*+"|{REFERENCE.pattern}', re.DOTALL)
WHOLE = "\0"  # begins a JSON string that stands for a reference outside quotes


class Item(Part):
    key: Text = ""
    type: Text = "text"
    value: Text = ""
    file: Selector = []


class Body(Part):
    type: Text = "none"
    data: Text | list[Item] = []


class Timeout(Part):
    read: Count = 0


def _lines(given: Any) -> Any:
    return "\n".join(f"{key}:{value}" for key, value in given.items()) if isinstance(given, dict) else given or ""


class Request(Failing):
    method: Text = "get"
    url: Text = ""
    headers: Annotated[Text, BeforeValidator(_lines)] = ""
    params: Annotated[Text, BeforeValidator(_lines)] = ""
    authorization: Authorization = Field(default_factory=Authorization)
    body: Body = Field(default_factory=Body)
    timeout: Timeout = Field(default_factory=Timeout)
    ssl_verify: bool = True


def request(reader: Reader) -> Mapped:
    settings = reader.settings(Request)
    parts = Parts(settings.url.strip(), dict(pairs_in(settings.headers)), pairs_in(settings.params))
    if any(REFERENCE.search(name) for name, _ in (*parts.headers.items(), *parts.query)):
        raise CannotRun("The name of a header or parameter comes from a variable.")
    connection = signed(reader, settings.authorization, parts)
    query: dict[str, list[Json]] = {}
    for name, value in parts.query:
        query.setdefault(name, []).append(reader.text(value))
    body, form = _body(reader, settings.body)
    if not settings.ssl_verify:
        reader.remark("The server's certificate is checked, although the file turns that off.")
    if "files" in reader.draft.read.get(reader.node.id, {}):
        reader.remark("A reply is not taken as a file, so `files` is empty.")
    fields = {
        "id": reader.id,
        "connection": connection,
        "method": settings.method.upper(),
        "url": _url(reader, parts.url),
        "query": {name: values if len(values) > 1 else values[0] for name, values in query.items()},
        "headers": {name: reader.text(value) for name, value in parts.headers.items()},
        "body": body,
        "body_as": form,
        "accept": [] if settings.error_strategy or settings.retry_config.retry_enabled else "any",
        "timeout": min(settings.timeout.read, LONGEST_WAIT) if settings.timeout.read > 0 else LONGEST_WAIT,
    }
    gives = {
        "status_code": reader.own("status", "number"),
        "body": reader.own("text", "string"),
        "headers": reader.own("headers", "object"),
        "files": Source("[]", "array[file]", nullable=False),
    }
    return Mapped([HttpStep.model_validate({**fields, "lenient": reader.lenient})], gives)


def _url(reader: Reader, url: str) -> str:
    """Dify pastes values in, so one may hold several parts of the path. Only a value that begins our URL may."""
    address, mark, query = url.partition("?")
    pieces = REFERENCE.split(address)
    if len(pieces) == 1 or (len(pieces) == 3 and not pieces[0]):
        return reader.text(url)
    parts = []
    for at, piece in enumerate(pieces):
        source = reader.find(piece.split(".")) if at % 2 else None
        if source:
            text = reader.as_text(source, missing=piece)
            parts.append(text if text == source.operand else f"({text})")
        elif piece:
            parts.append(spelt(piece))
    return tag(" ~ ".join(parts)) + mark + reader.text(query)


def _body(reader: Reader, body: Body) -> tuple[Json, BodyForm]:
    items = body.data
    if isinstance(items, str):
        items = (
            [Item(key=key, value=value) for key, value in pairs_in(items)]
            if body.type in FORMS
            else [Item(value=items)]
        )
    if body.type == "none" or not items:
        return None, "json"
    if body.type in FORMS:
        if any(REFERENCE.search(item.key) for item in items):
            raise CannotRun("The name of a field in its body comes from a variable.")
        fields: JsonObject = {
            item.key: reader.value(item.file) if item.type == "file" else reader.text(item.value)
            for item in items
            if item.key
        }
        return fields, FORMS[body.type]
    if body.type == "binary":
        return reader.needed(items[0].file).template, "file"
    if body.type == "json":
        return _json(reader, items[0].value) if items[0].value.strip() else (None, "json")
    return reader.text(items[0].value), "text"


def _json(reader: Reader, text: str) -> tuple[Json, BodyForm]:
    """As a value where it can be, so that a quote in someone's text stays in its string."""

    def quoted(found: re.Match[str]) -> str:
        return json.dumps(WHOLE + found[1]) if found[1] else found[0]

    def filled(value: Json) -> Json:
        if isinstance(value, list):
            return list(map(filled, value))
        if isinstance(value, dict):
            if any(WHOLE in key or REFERENCE.search(key) for key in value):
                raise ValueError("a key comes from a variable")
            return {key: filled(item) for key, item in value.items()}
        if not isinstance(value, str):
            return value
        if value.startswith(WHOLE):
            source = reader.find(value[1:].split("."))
            if not source or source.type in ("", "string") or not source.sure:
                raise ValueError("the pasted text may be JSON itself")
            return source.template
        owners = (reader.draft.layout.nodes.get(path.partition(".")[0]) for path in REFERENCE.findall(value))
        if any(owner and owner.type in ("code", "template-transform") for owner in owners):
            raise ValueError("the pasted text may have been escaped already")
        return reader.text(value)

    try:
        value = json.loads(BARE_REFERENCE.sub(quoted, text), strict=False, parse_constant=int)
        return filled(value), "json"
    except (ValueError, RecursionError):
        return reader.text(text), "json_text"
