"""Implements the planner interface by asking a model."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from time import perf_counter
from typing import TypeVar

from pydantic import BaseModel

from builder.engine.engine import Engine
from builder.engine.inputs import validate_inputs
from builder.llm.interface import ModelRequest, StreamListener, ToolsUnsupported, user
from builder.llm.model import Model
from builder.llm.structured import ask
from builder.llm.tools import Tool
from builder.planner import repairs
from builder.planner.model import assembly, render, schemas
from builder.planner.model.streaming import abort_on_repetition, field_as_text, steps_as_progress
from builder.planner.model.system_prompts import prompt
from builder.planner.model.tools import look_tools
from builder.planner.sample_files import with_real_files
from builder.progress import ProgressMonitor
from builder.resources.inventory import Inventory
from builder.resources.legacy_keys import hide_legacy_keys
from builder.resources.recommendations import by_relevance
from builder.resources.secrets import Secrets
from builder.store import skills
from contract.errors import BadInput, ModelFailed, Unavailable
from contract.files import TEXT, is_file
from contract.planning import (
    Analysis,
    Brief,
    Diagnosis,
    Evidence,
    Intent,
    MessageContext,
    Plan,
    PlannerTrace,
    Proposal,
)
from contract.shape import replace
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.plan_checks import plan_warnings
from contract.workflow.renaming import renamed, renames
from contract.workspace import InventoryItem

A = TypeVar("A", bound=BaseModel)
EDGE_CASES = 3


class ModelPlanner:
    def __init__(self, model: Model, engine: Engine, inventory: Inventory, monitor: ProgressMonitor) -> None:
        self._model, self._engine, self._inventory, self._monitor = model, engine, inventory, monitor

    def analyse(self, brief: Brief) -> Analysis:
        call = self._call("Reading your goal")
        read = call.ask(
            "analyse",
            render.task(brief) + render.workspace(self._resources_for(brief.goal), in_detail=False),
            schemas.GoalAnswer,
            check=lambda read: [] if read.cannot or read.requirements or read.questions else ["requirements is empty"],
            listen=field_as_text(self._monitor, "summary"),
        )
        if read.cannot:
            return Analysis(work=call.work(), out_of_reach=read.cannot)
        return Analysis(
            work=call.work(),
            message=read.summary,
            requirements=read.requirements,
            questions=[asked.question() for asked in read.questions],
            inputs=[named.slot() for named in read.inputs],
            outputs=[named.slot() for named in read.outputs],
            proposed_examples=[Example(**dict(case)) for case in read.edge_cases[:EDGE_CASES]],
        )

    def plan(self, brief: Brief) -> Proposal:
        call, shown = self._call("Planning"), render.task(brief)
        requirements, warned = brief.requirements or [brief.goal], False

        def assemble(answer: schemas.PlanAnswer) -> Plan:
            claims = [answer.claim(number, text) for number, text in enumerate(requirements, 1)]
            return assembly.plan(assembly.new_workflow(answer, brief), claims, answer.assumptions)

        def check(answer: schemas.PlanAnswer) -> list[str]:
            nonlocal warned
            if answer.questions or answer.cannot:
                return []
            made = assemble(answer)
            if found := assembly.problems(made.workflow, Workflow(), brief.examples):
                return found
            # A warning is sent back only once. If the model keeps its plan, the user sees the warning.
            undone = [f'Coverage names no step for "{text}". Name them, if any does it.' for text in made.left_out]
            warnings, warned = [] if warned else [*undone, *plan_warnings(made.workflow, "").constant_outputs], True
            return warnings

        answer = call.ask(
            "plan",
            shown + render.numbered("Requirements", requirements) + self._available(brief.goal),
            schemas.PlanAnswer,
            check=check,
            tools=look_tools(self._engine, shown, call.trace),
            listen=steps_as_progress(self._monitor),
        )
        if answer.questions or answer.cannot:
            return _no_plan(call, answer)
        return Proposal(work=call.work(), plan=assemble(answer))

    def change(self, brief: Brief, base: Workflow, request: str) -> Proposal:
        call = self._call("Working out the change")
        fresh = [example for example in brief.examples if example not in base.examples]
        shown = (
            render.workflow(base)
            + render.examples("Its examples, from before the change", base.examples[:1])
            + render.section("The change that the user asks for", request)
            + render.answers(brief)
            + render.examples("Examples that come with it", fresh)
        )
        answer = call.ask(
            "change",
            shown + render.replaceable(base, request) + self._available(request),
            schemas.ChangeAnswer,
            check=lambda edits: _edit_problems(base, edits, fresh),
            tools=look_tools(self._engine, shown, call.trace),
        )
        if answer.questions or answer.cannot:
            return _no_plan(call, answer)
        edited = assembly.edited(base, answer.ops)
        made = assembly.plan(renamed(edited, renames(base, edited)), answer.coverage, answer.assumptions)
        # A removal is covered by no step, so only the model can say what a change left out.
        return Proposal(work=call.work(), plan=replace(made, left_out=answer.left_out))

    def diagnose(self, evidence: Evidence) -> Diagnosis:
        call, broken = self._call("Looking for the cause"), evidence.workflow
        cause, repaired = repairs.diagnose(evidence)
        if repaired and not evidence.rejected:
            call.trace.append("Found a misspelt name, without asking the model.")
            return Diagnosis(work=call.work(), cause=cause, repaired=repaired)
        answer = call.ask(
            "diagnose",
            render.evidence(evidence),
            schemas.RepairAnswer,
            check=lambda repair: _edit_problems(broken, repair, []),
            tools=look_tools(self._engine, render.workflow(broken), call.trace),
            listen=field_as_text(self._monitor, "cause"),
        )
        repaired = assembly.edited(broken, answer.ops) if answer.ops else None
        return Diagnosis(work=call.work(), cause=answer.cause, repaired=repaired)

    def sample_inputs(self, workflow: Workflow) -> list[Example]:
        def check(answer: schemas.SamplesAnswer) -> Iterable[str]:
            for number, inputs in enumerate(answer.samples, 1):
                try:
                    validate_inputs(workflow, inputs)
                except BadInput as error:
                    yield f"Sample {number}: {error}"
                for name in (name for name, given in workflow.inputs.items() if given.type in ("file", "files")):
                    files = value if isinstance(value := inputs.get(name) or [], list) else [value]
                    if not all(is_file(file) and TEXT in file for file in files):
                        yield f"Sample {number}: write each file of '{name}' as an object with a name and {TEXT}."

        call = self._call("Making up inputs")
        made = call.ask("samples", render.workflow(workflow), schemas.SamplesAnswer, check=check).samples
        samples = [Example(name=f"Sample {n}", inputs=inputs, generated=True) for n, inputs in enumerate(made, 1)]
        return [with_real_files(workflow, sample) for sample in samples]

    def interpret(self, text: str, situation: MessageContext) -> Intent:
        call = self._call("Reading your message")
        shown = (
            (render.workflow(situation.workflow) if situation.workflow else render.task(situation.brief))
            + render.section("What the last check or test found", [fault.describe() for fault in situation.faults])
            + render.section("The open question", situation.questions and situation.questions[0].text)
            + render.section("The user's message", text)
        )
        meant = call.ask(
            "interpret",
            shown,
            schemas.IntentAnswer,
            check=lambda meant: ["A question needs a reply."] if meant.kind == "question" and not meant.reply else [],
            listen=field_as_text(self._monitor, "reply"),
        )
        return Intent(work=call.work(), kind=meant.kind, reply=meant.reply)

    def _available(self, words: str) -> str:
        with self._inventory.db.read() as connection:
            related = skills.related(connection, words)
        return render.skills(related) + render.workspace(self._resources_for(words))

    def _resources_for(self, words: str) -> list[InventoryItem]:
        return by_relevance([*self._inventory.items("knowledge"), *self._inventory.items("connection")], words)

    def _call(self, doing: str) -> "_PlannerCall":
        self._monitor.progress(doing)
        return _PlannerCall(self._model, self._monitor, self._engine.connections.secrets)


class _PlannerCall:
    """One planner request to the model, with its trace, token use and duration."""

    def __init__(self, model: Model, monitor: ProgressMonitor, secrets: Secrets) -> None:
        self._model, self._monitor, self._secrets = model, monitor, secrets
        self._started, self._used, self._replies = perf_counter(), model.used, model.replies
        self.trace: list[str] = []

    def ask(
        self,
        prompt_name: str,
        shown: str,
        shape: type[A],
        *,
        check: Callable[[A], Iterable[str]],
        tools: Sequence[Tool] = (),
        listen: StreamListener = lambda event: None,
    ) -> A:
        def traced(answer: A) -> list[str]:
            found = list(check(answer))
            self.trace.append(f"Sent the answer back: {' '.join(found[:3])}" if found else "Checked the answer.")
            return found

        model, monitor = self._model, self._monitor
        listen = abort_on_repetition(model.label, listen)
        message = user(hide_legacy_keys(shown.strip(), self._secrets))
        request = ModelRequest(system=prompt(prompt_name), messages=[message], temperature=0)
        try:
            with suppress(ToolsUnsupported):  # Looking is a convenience, so a model with no tools plans without it.
                return ask(
                    model, request, shape, check=traced, describe=False, tools=tools, monitor=monitor, listen=listen
                )
            self.trace.append("Looked at no address, since the model takes no tools.")
            return ask(model, request, shape, check=traced, describe=False, monitor=monitor, listen=listen)
        except Unavailable as error:
            raise ModelFailed(str(error)) from error

    def work(self) -> PlannerTrace:
        return PlannerTrace(
            planner=self._model.label,
            trace=self.trace,
            model_calls=self._model.replies - self._replies,
            input_tokens=self._model.used.input - self._used.input,
            output_tokens=self._model.used.output - self._used.output,
            milliseconds=round((perf_counter() - self._started) * 1000),
        )


def _edit_problems(
    base: Workflow, answer: schemas.ChangeAnswer | schemas.RepairAnswer, examples: Sequence[Example]
) -> list[str]:
    try:
        return assembly.problems(assembly.edited(base, answer.ops), base, examples) if answer.ops else []
    except BadInput as error:
        return [str(error)]


def _no_plan(call: _PlannerCall, answer: schemas.ProposalAnswer) -> Proposal:
    questions = [asked.question() for asked in answer.questions]
    return Proposal(work=call.work(), questions=questions, message=answer.cannot or "")
