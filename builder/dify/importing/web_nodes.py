"""Imports the HTTP request node, and moves its key to a connection."""

import json
import re
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field

from builder.dify.importing.context import MappedNode, NodeReader
from builder.dify.importing.credentials import pairs_in
from builder.dify.importing.expressions import REFERENCE, ValueExpression, tag, to_literal
from builder.dify.importing.graph import CannotRun
from builder.dify.importing.schema import Count, DifySchema, ErrorHandling, Selector, Text
from contract.connections import HttpConnection
from contract.key_detection import MARK
from contract.shape import Json, JsonObject
from contract.workflow.connector_steps import BodyForm, HttpStep

KEYED = re.compile(rf"(?:([\w.-]+) +)?{MARK.pattern}")
KEY_IN_URL = re.compile(rf"(?<=[?&])([\w.-]+)=({MARK.pattern})(?:&|$)")
LONGEST_WAIT = 600
FORMS: dict[str, BodyForm] = {"x-www-form-urlencoded": "form", "form-data": "multipart"}
BARE_REFERENCE = re.compile(rf'"(?:[^"\\]|\\.)*+"|{REFERENCE.pattern}', re.DOTALL)
WHOLE = "\0"  # begins a JSON string that stands for a reference outside quotes


class KeySettings(DifySchema):
    type: Text = "bearer"
    api_key: Text = ""
    header: Text = ""


class Authorization(DifySchema):
    type: Text = "no-auth"
    config: KeySettings = Field(default_factory=KeySettings)


@dataclass
class RequestParts:
    """Holds the URL, headers and query of a request, as Dify's texts."""

    url: str
    headers: dict[str, str]
    query: list[tuple[str, str]]


def move_key_to_connection(reader: NodeReader, authorization: Authorization, parts: RequestParts) -> str:
    """Moves the key from `parts` to a connection, and returns its name. Without a fixed host, its marker stays."""
    state = reader.state

    def marked(text: str, every: bool = False) -> str:
        """Writes out the secret environment variables in a text, or all of them if `every` is set."""

        def written(found: re.Match[str]) -> str:
            owner, _, name = found[1].partition(".")
            source = state.globals["env"].get(name) if owner == "env" else None
            value = state.variables[source.expression.removeprefix("vars.")] if source else None
            return value if isinstance(value, str) and (every or MARK.search(value)) else found[0]

        return REFERENCE.sub(written, text)

    key, header = authorization.config, authorization.config.header or "Authorization"
    if authorization.type == "api-key":
        prefix = {"bearer": "Bearer ", "basic": "Basic "}.get(key.type, "")
        parts.headers = {name: value for name, value in parts.headers.items() if name.lower() != header.lower()}
        parts.headers[header] = prefix + key.api_key
        if key.type == "basic" and not MARK.search(marked(key.api_key)):
            reader.remark("Its key for basic authorization is sent as it comes, so it must be in base64 already.")
    parts.url = marked(parts.url)
    parts.headers = {name: marked(value) for name, value in parts.headers.items()}
    parts.query = [(name, marked(value)) for name, value in parts.query]
    url = marked(parts.url, every=True)
    origin = re.match(r"https?://[\w.:-]+(?=[/?]|$)", url)
    if not origin:
        return ""

    def connect(secret: str, **settings: str) -> str:
        connection = HttpConnection.model_validate({"base_url": origin[0], "guarded": True, **settings})
        parts.url = url.removeprefix(origin[0]) or "/"
        return state.credentials.connect(urlsplit(origin[0]).hostname or "", connection, secret)

    for name, value in parts.headers.items():
        if found := KEYED.fullmatch(value):
            del parts.headers[name]
            if (name.lower(), found[1]) == ("authorization", "Bearer"):
                return connect(found[2], auth="bearer")
            return connect(found[2], auth="header", key_name=name, key_prefix=found[1] or "")
    for name, value in parts.query:
        if found := MARK.fullmatch(value):
            parts.query.remove((name, value))
            return connect(found[1], auth="query", key_name=name)
    if found := KEY_IN_URL.search(url):
        url = url.replace(found[0], "").rstrip("?&")
        return connect(found[3], auth="query", key_name=found[1])
    return ""


class BodyItem(DifySchema):
    key: Text = ""
    type: Text = "text"
    value: Text = ""
    file: Selector = []


class HttpBody(DifySchema):
    type: Text = "none"
    data: Text | list[BodyItem] = []


class HttpTimeout(DifySchema):
    read: Count = 0


def _lines(given: Any) -> Any:
    return "\n".join(f"{key}:{value}" for key, value in given.items()) if isinstance(given, dict) else given or ""


class HttpRequestNode(ErrorHandling):
    method: Text = "get"
    url: Text = ""
    headers: Annotated[Text, BeforeValidator(_lines)] = ""
    params: Annotated[Text, BeforeValidator(_lines)] = ""
    authorization: Authorization = Field(default_factory=Authorization)
    body: HttpBody = Field(default_factory=HttpBody)
    timeout: HttpTimeout = Field(default_factory=HttpTimeout)
    ssl_verify: bool = True


def request(reader: NodeReader) -> MappedNode:
    settings = reader.settings(HttpRequestNode)
    parts = RequestParts(settings.url.strip(), dict(pairs_in(settings.headers)), pairs_in(settings.params))
    if any(REFERENCE.search(name) for name, _ in (*parts.headers.items(), *parts.query)):
        raise CannotRun("The name of a header or parameter comes from a variable.")
    connection = move_key_to_connection(reader, settings.authorization, parts)
    query: dict[str, list[Json]] = {}
    for name, value in parts.query:
        query.setdefault(name, []).append(reader.text(value))
    body, form = _body(reader, settings.body)
    if not settings.ssl_verify:
        reader.remark("The server's certificate is checked, although the file turns that off.")
    if "files" in reader.state.read.get(reader.node.id, {}):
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
    outputs = {
        "status_code": reader.own("status", "number"),
        "body": reader.own("text", "string"),
        "headers": reader.own("headers", "object"),
        "files": ValueExpression("[]", "array[file]", nullable=False),
    }
    return MappedNode([HttpStep.model_validate({**fields, "lenient": reader.lenient})], outputs)


def _url(reader: NodeReader, url: str) -> str:
    """Converts a URL. Dify inserts values unencoded, as we do only at the start, so the path becomes one expression."""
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
            parts.append(to_literal(piece))
    return tag(" ~ ".join(parts)) + mark + reader.text(query)


def _body(reader: NodeReader, body: HttpBody) -> tuple[Json, BodyForm]:
    items = body.data
    if isinstance(items, str):
        items = (
            [BodyItem(key=key, value=value) for key, value in pairs_in(items)]
            if body.type in FORMS
            else [BodyItem(value=items)]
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


def _json(reader: NodeReader, text: str) -> tuple[Json, BodyForm]:
    """Converts a JSON body to a value where possible, so that a quote in inserted text stays inside its string."""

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
        owners = (reader.state.graph.nodes.get(path.partition(".")[0]) for path in REFERENCE.findall(value))
        if any(owner and owner.type in ("code", "template-transform") for owner in owners):
            raise ValueError("the pasted text may have been escaped already")
        return reader.text(value)

    try:
        value = json.loads(BARE_REFERENCE.sub(quoted, text), strict=False, parse_constant=int)
        return filled(value), "json"
    except (ValueError, RecursionError):
        return reader.text(text), "json_text"
