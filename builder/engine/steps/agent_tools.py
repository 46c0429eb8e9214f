"""The tools that an agent was granted."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeAlias

from builder.engine.connectors.http_messages import BUSY
from builder.engine.context import StepContext, StepType
from builder.engine.errors import StepError
from builder.engine.language.values import text_of
from builder.engine.prompting.durable import AgentJournal
from builder.engine.prompting.prompt import TEXT, as_data
from builder.engine.result import Result
from builder.engine.sandbox import DESCRIPTION
from builder.engine.steps import http, knowledge_search, mcp
from builder.files.values import as_text
from builder.llm.tools import Tool, ToolFailed
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.model import Input
from contract.workflow.model_steps import AgentStep, SkillVersion
from contract.workflow.outside_steps import HttpStep, McpStep
from contract.workflow.problems import NO_CAUSE, OUTSIDE_FAULTS, Fault

Work: TypeAlias = Callable[[StepContext, dict[str, Any]], Result]
"""Gives `result` as its one output."""

PASSAGES = 5
JSON_TYPES = {"text": "string", "number": "number", "boolean": "boolean", "list": "array", "object": "object"}
RUN_CODE = f"Run Python that defines main() and get what it returns; print goes nowhere. It has {DESCRIPTION}."


class Toolbox:
    def __init__(self, step: AgentStep, context: StepContext, journal: AgentJournal) -> None:
        self._step, self._context, self._journal = step, context, journal
        self._folder = context.services.files
        self.written: list[Json] = []
        self.saw_simulated = False

    def harmless(self, job: str = "") -> list[Tool]:
        """Those that change nothing, which a sub-agent gets too."""
        tools = {
            "http_get": self._tool("http_get", "Read a web address.", _taking("url"), _get, job),
            "code": self._tool("run_code", RUN_CODE, _taking("code"), _run_code, job),
        }
        searches = [self._search(number, base, job) for number, base in enumerate(self._step.knowledge, 1)]
        return [*(tool for grant, tool in tools.items() if grant in self._step.tools), *searches]

    def every(self) -> list[Tool]:
        skills = [self._skill(number, granted) for number, granted in enumerate(self._step.may_call, 1)]
        served = [self._served(number, step) for number, step in enumerate(self._step.tool_steps(), 1)]
        return [*self.harmless(), *served, *(self._files() if "files" in self._step.tools else ()), *skills]

    def _search(self, number: int, base: str, job: str) -> Tool:
        def search(context: StepContext, given: dict[str, Any]) -> Result:
            found = knowledge_search.search(context, base, given["query"], PASSAGES)
            return Result({"result": found.outputs["text"]}, source=found.source)

        about = f"Search the knowledge base {base}. Gives passages with their sources, which you should cite."
        return self._tool(f"search_knowledge{number}", about, _taking("query"), search, job)

    def _files(self) -> list[Tool]:
        def listed(context: StepContext, given: dict[str, Any]) -> Result:
            return Result({"result": list(self._folder.names())})

        def read(context: StepContext, given: dict[str, Any]) -> Result:
            return Result({"result": self._folder.read(given["name"])})

        def write(context: StepContext, given: dict[str, Any]) -> Result:
            self._folder.write(given["name"], given["text"])
            return Result({"result": "Written.", "file": given["name"]})

        return [
            self._tool("list_files", "List the files in your folder.", _taking(), listed),
            self._tool("read_file", "Read a file in your folder.", _taking("name"), read),
            self._tool("write_file", "Write a whole text file in your folder.", _taking("name", "text"), write),
        ]

    def _served(self, number: int, step: McpStep) -> Tool:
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
            said: JsonObject = (
                {"failed": self._told(result.fault)} if result.fault else {"result": result.outputs["outputs"]}
            )
            return Result(said, source=result.source)

        name = f"skill{number}_{re.sub(r'[^A-Za-z0-9]', '_', granted.skill)[:40]}"  # as endpoints want it, and unique
        return self._tool(name, workflow.goal or workflow.title or granted.skill, parameters, call)

    def _told(self, fault: Fault) -> str:
        """The model may repeat it to a visitor."""
        is_private = self._context.services.for_visitor and fault.code in (*OUTSIDE_FAULTS, "http_status")
        return NO_CAUSE if is_private else fault.message

    def _tool(self, name: str, description: str, parameters: JsonObject, work: Work, job: str = "") -> Tool:
        def attempt(context: StepContext, given: JsonObject) -> Result:
            """A failure is an answer too. Were it a failed row, a rerun would make a call that the agent is past."""
            try:
                result = work(context, given)
            except StepError as error:
                result = Result({"failed": self._told(error.fault)})
            except (BadInput, ToolFailed) as error:
                result = Result({"failed": str(error)})
            return Result({"arguments": given, **result.outputs}, source=result.source)

        def run(given: JsonObject) -> str:
            result = self._journal.once(f"{job}_{name}" if job else name, given, lambda inner: attempt(inner, given))
            said = result.outputs
            self.saw_simulated |= result.source == "simulated"
            if "failed" in said:
                raise ToolFailed(_shown(said["failed"]))
            if "file" in said and said["file"] not in self.written:
                self.written.append(said["file"])
            return _shown(said["result"])

        # Each is marked as a write, so that the calls run in order in the step's thread, as rows must be made.
        return Tool(name, description, parameters, run, writes=True)


def _get(context: StepContext, given: dict[str, Any]) -> Result:
    accept = [status for status in range(300, 600) if status not in BUSY]
    step = HttpStep(id=context.node.step.id, url="{{ url }}", accept=accept, retry=context.node.step.retry)
    reply = context.run_child("read", given["url"], step, StepType(http.run, slow=True), {"url": given["url"]}).outputs
    text = text_of(reply.get("text", reply.get("file", reply.get("json"))))  # of a document too
    return Result({"result": f"Status {reply['status']}\n{text}"[: limits.TOOL_RESULT_CHARACTERS + 1]})


def _run_code(context: StepContext, given: dict[str, Any]) -> Result:
    returned = context.services.sandbox.call_main(given["code"], {}, datetime.fromisoformat(str(context.scope["now"])))
    return Result({"result": returned})


def _shown(value: Json) -> str:
    text, most = as_text(value), limits.TOOL_RESULT_CHARACTERS
    return as_data(text[:most]) + (f"\nOnly the first {most:,} characters are shown." if len(text) > most else "")


def _taking(*texts: str) -> JsonObject:
    properties: JsonObject = dict.fromkeys(texts, TEXT)
    return {"type": "object", "properties": properties, "required": list(texts), "additionalProperties": False}


def _schema(wanted: Input) -> JsonObject:
    typed: JsonObject = {"type": JSON_TYPES[wanted.type]} if wanted.type in JSON_TYPES else {}
    return {**typed, **({"items": {}} if wanted.type == "list" else {}), "description": wanted.description}
