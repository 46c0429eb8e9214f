"""Runs the tool loop: calls the model, runs its tool calls and sends back the results, until it answers.

The `between` hook receives the `LoopState` after each turn and returns the state to continue from. It can change the
messages or the model, add a message with `with_user_message`, or end the loop by setting `done`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from builder.llm.interface import ModelMessage, ModelRequest, StreamEvent, ToolCall, Usage, user
from builder.llm.model import NO_MONITOR, Model, ModelReply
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
        return not (self.reply.message.calls or self.reply.truncated)

    @property
    def text(self) -> str:
        """The answer without any reasoning before it. It is empty unless the model has `answered`."""
        return without_thinking(self.reply.message.text) if self.answered else ""

    def with_user_message(self, text: str) -> "LoopState":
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
    state: LoopState


@dataclass(frozen=True)
class LoopFinished:
    """This is always the last event, even after a failure or a Stop."""

    usage: Usage


LoopEvent: TypeAlias = (
    LoopStarted | TurnStarted | StreamEvent | ReplyReceived | ToolStarted | ToolFinished | TurnFinished | LoopFinished
)
Listener: TypeAlias = Callable[[LoopEvent], None]


def converse(
    model: Model,
    request: ModelRequest,
    *,
    tools: Sequence[Tool] = (),
    monitor: ProgressMonitor = NO_MONITOR,
    listen: Listener = lambda event: None,
    between: Callable[[LoopState], LoopState] = lambda state: state,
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
            state = LoopState(model, messages, reply, usage, number, done=not reply.message.calls)
            listen(TurnFinished(state))
            state = between(state)
            if state.done and reply.truncated:
                raise ReplyTruncated(
                    f"The reply of the model {model.label} was cut off by its token limit or its context window, "
                    "so it was not used."
                )
            if state.done:
                return state
            model, messages = state.model, state.messages
        raise TurnLimitExceeded(f"The model {model.label} had not finished after {max_turns} turns.")
    finally:
        listen(LoopFinished(usage))


def _results(
    reply: ModelReply, tools: Sequence[Tool], monitor: ProgressMonitor, listen: Listener
) -> list[ModelMessage]:
    calls = reply.message.calls
    if reply.truncated:
        return [failure(call, NOT_RUN) for call in calls]
    results: list[ModelMessage] = []
    by_name = {tool.name: tool for tool in tools}
    for result in run_calls(calls, by_name, monitor, lambda call: listen(ToolStarted(call))):
        listen(ToolFinished(calls[len(results)], result))
        results.append(result)
    return results
