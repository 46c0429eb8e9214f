"""Describes a published workflow as JSON Schema and as OpenAPI."""

from contract.shape import JsonObject, replace
from contract.workflow.definition import Input, Workflow
from contract.workspace import Version

JSON_TYPES = {"text": "string", "number": "number", "boolean": "boolean", "list": "array", "object": "object"}
FILE_HINT = 'A file: its text, or {"name": ..., "$base64": ...}.'
TEXT: JsonObject = {"type": "string"}


def title_of(workflow: Workflow) -> str:
    return workflow.title or workflow.name


def input_schema(workflow: Workflow) -> JsonObject:
    return {
        "type": "object",
        "properties": {name: _property(declared) for name, declared in workflow.inputs.items()},
        "required": [name for name, declared in workflow.inputs.items() if declared.required],
        "additionalProperties": False,
    }


def _property(declared: Input) -> JsonObject:
    schema: JsonObject = {"type": JSON_TYPES[declared.type]} if declared.type in JSON_TYPES else {}
    if declared.type == "files":
        schema = {"type": "array", "items": {"anyOf": [{"type": "object"}, TEXT], "description": FILE_HINT}}
    if description := f"{declared.description} {FILE_HINT if declared.type == 'file' else ''}".strip():
        schema["description"] = description
    return schema if declared.default is None else {**schema, "default": declared.default}


def openapi(version: Version, workflow: Workflow, address: str) -> JsonObject:
    outputs = _object({name: {} for name in workflow.output_names()})
    outcome = _object({"id": TEXT, "status": TEXT, "outputs": outputs, "error": {"type": ["string", "null"]}})
    mode: JsonObject = {"enum": ["blocking", "streaming"], "default": "blocking"}
    request = _object({"inputs": input_schema(workflow), "user": TEXT, "response_mode": mode}, "inputs", "user")
    run_response = _json(_object({"task_id": TEXT, "workflow_run_id": TEXT, "data": outcome}))
    file = _object({"file": {"type": "string", "format": "binary"}, "user": TEXT}, "file")
    run = _operation(
        "run", "Run the live version", {**run_response, "text/event-stream": {"schema": TEXT}}, _json(request)
    )
    upload = _operation(
        "upload", "Upload a file", _json(_object({"id": TEXT})), {"multipart/form-data": {"schema": file}}, "201"
    )
    anything = _json({"type": "object"})
    run_parameter: JsonObject = {"parameters": [{"name": "id", "in": "path", "required": True, "schema": TEXT}]}
    idempotency_header: JsonObject = {"parameters": [{"name": "Idempotency-Key", "in": "header", "schema": TEXT}]}
    return {
        "openapi": "3.1.0",
        "info": {"title": title_of(workflow), "description": workflow.goal, "version": str(version.number)},
        "servers": [{"url": address}],
        "security": [{"key": []}],
        "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        "paths": {
            **(
                {"/chat-messages": {"post": _chat_operation(workflow, mode) | idempotency_header}}
                if workflow.chat
                else {"/workflows/run": {"post": run | idempotency_header}}
            ),
            "/workflows/run/{id}": {"get": _operation("get_run", "Look at a run", _json(outcome)) | run_parameter},
            "/workflows/tasks/{id}/stop": {"post": _operation("stop", "Stop a run", anything) | run_parameter},
            "/files/upload": {"post": upload},
            "/parameters": {"get": _operation("parameters", "Its inputs, as a form", anything)},
            "/info": {"get": _operation("info", "Its name and purpose", anything)},
        },
    }


def _chat_operation(workflow: Workflow, mode: JsonObject) -> JsonObject:
    inputs = input_schema(replace(workflow, inputs=workflow.inputs_beside_message()))
    fields: JsonObject = {"query": TEXT, "inputs": inputs, "user": TEXT, "conversation_id": TEXT, "response_mode": mode}
    reply = _json(_object({"answer": TEXT, "conversation_id": TEXT, "message_id": TEXT, "status": TEXT}))
    response: JsonObject = {**reply, "text/event-stream": {"schema": TEXT}}
    return _operation("say", "Send a message", response, _json(_object(fields, "query", "user")))


def _object(properties: JsonObject, *required: str) -> JsonObject:
    return {"type": "object", "properties": properties, "required": list(required)}


def _json(schema: JsonObject) -> JsonObject:
    return {"application/json": {"schema": schema}}


def _operation(
    name: str, summary: str, response: JsonObject, request_body: JsonObject | None = None, status: str = "200"
) -> JsonObject:
    error = _json(_object({"code": TEXT, "message": TEXT, "status": {"type": "integer"}}))
    responses: JsonObject = {
        status: {"description": "Done", "content": response},
        "default": {"description": "Refused", "content": error},
    }
    operation: JsonObject = {"operationId": name, "summary": summary, "responses": responses}
    return {**operation, "requestBody": {"required": True, "content": request_body}} if request_body else operation
