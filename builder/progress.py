"""The write-only line from long work to whoever is watching it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event

from contract.errors import Stopped
from contract.runs import StepEvent

STOP: ContextVar[Event | None] = ContextVar("stop", default=None)
"""The `stopped` of the step that this thread is running, for work too deep inside it to be handed a Watch."""
WORKFLOW: ContextVar[str] = ContextVar("workflow", default="")
"""Whose share of the worker processes this thread takes."""


def raise_if_stopped() -> None:
    if (stop := STOP.get()) and stop.is_set():
        raise Stopped


@contextmanager
def working_for(workflow: str) -> Iterator[None]:
    token = WORKFLOW.set(workflow)
    try:
        yield
    finally:
        WORKFLOW.reset(token)


@dataclass(frozen=True)
class ProgressMonitor:
    """By default nobody watches. Nothing sent here is journaled."""

    progress: Callable[[str], None] = lambda text: None
    delta: Callable[[str], None] = lambda text: None
    writing: Callable[[str, str], None] = lambda step, text: None
    """All that a model has written so far, for an outermost step."""
    steps: Callable[[str, list[StepEvent]], None] = lambda run_id, events: None
    stopped: Event = field(default_factory=Event)

    def raise_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise Stopped
