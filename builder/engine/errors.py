"""The error that fails one step, and leaves the run to say so."""

from collections.abc import Iterator
from contextlib import contextmanager

from contract.errors import Stopped, Unavailable
from contract.workflow.problems import Fault, FaultCode


class StepError(Exception):
    busy_for: float | None = None  # seconds, if the service said that it is too busy

    def __init__(
        self,
        code: FaultCode,
        message: str,
        *,
        field: str | None = None,
        name: str | None = None,
        nearest: str | None = None,
    ) -> None:
        super().__init__(message)
        self.fault = Fault(code=code, message=message, field=field, name=name, nearest=nearest)


@contextmanager
def in_field(field: str) -> Iterator[None]:
    """Lay a fault at a field of the step, unless it names one already."""
    try:
        yield
    except StepError as error:
        if error.fault.field is None:
            error.fault = error.fault.model_copy(update={"field": field})
        raise


class UnconfirmedRequest(StepError):
    """A request failed once it had begun to go out, so it may have had its effect."""


def raised(fault: Fault) -> StepError:
    error = StepError(fault.code, fault.message)
    error.fault = fault
    return error


class NeedsReconciliation(Exception):
    """A write's outcome is unknown, so the run cannot go on without a person's word."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Suspended(Exception):
    """A step waits, for a time or for a person."""


class Paused(Exception):
    """The run has taken the steps that it was asked to."""


class Fenced(Exception):
    """Another process has taken this run over."""


class AlreadyRunning(Unavailable):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"Run {run_id} is already being run by a Sayflow that is still going.")


class RecoveryDeferred(AlreadyRunning):
    """Other work that was under way at a crash must get past its step first."""


INTERRUPTIONS = (NeedsReconciliation, Suspended, Paused, Fenced, Stopped, Unavailable)
"""These concern the whole run: a step lets them pass."""
