"""What a handler is given, and what it answers."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from pydantic import Field

from contract.actions import Action
from contract.cards import Card, FormCard
from contract.effects import Effect
from contract.env import Env
from contract.moves import Move
from contract.planning import Brief, Plan, Question
from contract.runs import Report, Verdict
from contract.shape import Shape
from contract.states import PcState
from contract.workflow.examples import Example
from contract.workflow.model import Workflow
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


class Staged(Shape):
    """A whole workflow that waits for the user's word."""

    purpose: Literal["plan", "repair", "expectations"]
    plan: Plan
    hash: str
    base: int = Field(description="The revision of the draft that it was made from.")
    request: str = Field(default="", description="The change that it makes; none for a first plan.")
    needs_waiver: bool = False
    replaces: Workflow | None = Field(default=None, description="The version of the plan before this one.")


class Proof(Shape):
    """What the last test showed, and of which workflow."""

    hash: str
    verdict: Verdict
    headline: str
    simulated: list[str]
    unreached: list[str]


class Context(Shape):
    """The present task. History lives in cards and revisions, so this does not grow."""

    brief: Brief = Brief.model_construct()
    form: FormCard | None = Field(default=None, description="The requirements, without the user's part.")
    questions: list[Question] = Field(default=[], description="Asked, and not yet answered.")
    request: str = Field(default="", description="The change that was last asked for.")
    way_back: Move | None = Field(default=None, description="To where it was asked for, should it come to nothing.")
    staged: Staged | None = None
    choosing: bool = Field(default=False, description="The plan under revision still waited for its resources.")
    plan_version: int = 0
    changed_on_purpose: bool = Field(default=False, description="So a result that differs may be the right one.")
    changed_from: int = Field(default=0, description="The revision before that change.")
    change_examples: list[Example] = Field(default=[], description="Those that came with the change.")
    proof: Proof | None = None
    report: Report | None = Field(default=None, description="A failed test, on its way to diagnosis.")
    faults: list[Fault] = []
    repairs: list[str] = Field(default=[], description="The fault that each repair in a row was for.")
    waiver: str | None = None
    approved: str | None = Field(default=None, description="The hash that the publish under way names.")
    asked: dict[str, str] = Field(default={}, description="Who asked to publish, and which hash.")
    consent: tuple[int, str] | None = Field(default=None, description="The turn and hash whose test may really write.")
    form_revision: int | None = Field(default=None, description="The one that the last test-data form showed.")
    checkpoint: int | None = Field(default=None, description="The revision that a revert goes back to.")
    undone: int | None = Field(default=None, description="The revision that a redo brings back.")
    epoch: int = 0

    def answerable(self) -> list[Question]:
        """The open questions, and those whose answer may be corrected."""
        return [*(answer.question for answer in self.brief.answers), *self.questions]

    def but(self, **changes: object) -> "Context":
        return Context.model_validate({**dict(self), **changes})


class StepResult(Shape):
    move: Move
    context: Context
    cards: list[Card] = []
    effects: list[Effect] = []
    then: Action | None = Field(default=None, description="Taken next by itself: a gate with nothing to decide.")

    def after(self, *cards: Card) -> "StepResult":
        """The same result, with these cards shown first."""
        return self.model_copy(update={"cards": [*cards, *self.cards]})

    def before(self, *cards: Card) -> "StepResult":
        """The same result, with these cards shown last."""
        return self.model_copy(update={"cards": [*self.cards, *cards]})


Handler: TypeAlias = Callable[[Env, Turn, Session, Context], StepResult]
