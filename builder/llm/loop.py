"""The tool loop: ask, run the calls, hand back the results, until the model answers.

    tools = [Tool("add", "Add.", schema, run)]
    talk = converse(model, request, tools=tools, monitor=monitor, listen=text_to(monitor.delta))
    talk.text, talk.usage, talk.messages

`between` is called after each turn with the `Conversation`, and returns the one to go on from:

    replace(talk, messages=shorter(talk.messages))      # change or compact what the model sees
    talk.told("Also check the totals.")                 # steer it; or follow up, if it was done
    replace(talk, model=other)                          # another model takes the next turn
    replace(talk, done=talk.done or talk.usage.total > budget)      # stop here; `talk.answered` is then False
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from builder.llm.model import UNWATCHED, Model, Reply
from builder.llm.port import Event, Message, Request, TextDelta, ToolCall, Usage, user
from builder.llm.reading import without_thinking
from builder.llm.tools import Tool, failure, run_calls
from builder.progress import ProgressMonitor
from contract.errors import Unavailable

NOT_RUN = "your reply was cut off by the token limit, so this call was not run. Make it again, more briefly."


class CutShort(Unavailable):
    """The last reply hit the token limit."""


class OutOfTurns(Unavailable):
    """The model was still at work after the last turn that it was allowed."""


@dataclass(frozen=True)
class Conversation:
    model: Model
    messages: Sequence[Message]
    reply: Reply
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

    def told(self, text: str) -> "Conversation":
        return replace(self, messages=[*self.messages, user(text)], done=False)


@dataclass(frozen=True)
class Began:
    pass


@dataclass(frozen=True)
class TurnBegan:
    number: int
    model: str


@dataclass(frozen=True)
class Replied:
    reply: Reply


@dataclass(frozen=True)
class ToolBegan:
    call: ToolCall


@dataclass(frozen=True)
class ToolEnded:
    call: ToolCall
    result: Message


@dataclass(frozen=True)
class TurnEnded:
    conversation: Conversation


@dataclass(frozen=True)
class Ended:
    """Always the last event, also after a failure or a Stop."""

    usage: Usage


LoopEvent: TypeAlias = Began | TurnBegan | Event | Replied | ToolBegan | ToolEnded | TurnEnded | Ended
Listener: TypeAlias = Callable[[LoopEvent], None]


def text_to(write: Callable[[str], None]) -> Listener:
    """A listener that passes on the text as it comes."""
    return lambda event: write(event.text) if isinstance(event, TextDelta) else None


def converse(
    model: Model,
    request: Request,
    *,
    tools: Sequence[Tool] = (),
    monitor: ProgressMonitor = UNWATCHED,
    listen: Listener = lambda event: None,
    between: Callable[[Conversation], Conversation] = lambda talk: talk,
    max_turns: int = 8,
) -> Conversation:
    """`listen` and `between` run in the caller's thread. Raises `CutShort` rather than end on a cut reply."""
    messages, usage = request.messages, Usage()
    listen(Began())
    try:
        for number in range(1, max_turns + 1):
            listen(TurnBegan(number, model.label))
            reply = model.reply(replace(request, messages=messages, tools=tools), monitor, listen)
            usage += reply.usage
            listen(Replied(reply))
            if reply.stop == "refused":
                raise Unavailable(f"The model {model.label} declined to answer.")
            messages = [*messages, reply.message, *_results(reply, tools, monitor, listen)]
            talk = Conversation(model, messages, reply, usage, number, done=not reply.message.calls)
            listen(TurnEnded(talk))
            talk = between(talk)
            if talk.done and reply.cut:
                raise CutShort(
                    f"The reply of the model {model.label} was cut off by its token limit or its context window, "
                    "so it was not used."
                )
            if talk.done:
                return talk
            model, messages = talk.model, talk.messages
        raise OutOfTurns(f"The model {model.label} had not finished after {max_turns} turns.")
    finally:
        listen(Ended(usage))


def _results(reply: Reply, tools: Sequence[Tool], monitor: ProgressMonitor, listen: Listener) -> list[Message]:
    calls = reply.message.calls
    if reply.cut:
        return [failure(call, NOT_RUN) for call in calls]
    results: list[Message] = []
    for result in run_calls(calls, {tool.name: tool for tool in tools}, monitor, lambda call: listen(ToolBegan(call))):
        listen(ToolEnded(calls[len(results)], result))
        results.append(result)
    return results
