"""Runs the tool loop: calls the model, runs its tool calls and sends back the results, until it answers.

The `between` hook receives the `LoopState` after each turn and returns the state to continue from. It can change the
messages or the model, add a message with `with_user_message`, or end the loop by setting `done`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from builder.llm.interface import ModelMessage, ModelRequest, StreamEvent, TextDelta, ToolCall, Usage, user
from builder.llm.model import UNWATCHED, Model, ModelReply
from builder.llm.parsing import without_thinking
from builder.llm.tools import Tool, failure, run_calls
from builder.progress import ProgressMonitor
from contract.errors import Unavailable

NOT_RUN = "your reply was cut off by the token limit, so this call was not run. Make it again, more briefly."


class ReplyTruncated(Unavailable):
    """The last reply hit the token limit."""


class TurnLimitExceeded(Unavailable):
    """The model had not answered after the last allowed turn."""


@dataclass(frozen=True)
class LoopState:
    model: Model
    messages: Sequence[ModelMessage]
    reply: ModelReply
    """The latest reply."""
    usage: Usage
    """The total over all turns."""
    turns: int
    done: bool

    @property
    def answered(self) -> bool:
        return not (self.reply.message.calls or self.reply.cut)

    @property
    def text(self) -> str:
        """The answer without any reasoning before it. It is empty unless the model has `answered`."""
        return without_thinking(self.reply.message.text) if self.answered else ""

    def told(self, text: str) -> "LoopState":
        return replace(self, messages=[*self.messages, user(text)], done=False)


@dataclass(frozen=True)
class LoopStarted:
    pass


@dataclass(frozen=True)
class TurnStarted:
    number: int
    model: str


@dataclass(frozen=True)
class ReplyReceived:
    reply: ModelReply


@dataclass(frozen=True)
class ToolStarted:
    call: ToolCall


@dataclass(frozen=True)
class ToolFinished:
    call: ToolCall
    result: ModelMessage


@dataclass(frozen=True)
class TurnFinished:
    conversation: LoopState


@dataclass(frozen=True)
class LoopFinished:
    """This is always the last event, even after a failure or a Stop."""

    usage: Usage


LoopEvent: TypeAlias = (
    LoopStarted | TurnStarted | StreamEvent | ReplyReceived | ToolStarted | ToolFinished | TurnFinished | LoopFinished
)
Listener: TypeAlias = Callable[[LoopEvent], None]


def text_to(write: Callable[[str], None]) -> Listener:
    """A listener that passes on the text as it comes."""
    return lambda event: write(event.text) if isinstance(event, TextDelta) else None


def converse(
    model: Model,
    request: ModelRequest,
    *,
    tools: Sequence[Tool] = (),
    monitor: ProgressMonitor = UNWATCHED,
    listen: Listener = lambda event: None,
    between: Callable[[LoopState], LoopState] = lambda talk: talk,
    max_turns: int = 8,
) -> LoopState:
    """Runs the loop. Raises `ReplyTruncated` if the final reply hit the token limit."""
    messages, usage = request.messages, Usage()
    listen(LoopStarted())
    try:
        for number in range(1, max_turns + 1):
            listen(TurnStarted(number, model.label))
            reply = model.reply(replace(request, messages=messages, tools=tools), monitor, listen)
            usage += reply.usage
            listen(ReplyReceived(reply))
            if reply.stop == "refused":
                raise Unavailable(f"The model {model.label} declined to answer.")
            messages = [*messages, reply.message, *_results(reply, tools, monitor, listen)]
            talk = LoopState(model, messages, reply, usage, number, done=not reply.message.calls)
            listen(TurnFinished(talk))
            talk = between(talk)
            if talk.done and reply.cut:
                raise ReplyTruncated(
                    f"The reply of the model {model.label} was cut off by its token limit or its context window, "
                    "so it was not used."
                )
            if talk.done:
                return talk
            model, messages = talk.model, talk.messages
        raise TurnLimitExceeded(f"The model {model.label} had not finished after {max_turns} turns.")
    finally:
        listen(LoopFinished(usage))


def _results(
    reply: ModelReply, tools: Sequence[Tool], monitor: ProgressMonitor, listen: Listener
) -> list[ModelMessage]:
    calls = reply.message.calls
    if reply.cut:
        return [failure(call, NOT_RUN) for call in calls]
    results: list[ModelMessage] = []
    for result in run_calls(
        calls, {tool.name: tool for tool in tools}, monitor, lambda call: listen(ToolStarted(call))
    ):
        listen(ToolFinished(calls[len(results)], result))
        results.append(result)
    return results
