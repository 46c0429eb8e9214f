"""One step's dealings with its models: what they are asked, what that costs, and the text as it comes."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from builder.engine.context import StepContext
from builder.engine.prompting.prompt import ONLY_DATA, as_data, paragraphs
from builder.llm.interface import ModelRequest, StreamStart, TextDelta, Usage, user
from builder.llm.loop import Listener, LoopEvent
from builder.llm.model import Model
from builder.llm.parsing import without_thinking
from builder.llm.registry import NotConnected
from builder.llm.structured import ask
from contract.shape import Json, JsonObject

BETWEEN_REPLIES = "\n\n"
WRITING_SECONDS = 0.2
_MAY_OPEN_A_TAG = re.compile(r"\s*(<\w*)?")  # such as that of its reasoning


class ModelCaller:
    def __init__(self, context: StepContext) -> None:
        self.monitor = context.monitor
        self._registry, self._stream_lock = context.services.models, context.state.stream_lock
        self._models: list[Model] = []
        self._step = context.name

    @property
    def used(self) -> Usage:
        return sum((model.used for model in self._models), Usage())

    def model(self, name: str) -> Model:
        if self._registry is None:
            raise NotConnected("No model is connected.")
        model = self._registry.get(name or None)
        self._models.append(model)
        return model

    def about(
        self,
        model: Model,
        text: str,
        task: str,
        schema: JsonObject,
        check: Callable[[Json], Sequence[str]] = lambda value: (),
    ) -> Json:
        """A value that fits the schema. The text is only data."""
        request = ModelRequest(system=paragraphs(task, ONLY_DATA), messages=[user(as_data(text))], temperature=0)
        return ask(model, request, schema, check=check, monitor=self.monitor)

    @contextmanager
    def streaming(self) -> Iterator[Listener]:
        """While another step has the floor, the text waits; if its turn never comes, the record has it."""
        waiting: list[str] = []
        written: list[str] = []
        has_floor, due = False, 0.0

        def listen(event: LoopEvent) -> None:
            nonlocal has_floor, due
            if isinstance(event, StreamStart):
                waiting.clear()
                written.clear()
                if has_floor:
                    waiting.append(BETWEEN_REPLIES)
            elif isinstance(event, TextDelta):
                waiting.append(event.text)
                written.append(event.text)
                if monotonic() >= due and not _MAY_OPEN_A_TAG.fullmatch(text := "".join(written)):
                    self.monitor.writing(self._step, without_thinking(text))
                    due = monotonic() + WRITING_SECONDS
                has_floor = has_floor or self._stream_lock.acquire(blocking=False)
                if has_floor:
                    self.monitor.delta("".join(waiting))
                    waiting.clear()

        try:
            yield listen
        finally:
            if has_floor:
                try:
                    self.monitor.delta(BETWEEN_REPLIES)
                finally:
                    self._stream_lock.release()
