"""Builds the tools that an agent step may call."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeAlias

from builder.engine.connectors.http_messages import BUSY_STATUSES
from builder.engine.context import StepContext, StepType
from builder.engine.errors import StepError
from builder.engine.language.values import text_of
from builder.engine.prompting.agent_journal import AgentJournal
from builder.engine.prompting.prompt import TEXT, as_data
from builder.engine.result import Result
from builder.engine.sandbox import DESCRIPTION
from builder.engine.steps import http, knowledge_search, mcp
from builder.files.values import as_text
from builder.llm.tools import Tool, ToolFailed
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.connector_steps import HttpStep, McpStep
from contract.workflow.definition import Input
from contract.workflow.model_steps import AgentStep, SkillVersion
from contract.workflow.problems import NO_CAUSE, OUTSIDE_FAULTS, Fault

ToolFunction: TypeAlias = Callable[[StepContext, dict[str, Any]], Result]
"""Returns the tool's answer in the output `result`."""

PASSAGES = 5
JSON_TYPES = {
    "text": "string",
    "number": "number",
    "boolean": "boolean",
    "list": "array",
    "files": "array",
    "object": "object",
}
RUN_CODE = f"Run Python that defines main() and get what it returns; print goes nowhere. It has {DESCRIPTION}."


class Toolbox:
    def __init__(self, step: AgentStep, context: StepContext, journal: AgentJournal) -> None:
        self._step, self._context, self._journal = step, context, journal
        self._agent_files = context.services.files
        self.written: list[Json] = []
        self.saw_simulated = False

    def read_only_tools(self, label: str = "") -> list[Tool]:
        """Returns the tools that change nothing. Sub-agents get only these."""
        tools = {
            "http_get": self._tool("http_get", "Read a web address.", _text_parameters("url"), _http_get, label),
            "code": self._tool("run_code", RUN_CODE, _text_parameters("code"), _run_code, label),
        }
        searches = [self._search(number, base, label) for number, base in enumerate(self._step.knowledge, 1)]
        return [*(tool for grant, tool in tools.items() if grant in self._step.tools), *searches]

    def all_tools(self) -> list[Tool]:
        skills = [self._skill(number, granted) for number, granted in enumerate(self._step.may_call, 1)]
        mcp_tools = [self._mcp_tool(number, step) for number, step in enumerate(self._step.tool_steps(), 1)]
        return [*self.read_only_tools(), *mcp_tools, *(self._files() if "files" in self._step.tools else ()), *skills]

    def _search(self, number: int, base: str, label: str) -> Tool:
        def search(context: StepContext, given: dict[str, Any]) -> Result:
            found = knowledge_search.search(context, base, given["query"], PASSAGES)
            return Result({"result": found.outputs["text"]}, source=found.source)

        about = f"Search the knowledge base {base}. Gives passages with their sources, which you should cite."
        return self._tool(f"search_knowledge{number}", about, _text_parameters("query"), search, label)

    def _files(self) -> list[Tool]:
        def listed(context: StepContext, given: dict[str, Any]) -> Result:
            return Result({"result": list(self._agent_files.names())})

        def read(context: StepContext, given: dict[str, Any]) -> Result:
            return Result({"result": self._agent_files.read(given["name"])})

        def write(context: StepContext, given: dict[str, Any]) -> Result:
            self._agent_files.write(given["name"], given["text"])
            return Result({"result": "Written.", "file": given["name"]})

        return [
            self._tool("list_files", "List the files in your folder.", _text_parameters(), listed),
            self._tool("read_file", "Read a file in your folder.", _text_parameters("name"), read),
            self._tool(
                "write_file", "Write a whole text file in your folder.", _text_parameters("name", "text"), write
            ),
        ]

    def _mcp_tool(self, number: int, step: McpStep) -> Tool:
        tool = self._context.services.connections.tool(step.connection, step.tool)
        if tool is None:
            message = f"No tool {step.tool} is known of {step.connection}. Add or test that connection in Settings."
            raise StepError("unavailable", message, field="mcp_tools")

        def call(context: StepContext, given: dict[str, Any]) -> Result:
            # The model's arguments are data, so the templates refer to them and do not contain them.
            arguments = {name: f"{{{{ given[{index}] }}}}" for index, name in enumerate(given)}
            child = step.model_copy(update={"arguments": arguments, "retry": context.node.step.retry})
            names: JsonObject = {"given": list(given.values())}
            result = context.run_child("call", given, child, StepType(mcp.run, slow=True), names)
            return Result({"result": result.outputs["text"] or result.outputs["json"]}, source=result.source)

        name = f"mcp{number}_{re.sub(r'[^A-Za-z0-9]', '_', tool.name)[:40]}"
        return self._tool(name, tool.description or tool.name, tool.parameters, call)

    def _skill(self, number: int, granted: SkillVersion) -> Tool:
        workflow = self._context.services.skills.program((granted.skill, granted.version)).workflow
        parameters: JsonObject = {
            "type": "object",
            "properties": {name: _schema(wanted) for name, wanted in workflow.inputs.items()},
            "required": [name for name, wanted in workflow.inputs.items() if wanted.required],
        }

        def call(context: StepContext, given: dict[str, Any]) -> Result:
            result = context.run_skill(granted.skill, granted.version, given)
            outputs: JsonObject = (
                {"failed": self._error_text(result.fault)} if result.fault else {"result": result.outputs["outputs"]}
            )
            return Result(outputs, source=result.source)

        # Unique, in the form that providers accept.
        name = f"skill{number}_{re.sub(r'[^A-Za-z0-9]', '_', granted.skill)[:40]}"
        return self._tool(name, workflow.goal or workflow.title or granted.skill, parameters, call)

    def _error_text(self, fault: Fault) -> str:
        """Hides the cause of an external failure in a visitor's run, since the model may repeat it."""
        is_private = self._context.services.for_visitor and fault.code in (*OUTSIDE_FAULTS, "http_status")
        return NO_CAUSE if is_private else fault.message

    def _tool(self, name: str, description: str, parameters: JsonObject, work: ToolFunction, label: str = "") -> Tool:
        def attempt(context: StepContext, given: JsonObject) -> Result:
            """Records a failure as an output. If the row failed, a rerun would repeat a call that the agent has moved
            past.
            """
            try:
                result = work(context, given)
            except StepError as error:
                result = Result({"failed": self._error_text(error.fault)})
            except (BadInput, ToolFailed) as error:
                result = Result({"failed": str(error)})
            return Result({"arguments": given, **result.outputs}, source=result.source)

        def run(given: JsonObject) -> str:
            result = self._journal.run_once(
                f"{label}_{name}" if label else name, given, lambda inner: attempt(inner, given)
            )
            outputs = result.outputs
            self.saw_simulated |= result.source == "simulated"
            if "failed" in outputs:
                raise ToolFailed(_quote_result(outputs["failed"]))
            if "file" in outputs and outputs["file"] not in self.written:
                self.written.append(outputs["file"])
            return _quote_result(outputs["result"])

        # Every tool is marked as a write, so that calls run in order in the step's thread, which records their rows.
        return Tool(name, description, parameters, run, writes=True)


def _http_get(context: StepContext, given: dict[str, Any]) -> Result:
    accept = [status for status in range(300, 600) if status not in BUSY_STATUSES]
    step = HttpStep(id=context.node.step.id, url="{{ url }}", accept=accept, retry=context.node.step.retry)
    reply = context.run_child("read", given["url"], step, StepType(http.run, slow=True), {"url": given["url"]}).outputs
    text = text_of(reply.get("text", reply.get("file", reply.get("json"))))  # this also extracts the text of a document
    return Result({"result": f"Status {reply['status']}\n{text}"[: limits.TOOL_RESULT_CHARACTERS + 1]})


def _run_code(context: StepContext, given: dict[str, Any]) -> Result:
    returned = context.services.sandbox.call_main(given["code"], {}, datetime.fromisoformat(str(context.scope["now"])))
    return Result({"result": returned})


def _quote_result(value: Json) -> str:
    text, most = as_text(value), limits.TOOL_RESULT_CHARACTERS
    return as_data(text[:most]) + (f"\nOnly the first {most:,} characters are shown." if len(text) > most else "")


def _text_parameters(*texts: str) -> JsonObject:
    properties: JsonObject = dict.fromkeys(texts, TEXT)
    return {"type": "object", "properties": properties, "required": list(texts), "additionalProperties": False}


def _schema(wanted: Input) -> JsonObject:
    typed: JsonObject = {"type": JSON_TYPES[wanted.type]} if wanted.type in JSON_TYPES else {}
    return {**typed, **({"items": {}} if wanted.type in ("list", "files") else {}), "description": wanted.description}
