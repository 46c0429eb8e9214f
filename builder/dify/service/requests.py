"""Defines the request bodies and error codes of the service API."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from builder.dify.service.apps import takes_files
from builder.dify.vocabulary import FILES
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.wording import nearest
from contract.workflow.definition import Workflow

CODES = {
    "bad_input": "invalid_param",
    "not_live": "app_unavailable",
    "not_chat": "not_chat_app",
    "only_chat": "not_workflow_app",
    "internal": "internal_server_error",
}


class Caller(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    user: str = Field(min_length=1, max_length=255)


class ServiceRequest(Caller):
    inputs: JsonObject
    response_mode: Literal["blocking", "streaming"] = "blocking"
    files: list[JsonObject] | None = None

    def inputs_for(self, workflow: Workflow) -> JsonObject:
        """Returns the run's inputs. In a chat, inputs persist between messages but files do not."""
        inputs = self.declared_inputs(workflow)
        if takes_files(workflow):
            sent: list[Json] = [*(self.files or ())]
            return inputs | {FILES: sent} if sent or (workflow.chat and FILES not in inputs) else inputs
        takers = workflow.file_inputs()
        if self.files and len(takers) == 1 and not inputs.get(takers[0]):
            return inputs | {takers[0]: [*self.files] if len(self.files) > 1 else self.files[0]}
        if self.files:
            raise BadInput("This workflow does not take `files`; send each file as the input that it is for.")
        return inputs

    def declared_inputs(self, workflow: Workflow) -> JsonObject:
        """Passes over other inputs, as Dify does. One that looks like a misspelling stays, and is refused later."""
        absent = workflow.inputs.keys() - self.inputs.keys()
        return {name: value for name, value in self.inputs.items() if name in workflow.inputs or nearest(name, absent)}


class ChatRequest(ServiceRequest):
    query: str
    inputs: JsonObject = {}
    conversation_id: str | None = None


class PageRequest(Caller):
    limit: int = Field(default=20, ge=1, le=100)


class ConversationsRequest(PageRequest):
    last_id: str = ""
    sort_by: Literal["-updated_at"] = "-updated_at"


class MessagesRequest(PageRequest):
    conversation_id: str = Field(min_length=1)
    first_id: str = ""
