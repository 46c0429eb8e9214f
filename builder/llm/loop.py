"""The tool loop: ask, run the calls, hand back the results, until the model answers.

    tools = [Tool("add", "Add.", schema, run)]
    talk = converse(model, request, tools=tools, monitor=monitor, listen=text_to(monitor.delta))
    talk.text, talk.usage, talk.messages

`between` is called after each turn with the `LoopState`, and returns the one to go on from:

    replace(talk, messages=shorter(talk.messages))      # change or compact what the model sees
    talk.told("Also check the totals.")                 # steer it; or follow up, if it was done
    replace(talk, model=other)                          # another model takes the next turn
    replace(talk, done=talk.done or talk.usage.total > budget)      # stop here; `talk.answered` is then False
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
    """The model was still at work after the last turn that it was allowed."""


@dataclass(frozen=True)
class LoopState:
    model: Model
    messages: Sequence[ModelMessage]
    reply: ModelReply
    """The latest."""
    usage: Usage
    """Summed over the turns."""
    turns: int
    done: bool

    @property
    def answered(self) -> bool:
        return not (self.reply.message.calls or self.reply.cut)

    @property
    def text(self) -> str:
        """The answer, less any reasoning before it. Empty unless it has `answered`."""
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
    """Always the last event, also after a failure or a Stop."""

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
    """`listen` and `between` run in the caller's thread. Raises `ReplyTruncated` rather than end on a cut reply."""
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
