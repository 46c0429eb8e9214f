"""The bodies of the routes for editing by hand, and for history."""

from datetime import datetime
from typing import Annotated, TypeAlias

from pydantic import Field, StringConstraints

from contract import limits
from contract.shape import JsonObject, Shape
from contract.workflow.base import Family
from contract.workflow.definition import Workflow
from contract.workflow.ops import Change
from contract.workflow.problems import Fault, Need
from contract.workspace import Resource

FARTHEST = 1e7


class StepKind(Shape):
    kind: str
    family: Family
    about: str
    definition: str = Field(description="The name of its JSON Schema among the definitions.")
    templated: list[str] = Field(description="The settings in which templates are evaluated.")


class Catalogue(Shape):
    """All that a palette and an inspector are made from."""

    kinds: list[StepKind]
    common: list[str] = Field(description="The settings that every step has.")
    definitions: JsonObject = Field(description="JSON Schemas, which refer to each other as `#/$defs/NAME`.")


class UnsavedEdit(Shape):
    """A revision with edits that are not saved."""

    revision: int = Field(ge=0, lt=2**31)
    ops: list[JsonObject] = Field(default=[], max_length=limits.STEPS, description="As for `edit_draft`.")


class EditCheck(Shape):
    refusal: str | None = Field(description="Why the ops cannot be applied. The rest is then about the revision.")
    conflict: str | None = Field(default=None, description="How they conflict with a later revision, if they do.")
    problems: list[Fault]
    exits: dict[str, list[str]] = Field(description="Each step's ways out, as entries for `after`.")


class ScopeRequest(UnsavedEdit):
    step: str
    field: str = Field(description="A template's place in the step, such as `operations.0.where.left`.")
    run_id: str | None = Field(default=None, description="A run to take samples and column names from.")


class ScopeValue(Shape):
    source: str = Field(description="A step's id, or `inputs`, `vars`, `now` or `row`.")
    expression: str
    sample: str = Field(default="", description="The start of its value in the run.")


class ScopeValues(Shape):
    values: list[ScopeValue]


class TryRequest(UnsavedEdit):
    step: str
    run_id: str = Field(description="The run whose data the step reads.")


class Position(Shape):
    x: float = Field(ge=-FARTHEST, le=FARTHEST)
    y: float = Field(ge=-FARTHEST, le=FARTHEST)


Places: TypeAlias = Annotated[
    dict[Annotated[str, StringConstraints(max_length=80)], Position], Field(max_length=2 * limits.STEPS)
]


class Positions(Shape):
    positions: Places = Field(
        description="By step or note id, and `inputs` for the start; in a body, from the corner of its holder."
    )


class Needs(Shape):
    needs: list[Need]


class PlanNeeds(Needs):
    resources: list[Resource]


class WorkflowFile(Shape):
    """What opening a file gives."""

    workflow: Workflow
    positions: dict[str, Position] = Field(default={}, description="By step or note id, as in `Positions`.")
    remarks: list[str] = Field(default=[], description="What did not carry over from another program's file.")


class ExportedFile(Shape):
    """A workflow as another program's file."""

    name: str
    text: str
    notes: list[str] = Field(description="What will work differently there, or is left to do.")


class Checkpoint(Shape):
    label: str
    actor: str
    at: datetime


class Revision(Shape):
    number: int
    hash: str
    reason: str
    summary: str = Field(description="What changed from the revision before.")
    actor: str
    at: datetime | None = Field(description="Absent for revision 0, the empty canvas.")
    checkpoints: list[Checkpoint]
    versions: list[int] = Field(description="The published versions that it became.")


class History(Shape):
    revisions: list[Revision] = Field(description="Newest first.")
    next: int | None = Field(description="Pass as `before` for the next page; absent on the last.")


class RevertPreview(Shape):
    revision: int = Field(description="Of the draft that this is about.")
    losses: list[str] = Field(description="What a revert would take back, a line for each thing.")
    empties: bool = Field(description="Whether it would leave no step.")


class RevisionDiff(Shape):
    before: Workflow
    after: Workflow
    changes: list[Change]
    downstream: list[str]
