"""The two ways in which a run meets the outside: for real, or as a test."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, Protocol, TypeAlias, TypedDict
from urllib.parse import quote, unquote, urlencode, urlsplit

from builder.engine.connectors.address_guard import AddressGuard
from builder.engine.connectors.http_messages import HttpRequest, complete_reply, json_or_null, meaning, validate_url
from builder.engine.errors import StepError
from builder.resources.connections import Connections, ResolvedConnection
from builder.resources.redaction import Redactor
from contract.connections import KEY_PLACE, HttpConnection
from contract.errors import Unavailable
from contract.files import NAME, TEXT
from contract.runs import Source
from contract.shape import Json
from contract.workflow.base import Binding
from contract.workflow.examples import Call, Reply

if TYPE_CHECKING:
    from builder.engine.connectors.http_client import HttpClient

ReadCache: TypeAlias = dict[str, Reply]
"""Real replies to GET, kept so that a search through many workflows asks only once."""


class Exchange(TypedDict):
    """What a step asked of the outside, kept with its row."""

    key: str
    call: NotRequired[Call]
    reply: NotRequired[Json]  # a model's, as an example pins it
    doubt: NotRequired[str]  # why no model answered
    plan: NotRequired[Json]  # an agent's


class GatewayResponse(NamedTuple):
    source: Source
    reply: Reply | None  # none when a read could not be made, and nothing can stand in for it
    declined: bool = False  # its body says that the request failed


class Gateway(Protocol):
    makes_writes: bool

    def send(self, request: HttpRequest, *, writes: bool) -> GatewayResponse: ...

    def open(self, binding: Binding, *, writes: bool) -> ResolvedConnection[Any] | None:
        """None if the step is to be simulated."""


class LiveGateway:
    makes_writes = True

    def __init__(self, guard: AddressGuard, connections: Connections) -> None:
        self._guard, self.connections = guard, connections

    def send(self, request: HttpRequest, *, writes: bool, reads: ReadCache | None = None) -> GatewayResponse:
        if not request.connection:
            return GatewayResponse("real", self.read(request, reads))
        opened = self.open(Binding("http", request.connection), writes=writes)
        redact = opened.redactor()
        try:
            reply = self.read(signed(request, opened), reads)
        except StepError as error:
            error.fault = redact.for_errors(error.fault)
            error.args = (error.fault.message,)
            raise error from None
        reply = redacted(reply, redact)
        return GatewayResponse("real", reply, is_declined(opened.settings, reply))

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
    """Sends no write, unless the user has consented. With no real access to go through, it sends nothing at all."""

    def __init__(
        self,
        pinned: Mapping[str, Reply],
        real: LiveGateway | None,
        reads: ReadCache | None = None,
        real_writes: bool = False,
    ) -> None:
        self.makes_writes = real_writes and real is not None
        self._pinned = {_meaning(key): reply for key, reply in pinned.items()}
        self._real = real
        self._reads = reads

    def send(self, request: HttpRequest, *, writes: bool) -> GatewayResponse:
        if (pinned := self._pinned.get(_meaning(request.key))) is not None:
            return GatewayResponse("pinned", complete_reply(pinned))
        if real := self._way(request.connection, writes):
            return real.send(request, writes=writes, reads=self._reads)
        return GatewayResponse("simulated", complete_reply(Reply()) if writes else None)

    def open(self, binding: Binding, *, writes: bool) -> ResolvedConnection[Any] | None:
        real = self._way(binding.name, writes)
        return real.open(binding, writes=writes) if real else None

    def _way(self, connection: str, writes: bool) -> LiveGateway | None:
        """A read from a connection that is yet to be made leaves the result unknown, and fails nothing."""
        if writes:
            return self._real if self.makes_writes else None
        return self._real if self._real and (not connection or self._real.connections.has(connection)) else None


def redacted(reply: Reply, redact: Redactor) -> Reply:
    clean = (redact.for_errors if reply["status"] in (401, 403, 407) else redact)(reply)
    if clean.get("json") != reply.get("json") and json_or_null(clean.get("text", "")) != clean["json"]:
        clean["text"] = json.dumps(clean["json"], ensure_ascii=False)  # it was escaped in an unusual way
        if "file" in clean:
            clean["file"] = {NAME: clean["file"][NAME], TEXT: clean["text"]}
    return clean


def _meaning(key: str) -> object:
    method, _, url = key.strip().partition(" ")
    return method.upper(), meaning(url)


def signed(request: HttpRequest, opened: ResolvedConnection[HttpConnection]) -> HttpRequest:
    settings, key = opened.settings, opened.secret
    base = validate_url(settings.address().replace(KEY_PLACE, quote(key, safe=":/"))).rstrip("/")
    # A lone / is the base itself, which for a webhook is the whole address.
    url = validate_url(base + re.sub(r"^/(?=\?|$)", "", request.url) if request.url[:1] in ("/", "") else request.url)
    if urlsplit(url)[:2] != urlsplit(base)[:2]:
        message = (
            f"The connection {opened.name} is for {urlsplit(base).netloc}, so its key is not sent to another host."
        )
        raise StepError("refused_host", message, field="url")
    headers = {name.lower(): value for name, value in settings.headers.items()} | request.headers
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
    return replace(request, url=url, headers=headers, home="" if settings.guarded else base, credential=key)


def is_declined(settings: HttpConnection, reply: Reply) -> bool:
    """Some services answer 200 to a request that failed, and say so in the body."""
    body = reply["json"]
    return bool(settings.ok_field) and isinstance(body, dict) and body.get(settings.ok_field) is False
