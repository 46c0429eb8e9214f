"""The two ways in which a run meets the outside: for real, or as a test."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, Protocol, TypeAlias, TypedDict

from builder.engine.faults import StepError
from builder.engine.outside.guard import Guard
from builder.engine.outside.messages import Request, json_or_null, meaning, whole
from builder.engine.outside.signing import is_declined, signed
from builder.resources.connections import Connections, ResolvedConnection
from builder.resources.redaction import Redactor
from contract.errors import Unavailable
from contract.files import NAME, TEXT
from contract.runs import Source
from contract.shape import Json
from contract.workflow.base import Binding
from contract.workflow.examples import Call, Reply

if TYPE_CHECKING:
    from builder.engine.outside.client import Client

Reads: TypeAlias = dict[str, Reply]
"""Real replies to GET, kept so that a search through many workflows asks only once."""


class Exchange(TypedDict):
    """What a step asked of the outside, kept with its row."""

    key: str
    call: NotRequired[Call]
    reply: NotRequired[Json]  # a model's, as an example pins it
    doubt: NotRequired[str]  # why no model answered
    plan: NotRequired[Json]  # an agent's


class Answer(NamedTuple):
    source: Source
    reply: Reply | None  # none when a read could not be made, and nothing can stand in for it
    declined: bool = False  # its body says that the request failed


class Access(Protocol):
    makes_writes: bool

    def send(self, request: Request, *, writes: bool) -> Answer: ...

    def open(self, binding: Binding, *, writes: bool) -> ResolvedConnection[Any] | None:
        """None if the step is to be simulated."""


class RealAccess:
    makes_writes = True

    def __init__(self, guard: Guard, connections: Connections) -> None:
        self._guard, self.connections = guard, connections

    def send(self, request: Request, *, writes: bool, reads: Reads | None = None) -> Answer:
        if not request.connection:
            return Answer("real", self.read(request, reads))
        opened = self.open(Binding("http", request.connection), writes=writes)
        redact = opened.redactor()
        try:
            reply = self.read(signed(request, opened), reads)
        except StepError as error:
            error.fault = redact.for_errors(error.fault)
            error.args = (error.fault.message,)
            raise error from None
        reply = redacted(reply, redact)
        return Answer("real", reply, is_declined(opened.settings, reply))

    def open(self, binding: Binding, *, writes: bool) -> ResolvedConnection[Any]:
        try:
            return self.connections.open(binding)
        except Unavailable as error:
            raise StepError("unavailable", str(error), field="connection") from error

    def read(self, request: Request, reads: Reads | None) -> Reply:
        if reads is None or request.method != "GET":
            return self._client.send(request)
        key = repr((request.url, request.headers, request.body))
        if key not in reads:
            reads[key] = self._client.send(request)
        return reads[key]

    @cached_property
    def _client(self) -> "Client":
        from builder.engine.outside.client import Client  # httpx is slow to import

        return Client(self._guard)


class SimulatedAccess:
    """Sends no write, unless the user has consented. With no real access to go through, it sends nothing at all."""

    def __init__(
        self,
        pinned: Mapping[str, Reply],
        real: RealAccess | None,
        reads: Reads | None = None,
        real_writes: bool = False,
    ) -> None:
        self.makes_writes = real_writes and real is not None
        self._pinned = {_meaning(key): reply for key, reply in pinned.items()}
        self._real = real
        self._reads = reads

    def send(self, request: Request, *, writes: bool) -> Answer:
        if (pinned := self._pinned.get(_meaning(request.key))) is not None:
            return Answer("pinned", whole(pinned))
        if real := self._way(request.connection, writes):
            return real.send(request, writes=writes, reads=self._reads)
        return Answer("simulated", whole(Reply()) if writes else None)

    def open(self, binding: Binding, *, writes: bool) -> ResolvedConnection[Any] | None:
        real = self._way(binding.name, writes)
        return real.open(binding, writes=writes) if real else None

    def _way(self, connection: str, writes: bool) -> RealAccess | None:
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
