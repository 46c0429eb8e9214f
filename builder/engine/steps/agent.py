"""Runs an agent, which calls tools in a loop until it has an answer."""

import logging
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from builder.engine.connectors.gateway import Exchange
from builder.engine.context import StepContext
from builder.engine.errors import StepError
from builder.engine.prompting.agent_journal import AgentJournal, DurableModel, RunInterrupted
from builder.engine.prompting.generator import AnswerGenerator, Completion
from builder.engine.prompting.prompt import ONLY_DATA, TEXT, Prompt, build_prompt, paragraphs
from builder.engine.prompting.queries import ModelCaller, ModelQuery, answer
from builder.engine.result import Result
from builder.engine.steps.agent_tools import Toolbox
from builder.llm.interface import ModelRequest, StreamListener
from builder.llm.loop import LoopState, converse
from builder.llm.model import Model
from builder.llm.tools import Tool
from contract import limits
from contract.runs import PlanItem, StepEvent
from contract.shape import JsonObject, jsonable, replace
from contract.workflow.model_steps import AgentStep

METHOD = "Use the tools to reach the goal, then give your answer with no tool call. If you could not reach it, say so."
SET_PLAN = "Show the user your plan. For work of several parts, send it first, and again as its statuses change."
MAX_PLAN_ITEMS = 20

log = logging.getLogger(__name__)


def run(step: AgentStep, context: StepContext) -> Result:
    task = build_prompt(step, context)
    query = ModelQuery(
        schema=TEXT,
        result_of=lambda reply: Result({"files": [], **task.outputs(str(reply))}),
        reply_in=itemgetter("text"),
        ask=lambda caller: _Agent(step, task, caller, context).run(),
    )
    try:
        result = answer(step, context, query)
    except RunInterrupted as wrapper:
        raise wrapper.error from None
    return replace(result, input_tokens=0, output_tokens=0)  # its child rows record the tokens


class _Agent(AnswerGenerator):
    def __init__(self, step: AgentStep, task: Prompt, caller: ModelCaller, context: StepContext) -> None:
        super().__init__(step, task, caller)
        self._context, self._max_turns = context, step.max_turns
        self._journal = AgentJournal(context, step.max_tokens)
        self._toolbox = Toolbox(step, context, self._journal)
        self._tools = [*self._toolbox.all_tools(), self._plan_tool()]
        self._plan: list[PlanItem] = []

    def run(self) -> Result:
        try:
            result = self.generate()
        except StepError as error:
            result = Result({}, fault=replace(error.fault, step=None))
        return replace(
            result,
            outputs={**result.outputs, "files": self._toolbox.written},
            source="simulated" if self._toolbox.saw_simulated else "real",
            exchange=Exchange(key=self._context.name, plan=jsonable(self._plan)),
        )

    def model(self, name: str, label: str) -> Model:
        has_tools = label.startswith(("turn", "part"))
        return DurableModel(super().model(name, label), self._journal, label, self._max_turns if has_tools else None)

    def draft(self, model: Model, request: ModelRequest) -> Completion:
        with self.caller.streaming() as listen:
            loop = self._converse(model, request, self._tools, listen)
        return Completion(loop.text, loop.messages)

    def part(self, model: Model, request: ModelRequest, label: str) -> str:
        return self._converse(model, request, self._toolbox.read_only_tools(label), lambda event: None).text

    def _converse(
        self, model: Model, request: ModelRequest, tools: Sequence[Tool], listen: StreamListener
    ) -> LoopState:
        system = paragraphs(request.system, METHOD, "" if ONLY_DATA in request.system else ONLY_DATA)
        turns = limits.AGENT_TURNS + 1  # DurableModel enforces the real limit, across all redos
        request = replace(request, system=system)
        return converse(model, request, tools=tools, monitor=self.caller.monitor, listen=listen, max_turns=turns)

    def _plan_tool(self) -> Tool:
        items: JsonObject = {"type": "array", "items": PlanItem.model_json_schema(), "maxItems": MAX_PLAN_ITEMS}
        parameters: JsonObject = {"type": "object", "properties": {"items": items}, "required": ["items"]}
        return Tool("set_plan", SET_PLAN, parameters, self._set_plan, writes=True)

    def _set_plan(self, given: dict[str, Any]) -> str:
        context = self._context
        self._plan = [PlanItem(**item) for item in given["items"]]
        event = StepEvent(step=context.name, path=list(context.path), status="running", plan=self._plan)
        try:
            context.monitor.steps(context.state.run_id, [event])
        except Exception:
            log.warning("A viewer of run %s failed; the run goes on.", context.state.run_id, exc_info=True)
        return "Shown."
