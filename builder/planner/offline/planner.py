"""Implements the planner interface without a model."""

from functools import partial
from time import perf_counter

from builder.engine.engine import Engine
from builder.planner import repairs, samples
from builder.planner.offline import clarification, edits, intents, placeholder_edits, replies
from builder.planner.offline.context import PlanningContext
from builder.planner.offline.plan_builder import BuildResult, build
from builder.planner.offline.words import listed, sentence
from builder.planner.sample_files import with_real_files
from builder.progress import ProgressMonitor
from contract.planning import (
    Analysis,
    Brief,
    Diagnosis,
    Evidence,
    FormField,
    Intent,
    MessageContext,
    PlannerTrace,
    Proposal,
    slots_of,
)
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.steps import walk

UNTESTED = "If the change needs what its requests give, test it first: I send none of them before that."


class OfflinePlanner:
    def __init__(self, engine: Engine, monitor: ProgressMonitor) -> None:
        self._engine, self._monitor = engine, monitor

    def analyse(self, brief: Brief) -> Analysis:
        started, context = perf_counter(), self._world(brief.examples)
        outcome = build(brief, context)
        work = _work(started, outcome.trace)
        if reason := clarification.out_of_reach(brief.goal, outcome.unread, not context.open):
            return Analysis(work=work, out_of_reach=reason)
        questions = outcome.questions
        if context.open:
            still_open = [clause for clause in outcome.unread if clarification.needs_question(clause)]
            questions = [q for q in questions if any(f"“{clause}”" in q.text for clause in still_open)]
        requirements = [*outcome.understood, *map(sentence, outcome.unread)]
        goal = " ".join(brief.goal.lower().split())
        requirements.sort(key=lambda text: (text.lower() not in goal, goal.find(text.lower())))
        inputs, outputs = _slots(outcome, context)
        return Analysis(work=work, requirements=requirements, questions=questions, inputs=inputs, outputs=outputs)

    def plan(self, brief: Brief) -> Proposal:
        started = perf_counter()
        outcome = self._build(brief)
        message = "" if outcome.plan else "I need to know more before I can build it."
        if outcome.understood and outcome.unread:
            message = f"I understood: {listed([f'“{text}”' for text in outcome.understood])}. {message}"
        return Proposal(
            work=_work(started, outcome.trace), plan=outcome.plan, questions=outcome.questions, message=message
        )

    def change(self, brief: Brief, base: Workflow, request: str) -> Proposal:
        started = perf_counter()
        # An opened file's requests are not sent until the user has tested it.
        reaches_out = any(step.family == "outside" for step in walk(base.steps))
        reads_web = not reaches_out or bool(brief.requirements) or self._engine.has_run(base)
        edit = placeholder_edits.change(base, request, brief.answers, self._world([], reads_web))
        edit = edit or edits.change(base, request, brief.answers, self._world(base.examples, reads_web))
        message = f"{edit.message} {UNTESTED}" if edit.message and not (edit.plan or reads_web) else edit.message
        return Proposal(work=_work(started, edit.trace), plan=edit.plan, questions=edit.questions, message=message)

    def diagnose(self, evidence: Evidence) -> Diagnosis:
        started = perf_counter()
        cause, repaired = repairs.diagnose(evidence)
        trace = [f"Looked for a misspelt name behind the fault, and found {'one' if repaired else 'none'}."]
        return Diagnosis(work=_work(started, trace), cause=cause, repaired=repaired)

    def sample_inputs(self, workflow: Workflow) -> list[Example]:
        return [with_real_files(workflow, sample) for sample in samples.sample_inputs(workflow)]

    def interpret(self, text: str, situation: MessageContext) -> Intent:
        started = perf_counter()
        if reply := replies.reply(text, situation):
            return Intent(work=_work(started, ["Answered from the workflow itself."]), kind="question", reply=reply)
        brief, workflow, questions = situation.brief.untimed(), situation.workflow, situation.questions
        if workflow is None:
            kind, words = intents.about_a_goal(text, brief, questions, self._build)
        else:
            kind, words = intents.about_a_workflow(text, questions, partial(self._applies, brief, workflow))
        return Intent(work=_work(started, []), kind=kind, words="" if words == text else words)

    def _build(self, brief: Brief) -> BuildResult:
        return build(brief, self._world(brief.examples))

    def _applies(self, brief: Brief, base: Workflow, request: str) -> bool:
        proposal = self.change(brief, base, request)
        return bool(proposal.plan or proposal.questions)

    def _world(self, examples: list[Example], reads_web: bool = True) -> PlanningContext:
        self._monitor.progress("Reading your words")
        own = [example for example in examples if not example.skip and not example.generated]
        return PlanningContext(self._engine, self._monitor, own, reads_web=reads_web)


def _work(started: float, trace: list[str]) -> PlannerTrace:
    return PlannerTrace(planner="offline", trace=trace, milliseconds=round((perf_counter() - started) * 1000))


def _slots(outcome: BuildResult, context: PlanningContext) -> tuple[list[FormField], list[FormField]]:
    if outcome.guess is None:
        given = context.inputs(context.empty_plans()[0])
        inputs = [FormField(name=name, type=spec.type) for name, spec in given.items()] or [
            FormField(name="input", type="any")
        ]
        return inputs, [FormField(name=name, type="any") for name in context.expected or ["result"]]
    inputs, outputs = slots_of(outcome.guess)
    return inputs, [FormField(name="rows", type="list") if slot.name == "rows" else slot for slot in outputs]
