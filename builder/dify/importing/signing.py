"""Moves a request's key to a connection, which alone can send it."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from pydantic import Field

from builder.dify.importing.reader import Reader
from builder.dify.importing.shape import Part, Text
from builder.dify.importing.values import REFERENCE
from contract.connections import HttpConnection
from contract.keys import MARK

KEYED = re.compile(rf"(?:([\w.-]+) +)?{MARK.pattern}")
KEY_IN_URL = re.compile(rf"(?<=[?&])([\w.-]+)=({MARK.pattern})(?:&|$)")


class KeySettings(Part):
    type: Text = "bearer"
    api_key: Text = ""
    header: Text = ""


class Authorization(Part):
    type: Text = "no-auth"
    config: KeySettings = Field(default_factory=KeySettings)


@dataclass
class Parts:
    """Of a request, as Dify's texts."""

    url: str
    headers: dict[str, str]
    query: list[tuple[str, str]]


def signed(reader: Reader, authorization: Authorization, parts: Parts) -> str:
    """Takes the key out of the parts, and names its connection. With no fixed host, the key's mark stays in them."""
    draft = reader.draft

    def marked(text: str, every: bool = False) -> str:
        """With each secret environment variable, or every one, written out."""

        def written(found: re.Match[str]) -> str:
            owner, _, name = found[1].partition(".")
            source = draft.globals["env"].get(name) if owner == "env" else None
            value = draft.variables[source.expression.removeprefix("vars.")] if source else None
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
        return draft.credentials.connect(urlsplit(origin[0]).hostname or "", connection, secret)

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
