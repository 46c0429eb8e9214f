"""What a person, or a script, can do in a conversation."""

import re
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator, Field

from contract import limits
from contract.editing import Places
from contract.shape import Shape
from contract.workflow.definition import Name, Workflow
from contract.workflow.examples import Example
from contract.workflow.ops import Op
from contract.workspace import ConflictPolicy


def _within_reason(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty; say what you want in a sentence or two")
    if len(text) > limits.GOAL_CHARACTERS:
        raise ValueError(f"it has {len(text):,} characters, and the limit is {limits.GOAL_CHARACTERS:,}")
    if re.search("[\ud800-\udfff]", text):
        raise ValueError("it has bytes that are not UTF-8 text")
    return text.strip()


Words: TypeAlias = Annotated[str, AfterValidator(_within_reason)]
Examples: TypeAlias = Annotated[list[Example], Field(max_length=limits.EXAMPLES)]
Revision: TypeAlias = Annotated[int, Field(ge=0, lt=2**31)]
Overwrite: TypeAlias = Annotated[
    int | None, Field(description="If the draft is at this revision, the change wins where the two conflict.")
]


class SendGoal(Shape):
    """Say what the workflow should do."""

    kind: Literal["send_goal"] = "send_goal"
    goal: Words
    examples: Examples = []


class OpenWorkflow(Shape):
    """Start from an existing workflow."""

    kind: Literal["open_workflow"] = "open_workflow"
    workflow: Workflow
    positions: Places = {}
    file: str = Field(default="", max_length=300, description="The file's name. With one, a card tells what it held.")
    remarks: list[str] = Field(default=[], description="What reading the file gave, for that card.")


class SubmitRequirements(Shape):
    """Answer the form and ask for a plan. What is left out stays as it was."""

    kind: Literal["submit_requirements"] = "submit_requirements"
    goal: Words | None = None
    answers: dict[str, Words] = Field(default={}, description="By question id.")
    examples: Examples | None = None


class ConfirmResources(Shape):
    """Go on with the plan, or start from a saved skill instead."""

    kind: Literal["confirm_resources"] = "confirm_resources"
    skill: str | None = None
    conflict_policy: ConflictPolicy = "ask"
    choices: dict[str, str] = Field(default={}, description="By a resource's `want`, the name of the rival to use.")


class RefreshResources(Shape):
    """Look again at what the workspace has for the plan."""

    kind: Literal["refresh_resources"] = "refresh_resources"


class ApprovePlan(Shape):
    """Build exactly the plan with this hash."""

    kind: Literal["approve_plan"] = "approve_plan"
    hash: str
    waive: bool = Field(default=False, description="Needed when the plan leaves something out or is suspect.")


class Revise(Shape):
    """Ask for another version of the plan."""

    kind: Literal["revise"] = "revise"
    request: Words


class Discard(Shape):
    """Drop the plan."""

    kind: Literal["discard"] = "discard"


class RunTest(Shape):
    """Run every example."""

    kind: Literal["run_test"] = "run_test"
    real_writes: bool = Field(default=False, description="Consent to really send its writes, in this one test.")


class ProvideTestdata(Shape):
    """Save the examples and test on them. With none given, labelled sample inputs are made up."""

    kind: Literal["provide_testdata"] = "provide_testdata"
    examples: Examples = []
    revision: Revision | None = Field(
        default=None, description="Whose examples they replace; the last form's if absent."
    )
    overwrite: Overwrite = None
    exact: bool = Field(default=False, description="Replace the examples as they now stand, with nothing merged.")


class ApproveRepair(Shape):
    """Apply exactly the repair with this hash, and test again."""

    kind: Literal["approve_repair"] = "approve_repair"
    hash: str


class AcceptOutputs(Shape):
    """After a change, take the new results as what the outdated examples expect."""

    kind: Literal["accept_outputs"] = "accept_outputs"
    hash: str


class KeepDraft(Shape):
    """Keep the draft as it is, without repairing or publishing."""

    kind: Literal["keep_draft"] = "keep_draft"


class PublishWorkflow(Shape):
    """Make the tested draft a numbered version."""

    kind: Literal["publish_workflow"] = "publish_workflow"
    waiver: Words | None = Field(default=None, description="Why to publish although the verdict is not `passed`.")
    hash: str | None = Field(default=None, description="Publish only this content. A second person must give it.")


class AcceptLearning(Shape):
    """Save the workflow as a skill."""

    kind: Literal["accept_learning"] = "accept_learning"
    name: Name | None = None


class SkipLearning(Shape):
    """Finish without saving a skill."""

    kind: Literal["skip_learning"] = "skip_learning"


class Revert(Shape):
    """Put the canvas back as it was at the last checkpoint."""

    kind: Literal["revert"] = "revert"
    revision: int | None = Field(default=None, description="Revert only if the draft is still at this revision.")


class Redo(Shape):
    """Bring back what was reverted."""

    kind: Literal["redo"] = "redo"


class RetryAfterRevert(Shape):
    """Plan again."""

    kind: Literal["retry_after_revert"] = "retry_after_revert"
    request: Words | None = Field(default=None, description="What to do differently.")


class ContinueAdjusting(Shape):
    """Ask for a change to the built workflow."""

    kind: Literal["continue_adjusting"] = "continue_adjusting"
    request: Words
    examples: Examples = Field(default=[], description="Added; they replace any with the same inputs.")


class Fix(Shape):
    """Find and repair a fault: that of a failed run, whose inputs become an example, or of the draft as it is."""

    kind: Literal["fix"] = "fix"
    run_id: str | None = None
    examples: Examples = Field(default=[], description="Added; they replace any with the same inputs.")


class EditDraft(Shape):
    """Change the draft by hand, all or nothing. It is merged with what has changed since `revision`."""

    kind: Literal["edit_draft"] = "edit_draft"
    revision: Revision = Field(description="The revision that the ops were made against.")
    ops: list[Op] = Field(min_length=1, max_length=limits.STEPS)
    overwrite: Overwrite = None
    exact: bool = Field(default=False, description="Only the ops, on that very revision: nothing is merged or follows.")


class Restore(Shape):
    """Make an earlier revision the draft again, as a new revision."""

    kind: Literal["restore"] = "restore"
    revision: Revision
    base: Revision | None = Field(default=None, description="The revision to go back from. Later changes are kept.")


class SetAddress(Shape):
    """Put one's own address in the place of a template's sample, and test again."""

    kind: Literal["set_address"] = "set_address"
    sample: str = Field(max_length=2000)
    url: str = Field(max_length=2000)


class RefreshDraft(Shape):
    """Catch up with a draft that was changed elsewhere. Only Sayflow itself takes it."""

    kind: Literal["refresh_draft"] = "refresh_draft"


class Say(Shape):
    """Free text: a question, a change or an answer. It never approves or publishes."""

    kind: Literal["say"] = "say"
    text: Words


class Stop(Shape):
    """End the work in progress."""

    kind: Literal["stop"] = "stop"


class Proceed(Shape):
    """The turn of a working state. Only Sayflow itself takes it."""

    kind: Literal["proceed"] = "proceed"


Action: TypeAlias = Annotated[
    SendGoal
    | OpenWorkflow
    | SubmitRequirements
    | ConfirmResources
    | RefreshResources
    | ApprovePlan
    | Revise
    | Discard
    | RunTest
    | ProvideTestdata
    | ApproveRepair
    | AcceptOutputs
    | KeepDraft
    | PublishWorkflow
    | AcceptLearning
    | SkipLearning
    | Revert
    | Redo
    | RetryAfterRevert
    | ContinueAdjusting
    | Fix
    | EditDraft
    | Restore
    | SetAddress
    | RefreshDraft
    | Say
    | Stop
    | Proceed,
    Field(discriminator="kind"),
]
