"""What a step is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from builder.engine.expressions import Scope
from builder.engine.outside.access import Access, Exchange
from builder.engine.sandbox import Sandbox
from contract.runs import Source
from contract.shape import Json, JsonObject
from contract.workflow.problems import Fault


@dataclass(frozen=True, slots=True)
class Result:
    """A step that has nothing to show for a failure raises StepError instead of setting `fault`."""

    outputs: JsonObject
    handle: str = ""
    source: Source = "real"
    exchange: Exchange | None = None
    fault: Fault | None = None


@dataclass(frozen=True, slots=True)
class World:
    """Everything beyond its own values that a run may use."""

    outside: Access
    sandbox: Sandbox


class Context(Protocol):
    @property
    def scope(self) -> Scope: ...

    @property
    def world(self) -> World: ...

    def may_overlap(self) -> bool:
        """Whether passes through the body are both safe and worth running at the same time."""

    def run_body(self, index: int, names: Mapping[str, Json], *, overlapping: bool = False) -> Scope:
        """One pass through the body, which also reads `names`. Gives the scope at its end, or raises StepError."""
