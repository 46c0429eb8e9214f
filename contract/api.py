"""The bodies of the HTTP routes that are not frames."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from contract import limits
from contract.actions import Words
from contract.cards import Card
from contract.frames import SessionView, StoredFrame
from contract.runs import InboxItem, Run
from contract.shape import Json, JsonObject, Shape
from contract.states import Phase
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workspace import Policy, Skill, Version


class Starter(Shape):
    title: str
    goal: str
    examples: list[Example]


class WorkspaceInfo(Shape):
    planner: str
    policy: Policy
    starters: list[Starter]


class WorkflowSummary(Shape):
    id: str
    name: str
    title: str = Field(description="No other listed workflow has it.")
    renamed: bool = Field(description="Whether a person gave the title, which then stands in for the draft's own.")
    draft_title: str = Field(description="The draft's own title, or else its name.")
    goal: str
    steps: int
    session_id: str = Field(description="Its latest conversation.")
    phase: Phase
    live_version: int | None
    scheduled: bool
    unfinished_runs: int
    updated_at: datetime
    removed_at: datetime | None


class WorkflowChange(Shape):
    workflow: WorkflowSummary
    notes: list[str] = Field(default=[], description="What else came of it.")


class WorkflowTitle(Shape):
    title: str


class WorkflowList(Shape):
    workflows: list[WorkflowSummary]


class PublishFile(Shape):
    workflow: Workflow
    waiver: Words | None = Field(default=None, description="Why to publish although the verdict is not `passed`.")


class PublishOutcome(Shape):
    status: Literal["published", "unchanged", "awaits_approval", "refused"]
    workflow_id: str | None = None
    version: int | None = Field(default=None, description="The live version that has the file's content.")
    session_id: str | None = Field(default=None, description="The conversation that tells of it, if one is stored.")
    error: str | None = Field(default=None, description="Why it was refused.")
    cards: list[Card] = []


class VersionList(Shape):
    versions: list[Version]


class FrameList(Shape):
    session: SessionView
    frames: list[StoredFrame]


class SessionSnapshot(Shape):
    """Enough of a session's frames to show it at one moment."""

    frames: list[StoredFrame] = Field(
        description="In order: the latest cards, the latest test, and the newest frame and card of each kind."
    )
    since: int = Field(description="Every card from this number on is here; pass it as `before`. 0 if all are.")
    last_turn: int = Field(description="The session's latest turn, whatever the moment.")


class RunRequest(Shape):
    inputs: JsonObject = {}
    version: int | None = Field(default=None, ge=1, lt=2**31, description="The live version when absent.")
    draft: bool = Field(default=False, description="Run the draft instead. Its writes are simulated.")
    real_writes: bool = Field(default=False, description="Consent to send the draft's writes, in this run only.")
    steps: int | None = Field(default=None, ge=0, lt=2**31, description="Pause after this many steps.")


class ResumeRequest(Shape):
    steps: int | None = Field(default=None, ge=1, lt=2**31, description="Pause again after this many steps.")


class RerunRequest(ResumeRequest):
    live: bool = Field(default=False, description="Start a new run of the live version, with the same inputs.")
    repeat_writes: bool = Field(default=False, description="With `live`: consent to send again what the run sent.")


class StepAnswer(Shape):
    step: str | None = Field(default=None, description="Needed only if several wait for an answer.")
    path: list[int] | None = None
    comment: str = Field(default="", max_length=2000)


class DecideRequest(StepAnswer):
    decision: Literal["approved", "rejected"]
    value: Json = Field(default=None, description="An edit of the value. Absent: it stays as it is.")


class ResolveRequest(StepAnswer):
    outcome: Literal["done", "retry", "failed"]
    outputs: JsonObject = Field(default={}, description="With `done`: what the write gave. The rest are null.")


class Inbox(Shape):
    items: list[InboxItem] = Field(description="Oldest first.")


class RunList(Shape):
    runs: list[Run]
    next: str | None = Field(default=None, description="Pass as `before` for the next page; absent on the last.")


class Preview(Shape):
    """A file as the page shows it. Its `html` is untrusted."""

    pictures: list[str] = Field(default=[], description="Pages or pictures, as `data:` addresses.")
    html: str = ""
    content: Json = Field(default=None, description="Its rows, or its text.")
    note: str = Field(default="", description="What is left out.")


class ParsedValue(Shape):
    """How a pasted text or an uploaded file was understood."""

    read_as: Literal["text", "number", "boolean", "json", "table", "file"]
    value: Json
    text: str = Field(description="The content, decoded.")
    rows: list[JsonObject] | None = Field(default=None, description="Its rows, if it is a table.")


class Rows(Shape):
    rows: list[JsonObject]


class PromptRequest(Shape):
    workflow: Workflow
    step: str = Field(description="An llm or agent step in it.")
    hint: str = Field(default="", max_length=limits.GOAL_CHARACTERS, description="Empty: the step's own.")


class WrittenPrompt(Shape):
    """A suggestion for the step's `prompt`. Nothing is changed."""

    prompt: str


class TemplateSummary(Shape):
    id: str
    title: str
    goal: str
    kinds: list[str] = Field(description="The kind of each step.")
    examples: int
    asks_a_model: bool


class TemplateList(Shape):
    own: list[TemplateSummary] = Field(description="Newest first.")
    gallery: list[TemplateSummary]


class TemplateTitle(Shape):
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]


class NewTemplate(TemplateTitle):
    workflow_id: str = Field(description="Its draft is copied.")


class ApiKey(Shape):
    api_key: str


class ErrorBody(Shape):
    code: str
    error: str


class SkillVersionInfo(Shape):
    number: int
    saved_by: str
    saved_at: datetime


class SkillSummary(Shape):
    name: str
    goal: str
    audited: bool
    retired: bool
    versions: list[SkillVersionInfo]


class SkillList(Shape):
    skills: list[SkillSummary]


class SkillDetail(Shape):
    """One version of a skill."""

    summary: SkillSummary
    skill: Skill


class Retirement(Shape):
    retired: bool
