"""An agent's turns and calls, each kept as a row. A resumed agent goes through them again, and repeats none."""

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
from contract.shape import Json, plain
from contract.workflow.problems import Fault


class RunInterrupted(Exception):
    """Carries a failure of the run's database past code that would take it for a model's or a tool's."""

    def __init__(self, error: Unavailable) -> None:
        self.error = error


class AgentJournal:
    """Threads may share it, if each has labels of its own."""

    def __init__(self, context: StepContext, most_tokens: int) -> None:
        self._context, self._most_tokens = context, most_tokens
        self._tokens = 0
        self._counting = Lock()

    def once(self, label: str, question: Json, work: Callable[[StepContext], Result]) -> Result:
        """Runs `work` as a child step. After a restart, the same label and key give the recorded result."""
        step = self._context.node.step.model_copy(update={"on_error": "stop"})
        try:
            return self._context.run_child(
                label, question, step, StepType(lambda _, child: work(child), nests=True), {}
            )
        except Unavailable as error:
            raise RunInterrupted(error) from error

    def spend(self, usage: Usage) -> None:
        with self._counting:
            self._tokens += usage.total

    def require_budget(self) -> None:
        if self._tokens >= self._most_tokens:
            message = f"The agent had not finished after {self._tokens:,} tokens; it may use {self._most_tokens:,}."
            raise StepError("limit", message, field="max_tokens")


class DurableModel(Model):
    """A reply is found again by its number, not by its request: what was decided once must stay decided."""

    def __init__(self, model: Model, journal: AgentJournal, job: str, most_turns: int | None) -> None:
        super().__init__(model.provider, model.label)
        self._model, self._journal, self._job, self._most_turns = model, journal, job, most_turns
        self._turns = count(1)

    def reply(
        self,
        request: ModelRequest,
        monitor: ProgressMonitor = NO_MONITOR,
        listen: Callable[[StreamEvent], None] = lambda event: None,
    ) -> ModelReply:
        turn = next(self._turns)
        if self._most_turns is not None and turn > self._most_turns:
            message = f"The agent had not finished after {self._most_turns} turns, which is all that it may take."
            raise StepError("limit", message, field="max_turns")
        self._journal.require_budget()
        kept: dict[str, Any] = self._journal.once(
            self._job, turn, lambda _: self._asked(request, monitor, listen)
        ).outputs
        said = ModelMessage("assistant", kept["text"], [ToolCall(**call) for call in kept["calls"]])
        reply = ModelReply(said, kept["stop"], Usage(**kept["tokens"]))
        self._journal.spend(reply.usage)
        return reply

    def _asked(self, request: ModelRequest, monitor: ProgressMonitor, listen: Callable[[StreamEvent], None]) -> Result:
        """A reply that is of no use is a failure, so that a rerun asks again."""
        try:
            reply = self._model.reply(request, monitor, listen)
        except Unavailable as error:
            return Result({}, fault=Fault(code="unavailable", message=str(error)))
        said, usage, fault = reply.message, reply.usage, None
        if reply.stop == "refused":
            fault = Fault(code="unavailable", message=f"The model {self.label} declined to answer.")
        elif reply.truncated and not said.calls:
            message = f"The reply of the model {self.label} was cut off by its token limit, so it was not used."
            fault = Fault(code="limit", message=message)
        calls = [plain(asdict(call)) for call in said.calls]
        outputs = {"text": said.text, "calls": calls, "stop": reply.stop, "tokens": plain(asdict(usage))}
        return Result(outputs, fault=fault, input_tokens=usage.input, output_tokens=usage.output)
