"""Conversations with a chat workflow."""

from datetime import datetime

from pydantic import Field

from contract.runs import RunStatus
from contract.shape import JsonObject, Shape
from contract.workflow.model import Chat, Input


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
