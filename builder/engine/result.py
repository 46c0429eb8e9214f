"""Defines the result of one attempt at a step."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from builder.engine.connectors.gateway import Exchange
from builder.engine.origins import ValueOrigin
from contract.runs import Source
from contract.shape import JsonObject
from contract.workflow.problems import Fault

Failure: TypeAlias = Literal[
    "permanent",  # another attempt would fail in the same way
    "transient",  # another attempt might succeed
    "rejected",  # transient, and no write was made
    "unknown",  # transient, and a write may have been made
]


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
