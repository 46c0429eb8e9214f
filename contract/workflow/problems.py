"""`Fault`, something wrong with a workflow or a run, and `Need`, something still to connect."""

from typing import Literal, TypeAlias

from pydantic import Field

from contract.shape import Json, Sentence, Shape
from contract.workflow.base import ConnectionKind

FaultCode: TypeAlias = Literal[
    # the graph
    "no_steps", "no_output", "bad_id", "bad_edge", "cycle", "bad_reference", "bad_setting",
    # a step
    "bad_expression", "unknown_name", "wrong_type", "code_error", "timeout", "limit", "http_status",
    "bad_reply",
    # a `fail` step
    "failed_on_purpose",
    # the result
    "wrong_output", "wrong_calls",
    # the inputs given
    "bad_input",
    # the world
    "refused_host", "unreachable", "unavailable",
]  # fmt: skip

OUTSIDE_FAULTS: tuple[FaultCode, ...] = ("refused_host", "unreachable", "unavailable")
"""No change to the graph mends these."""

NO_CAUSE = "A service that this needs did not answer as it should."
"""What a visitor is told in place of a fault that may name a host or quote a provider."""


class Fault(Shape):
    code: FaultCode
    message: Sentence
    step: str | None = None
    field: str | None = None
    name: str | None = Field(default=None, description="The name that was not found.")
    nearest: str | None = Field(default=None, description="The existing name that is most like it.")

    def own_words(self) -> str | None:
        """The message of a `fail` step, which is written for whoever started the run."""
        return self.message if self.code == "failed_on_purpose" else None

    def describe(self) -> str:
        if words := self.own_words():
            return words
        place = ", ".join(f"{label} {name}" for label, name in (("step", self.step), ("field", self.field)) if name)
        return f"{place[:1].upper()}{place[1:]}: {self.message}" if place else self.message


class Need(Shape):
    """Something to connect before a sound workflow can really run."""

    kind: Literal[
        "model", "connection", "secret", "skill", "knowledge", "placeholder", "reference", "address", "extra", "service"
    ]
    name: str
    reason: Sentence
    steps: list[str] = []
    optional: bool = Field(default=False, description="Its steps may work without it, so it does not bar publishing.")
    connection_kind: ConnectionKind | None = None


class Mismatch(Shape):
    path: str
    expected: Json
    actual: Json
    message: Sentence
