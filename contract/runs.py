"""Runs, and what tests found."""

from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import Field

from contract.shape import Json, JsonObject, Shape
from contract.wording import count
from contract.workflow.examples import Call
from contract.workflow.problems import Fault

RunStatus: TypeAlias = Literal[
    "running", "waiting", "succeeded", "partial_succeeded", "failed", "cancelled", "needs_reconciliation"
]
StepStatus: TypeAlias = Literal["running", "succeeded", "failed", "skipped"]
Source: TypeAlias = Literal["real", "pinned", "simulated"]
Verdict: TypeAlias = Literal["passed", "ran", "failed", "unknown"]


class Run(Shape):
    run_id: str
    workflow_id: str | None = None
    workflow_name: str
    version: int | None = Field(default=None, description="The published version, if it ran one.")
    is_test: bool = False
    status: RunStatus
    inputs: JsonObject
    outputs: JsonObject = {}
    fault: Fault | None = None
    started_at: datetime
    finished_at: datetime | None = None


class StepEvent(Shape):
    step: str
    path: list[int] = Field(default=[], description="The item or round in each enclosing body.")
    status: StepStatus
    source: Source = "real"
    handle: str = Field(default="", description="The way out that was taken.")


class StepRecord(StepEvent):
    attempt: int = 1
    inputs: JsonObject = Field(default={}, description="What its templates read, by reference; long values clipped.")
    outputs: JsonObject = {}
    fault: Fault | None = None
    milliseconds: float = 0


class RunDetail(Shape):
    run: Run
    steps: list[StepRecord]


class Mismatch(Shape):
    path: str
    expected: Json
    actual: Json
    message: str


class ExampleResult(Shape):
    index: int = Field(description="The example's place in the workflow, from 0.")
    name: str
    verdict: Verdict
    run_id: str | None = Field(description="Absent when the inputs were refused before a run began.")
    generated: bool = False
    inputs: JsonObject
    expected: JsonObject | None
    actual: JsonObject
    expected_calls: list[Call] | None = None
    calls: list[Call] = []
    mismatches: list[Mismatch] = []
    fault: Fault | None = Field(default=None, description="Always there when the verdict is `failed`.")
    doubt: str = Field(default="", description="Why the verdict is `unknown`, and what would settle it.")


class Report(Shape):
    """The outcome of running every example of the workflow with this hash."""

    workflow_hash: str
    verdict: Verdict
    results: list[ExampleResult]
    simulated: list[str] = []
    pinned: list[str] = []
    unreached: list[str] = []

    def faults(self) -> list[Fault]:
        return [result.fault for result in self.results if result.fault]


def headline(report: Report) -> str:
    """The verdict in a sentence that claims no more than was shown."""
    verdicts = [result.verdict for result in report.results]
    examples = count(len(verdicts), "example")
    if not verdicts:
        return "There is no example to test on."
    text = {
        "passed": f"{verdicts.count('passed')} of {examples} gave the expected result.",
        "ran": f"It ran on {examples} without error, but there was no expected result to compare with.",
        "failed": f"{verdicts.count('failed')} of {examples} failed.",
        "unknown": f"{verdicts.count('unknown')} of {examples} cannot be judged: a reply was neither real nor pinned.",
    }[report.verdict]
    if report.verdict == "passed" and "ran" in verdicts:
        text += " The rest ran, with nothing to compare."
    return text + (f" Simulated: {', '.join(report.simulated)}." if report.simulated else "")
