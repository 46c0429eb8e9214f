"""Prints the JSON Schema and the constants from which the page's contract.ts is generated."""

import inspect
import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import core_schema

from contract import (
    access,
    api,
    connections,
    editing,
    knowledge,
    limits,
    models,
    publishing,
    wording,
    workspace,
)
from contract.frames import Frame, Submission
from contract.publishing import ChatInfo, Transcript
from contract.recording import OpenedRecording
from contract.runs import LIVE, RunDetail
from contract.shape import TAGS, Shape
from contract.summaries import Summary

SENT: list[Any] = [
    Submission,
    *(models.ModelForm, models.ModelTrial, models.ModelChoice, models.ConnectRequest, models.SecretValue),
    *(connections.ConnectionForm, connections.CurlLine),
    api.RunRequest,
    *(publishing.ScheduleForm, publishing.LiveChoice),
    api.ResumeRequest,
    api.DecideRequest,
    api.ResolveRequest,
    api.PromptRequest,
]
RECEIVED: list[Any] = [
    Frame,
    RunDetail,
    Summary,
    *(publishing.Publication, publishing.FormInfo, publishing.SampleRequest, ChatInfo, Transcript),
    *(access.Identity, access.AuditPage),
    connections.ConnectionList,
    OpenedRecording,
    *(workspace.Retention, workspace.PruneResult, workspace.ExtraList),
    editing.WorkflowFile,
    *(editing.Needs, editing.PlanNeeds, knowledge.AddDocumentRequest, workspace.ResourceRef, workspace.DependentList),
    *(api.SkillList, api.SkillDetail),
    *(knowledge.KnowledgeList, knowledge.AddedDocument, knowledge.SearchResults, workspace.ResourceList),
    *(
        editing.Catalogue,
        editing.EditCheck,
        editing.ScopeValues,
        editing.Positions,
        editing.History,
        editing.RevisionDiff,
    ),
    editing.RevertPreview,
    editing.ExportedFile,
    *(
        models.ModelSettings,
        models.ModelList,
        models.ModelTest,
        models.ProviderOffers,
        models.ConnectResult,
        models.SecretList,
    ),
    *(shape for _, shape in inspect.getmembers(api, inspect.isclass) if shape.__module__ == api.__name__),
]
CONSTANTS = {
    "ROLES": access.ROLES,
    "LOCAL_ACTOR": access.LOCAL,
    "SYSTEM_ACTORS": (access.LOCAL, access.OUTSIDE, access.VISITOR, access.SCHEDULE),
    "ACTIVE_STATUSES": LIVE,
    "OPERATOR_LABELS": wording.OPERATOR_LABELS,
    "TRIGGER_LABELS": wording.TRIGGER_LABELS,
    "SAMPLES_REQUEST": wording.SAMPLES_REQUEST,
    "DOCUMENT_SUFFIXES": limits.DOCUMENT_SUFFIXES,
    "MAX_TITLE_LENGTH": limits.TITLE_CHARACTERS,
    "MAX_RETENTION_DAYS": workspace.MOST_DAYS,
}


class _ForTypeScript(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False  # each title would become a type of its own

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        """Tags have defaults, yet a union cannot be read without them."""
        made = super().model_schema(schema)
        if issubclass(schema["cls"], Shape):
            tags = [tag for tag in TAGS if tag in made["properties"]]
            made["required"] = list(dict.fromkeys([*tags, *made.get("required", [])]))
        return made


def schema() -> JsonSchemaValue:
    """A shape that travels both ways appears twice: whole as `Name`, and with optional defaults as `NameSent`."""
    roots: list[tuple[Any, JsonSchemaMode]] = [(shape, "validation") for shape in SENT]
    roots += [(shape, "serialization") for shape in RECEIVED if shape not in SENT]
    inputs = [(shape, mode, TypeAdapter(shape)) for shape, mode in roots]
    schemas, whole = TypeAdapter.json_schemas(inputs, schema_generator=_ForTypeScript)
    whole["$defs"]["Frame"] = schemas[Frame, "serialization"]

    renamed = json.loads(json.dumps(whole).replace('-Output"', '"').replace('-Input"', 'Sent"'))
    definitions = {name: {**body, "title": name} for name, body in renamed["$defs"].items()}
    return {"title": "Contract", "anyOf": [{"$ref": f"#/$defs/{name}"} for name in definitions], "$defs": definitions}


if __name__ == "__main__":
    print(json.dumps({"schema": schema(), "constants": CONSTANTS}, indent=1))
