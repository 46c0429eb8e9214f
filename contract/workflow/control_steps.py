"""Steps that steer a run. Those with a body are in `steps`, beside the union that they contain."""

from typing import Literal

from pydantic import Field

from contract import limits
from contract.shape import JsonObject, Shape
from contract.workflow.base import BaseStep, Value, Word
from contract.workflow.conditions import Condition

OTHERWISE = "else"
ANSWER = "answer"
ANSWER_FILES = "answer_files"


class Case(Shape):
    name: Word
    when: Condition


class BranchStep(BaseStep):
    """Leave by the first case that holds, or by `else`."""

    family = "control"
    gives = ("case",)
    templated = ("cases",)

    kind: Literal["branch"] = "branch"
    cases: list[Case] = Field(min_length=1)

    def handles(self) -> tuple[str, ...]:
        return (*(case.name for case in self.cases), OTHERWISE)


class MergeStep(BaseStep):
    """Rejoin branches: give the first value whose steps were not skipped."""

    family = "control"
    gives = ("value",)
    templated = ("values",)

    kind: Literal["merge"] = "merge"
    values: list[Value] = Field(min_length=1)


class VariablesStep(BaseStep):
    """Change the workflow's variables, in order; they are read as `vars.name`."""

    family = "control"
    templated = ("set",)

    kind: Literal["variables"] = "variables"
    set: dict[Word, Value]


class OutputStep(BaseStep):
    """Add values to the run's outputs."""

    family = "control"
    templated = ("values",)
    delivers = True

    kind: Literal["output"] = "output"
    values: dict[str, Value] = Field(min_length=1)


class AnswerStep(BaseStep):
    """Add text to the reply, which is the output `answer`. Texts are joined as they are; a file is attached."""

    family = "control"
    gives = (ANSWER,)
    templated = ("text",)
    delivers = True

    kind: Literal["answer"] = "answer"
    text: str


class FailStep(BaseStep):
    """End the run as failed, with a message that whoever started it is shown."""

    family = "control"
    templated = ("message",)

    kind: Literal["fail"] = "fail"
    message: str

    def handles(self) -> tuple[str, ...]:
        return ()


def delivered(step: BaseStep) -> dict[str, str]:
    """The run's outputs that a step gives, each with the field that decides it."""
    if isinstance(step, OutputStep):
        return {name: f"values.{name}" for name in step.values}
    return {ANSWER: "text"} if isinstance(step, AnswerStep) else {}


class PlaceholderStep(BaseStep):
    """Stands for an imported step that cannot run here. It fails when reached, and bars publishing."""

    family = "control"
    templated = ("reads",)

    kind: Literal["placeholder"] = "placeholder"
    was: str = Field(description="What the step was.")
    reason: str = Field(description="Why it cannot run here.")
    reads: dict[str, Value] = Field(default={}, description="The values that it was given.")
    outputs: list[str] = Field(default=[], description="The names that later steps read from it.")
    ways: list[str] = Field(default=[], description="Its named ways out, if it branches.")
    settings: JsonObject = Field(default={}, description="Its settings as they were, kept for export.")

    def output_names(self) -> tuple[str, ...]:
        return tuple(self.outputs)

    def handles(self) -> tuple[str, ...]:
        return tuple(self.ways) or ("",)


class WaitStep(BaseStep):
    """Wait for `seconds`, till the time `at`, or `until` a condition holds, which may read a polled reply."""

    family = "control"
    templated = ("seconds", "at", "until", "url", "headers")

    kind: Literal["wait"] = "wait"
    seconds: Value = None
    at: str | None = Field(default=None, description="A time with its zone, such as 2030-01-31T09:00Z.")
    until: Condition | None = Field(default=None, description="Reads what the step gives, such as `id.json`.")
    url: str | None = Field(default=None, description="Read with GET before each test of `until`.")
    headers: dict[str, str] = {}
    every: float = Field(default=10, ge=0.05, le=limits.WAIT_SECONDS, description="Seconds between tests of `until`.")
    timeout: float = Field(
        default=3600, gt=0, le=limits.WAIT_SECONDS, description="Seconds after which an unmet `until` is a failure."
    )

    def output_names(self) -> tuple[str, ...]:
        return ("now", "waited", *(("status", "json", "text", "headers", "file") if self.url else ()))

    def own_names(self, field: str) -> tuple[str, ...]:
        return self.output_names() if field.partition(".")[0] == "until" else ()

    def reach(self) -> str | None:
        return self.url and f"GET {self.url}"


class ApprovalStep(BaseStep):
    """Ask a person, who may edit the value. Leaves by `approved`, `rejected` or, with a time-out, `timed_out`."""

    family = "control"
    gives = ("decision", "value", "by", "at", "comment")
    templated = ("question", "value")

    kind: Literal["approval"] = "approval"
    question: str
    value: Value = None
    timeout: float | None = Field(default=None, gt=0, le=limits.WAIT_SECONDS, description="Seconds.")

    def handles(self) -> tuple[str, ...]:
        return ("approved", "rejected", *(("timed_out",) if self.timeout else ()))


class SkillStep(BaseStep):
    """Run one version of a saved skill as part of this run, and give its outputs."""

    family = "outside"
    gives = ("outputs",)
    templated = ("inputs",)

    kind: Literal["skill"] = "skill"
    skill: str = Field(min_length=1, max_length=80)
    version: int = Field(ge=1, lt=2**31)
    inputs: dict[str, Value] = {}
    only_reads: bool = Field(default=False, description="Checked against the skill. Without it, it counts as a write.")

    def skills(self) -> tuple[tuple[str, int], ...]:
        return ((self.skill, self.version),)

    def writes(self) -> bool:
        return not self.only_reads

    def reach(self) -> str | None:
        return f"The skill {self.skill}, version {self.version}"
