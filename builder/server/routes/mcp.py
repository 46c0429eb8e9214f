"""A published workflow as an MCP server with one tool, over streamable HTTP with no sessions."""

import json
import re
from importlib.metadata import version

from flask import Blueprint, Response
from pydantic import BaseModel, ConfigDict

from builder.publishing.openapi import input_schema, title_of
from builder.server.helpers import app, body
from builder.server.public_api import PREFIX, answer, keyed, start
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.model import Workflow
from contract.workflow.steps import walk

PROTOCOLS = ("2025-03-26", "2025-06-18", "2025-11-25")
NO_SUCH_METHOD, BAD_PARAMETERS = -32601, -32602

routes = Blueprint("mcp", __name__, url_prefix=PREFIX)


class Message(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    id: int | str | None = None
    method: str = ""
    params: JsonObject | None = None


@routes.post("/mcp", role="own_credential")
def exchange() -> Response:
    workflow_id = keyed()
    message = body(Message)
    if message.id is None or not message.method:  # a notification, or an answer
        return Response(status=202)
    return answer({"jsonrpc": "2.0", "id": message.id, **_reply(workflow_id, message.method, message.params or {})})


def _reply(workflow_id: str, method: str, params: JsonObject) -> JsonObject:
    if method == "initialize":
        asked = params.get("protocolVersion")
        server: JsonObject = {"name": "sayflow", "version": version("sayflow")}
        protocol = asked if asked in PROTOCOLS else PROTOCOLS[-1]
        return {"result": {"protocolVersion": protocol, "capabilities": {"tools": {}}, "serverInfo": server}}
    if method == "ping":
        return {"result": {}}
    if method not in ("tools/list", "tools/call"):
        return {"error": {"code": NO_SUCH_METHOD, "message": f"There is no method {method[:80]}."}}
    tool = _tool(app().publishing.live.public_view(workflow_id)[1])
    if method == "tools/list":
        return {"result": {"tools": [tool]}}
    arguments = params.get("arguments") or {}
    if params.get("name") != tool["name"] or not isinstance(arguments, dict):
        return {"error": {"code": BAD_PARAMETERS, "message": f"Call {tool['name']}, with an object of arguments."}}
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
        run = app().dispatcher.dispatch(start(keyed(counted=True), arguments, "key"), wait=True)
    except BadInput as error:
        return _said(str(error), failed=True)
    if run.status in ("succeeded", "partial_succeeded"):
        return {**_said(json.dumps(run.outputs, ensure_ascii=False), failed=False), "structuredContent": run.outputs}
    if run.finished_at:
        return _said(run.fault.message if run.fault else "The run was cancelled.", failed=True)
    return _said(f"Run {run.run_id} has no result yet: it waits, and will go on. Do not start it again.", failed=True)


def _said(text: str, *, failed: bool) -> JsonObject:
    content: list[Json] = [{"type": "text", "text": text}]
    return {"content": content, "isError": failed}
