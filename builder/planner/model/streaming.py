"""Follows a model's JSON answer while it is streamed."""

import re
from collections.abc import Callable

from pydantic_core import from_json

from builder.llm.interface import StreamEvent, StreamListener, StreamStart, TextDelta
from builder.progress import ProgressMonitor
from contract.errors import Unavailable
from contract.shape import JsonObject

LOOP_CHARACTERS = 1_200
MAX_REPEAT_LENGTH = 300


def abort_on_repetition(label: str, listen: StreamListener) -> StreamListener:
    """Stops a model that repeats itself, which a small one can do for many minutes."""
    tail = ""

    def guarded(event: StreamEvent) -> None:
        nonlocal tail
        if isinstance(event, StreamStart):
            tail = ""
        elif isinstance(event, TextDelta):
            tail = (tail + re.sub(r"\d", "", event.text))[-LOOP_CHARACTERS:]  # A loop often counts as it goes.
            if len(tail) == LOOP_CHARACTERS and tail.find(tail[:-MAX_REPEAT_LENGTH], 1) > 0:
                raise Unavailable(f"The model {label} kept repeating itself, so it was stopped.")
        listen(event)

    return guarded


def _partial_answers(show: Callable[[JsonObject], None]) -> StreamListener:
    pieces: list[str] = []

    def listen(event: StreamEvent) -> None:
        if isinstance(event, StreamStart):
            pieces.clear()
        elif isinstance(event, TextDelta):
            pieces.append(event.text)
            _, brace, rest = "".join(pieces).partition("{")
            try:
                show(from_json(brace + rest, allow_partial="trailing-strings"))
            except ValueError:
                return  # It is not JSON yet. The whole answer is checked at the end.

    return listen


def field_as_text(monitor: ProgressMonitor, field: str) -> StreamListener:
    """Streams one text field of the answer to the user."""
    sent = ""

    def show(answer: JsonObject) -> None:
        nonlocal sent
        text = answer.get(field)
        if isinstance(text, str) and text.startswith(sent) and text != sent:
            monitor.delta(text[len(sent) :])
            sent = text

    return _partial_answers(show)


def steps_as_progress(monitor: ProgressMonitor) -> StreamListener:
    """Reports each step as progress once its title is complete."""
    named = 0

    def show(answer: JsonObject) -> None:
        nonlocal named
        steps = answer.get("steps")
        last = steps[-1] if isinstance(steps, list) and len(steps) > named else None
        if isinstance(steps, list) and isinstance(last, dict) and "title" in list(last)[:-1]:
            named = len(steps)
            monitor.progress(f"Planning step {named}: {last['title']}")

    return _partial_answers(show)
