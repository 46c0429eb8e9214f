"""One step's dealings with its models: what they are asked, what that costs, and the text as it comes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from builder.engine.context import Context
from builder.engine.thinking.quoting import ONLY_DATA, as_data, paragraphs
from builder.llm import Model, NotConnected, Request, Usage, ask, user
from builder.llm.loop import Listener, LoopEvent
from builder.llm.port import Start, TextDelta
from contract.shape import Json, JsonObject

BETWEEN_REPLIES = "\n\n"


class Asker:
    def __init__(self, context: Context) -> None:
        self.watch = context.watch
        self._access = context.world.models
        self._models: list[Model] = []

    @property
    def used(self) -> Usage:
        return sum((model.used for model in self._models), Usage())

    def model(self, name: str) -> Model:
        if self._access.models is None:
            raise NotConnected("No model is connected.")
        model = self._access.models.get(name or None)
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
        request = Request(system=paragraphs(task, ONLY_DATA), messages=[user(as_data(text))], temperature=0)
        return ask(model, request, schema, check=check, watch=self.watch)

    @contextmanager
    def streaming(self) -> Iterator[Listener]:
        """While another step has the floor, the text waits; if its turn never comes, the record has it."""
        waiting: list[str] = []
        has_floor = False

        def listen(event: LoopEvent) -> None:
            nonlocal has_floor
            if isinstance(event, Start):
                waiting.clear()
                if has_floor:
                    waiting.append(BETWEEN_REPLIES)
            elif isinstance(event, TextDelta):
                waiting.append(event.text)
                has_floor = has_floor or self._access.floor.acquire(blocking=False)
                if has_floor:
                    self.watch.delta("".join(waiting))
                    waiting.clear()

        try:
            yield listen
        finally:
            if has_floor:
                try:
                    self.watch.delta(BETWEEN_REPLIES)
                finally:
                    self._access.floor.release()
