"""Changes that a handler asks for. They commit with its result, or not at all."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from contract.editing import Places
from contract.runs import Verdict
from contract.shape import Sentence, Shape
from contract.workflow.definition import Workflow
from contract.workspace import Skill


class SaveDraft(Shape):
    """Make revision `base + 1`, if the draft is still at `base`."""

    kind: Literal["save_draft"] = "save_draft"
    base: int
    workflow: Workflow
    reason: Sentence


class PlaceSteps(Shape):
    """Put the steps and notes here, and forget where any others were."""

    kind: Literal["place_steps"] = "place_steps"
    positions: Places


class MarkCheckpoint(Shape):
    kind: Literal["checkpoint"] = "checkpoint"
    revision: int
    label: Sentence


class PublishVersion(Shape):
    """Make this version live, if the draft is still at `revision`."""

    kind: Literal["publish"] = "publish"
    number: int
    revision: int
    verdict: Verdict
    waiver: str | None


class SaveSkill(Shape):
    kind: Literal["save_skill"] = "save_skill"
    skill: Skill


Effect: TypeAlias = Annotated[
    SaveDraft | PlaceSteps | MarkCheckpoint | PublishVersion | SaveSkill, Field(discriminator="kind")
]
