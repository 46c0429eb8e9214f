"""The ports through which a handler reads and tests. Every answer is recorded for replay."""

from dataclasses import dataclass
from typing import Protocol

from contract.planning import Analysis, Brief, Diagnosis, Evidence, Intent, MessageContext, Proposal
from contract.runs import Report, Run, RunDetail
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example, Pin
from contract.workflow.problems import Need
from contract.workspace import Draft, Policy, Resource, Skill, SkillName, Version


class Planner(Protocol):
    """Any method may raise `Unavailable`. Handlers check every plan and repair again."""

    def analyse(self, brief: Brief) -> Analysis: ...

    def plan(self, brief: Brief) -> Proposal: ...

    def change(self, brief: Brief, base: Workflow, request: str) -> Proposal:
        """`base` with the request carried out, and every other step as it was."""

    def diagnose(self, evidence: Evidence) -> Diagnosis: ...

    def sample_inputs(self, workflow: Workflow) -> list[Example]: ...

    def interpret(self, text: str, situation: MessageContext) -> Intent: ...


class Workspace(Protocol):
    def draft(self) -> Draft: ...

    def revision(self, number: int) -> Draft | None: ...

    def versions(self) -> list[Version]:
        """Newest first. The live one may be any of them, or none."""

    def published_revisions(self) -> list[int]: ...

    def last_editor(self) -> str:
        """Who made the draft's present revision."""

    def policy(self) -> Policy: ...

    def has_model(self) -> bool: ...

    def needs(self, workflow: Workflow) -> list[Need]: ...

    def resources(self, workflow: Workflow) -> list[Resource]:
        """What the workspace has that suits this plan, the best first."""

    def skill(self, name: str) -> Skill | None: ...

    def skill_names(self) -> list[SkillName]:
        """Every name that is taken, the last saved first."""

    def called_skills(self, workflow: Workflow) -> list[Skill]:
        """The skill versions that the workflow calls, directly or through other skills."""


class Runs(Protocol):
    def test(self, workflow: Workflow) -> Report:
        """Run the examples where the user can watch."""

    def test_with_real_writes(self, workflow: Workflow) -> Report:
        """Only with the user's consent to this one test."""

    def trial(self, workflow: Workflow) -> Report:
        """Runs the examples of a candidate, without showing it to the user."""

    def failing(self, workflow: Workflow) -> list[int]:
        """The indexes of the examples that the workflow does not pass. The user is not shown these runs."""

    def run(self, run_id: str) -> Run | None:
        """A run of this workflow, with summaries in place of its large values."""

    def outdated_pins(self, before: Workflow, after: Workflow) -> list[Pin]:
        """The pins of `after` that answered a different request in `before`."""

    def detail(self, run_id: str) -> RunDetail | None: ...

    def as_example(self, run_id: str) -> Example | None:
        """A run's inputs, with the replies that it got pinned."""


@dataclass(frozen=True)
class Env:
    planner: Planner
    workspace: Workspace
    runs: Runs
