"""Calls models for one step, counts their tokens, and streams their text to viewers."""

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
_MAY_OPEN_A_TAG = re.compile(r"\s*(<\w*)?")  # the text may be the start of a reasoning tag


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

    def ask_about(
        self,
        model: Model,
        text: str,
        task: str,
        schema: JsonObject,
        check: Callable[[Json], Sequence[str]] = lambda value: (),
    ) -> Json:
        """Returns the model's answer about the text, as a value that fits the schema. The text is quoted as data."""
        request = ModelRequest(system=paragraphs(task, ONLY_DATA), messages=[user(as_data(text))], temperature=0)
        return ask(model, request, schema, check=check, monitor=self.monitor)

    @contextmanager
    def streaming(self) -> Iterator[Listener]:
        """Yields a listener that streams the text. It buffers while another step is streaming."""
        buffered: list[str] = []
        written: list[str] = []
        has_lock, due = False, 0.0

        def listen(event: LoopEvent) -> None:
            nonlocal has_lock, due
            if isinstance(event, StreamStart):
                buffered.clear()
                written.clear()
                if has_lock:
                    buffered.append(BETWEEN_REPLIES)
            elif isinstance(event, TextDelta):
                buffered.append(event.text)
                written.append(event.text)
                if monotonic() >= due and not _MAY_OPEN_A_TAG.fullmatch(text := "".join(written)):
                    self.monitor.writing(self._step, without_thinking(text))
                    due = monotonic() + WRITING_SECONDS
                has_lock = has_lock or self._stream_lock.acquire(blocking=False)
                if has_lock:
                    self.monitor.delta("".join(buffered))
                    buffered.clear()

        try:
            yield listen
        finally:
            if has_lock:
                try:
                    self.monitor.delta(BETWEEN_REPLIES)
                finally:
                    self._stream_lock.release()
