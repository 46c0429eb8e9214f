"""What the chat shows. Every figure on a card is computed from stored facts."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from contract.goal_values import Parameter
from contract.planning import Coverage, FormField, PlannerTrace, Question
from contract.runs import Report, Verdict
from contract.shape import WORDING, Sentence, Sentences, Shape
from contract.workflow.examples import Example
from contract.workflow.ops import Change, Risk
from contract.workflow.problems import Fault, Need
from contract.workspace import Resource


class UserCard(Shape):
    """What the user said or chose."""

    kind: Literal["user"] = "user"
    text: str
    examples: list[Example] = []


class AssistantTurnCard(Shape):
    """A planner's words, with the trace of what it did."""

    kind: Literal["assistant_turn"] = "assistant_turn"
    text: Sentence
    work: PlannerTrace


class FormCard(Shape):
    """The requirements with their open questions, or a request for test data; filled with what is known."""

    kind: Literal["form"] = "form"
    purpose: Literal["requirements", "testdata"]
    goal: str = ""
    requirements: list[str] = []
    questions: list[Question] = []
    answers: dict[str, str] = {}
    inputs: list[FormField] = []
    outputs: list[FormField] = []
    examples: list[Example] = []
    proposed_examples: list[Example] = []
    revision: int | None = Field(default=None, description="For test data: the revision whose examples these are.")


class ChallengeCard(Shape):
    """Why a goal is out of reach, or what must be cleared up about a change."""

    kind: Literal["challenge"] = "challenge"
    reason: Sentence
    questions: list[Question] = []


class PlannedStep(Shape):
    id: str
    kind: str
    title: str
    writes: bool


class PlanCard(Shape):
    """A complete workflow that waits for approval."""

    kind: Literal["plan"] = "plan"
    version: int
    hash: str
    title: str
    steps: list[PlannedStep]
    coverage: list[Coverage]
    assumptions: list[str]
    schedule: Annotated[str | None, WORDING] = Field(
        default=None, description="When it will run, once published, if the goal says."
    )
    left_out: list[str]
    warnings: Sentences = Field(description="What code found odd about it.")
    needs_waiver: bool
    needs: list[Need]
    changes: list[Change] = Field(description="Against the plan before it, or the draft; empty for a first plan.")
    downstream: list[str] = Field(description="Unchanged steps that come after a changed one.")


class ResourceSelectCard(Shape):
    """What the workspace has for this plan."""

    kind: Literal["resource_select"] = "resource_select"
    resources: list[Resource]
    questions: Sentences = Field(default=[], description="One for each choice between rivals that is still open.")


class OpenedCard(Shape):
    """What an opened file held."""

    kind: Literal["opened"] = "opened"
    file: str
    title: str
    steps: int
    placeholders: int
    notes: int
    is_chat: bool
    remarks: Sentences


class CheckpointCard(Shape):
    """The revision that a revert goes back to."""

    kind: Literal["checkpoint"] = "checkpoint"
    revision: int
    label: Sentence
    steps: int


class ChangeSetCard(Shape):
    """A change to the draft: made, or for a repair, staged."""

    kind: Literal["change_set"] = "change_set"
    reason: Sentence
    summary: Sentence
    changes: list[Change]
    risk: Risk
    hash: str
    revision: int | None = Field(description="The revision that it made; absent while it is only staged.")
    proof: Verdict | None = Field(default=None, description="How a staged repair did on the examples.")
    by_hand: bool = Field(default=False, description="From `edit_draft` or `restore`.")


class TestResultCard(Shape):
    """Expected beside actual, for every example."""

    kind: Literal["test_result"] = "test_result"
    headline: Sentence
    report: Report


class ErrorCard(Shape):
    """What failed and where, what was left unchanged, and what to do next."""

    kind: Literal["error"] = "error"
    title: Sentence
    message: Sentence
    faults: list[Fault] = []
    unchanged: Sentence
    next: Sentence
    model_failed: bool = Field(default=False, description="If so, planning offline is offered.")
    rerun: str | None = Field(default=None, description="A run that it offers to run again.")


class DecisionCard(Shape):
    """A choice that was made, and by whom."""

    kind: Literal["decision"] = "decision"
    text: Sentence
    actor: str
    hash: str | None = Field(default=None, description="The workflow that it was about.")


class SummaryCard(Shape):
    """The review: what was shown, what the workflow can reach and change, and what bars publishing."""

    kind: Literal["summary"] = "summary"
    title: str
    hash: str
    steps: int
    verdict: Verdict | None
    headline: Sentence
    reads: Sentences
    writes: Sentences
    simulated: list[str]
    unreached: list[str]
    blockers: Sentences
    needs: list[Need] = Field(
        default=[], description="What is still to connect; each is among the blockers, unless optional."
    )
    needs_waiver: bool
    not_by: list[str] = Field(default=[], description="If any, a publisher other than these must approve.")


class PublishCard(Shape):
    """A version that is live."""

    kind: Literal["publish"] = "publish"
    workflow_id: str
    name: str
    version: int
    hash: str
    verdict: Verdict
    waiver: str | None


class BuildLearningCard(Shape):
    """The skill that this build can become, or became."""

    kind: Literal["build_learning"] = "build_learning"
    name: str
    steps: int
    examples: int
    saved_version: int | None
    parameters: list[Parameter] = []
    unlifted: Sentence = Field(default="", description="Why it was saved with no parameters after all.")


class NoticeCard(Shape):
    """Something that happened by itself, in a sentence."""

    kind: Literal["notice"] = "notice"
    text: Sentence


Card: TypeAlias = Annotated[
    UserCard
    | AssistantTurnCard
    | FormCard
    | ChallengeCard
    | PlanCard
    | ResourceSelectCard
    | OpenedCard
    | CheckpointCard
    | ChangeSetCard
    | TestResultCard
    | ErrorCard
    | DecisionCard
    | SummaryCard
    | PublishCard
    | BuildLearningCard
    | NoticeCard,
    Field(discriminator="kind"),
]
