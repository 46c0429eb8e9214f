import logging
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

from builder.engine.connectors.gateway import Exchange
from builder.engine.context import StepContext
from builder.engine.errors import StepError
from builder.engine.prompting.caller import ModelCaller
from builder.engine.prompting.durable import AgentJournal, DurableModel, RunInterrupted
from builder.engine.prompting.generator import AnswerGenerator, Completion
from builder.engine.prompting.prompt import ONLY_DATA, TEXT, Prompt, paragraphs, task_of
from builder.engine.prompting.queries import ModelQuery, answer
from builder.engine.result import Result
from builder.engine.steps.agent_tools import Toolbox
from builder.llm.interface import ModelRequest
from builder.llm.loop import Listener, LoopState, converse
from builder.llm.model import Model
from builder.llm.tools import Tool
from contract import limits
from contract.runs import PlanItem, StepEvent
from contract.shape import JsonObject, plain
from contract.workflow.model_steps import AgentStep

METHOD = "Use the tools to reach the goal, then give your answer with no tool call. If you could not reach it, say so."
SET_PLAN = "Show the user your plan. For work of several parts, send it first, and again as its statuses change."
MOST_PLAN_ITEMS = 20

log = logging.getLogger(__name__)


def run(step: AgentStep, context: StepContext) -> Result:
    task = task_of(step, context)
    question = ModelQuery(
        schema=TEXT,
        result_of=lambda reply: Result({"files": [], **task.outputs(str(reply))}),
        reply_in=itemgetter("text"),
        ask=lambda asker: _Agent(step, task, asker, context).pursue(),
    )
    try:
        result = answer(step, context, question)
    except RunInterrupted as carrier:
        raise carrier.error from None
    return replace(result, input_tokens=0, output_tokens=0)  # the rows of its turns have them


class _Agent(AnswerGenerator):
    def __init__(self, step: AgentStep, task: Prompt, asker: ModelCaller, context: StepContext) -> None:
        super().__init__(step, task, asker)
        self._context, self._most_turns = context, step.max_turns
        self._journal = AgentJournal(context, step.max_tokens)
        self._toolbox = Toolbox(step, context, self._journal)
        self._tools = [*self._toolbox.every(), self._planning()]
        self._plan: list[PlanItem] = []

    def pursue(self) -> Result:
        try:
            result = self.write()
        except StepError as error:
            result = Result({}, fault=error.fault.model_copy(update={"step": None}))
        return replace(
            result,
            outputs={**result.outputs, "files": self._toolbox.written},
            source="simulated" if self._toolbox.saw_simulated else "real",
            exchange=Exchange(key=self._context.name, plan=plain(self._plan)),
        )

    def model(self, name: str, job: str) -> Model:
        has_tools = job.startswith(("turn", "part"))
        return DurableModel(super().model(name, job), self._journal, job, self._most_turns if has_tools else None)

    def draft(self, model: Model, request: ModelRequest) -> Completion:
        with self.asker.streaming() as listen:
            talk = self._converse(model, request, self._tools, listen)
        return Completion(talk.text, talk.messages)

    def part(self, model: Model, request: ModelRequest, job: str) -> str:
        return self._converse(model, request, self._toolbox.harmless(job), lambda event: None).text

    def _converse(self, model: Model, request: ModelRequest, tools: Sequence[Tool], listen: Listener) -> LoopState:
        system = paragraphs(request.system, METHOD, "" if ONLY_DATA in request.system else ONLY_DATA)
        turns = limits.AGENT_TURNS + 1  # the model counts them, over all redos
        return converse(
            model,
            replace(request, system=system),
            tools=tools,
            monitor=self.asker.monitor,
            listen=listen,
            max_turns=turns,
        )

    def _planning(self) -> Tool:
        items: JsonObject = {"type": "array", "items": PlanItem.model_json_schema(), "maxItems": MOST_PLAN_ITEMS}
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
