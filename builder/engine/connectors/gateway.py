"""Sends a step's requests and opens its connections, either for real or simulated for a test."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, Protocol, TypeAlias, TypedDict
from urllib.parse import quote, unquote, urlencode, urlsplit

from builder.engine.connectors.address_guard import AddressGuard
from builder.engine.connectors.http_messages import (
    HttpRequest,
    complete_reply,
    json_or_null,
    normalize_url,
    validate_url,
)
from builder.engine.errors import StepError
from builder.files.notes import note
from builder.resources.connections import Connections, ResolvedConnection
from builder.resources.redaction import Redactor
from contract.connections import KEY_PLACE, HttpConnection
from contract.errors import Unavailable
from contract.files import BYTES, NAME, TEXT
from contract.runs import Source
from contract.shape import Json
from contract.workflow.base import Binding
from contract.workflow.examples import Call, Reply

if TYPE_CHECKING:
    from builder.engine.connectors.http_client import HttpClient

ReadCache: TypeAlias = dict[str, Reply]
"""Caches real replies to GET, so that testing many candidate workflows sends each request once."""


class Exchange(TypedDict):
    """A step's request to an external system or a model, which is stored with its row."""

    key: str
    call: NotRequired[Call]
    reply: NotRequired[Json]  # in the form in which an example pins it
    doubt: NotRequired[str]  # why no model answered
    preview: NotRequired[Json]  # a mail that was not sent, or may not have been
    plan: NotRequired[Json]  # an agent's plan


class GatewayResponse(NamedTuple):
    source: Source
    reply: Reply | None  # None if a read was neither sent nor pinned
    declined: bool = False  # its body says that the request failed


class Gateway(Protocol):
    makes_writes: bool

    def send(self, request: HttpRequest, *, writes: bool) -> GatewayResponse: ...

    def open(self, binding: Binding, *, writes: bool) -> ResolvedConnection[Any] | None:
        """Returns None if the step must be simulated."""


class LiveGateway:
    makes_writes = True

    def __init__(self, guard: AddressGuard, connections: Connections) -> None:
        self._guard, self.connections = guard, connections

    def send(self, request: HttpRequest, *, writes: bool, reads: ReadCache | None = None) -> GatewayResponse:
        request = replace(request, only_reads=not writes)
        if not request.connection:
            return GatewayResponse("real", self.read(request, reads))
        opened = self.open(Binding("http", request.connection), writes=writes)
        redact = opened.redactor()
        try:
            reply = self.read(authenticate(request, opened), reads)
        except StepError as error:
            error.fault = redact.for_errors(error.fault)
            error.args = (error.fault.message,)
            raise error from None
        reply = redact_reply(reply, redact)
        return GatewayResponse("real", reply, reports_failure(opened.settings, reply))

    def open(self, binding: Binding, *, writes: bool) -> ResolvedConnection[Any]:
        try:
            return self.connections.open(binding)
        except Unavailable as error:
            raise StepError("unavailable", str(error), field="connection") from error

    def read(self, request: HttpRequest, reads: ReadCache | None) -> Reply:
        if reads is None or request.method != "GET":
            return self._client.send(request)
        key = repr((request.url, request.headers, request.body))
        if key not in reads:
            reads[key] = self._client.send(request)
        return reads[key]

    @cached_property
    def _client(self) -> "HttpClient":
        from builder.engine.connectors.http_client import HttpClient  # httpx is slow to import

        return HttpClient(self._guard)


class SimulatedGateway:
    """Sends no write unless the user has consented. Without a live gateway, it sends nothing at all."""

    def __init__(
        self,
        pinned: Mapping[str, Reply],
        live: LiveGateway | None,
        reads: ReadCache | None = None,
        real_writes: bool = False,
    ) -> None:
        self.makes_writes = real_writes and live is not None
        self._pinned = {_normalize_key(key): reply for key, reply in pinned.items()}
        self._live = live
        self._reads = reads

    def send(self, request: HttpRequest, *, writes: bool) -> GatewayResponse:
        if (pinned := self._pinned.get(_normalize_key(request.key))) is not None:
            return GatewayResponse("pinned", complete_reply(pinned))
        if live := self._live_gateway(request.connection, writes):
            return live.send(request, writes=writes, reads=self._reads)
        return GatewayResponse("simulated", complete_reply(Reply()) if writes else None)

    def open(self, binding: Binding, *, writes: bool) -> ResolvedConnection[Any] | None:
        live = self._live_gateway(binding.name, writes)
        return live.open(binding, writes=writes) if live else None

    def _live_gateway(self, connection: str, writes: bool) -> LiveGateway | None:
        """Returns None to simulate. A read from a connection that does not exist yet is simulated too."""
        if writes:
            return self._live if self.makes_writes else None
        return self._live if self._live and (not connection or self._live.connections.has(connection)) else None


def redact_reply(reply: Reply, redact: Redactor) -> Reply:
    clean = (redact.for_errors if reply["status"] in (401, 403, 407) else redact)(reply)
    if clean.get("json") != reply.get("json") and json_or_null(clean.get("text", "")) != clean["json"]:
        clean["text"] = json.dumps(clean["json"], ensure_ascii=False)  # it was escaped in an unusual way
        if "file" in clean:
            clean["file"] = {NAME: clean["file"][NAME], TEXT: clean["text"]}
    data = b64decode(str(clean.get("file", {}).get(BYTES, ""))).replace(b"\0", b"").decode("latin-1")
    if redact(data) != data:  # a mark would damage a binary file
        note("The reply's file was left out, because it holds a secret of this request.")
        del clean["file"]
    return clean


def _normalize_key(key: str) -> object:
    method, _, url = key.strip().partition(" ")
    return method.upper(), normalize_url(url)


def authenticate(request: HttpRequest, opened: ResolvedConnection[HttpConnection]) -> HttpRequest:
    """Resolves a request against its connection's base URL, and adds the connection's credentials."""
    settings, key = opened.settings, opened.secret
    base = validate_url(settings.address().replace(KEY_PLACE, quote(key, safe=":/"))).rstrip("/")
    # A lone / is the base itself, which for a webhook is the whole address.
    url = validate_url(base + re.sub(r"^/(?=\?|$)", "", request.url) if request.url[:1] in ("/", "") else request.url)
    if urlsplit(url)[:2] != urlsplit(base)[:2]:
        message = (
            f"The connection {opened.name} is for {urlsplit(base).netloc}, so its key is not sent to another host."
        )
        raise StepError("refused_host", message, field="url")
    standing = {name.lower(): value for name, value in settings.headers.items()}
    headers = standing | request.headers
    if not request.has_own_type and _can_label(standing.get("content-type", ""), headers.get("content-type", "")):
        headers["content-type"] = standing["content-type"]
    headers.pop("host", None)  # on a shared server, it would hand the key to another site
    if settings.auth == "bearer":
        headers["authorization"] = f"Bearer {key}"
    elif settings.auth == "basic":
        pair = f"{settings.user}:{key}" if settings.user else f"{key}:"
        headers["authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
    elif settings.auth == "header":
        headers[settings.key_name.lower()] = f"{settings.key_prefix} {key}".lstrip()
    elif settings.auth == "query":
        # A link to the next page comes with the key's mark, and the service may read only the first of the two.
        address, _, query = url.partition("?")
        own = [pair for pair in query.split("&") if pair and unquote(pair.partition("=")[0]) != settings.key_name]
        url = f"{address}?{'&'.join([*own, urlencode({settings.key_name: key})])}"
    return replace(request, url=url, headers=headers, base_url="" if settings.guarded else base, credential=key)


def _can_label(label: str, body_type: str) -> bool:
    """Whether a connection's Content-Type can be true of a body. It is not of a form or an upload."""
    return "json" in label if body_type == "application/json" else bool(label) and body_type.startswith("text/")


def reports_failure(settings: HttpConnection, reply: Reply) -> bool:
    """Some services answer 200 to a failed request, and report the failure in the body."""
    body = reply["json"]
    return bool(settings.ok_field) and isinstance(body, dict) and body.get(settings.ok_field) is False
