"""Runs, and what tests found."""

from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from pydantic import Field

from contract.shape import Json, JsonObject, Sentence, Shape
from contract.wording import count
from contract.workflow.examples import Call
from contract.workflow.problems import Fault, Mismatch

RunStatus: TypeAlias = Literal[
    "running", "waiting", "paused", "succeeded", "partial_succeeded", "failed", "cancelled", "needs_reconciliation"
]
LIVE: tuple[RunStatus, ...] = ("running", "waiting", "paused", "needs_reconciliation")
StepStatus: TypeAlias = Literal["running", "waiting", "held", "succeeded", "failed", "skipped"]
Choice: TypeAlias = Literal["approved", "rejected", "done", "retry", "failed"]
Source: TypeAlias = Literal["real", "pinned", "simulated"]
Trigger: TypeAlias = Literal[
    "form", "webhook", "schedule", "api_key", "chat", "person", "command_line", "rerun", "notification"
]
Verdict: TypeAlias = Literal["passed", "ran", "failed", "unknown"]


class RunNote(Shape):
    """Something that was guessed or left out when a file was read."""

    step: str = Field(default="", description="Empty if it is about the inputs.")
    text: Sentence

    def describe(self) -> str:
        return f"Step {self.step}: {self.text}" if self.step else self.text


class Run(Shape):
    run_id: str
    workflow_id: str | None = None
    workflow_name: str
    version: int | None = Field(default=None, description="The published version, if it ran one.")
    is_test: bool = False
    simulates_writes: bool = Field(default=False, description="A run of a draft, unless real writes were asked for.")
    status: RunStatus
    inputs: JsonObject
    outputs: JsonObject = {}
    fault: Fault | None = None
    notes: list[RunNote] = []
    trigger: Trigger | None = Field(default=None, description="What started it. Absent for tests and some old runs.")
    rerun_of: str | None = Field(default=None, description="The run whose inputs it took.")
    started_by: str = ""
    started_at: datetime
    finished_at: datetime | None = None
    wake_at: datetime | None = Field(default=None, description="When a waiting run goes on by itself.")


class Decision(Shape):
    """A person's word on an approval, or on a write whose outcome was unknown."""

    choice: Choice
    by: str
    at: datetime
    outputs: JsonObject = Field(default={}, description="What they gave: an edited `value`, or a write's outputs.")
    comment: str = ""


class PlanItem(Shape):
    """A line of the plan that an agent keeps. Its status is the agent's own word."""

    text: str = Field(max_length=200)
    status: Literal["todo", "doing", "done"] = "todo"


class StepEvent(Shape):
    step: str = Field(description="Its id; for a step inside a skill, `skill_step/inner_step`.")
    path: list[int] = Field(default=[], description="The item or round in each enclosing body.")
    status: StepStatus
    source: Source = "real"
    handle: str = Field(default="", description="The way out that was taken.")
    plan: list[PlanItem] = Field(default=[], description="An agent's own plan, as it now stands.")


class StepRecord(StepEvent):
    """One attempt at a step. `held`: a write whose outcome is unknown."""

    attempt: int = 1
    name: str = Field(default="", description="`run/step/N`.")
    inputs: JsonObject = Field(default={}, description="What its templates read, by reference; long values clipped.")
    preview: Json = Field(default=None, description="A mail that was not sent, or may not have been.")
    outputs: JsonObject = {}
    fault: Fault | None = None
    notes: list[str] = Field(default=[], description="What it guessed or left out when it read a file.")
    started_at: datetime | None = None
    milliseconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    due_at: datetime | None = Field(default=None, description="When the wait ends, or the next attempt is made.")
    decision: Decision | None = None


class RunDetail(Shape):
    run: Run
    steps: list[StepRecord]
    titles: dict[str, str] = Field(default={}, description="By step id, as they were in this run.")


class RunTotals(NamedTuple):
    """Of all attempts at its steps. A skipped step is not counted."""

    steps: int
    input_tokens: int
    output_tokens: int


class InboxItem(Shape):
    """Something that waits for a person. Answer it with its `step` and `path`; resume or cancel an interrupted run."""

    kind: Literal["approval", "held_write", "interrupted"]
    run_id: str
    workflow_id: str | None
    workflow_name: str
    step: str
    title: str = Field(default="", description="The step's, if it has one.")
    path: list[int]
    message: str = Field(description="The question, or why a write's outcome is unknown or the run is paused.")
    value: Json = Field(description="The value to approve; for a write, its outputs by name, to fill in.")
    inputs: JsonObject
    preview: Json = Field(default=None, description="A mail that may have been sent.")
    since: datetime
    due_at: datetime | None = Field(description="When an approval times out.")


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
    mails: list[Json] = Field(default=[], description="The first few HTML mails that were simulated, as files.")
    mismatches: list[Mismatch] = []
    fault: Fault | None = Field(default=None, description="Always there when the verdict is `failed`.")
    doubt: Sentence = Field(default="", description="Why the verdict is `unknown`, and what would settle it.")
    notes: list[RunNote] = []


class Report(Shape):
    """The outcome of running every example of the workflow with this hash."""

    workflow_hash: str
    verdict: Verdict
    results: list[ExampleResult]
    simulated: list[str] = []
    pinned: list[str] = []
    unreached: list[str] = []
    really_wrote: list[str] = Field(default=[], description="The steps whose writes were sent, with consent.")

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
        "unknown": f"{verdicts.count('unknown')} of {examples} cannot be judged: an answer was not real or pinned.",
    }[report.verdict]
    if report.verdict == "passed" and "ran" in verdicts:
        text += " The rest ran, with nothing to compare."
    if report.really_wrote:
        text += f" Really sent: {', '.join(report.really_wrote)}."
    return text + (f" Simulated: {', '.join(report.simulated)}." if report.simulated else "")
