"""A provider that replays a script, for tests.

    provider = ScriptedProvider(
        calls(("fetch", {"url": "http://example.test"})),   # first turn: a tool call
        {"total": 3},                                       # second: this, as JSON
        says("Half a sent", stop="length"),
        ProviderError("is overloaded.", transient=True),      # raised
        lambda request: request.text.upper(),               # any of these, made from the request
    )
    converse(Model(provider), request)
    assert "Ada" in provider.requests[0].text

A turn is a text, a JSON object, an exception, a function of the request, or a list of events. In a list, an
exception is raised at that point and `HANG` waits until the stream is cancelled.
"""

import asyncio
import json
import threading
from collections.abc import Callable, Sequence
from typing import TypeAlias

from builder.llm.interface import (
    ModelRequest,
    ProviderError,
    StopReason,
    StreamEnd,
    StreamEvent,
    StreamListener,
    StreamStart,
    TextDelta,
    ToolCall,
    Usage,
)
from contract.shape import JsonObject

PIECE = 7
USAGE = Usage(10, 5)


class Hang:
    """Stalls the stream until it is cancelled."""


HANG = Hang()
ScriptItem: TypeAlias = StreamEvent | Exception | Hang
Turn: TypeAlias = "str | JsonObject | Exception | Sequence[ScriptItem] | Callable[[ModelRequest], Turn]"


def says(text: str, stop: StopReason = "end", usage: Usage = USAGE) -> list[StreamEvent]:
    pieces = [TextDelta(text[at : at + PIECE]) for at in range(0, len(text), PIECE)]
    return [StreamStart(), *pieces, StreamEnd(stop, usage)]


def calls(*wanted: tuple[str, JsonObject | str], stop: StopReason = "tools", usage: Usage = USAGE) -> list[StreamEvent]:
    """Scripts a reply of tool calls, each a name and its arguments. String arguments are sent unchanged."""
    made = [
        ToolCall(f"call_{index}", name, arguments if isinstance(arguments, str) else json.dumps(arguments))
        for index, (name, arguments) in enumerate(wanted)
    ]
    return [StreamStart(), *made, StreamEnd(stop, usage)]


def script_items(turn: Turn, request: ModelRequest) -> Sequence[ScriptItem]:
    if callable(turn):
        return script_items(turn(request), request)
    if isinstance(turn, str | dict):
        return says(turn if isinstance(turn, str) else json.dumps(turn))
    return [turn] if isinstance(turn, Exception) else turn


class ScriptedProvider:
    """Replays `turns`, which may be added to. After them, `then` answers every request, or else the request fails."""

    def __init__(self, *turns: Turn, then: "Turn | None" = None) -> None:
        self.turns, self._then = list(turns), then
        self.requests: list[ModelRequest] = []
        self.hanging = threading.Event()
        self._lock = threading.Lock()

    async def stream(self, request: ModelRequest, emit: StreamListener) -> None:
        with self._lock:
            self.requests.append(request)
            turn = self.turns.pop(0) if self.turns else self._then
        if turn is None:
            raise ProviderError(f"has no scripted reply for request {len(self.requests)}.")
        for item in script_items(turn, request):
            if isinstance(item, Exception):
                raise item
            if isinstance(item, Hang):
                self.hanging.set()
                await asyncio.Event().wait()
            else:
                emit(item)

    async def models(self) -> list[str]:
        return ["scripted"]
