"""A published workflow's keys, public links, schedule and notifications."""

from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import Field

from contract.runs import RunStatus
from contract.shape import Json, JsonObject, Shape
from contract.workflow.definition import Chat, Input

LinkKind: TypeAlias = Literal["form", "chat", "webhook"]


class LiveChoice(Shape):
    version: int | None = Field(ge=1, lt=2**31, description="Null unpublishes.")


class KeyInfo(Shape):
    id: str
    ends_with: str
    made_at: datetime


class PublicLink(Shape):
    path: str = Field(description="Whoever knows it can start runs.")
    signed: bool = False
    secret: str | None = Field(default=None, description="Only in the answer that made it.")


class LinkRequest(Shape):
    signed: bool = False


class FormInfo(Shape):
    """All that a form's visitor is told about the workflow."""

    title: str
    inputs: dict[str, Input]


class FormEntry(Shape):
    inputs: JsonObject = {}


class SampleRequest(Shape):
    """What a key's holder can send to run the live version."""

    path: str = Field(description="Under `/v1/`.")
    body: JsonObject
    uploads: list[str] = Field(description="The names of the files that were uploaded for it.")


class ScheduleForm(Shape):
    cron: str = Field(max_length=200)
    zone: str = Field(max_length=80, description="A name such as Europe/Berlin.")
    inputs: JsonObject = {}
    may_overlap: bool = Field(default=False, description="Start a run even if its last one has not ended.")


class NextRuns(Shape):
    words: str
    times: list[str] = Field(description="ISO times, in the schedule's zone.")


class ScheduleInfo(ScheduleForm):
    next: NextRuns
    problem: str = Field(description="Why it cannot start a run now; else empty.")
    last: str = Field(description="What happened when it was last due.")


class Notify(Shape):
    """Where to send notifications of failures, held writes and approvals."""

    mail_to: str = Field(default="", max_length=320)
    connection: str = Field(default="", max_length=60, description="The mail connection to send through.")
    webhook: str = Field(
        default="", max_length=2000, description="Kept as a secret, whose mark is shown. Send the mark to keep it."
    )


class Publication(Shape):
    keys: list[KeyInfo]
    form: PublicLink | None
    chat: PublicLink | None
    webhook: PublicLink | None
    schedule: ScheduleInfo | None
    notify: Notify


class ChatMessage(Shape):
    message: str
    inputs: JsonObject = Field(default={}, description="The others. Each holds until given again; null clears it.")
    conversation_id: str = Field(default="", description="Empty begins a conversation.")


class ChatTurn(Shape):
    """A message, and the run that answers it."""

    run_id: str
    conversation_id: str
    message: str
    answer: str = Field(description="Unless the run succeeded, what it has said so far.")
    files: Json = Field(
        default=[], description="Those attached to the answer, or their summary, while its run is kept."
    )
    status: RunStatus
    error: str = ""
    failed_on_purpose: bool = Field(default=False, description="The error is the message of a `fail` step.")
    at: datetime


class Transcript(Shape):
    conversation_id: str
    turns: list[ChatTurn]
    variables: JsonObject = Field(default={}, description="Those that steps set, as the last answer left them.")


class ChatInfo(Shape):
    """All that a chat page's visitor is told about the workflow."""

    title: str
    chat: Chat
    inputs: dict[str, Input]
