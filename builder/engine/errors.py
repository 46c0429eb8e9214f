"""Defines the error that fails one step, and the interruptions that stop a whole run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

from contract.errors import BadInput, Stopped, Unavailable
from contract.shape import replace
from contract.workflow.problems import Fault, FaultCode

Failure: TypeAlias = Literal[
    "permanent",  # another attempt would fail in the same way
    "transient",  # another attempt might succeed
    "rejected",  # transient, and no write was made
    "unknown",  # transient, and a write may have been made
]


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
    """Attributes a StepError to a field of the step, unless it already names one."""
    try:
        yield
    except StepError as error:
        if error.fault.field is None:
            error.fault = replace(error.fault, field=field)
        raise


@contextmanager
def bad_input_as(code: FaultCode, field: str | None = None) -> Iterator[None]:
    """Turns BadInput, which code outside the engine raises, into the step's failure."""
    try:
        yield
    except BadInput as error:
        raise StepError(code, str(error), field=field) from None


class UnconfirmedRequest(StepError):
    """A request failed after sending had begun, so it may have taken effect."""


def error_from(fault: Fault) -> StepError:
    error = StepError(fault.code, fault.message)
    error.fault = fault
    return error


class NeedsReconciliation(Exception):
    """The outcome of a write is unknown, so a person must decide how the run continues."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Suspended(Exception):
    """A step is waiting for a time or for a person."""


class Paused(Exception):
    """The run has executed as many steps as it was asked to."""


class Fenced(Exception):
    """Another process has taken this run over."""


class AlreadyRunning(Unavailable):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"Run {run_id} is already being run by a Sayflow that is still going.")


class RecoveryDeferred(AlreadyRunning):
    """Other work that was interrupted by a crash must finish a step first."""


INTERRUPTIONS = (NeedsReconciliation, Suspended, Paused, Fenced, Stopped, Unavailable)
"""These stop the whole run, so a step must let them propagate."""
