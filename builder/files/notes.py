"""Collects notes on what a reader guessed or left out, to be shown with the step or run."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

NOTES: ContextVar[list[str] | None] = ContextVar("notes", default=None)
MAX_NOTES = 30


def note(text: str) -> None:
    notes = NOTES.get()
    if notes is not None and text not in notes and len(notes) < MAX_NOTES:
        notes.append(text)


@contextmanager
def collect_notes() -> Iterator[list[str]]:
    notes: list[str] = []
    token = NOTES.set(notes)
    try:
        yield notes
    finally:
        NOTES.reset(token)
