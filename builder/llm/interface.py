"""Defines the interface to model providers: a request goes in, and a stream of events comes out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from contract.errors import Unavailable
from contract.shape import JsonObject

StopReason: TypeAlias = Literal["end", "tools", "length", "refused"]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """The arguments as the model wrote them, which may not be valid JSON."""


@dataclass(frozen=True)
class Picture:
    """An image for the model to look at."""

    name: str
    media_type: str
    data: bytes


@dataclass(frozen=True)
class ModelMessage:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: Sequence[ToolCall] = ()
    call_id: str = ""
    """The call that a tool message answers."""
    failed: bool = False
    pictures: Sequence[Picture] = ()


def user(text: str) -> ModelMessage:
    return ModelMessage("user", text)


def assistant(text: str) -> ModelMessage:
    return ModelMessage("assistant", text)


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: JsonObject
    """The JSON Schema of its arguments, an object."""


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    messages: Sequence[ModelMessage]
    system: str = ""
    max_tokens: int = 8192
    temperature: float | None = None
    tools: Sequence[ToolSpec] = ()
    """Set by the loop."""
    json: JsonObject | None = None
    """A response schema, or `{}` for any object. `ask` sets it, and an endpoint may ignore it."""

    @property
    def text(self) -> str:
        """The text of the system prompt and the messages, without tools or tool calls."""
        return "\n\n".join(filter(None, [self.system, *(message.text for message in self.messages)]))


@dataclass(frozen=True)
class Usage:
    """Token counts as the endpoint reported them, or 0 if it did not."""

    input: int = 0
    output: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input + other.input, self.output + other.output)

    @property
    def total(self) -> int:
        return self.input + self.output


@dataclass(frozen=True)
class StreamStart:
    """A reply begins. The deltas of any earlier unfinished reply must be discarded."""


@dataclass(frozen=True)
class TextDelta:
    text: str
    """This is empty while the model writes something other than its answer, such as reasoning."""


@dataclass(frozen=True)
class CallDelta:
    """A piece of the tool call at `index`. Its id and name come once; the pieces of its arguments are joined."""

    index: int
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass(frozen=True)
class StreamEnd:
    stop: StopReason = "end"
    usage: Usage = Usage()


StreamEvent: TypeAlias = StreamStart | TextDelta | CallDelta | StreamEnd
StreamListener: TypeAlias = Callable[[StreamEvent], None]


class ProviderError(Unavailable):
    """One attempt failed. If `transient`, it may be retried, after `retry_after` seconds if that is given."""

    def __init__(self, cause: str, *, transient: bool = False, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.transient, self.retry_after = transient, retry_after


class ContextTooSmall(Unavailable):
    """The request does not fit the model's context window."""


class AbortSignal:
    """Lets the caller abort a provider that is blocked in another thread."""

    def __init__(self) -> None:
        self.aborted = False
        self._callbacks: list[Callable[[], object]] = []

    def on_abort(self, callback: Callable[[], object]) -> None:
        """Registers a callback, which may be called twice."""
        self._callbacks.append(callback)
        if self.aborted:
            callback()

    def abort(self) -> None:
        self.aborted = True
        for callback in self._callbacks:
            callback()


class Provider(Protocol):
    """Makes one attempt, and raises `ProviderError` or `ContextTooSmall`. `Model` adds retries, Stop and redaction."""

    def stream(self, request: ModelRequest, signal: AbortSignal) -> Iterator[StreamEvent]:
        """Yields `StreamStart`, deltas and `StreamEnd`. A missing `StreamEnd` means that the connection dropped."""

    def models(self) -> list[str]: ...
