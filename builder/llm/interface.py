"""The provider port: one request in, a stream of events out."""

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
    """JSON as the model wrote it, so possibly not JSON."""


@dataclass(frozen=True)
class ModelMessage:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: Sequence[ToolCall] = ()
    call_id: str = ""
    """The call that a tool message answers."""
    failed: bool = False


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
    """Set by `ask`: a schema, or `{}` for any object. A hint that an endpoint may ignore."""

    @property
    def text(self) -> str:
        """All that the model reads, but for tools and their calls."""
        return "\n\n".join(filter(None, [self.system, *(message.text for message in self.messages)]))


@dataclass(frozen=True)
class Usage:
    """Tokens as the endpoint counted them; 0 if it did not say."""

    input: int = 0
    output: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input + other.input, self.output + other.output)

    @property
    def total(self) -> int:
        return self.input + self.output


@dataclass(frozen=True)
class StreamStart:
    """A reply begins. If one had begun before and did not finish, its deltas are void."""


@dataclass(frozen=True)
class TextDelta:
    text: str
    """Empty when the model is at work on something that is not its answer, such as reasoning."""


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


class ProviderError(Unavailable):
    """One try failed. `passing` says that another may work, after `wait` seconds if the endpoint named a time."""

    def __init__(self, cause: str, *, passing: bool = False, wait: float | None = None) -> None:
        super().__init__(cause)
        self.passing, self.wait = passing, wait


class ContextTooSmall(Unavailable):
    """The request does not fit the model's context window."""


class AbortSignal:
    """How a reader hangs up on a provider that is blocked in another thread."""

    def __init__(self) -> None:
        self.dropped = False
        self._hang_ups: list[Callable[[], object]] = []

    def on_drop(self, hang_up: Callable[[], object]) -> None:
        """It may be called twice."""
        self._hang_ups.append(hang_up)
        if self.dropped:
            hang_up()

    def drop(self) -> None:
        self.dropped = True
        for hang_up in self._hang_ups:
            hang_up()


class Provider(Protocol):
    """Makes one try, and raises `ProviderError` or `ContextTooSmall`. `Model` adds retries, Stop and redaction."""

    def stream(self, request: ModelRequest, line: AbortSignal) -> Iterator[StreamEvent]:
        """`StreamStart`, deltas, then `StreamEnd`. A stream that ends without `StreamEnd` was dropped."""

    def models(self) -> list[str]: ...
