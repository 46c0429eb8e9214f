"""Records an agent's model calls and tool calls as child steps, so that a resumed agent repeats none of them."""

import dataclasses
from collections.abc import Callable
from dataclasses import asdict
from itertools import count
from threading import Lock
from typing import Any

from builder.engine.context import StepContext, StepType
from builder.engine.errors import StepError
from builder.engine.result import Result
from builder.llm.interface import ModelMessage, ModelRequest, StreamEvent, ToolCall, Usage
from builder.llm.model import NO_MONITOR, Model, ModelReply
from builder.progress import ProgressMonitor
from contract.errors import Unavailable
from contract.shape import Json, jsonable, replace
from contract.workflow.problems import Fault

LEAST_REPLY_TOKENS = 8192  # A reply has this much room even when less is left of the budget.


class RunInterrupted(Exception):
    """Wraps a failure of the run's database, so that it is not handled as a failure of a model or a tool."""

    def __init__(self, error: Unavailable) -> None:
        self.error = error


class AgentJournal:
    """Records calls and enforces the token budget. Threads may share it if they use different labels."""

    def __init__(self, context: StepContext, max_tokens: int) -> None:
        self._context, self._max_tokens = context, max_tokens
        self._tokens = 0
        self._lock = Lock()

    def run_once(self, label: str, key: Json, work: Callable[[StepContext], Result]) -> Result:
        """Runs `work` as a child step. After a restart, the same label and key give the recorded result."""
        step = replace(self._context.node.step, on_error="stop")
        try:
            return self._context.run_child(label, key, step, StepType(lambda _, child: work(child), nests=True), {})
        except Unavailable as error:
            raise RunInterrupted(error) from error

    def spend(self, usage: Usage) -> None:
        with self._lock:
            self._tokens += usage.total

    def require_budget(self) -> int:
        """Returns the tokens that are left."""
        if self._tokens >= self._max_tokens:
            message = f"The agent had not finished after {self._tokens:,} tokens; it may use {self._max_tokens:,}."
            raise StepError("limit", message, field="max_tokens")
        return self._max_tokens - self._tokens


class DurableModel(Model):
    """Looks up a recorded reply by its number and not by its request, so that a resumed agent decides the same."""

    def __init__(self, model: Model, journal: AgentJournal, label: str, max_turns: int | None) -> None:
        super().__init__(model.provider, model.label)
        self._model, self._journal, self._label, self._max_turns = model, journal, label, max_turns
        self._turns = count(1)

    def reply(
        self,
        request: ModelRequest,
        monitor: ProgressMonitor = NO_MONITOR,
        listen: Callable[[StreamEvent], None] = lambda event: None,
    ) -> ModelReply:
        turn = next(self._turns)
        if self._max_turns is not None and turn > self._max_turns:
            message = f"The agent had not finished after {self._max_turns} turns, which is all that it may take."
            raise StepError("limit", message, field="max_turns")
        room = max(self._journal.require_budget(), LEAST_REPLY_TOKENS)
        request = dataclasses.replace(request, max_tokens=min(request.max_tokens, room))
        recorded: dict[str, Any] = self._journal.run_once(
            self._label, turn, lambda _: self._call_model(request, monitor, listen)
        ).outputs
        calls = [ToolCall(**call) for call in recorded["calls"]]
        answer = ModelMessage("assistant", recorded["text"], calls, original=recorded.get("original", {}))
        reply = ModelReply(answer, recorded["stop"], Usage(**recorded["tokens"]))
        self._journal.spend(reply.usage)
        return reply

    def _call_model(
        self, request: ModelRequest, monitor: ProgressMonitor, listen: Callable[[StreamEvent], None]
    ) -> Result:
        """An unusable reply is recorded as a failure, so that a rerun asks again."""
        try:
            reply = self._model.reply(request, monitor, listen)
        except Unavailable as error:
            return Result({}, fault=Fault(code="unavailable", message=str(error)))
        answer, usage, fault = reply.message, reply.usage, None
        if reply.stop == "refused":
            fault = Fault(code="unavailable", message=f"The model {self.label} declined to answer.")
        elif reply.truncated and not answer.calls:
            message = f"The reply of the model {self.label} was cut off by its token limit, so it was not used."
            fault = Fault(code="limit", message=message)
        calls = [jsonable(asdict(call)) for call in answer.calls]
        outputs = {"text": answer.text, "calls": calls, "stop": reply.stop, "tokens": jsonable(asdict(usage))}
        outputs |= {"original": dict(answer.original)} if answer.original else {}
        return Result(outputs, fault=fault, input_tokens=usage.input, output_tokens=usage.output)
