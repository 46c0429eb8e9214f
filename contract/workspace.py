"""The shapes that outlive a session: drafts, versions, skills, resources and the policy."""

from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import Field

from contract.goal_values import Parameter
from contract.runs import Verdict
from contract.shape import Sentence, Shape
from contract.workflow.definition import Chat, Input, Workflow

ConflictPolicy: TypeAlias = Literal["prefer_audited", "ask"]
ResourceKind: TypeAlias = Literal["model", "knowledge", "connection", "skill"]
ResourceState: TypeAlias = Literal["ready", "needs_setup", "missing"]
RESOURCE_NOUNS: dict[ResourceKind, str] = {
    "model": "model",
    "knowledge": "knowledge base",
    "connection": "connection",
    "skill": "skill",
}
MOST_DAYS = 36_500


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
    chat: Chat | None = None
    published_by: str
    published_at: datetime
    live: bool = False


class Skill(Shape):
    name: str
    version: int
    workflow: Workflow
    parameters: list[Parameter] = []
    built: Workflow | None = Field(default=None, description="The workflow before its parameters were lifted.")
    unlifted: Sentence = Field(default="", description="Why its constants could not become parameters.")
    reworked: bool = Field(default=False, description="It changed after its first plan, so its goal may not tell all.")


class SkillName(Shape):
    name: str
    own: bool = Field(description="This workflow saved its newest version, and so may save the next.")
    retired: bool


class Resource(Shape):
    """Something that fits a plan, or that the plan lacks."""

    kind: ResourceKind
    name: str
    reason: Sentence
    state: ResourceState
    audited: bool = False
    want: str = Field(default="", description="What it is for, such as `smtp:mail`. Rivals share it; a skill has none.")
    planned: bool = Field(default=False, description="The plan names it now.")
    chosen: bool = Field(default=False, description="The plan binds to it, unless a rival is picked.")


class InventoryItem(Shape):
    """Something that the workspace has, whatever the plan."""

    kind: ResourceKind
    name: str
    about: str
    state: ResourceState
    problem: str | None
    audited: bool


class ResourceList(Shape):
    resources: list[InventoryItem]


class AuditMark(Shape):
    kind: ResourceKind
    name: str
    audited: bool


class Policy(Shape):
    learning: Literal["ask", "automatic", "disabled"] = Field(
        default="ask", description="Whether a finished build is saved as a skill."
    )
    auto_repair: bool = Field(default=False, description="Whether proven low-risk repairs apply by themselves.")
    forbid_waivers: bool = Field(default=False, description="Whether only a passed test lets a draft be published.")
    second_person: bool = Field(default=False, description="Whether someone else must approve each publish.")


class ResourceRef(Shape):
    kind: ResourceKind | Literal["secret"]
    name: str


class Dependent(Shape):
    """A live workflow that depends on a resource."""

    workflow_id: str
    title: str
    version: int
    ways: list[str] = Field(description="Each place that depends on it, and through what.")


class DependentList(Shape):
    uses: list[Dependent]


class ExtraInfo(Shape):
    """An optional part of Sayflow."""

    name: str
    purpose: str
    installed: bool
    command: str = Field(description="It installs the extra, on the server's machine.")


class ExtraList(Shape):
    extras: list[ExtraInfo]


class Retention(Shape):
    days: int | None = Field(
        default=None, ge=1, le=MOST_DAYS, strict=True, description="How long after its end a run is kept; or for ever."
    )


class PruneResult(Shape):
    """What was removed, or would be."""

    before: datetime | None = Field(default=None, description="Runs that ended before this are past keeping.")
    runs: int = 0
    uploads: int = 0
