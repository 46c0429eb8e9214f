"""The result of one attempt at a step."""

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
    "rejected",  # passing, and a write was surely not made
    "unknown",  # passing, and a write may have been made
]


class Wait(NamedTuple):
    """The step has no result yet. It is run again at `due`, or once a person has answered its question."""

    due: float | None
    question: str | None = None


@dataclass(frozen=True, slots=True)
class Result:
    """A step that has nothing to show for a failure raises StepError instead of setting `fault`."""

    outputs: JsonObject
    handle: str = ""
    source: Source = "real"
    exchange: Exchange | None = None
    fault: Fault | None = None
    failure: Failure | None = None  # when not given, it follows from the fault's code
    busy: bool = False  # the service answered 429 or 503
    retry_after: float = 0  # seconds for which the service asked to be left alone
    wait: Wait | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    origin: ValueOrigin | None = None  # of its outputs, if it follows new items itself
