"""Defines the interface to model providers: a request goes in, and a stream of events comes out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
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
    is_optional: bool = False
    """It only adds to a text, so a model that refuses it is asked without it."""


@dataclass(frozen=True)
class ModelMessage:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: Sequence[ToolCall] = ()
    call_id: str = ""
    """The call that a tool message answers."""
    failed: bool = False
    pictures: Sequence[Picture] = ()
    original: Mapping[str, str] = field(default_factory=dict)
    """A reply with its reasoning and signatures, keyed by the model that wrote it. Only that model gets it back."""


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
    max_tokens: int = 32_000  # Reasoning counts against it. It is lowered if the endpoint refuses.
    temperature: float | None = None
    tools: Sequence[ToolSpec] = ()
    """Set by the loop."""
    json: JsonObject | None = None
    """A response schema, or `{}` for any object. `ask` sets it, and an endpoint may ignore it."""

    @property
    def text(self) -> str:
        """The text of the system prompt and the messages, without tools or tool calls."""
        return "\n\n".join(filter(None, [self.system, *(message.text for message in self.messages)]))

    @property
    def has_pictures(self) -> bool:
        return any(message.pictures for message in self.messages)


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


@dataclass(frozen=True)
class StreamEnd:
    stop: StopReason = "end"
    usage: Usage = Usage()
    original: Mapping[str, str] = field(default_factory=dict)


StreamEvent: TypeAlias = StreamStart | TextDelta | ToolCall | StreamEnd
StreamListener: TypeAlias = Callable[[StreamEvent], None]
BROKE_OFF = "broke off before the end of its reply."


@dataclass(eq=False)
class ProviderError(Unavailable):
    """One attempt failed. If `transient`, it may be retried, after `retry_after` seconds if that is given."""

    cause: str
    transient: bool = False
    retry_after: float | None = None
    status: int = 0
    """The HTTP status, if the endpoint answered with an error. 200 means an error inside the stream."""
    said: str = ""

    def __str__(self) -> str:
        return self.cause + (f" It said: {self.said}" if self.said else "")


class ContextTooSmall(ProviderError):
    """The request does not fit the model's context window."""


class ToolsUnsupported(ProviderError):
    """The request has tools, and the model takes none."""


class Provider(Protocol):
    """Makes one attempt, and raises `ProviderError`. `Model` adds retries and redaction, and cancels it on a Stop."""

    async def stream(self, request: ModelRequest, emit: StreamListener) -> None:
        """Emits `StreamStart`, text, calls and `StreamEnd`. A missing `StreamEnd` means that the connection dropped."""

    async def models(self) -> list[str]: ...
