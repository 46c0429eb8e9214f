"""Serves a published workflow as an MCP server with one tool, over stateless streamable HTTP."""

import json
import re
from importlib.metadata import version

from flask import Blueprint, Response, request
from pydantic import BaseModel, ConfigDict

from builder.publishing.openapi import input_schema, title_of
from builder.server.helpers import app, body
from builder.server.public_api import PREFIX, authenticate_key, json_response, start_run
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.definition import Workflow
from contract.workflow.steps import walk

PROTOCOLS = ("2025-03-26", "2025-06-18", "2025-11-25")
METHOD_NOT_FOUND, INVALID_PARAMS = -32601, -32602

routes = Blueprint("mcp", __name__, url_prefix=PREFIX)


class JsonRpcMessage(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    id: int | str | None = None
    method: str = ""
    params: JsonObject | None = None


@routes.post("/mcp", role="own_credential")
def handle_message() -> Response:
    workflow_id = authenticate_key()
    message = body(JsonRpcMessage)
    protocol = request.headers.get("MCP-Protocol-Version", "")
    if protocol not in (*PROTOCOLS, "2024-11-05", "") and message.method != "initialize":
        # On this 400, a newer client falls back to an older version.
        raise BadInput(f"This server speaks the versions {', '.join(PROTOCOLS)} of MCP.")
    if message.id is None or not message.method:  # a notification or a response needs no reply
        return Response(status=202)
    return json_response(
        {"jsonrpc": "2.0", "id": message.id, **_dispatch(workflow_id, message.method, message.params or {})}
    )


def _dispatch(workflow_id: str, method: str, params: JsonObject) -> JsonObject:
    if method == "initialize":
        requested = params.get("protocolVersion")
        server: JsonObject = {"name": "sayflow", "version": version("sayflow")}
        protocol = requested if requested in PROTOCOLS else PROTOCOLS[-1]
        return {"result": {"protocolVersion": protocol, "capabilities": {"tools": {}}, "serverInfo": server}}
    if method == "ping":
        return {"result": {}}
    if method not in ("tools/list", "tools/call"):
        return {"error": {"code": METHOD_NOT_FOUND, "message": f"There is no method {method[:80]}."}}
    tool = _tool(app().publishing.live.public_view(workflow_id)[1])
    if method == "tools/list":
        return {"result": {"tools": [tool]}}
    arguments = params.get("arguments") or {}
    if params.get("name") != tool["name"] or not isinstance(arguments, dict):
        return {"error": {"code": INVALID_PARAMS, "message": f"Call {tool['name']}, with an object of arguments."}}
    return {"result": _call(arguments)}


def _tool(workflow: Workflow) -> JsonObject:
    return {
        "name": re.sub(r"[^A-Za-z0-9_-]", "_", workflow.name)[:64],
        "title": title_of(workflow),
        "description": f"{workflow.goal or title_of(workflow)}\nGives: {', '.join(workflow.output_names())}.",
        "inputSchema": input_schema(workflow),
        "annotations": {"readOnlyHint": not any(step.writes() for step in walk(workflow.steps))},
    }


def _call(arguments: JsonObject) -> JsonObject:
    try:
        run = app().dispatcher.dispatch(start_run(authenticate_key(rate_limited=True), arguments, "key"), wait=True)
    except BadInput as error:
        return _tool_result(str(error), failed=True)
    if run.status in ("succeeded", "partial_succeeded"):
        return {
            **_tool_result(json.dumps(run.outputs, ensure_ascii=False), failed=False),
            "structuredContent": run.outputs,
        }
    if run.finished_at:
        return _tool_result(run.fault.message if run.fault else "The run was cancelled.", failed=True)
    return _tool_result(
        f"Run {run.run_id} has no result yet: it waits, and will go on. Do not start it again.", failed=True
    )


def _tool_result(text: str, *, failed: bool) -> JsonObject:
    content: list[Json] = [{"type": "text", "text": text}]
    return {"content": content, "isError": failed}
