"""What a handler is given, and what it answers."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from pydantic import Field

from contract.actions import Action
from contract.cards import Card, FormCard
from contract.effects import Effect
from contract.env import Env
from contract.planning import Brief, Plan, Question
from contract.runs import Report, Verdict
from contract.shape import Shape, replace
from contract.states import Move, PcState
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.problems import Fault


class Turn(Shape):
    number: int
    actor: str = Field(description="Who acted, or for an automatic turn, whose action led to it.")
    action: Action
    automatic: bool = False
    moved_keys: list[str] = Field(default=[], description="The secrets that keys typed into the action were moved to.")


class Session(Shape):
    id: str
    workflow_id: str
    state: PcState = PcState.capability_check
    return_state: PcState = Field(default=PcState.execution, description="Where a change that comes to nothing ends.")


class Staged(Shape):
    """A whole workflow that waits for the user's approval."""

    purpose: Literal["plan", "repair", "expectations"]
    plan: Plan
    hash: str
    base: int = Field(description="The revision of the draft that it was made from.")
    request: str = Field(default="", description="The change that it makes; none for a first plan.")
    needs_waiver: bool = False
    replaces: Workflow | None = Field(default=None, description="The version of the plan before this one.")
    confirmed: bool = Field(default=False, description="Whether the user has confirmed the plan's resources.")
    replaces_confirmed: bool = Field(default=False, description="The same, of the version before.")


class Proof(Shape):
    """What the last test showed, and of which workflow."""

    hash: str
    verdict: Verdict
    headline: str
    simulated: list[str]
    unreached: list[str]


class PlanContext(Shape):
    """What the user has asked for, and what is still open about it."""

    brief: Brief = Brief.model_construct()
    form: FormCard | None = Field(default=None, description="The requirements form, without what the user entered.")
    questions: list[Question] = Field(default=[], description="Asked, and not yet answered.")
    request: str = Field(default="", description="The change that was last asked for.")
    version: int = Field(default=0, description="The number of the latest plan.")

    def answerable(self) -> list[Question]:
        """The open questions, and those whose answer may be corrected."""
        return [*(answer.question for answer in self.brief.answers), *self.questions]


class IntendedChange(Shape):
    """A change that the user made on purpose, so a result that differs afterwards may be the right one."""

    base: int = Field(description="The revision before the change.")
    examples: list[Example] = Field(default=[], description="Those that came with the change.")


class RepairContext(Shape):
    """What is known about the draft's present fault."""

    faults: list[Fault] = []
    report: Report | None = Field(default=None, description="A failed test, until it is diagnosed.")
    attempts: list[str] = Field(default=[], description="The fault that each repair in a row was for.")
    change: IntendedChange | None = None


class PublishContext(Shape):
    waiver: str | None = None
    approved: str | None = Field(default=None, description="The hash that the publish under way names.")
    asked: dict[str, str] = Field(default={}, description="Who asked to publish, and which hash.")


class Context(Shape):
    """What handlers remember between turns. History is in cards and revisions, so this does not grow."""

    plan: PlanContext = PlanContext.model_construct()
    repair: RepairContext = RepairContext.model_construct()
    publish: PublishContext = PublishContext.model_construct()
    staged: Staged | None = None
    proof: Proof | None = None
    consent: tuple[int, str] | None = Field(default=None, description="The turn and hash whose test may really write.")
    form_revision: int | None = Field(default=None, description="The revision that the last test-data form showed.")
    samples: Literal["current", "edited", "outdated"] = Field(
        default="current", description="Whether the draft, or its inputs, changed since samples were made up."
    )
    checkpoint: int | None = Field(default=None, description="The revision that a revert goes back to.")
    undone: int | None = Field(default=None, description="The revision that a redo brings back.")
    epoch: int = Field(default=0, description="The number of reverts so far.")

    def with_questions(self, questions: list[Question]) -> "Context":
        return replace(self, plan=replace(self.plan, questions=questions))

    def with_request(self, request: str, brief: Brief | None = None) -> "Context":
        return replace(self, plan=replace(self.plan, request=request, brief=brief or self.plan.brief))

    def with_change(self, change: IntendedChange | None) -> "Context":
        return replace(self, repair=replace(self.repair, change=change))

    def change_from(self, revision: int, examples: list[Example]) -> IntendedChange:
        """A further change continues one that has not passed a test yet."""
        return IntendedChange(base=self.repair.change.base if self.repair.change else revision, examples=examples)


class StepResult(Shape):
    """What a handler returns for one turn."""

    move: Move
    context: Context
    cards: list[Card] = []
    effects: list[Effect] = []
    then: Action | None = Field(default=None, description="An action to take next, without waiting for the user.")

    def prepend_cards(self, *cards: Card) -> "StepResult":
        return replace(self, cards=[*cards, *self.cards])

    def append_cards(self, *cards: Card) -> "StepResult":
        return replace(self, cards=[*self.cards, *cards])


Handler: TypeAlias = Callable[[Env, Turn, Session, Context], StepResult]
