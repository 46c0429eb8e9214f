"""Lets long work report its progress and learn that it should stop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event

from contract.errors import Stopped
from contract.runs import StepEvent

STOP: ContextVar[Event | None] = ContextVar("stop", default=None)
"""The stop event of the step that this thread is running, for code that is not passed a monitor."""
WORKFLOW: ContextVar[str] = ContextVar("workflow", default="")
"""The workflow whose share of the process pools this thread uses."""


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
    """Holds progress callbacks, which do nothing by default, and a stop event. Progress is not journaled."""

    progress: Callable[[str], None] = lambda text: None
    delta: Callable[[str], None] = lambda text: None
    writing: Callable[[str, str], None] = lambda step, text: None
    """Receives a top-level step's id and all the text that its model has written so far."""
    steps: Callable[[str, list[StepEvent]], None] = lambda run_id, events: None
    stopped: Event = field(default_factory=Event)

    def raise_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise Stopped
