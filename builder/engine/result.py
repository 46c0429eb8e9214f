"""Defines the result of one attempt at a step."""

from dataclasses import dataclass
from typing import NamedTuple

from builder.engine.connectors.gateway import Exchange
from builder.engine.errors import Failure
from builder.engine.origins import ValueOrigin
from contract.runs import Source
from contract.shape import JsonObject
from contract.workflow.problems import Fault


class Wait(NamedTuple):
    """Asks for the step to be run again at `due`, or when a person has answered `question`."""

    due: float | None
    question: str | None = None


@dataclass(frozen=True, slots=True)
class Result:
    """A step that fails with no outputs to record raises StepError instead of setting `fault`."""

    outputs: JsonObject
    handle: str = ""
    source: Source = "real"
    exchange: Exchange | None = None
    fault: Fault | None = None
    failure: Failure | None = None  # derived from the fault's code if not given
    busy: bool = False  # the service answered 429 or 503
    retry_after: float = 0  # seconds that the service asked callers to wait
    wait: Wait | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    origin: ValueOrigin | None = None  # set by a step that tracks new items itself
