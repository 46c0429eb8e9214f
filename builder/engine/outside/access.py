"""The two ways in which a run meets the outside: for real, or as a test."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, NotRequired, Protocol, TypeAlias, TypedDict

from builder.engine.outside.guard import Guard
from builder.engine.outside.messages import Request, meaning, whole
from contract.runs import Source
from contract.shape import Json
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


class Access(Protocol):
    makes_writes: bool

    def send(self, request: Request, *, writes: bool) -> Answer: ...


class RealAccess:
    makes_writes = True

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def send(self, request: Request, *, writes: bool) -> Answer:
        return Answer("real", self._client.send(request))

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
        if writes and self.makes_writes and self._real:
            return self._real.send(request, writes=True)
        if writes:
            return Answer("simulated", whole(Reply()))
        return Answer("real", self._real.read(request, self._reads)) if self._real else Answer("simulated", None)


def _meaning(key: str) -> object:
    method, _, url = key.strip().partition(" ")
    return method.upper(), meaning(url)
