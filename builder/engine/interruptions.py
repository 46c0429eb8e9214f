"""What ends a walk through a run without being the fault of a step."""

from contract.errors import Stopped, Unavailable
from contract.workflow.problems import Fault


class Held(Exception):
    """A write's outcome is unknown, so the run cannot go on without a person's word."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Suspended(Exception):
    """A step waits, for a time or for a person."""


class Paused(Exception):
    """The run has taken the steps that it was asked to."""


class Fenced(Exception):
    """Another process has taken this run over."""


class Taken(Unavailable):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"Run {run_id} is already being run by a Sayflow that is still going.")


class Deferred(Taken):
    """Other work that was under way at a crash must get past its step first."""


INTERRUPTIONS = (Held, Suspended, Paused, Fenced, Stopped, Unavailable)
"""These concern the whole run: a step lets them pass."""
