"""Runs the tool loop: calls the model, runs its tool calls and sends back the results, until it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from builder.llm.interface import ModelMessage, ModelRequest, StreamListener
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
    messages: Sequence[ModelMessage]
    reply: ModelReply

    @property
    def text(self) -> str:
        """The latest reply without any reasoning before it."""
        return without_thinking(self.reply.message.text)


def converse(
    model: Model,
    request: ModelRequest,
    *,
    tools: Sequence[Tool] = (),
    monitor: ProgressMonitor = NO_MONITOR,
    listen: StreamListener = lambda event: None,
    review: Callable[[LoopState], Sequence[ModelMessage]] = lambda state: (),
    max_turns: int = 8,
) -> LoopState:
    """`review` may reject an answer by returning the messages to ask again with. A cut answer is never returned."""
    messages = request.messages
    for _ in range(max_turns):
        reply = model.reply(replace(request, messages=messages, tools=tools), monitor, listen)
        if reply.stop == "refused":
            raise Unavailable(f"The model {model.label} declined to answer.")
        calls = reply.message.calls
        results = [failure(call, NOT_RUN) for call in calls] if reply.truncated else run_calls(calls, tools, monitor)
        state = LoopState([*messages, reply.message, *results], reply)
        if messages := state.messages if calls else review(state):
            continue
        if reply.truncated:
            cause = "was cut off by its token limit or its context window"
            raise ReplyTruncated(f"The reply of the model {model.label} {cause}, so it was not used.")
        return state
    raise TurnLimitExceeded(f"The model {model.label} had not finished after {max_turns} turns.")
