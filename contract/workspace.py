"""What outlives a session: drafts, versions, skills and policy."""

from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import Field

from contract.runs import Verdict
from contract.shape import Shape
from contract.workflow.model import Input, Workflow

ConflictPolicy: TypeAlias = Literal["prefer_audited", "ask"]


class Draft(Shape):
    """A workflow at one revision. Revision 0 is the empty canvas."""

    revision: int = 0
    workflow: Workflow = Workflow.model_construct()


class Version(Shape):
    number: int
    revision: int
    workflow_hash: str
    verdict: Verdict
    waiver: str | None
    inputs: dict[str, Input]
    published_by: str
    published_at: datetime


class Skill(Shape):
    name: str
    version: int
    workflow: Workflow


class Resource(Shape):
    kind: Literal["skill", "model"]
    name: str
    reason: str
    state: Literal["ready", "needs_setup", "missing"]


class Policy(Shape):
    learning: Literal["ask", "automatic", "disabled"] = Field(
        default="ask", description="Whether a finished build is saved as a skill."
    )
    auto_repair: bool = Field(default=False, description="Whether proven low-risk repairs apply by themselves.")
