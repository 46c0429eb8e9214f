"""A workflow's inputs for other programs: as JSON Schema, as OpenAPI, and as Dify's form."""

from contract import limits
from contract.shape import Json, JsonObject
from contract.workflow.model import Input, Workflow
from contract.workspace import Version

JSON_TYPES = {"text": "string", "number": "number", "boolean": "boolean", "list": "array", "object": "object"}
FORM_TYPES = {"number": "number", "boolean": "checkbox", "object": "json_object", "file": "file"}
FILE_HINT = 'A file: its text, or {"name": ..., "$base64": ...}.'
TEXT: JsonObject = {"type": "string"}


def title_of(workflow: Workflow) -> str:
    return workflow.title or workflow.name


def input_schema(workflow: Workflow) -> JsonObject:
    return {
        "type": "object",
        "properties": {name: _property(wanted) for name, wanted in workflow.inputs.items()},
        "required": [name for name, wanted in workflow.inputs.items() if wanted.required],
        "additionalProperties": False,
    }


def _property(wanted: Input) -> JsonObject:
    schema: JsonObject = {"type": JSON_TYPES[wanted.type]} if wanted.type in JSON_TYPES else {}
    if description := f"{wanted.description} {FILE_HINT if wanted.type == 'file' else ''}".strip():
        schema["description"] = description
    return schema if wanted.default is None else {**schema, "default": wanted.default}


def dify_parameters(workflow: Workflow) -> JsonObject:
    form: list[Json] = []
    for name, wanted in workflow.inputs.items():
        kind = FORM_TYPES.get(wanted.type, "paragraph")
        field: JsonObject = {"type": kind, "variable": name, "label": name, "hint": wanted.description}
        form.append({kind: {**field, "required": wanted.required, "default": wanted.default}})
    features = (
        *("file_upload", "suggested_questions_after_answer", "speech_to_text", "text_to_speech"),
        *("retriever_resource", "annotation_reply", "more_like_this", "sensitive_word_avoidance"),
    )
    sizes = ("file_size_limit", "image_file_size_limit", "audio_file_size_limit", "video_file_size_limit")
    return {
        "user_input_form": form,
        "opening_statement": None,
        "suggested_questions": [],
        **{feature: {"enabled": False} for feature in features},
        "system_parameters": dict.fromkeys(sizes, limits.UPLOAD_BYTES // limits.MB),
    }


def openapi(version: Version, workflow: Workflow, address: str) -> JsonObject:
    outputs = _object({name: {} for name in workflow.output_names()})
    outcome = _object({"id": TEXT, "status": TEXT, "outputs": outputs, "error": {"type": ["string", "null"]}})
    mode: JsonObject = {"enum": ["blocking", "streaming"], "default": "blocking"}
    asked = _object({"inputs": input_schema(workflow), "user": TEXT, "response_mode": mode}, "inputs", "user")
    ran = _json(_object({"task_id": TEXT, "workflow_run_id": TEXT, "data": outcome}))
    file = _object({"file": {"type": "string", "format": "binary"}, "user": TEXT}, "file")
    run = _operation("run", "Run the live version", {**ran, "text/event-stream": {"schema": TEXT}}, _json(asked))
    upload = _operation(
        "upload", "Upload a file", _json(_object({"id": TEXT})), {"multipart/form-data": {"schema": file}}, "201"
    )
    anything = _json({"type": "object"})
    the_run: JsonObject = {"parameters": [{"name": "id", "in": "path", "required": True, "schema": TEXT}]}
    once: JsonObject = {"parameters": [{"name": "Idempotency-Key", "in": "header", "schema": TEXT}]}
    return {
        "openapi": "3.1.0",
        "info": {"title": title_of(workflow), "description": workflow.goal, "version": str(version.number)},
        "servers": [{"url": address}],
        "security": [{"key": []}],
        "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        "paths": {
            "/workflows/run": {"post": run | once},
            "/workflows/run/{id}": {"get": _operation("get_run", "Look at a run", _json(outcome)) | the_run},
            "/workflows/tasks/{id}/stop": {"post": _operation("stop", "Stop a run", anything) | the_run},
            "/files/upload": {"post": upload},
            "/parameters": {"get": _operation("parameters", "Its inputs, as a form", anything)},
            "/info": {"get": _operation("info", "Its name and purpose", anything)},
        },
    }


def _object(properties: JsonObject, *required: str) -> JsonObject:
    return {"type": "object", "properties": properties, "required": list(required)}


def _json(schema: JsonObject) -> JsonObject:
    return {"application/json": {"schema": schema}}


def _operation(
    name: str, summary: str, gives: JsonObject, takes: JsonObject | None = None, status: str = "200"
) -> JsonObject:
    refusal = _json(_object({"code": TEXT, "message": TEXT, "status": {"type": "integer"}}))
    responses: JsonObject = {
        status: {"description": "Done", "content": gives},
        "default": {"description": "Refused", "content": refusal},
    }
    operation: JsonObject = {"operationId": name, "summary": summary, "responses": responses}
    return {**operation, "requestBody": {"required": True, "content": takes}} if takes else operation
