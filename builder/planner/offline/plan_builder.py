"""Builds a plan from a brief, or the questions that must be answered first."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from builder.planner.offline import clarification
from builder.planner.offline.chatbots import chatbot
from builder.planner.offline.context import PlanningContext, SearchLimitExceeded
from builder.planner.offline.model_fallback import model_step_plan
from builder.planner.offline.outputs import finished, unused_results
from builder.planner.offline.partial_plan import PartialPlan
from builder.planner.offline.search import SearchQueue, search
from builder.planner.offline.words import FILLERS, listed, sentence
from builder.planner.samples import branch_samples
from contract.planning import Brief, Coverage, Plan, Question
from contract.shape import digest, replace, without_defaults
from contract.workflow.control_steps import OutputStep
from contract.workflow.data_steps import ParseStep
from contract.workflow.definition import Workflow, name_from
from contract.workflow.model_steps import ModelStep
from contract.workflow.steps import ForEachStep, walk

MAX_READINGS = 40
MAX_CHOICES = 6
MAX_TITLE_LENGTH = 60


@dataclass
class BuildResult:
    plan: Plan | None = None
    questions: list[Question] = field(default_factory=list)
    understood: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    trace: list[str] = field(default_factory=list)
    guess: Workflow | None = None
    """The best reading so far, for the example form."""

    def asking(self, id: str, text: str, choices: Iterable[str] = ()) -> "BuildResult":
        return replace(self, questions=[Question(id=id, text=text, choices=list(choices))])


@SearchQueue().turn()
def build(brief: Brief, context: PlanningContext) -> BuildResult:
    if plan := chatbot(brief):
        understood = [claim.requirement for claim in plan.coverage]
        return BuildResult(plan, understood=understood, trace=["The goal asks for a chatbot."], guess=plan.workflow)
    try:
        return _build(brief, context)
    except (SearchLimitExceeded, RecursionError):
        text = "This can be read in too many ways for me to try. Say it as a few short steps, one on each line."
        return BuildResult(trace=["Gave up: there were too many readings."]).asking("goal", text)


def _build(brief: Brief, context: PlanningContext) -> BuildResult:
    goal, left_out = clarification.answered(brief.goal, brief.answers)
    empty_plans = context.empty_plans()
    found = search(goal, empty_plans)
    readings = sorted(found.readings, key=lambda partial: partial.cost)[:MAX_READINGS]
    readings = [partial for partial in readings if not _asks_a_model(partial)] or readings
    best = readings[0] if readings else empty_plans[0]
    outcome = BuildResult(understood=[clause.text for clause in best.clauses], unread=found.unread)
    outcome.trace.append(f"Understood {len(best.clauses)} of {len(best.clauses) + len(found.unread)} clauses.")
    if found.unread and not clarification.out_of_reach(goal, found.unread, not context.open):
        partial = model_step_plan(goal, found.unread, context)
        if partial and not _mismatch(partial):
            plan, trace = _plan(partial, brief, left_out), ["The job is a model's, so its words are the prompt."]
            return BuildResult(plan, understood=[partial.clauses[0].text], trace=trace, guess=plan.workflow)
    if found.unread:
        questions = [clarification.about(clause, goal, best, empty_plans) for clause in dict.fromkeys(found.unread)]
        if context.fetch_error:  # Trying a rewording for a question may also have fetched.
            return outcome.asking("reply", f"I could not see the reply: {context.fetch_error}")
        return replace(outcome, questions=questions)
    ended = (done for partial in readings for done in finished(partial))
    whole = [done for done in ended if done.steps and isinstance(done.steps[-1], OutputStep)]
    if not whole:
        return outcome.asking("goal", "What should it work out?", clarification.offers(goal, best))

    tried = [(partial, _mismatch(partial)) for partial in whole]
    fitting = [partial for partial, mismatch in tried if not mismatch]
    outcome.guess = _workflow((fitting or whole)[0], brief)
    if context.examples:
        outcome.trace.append(f"Readings tried on the examples: {len(tried)}. Readings that fit: {len(fitting)}.")
    if not fitting and not any(answer.text == clarification.BUILD_ANYWAY for answer in brief.answers):
        text = f"I read this as: {_described(whole[0])}. But {tried[0][1]} What is missing, or is the example wrong?"
        return outcome.asking(clarification.MISMATCH, text, [clarification.BUILD_ANYWAY])

    distinct = _distinct_readings(fitting or whole[:1])
    picked = (answer.text for answer in brief.answers if answer.question.id.startswith(clarification.READING))
    chosen = [distinct[text] for text in picked if text in distinct]
    if len(distinct) > 1 and not chosen:
        text = "This can be read in more than one way. Which do you mean?"
        return outcome.asking(clarification.READING, text, list(distinct)[:MAX_CHOICES])
    return replace(outcome, plan=_plan((chosen or list(distinct.values()))[-1], brief, left_out))


def _asks_a_model(partial: PartialPlan) -> bool:
    return any(step.family == "model" for step in walk(partial.steps))


def _mismatch(partial: PartialPlan) -> str:
    """Says why the examples rule this reading out, or returns ""."""
    context = partial.context
    workflow = Workflow(inputs=context.inputs(partial), steps=context.steps(partial))
    for example in context.examples:
        result = context.rehearse(workflow, example)
        if result.fault:
            differences = " ".join(mismatch.message for mismatch in result.mismatches[:3])
            return f"that does not give what the example expects: {differences or result.fault.message}"
    given = partial.steps[-1].values if isinstance(partial.steps[-1], OutputStep) else {}
    if missing := [name for name in context.expected if name not in given]:  # A simulated reply can hide this.
        return f"nothing gives: {listed(missing)}."
    loose = unused_results(partial)
    return f"the result has no place for: {listed(loose)}." if loose else ""


def _distinct_readings(partials: list[PartialPlan]) -> dict[str, PartialPlan]:
    """Returns the distinct best readings, keyed by their descriptions."""
    fewest = min(partial.cost for partial in partials)
    distinct = {_structure_hash(partial): partial for partial in reversed(partials) if partial.cost == fewest}
    plain = {_described(partial): partial for partial in reversed(distinct.values())}
    if len(plain) == len(distinct):
        return plain
    return {f"{n}. {_described(partial, in_full=True)}": partial for n, partial in enumerate(distinct.values(), 1)}


def _structure_hash(partial: PartialPlan) -> str:
    """Returns a hash that ignores the steps' ids and titles."""
    text = str([without_defaults(replace(step, title="")) for step in partial.steps])
    places = {step.id: f"#{place}" for place, step in enumerate(walk(partial.steps))}
    return digest(re.sub(r"(?<![\w.])\w+", lambda word: places.get(word[0], word[0]), text))


def _described(partial: PartialPlan, in_full: bool = False) -> str:
    steps = [step for step in walk(partial.steps) if not isinstance(step, OutputStep)]
    if in_full:
        settings = [
            {k: v for k, v in without_defaults(s).items() if k not in ("id", "kind", "after")} for s in partial.steps
        ]
        return "; ".join(" ".join(re.sub(r"[{}\[\]']", "", str(v)).strip() for v in s.values()) for s in settings)
    return "; ".join(step.title[:1].lower() + step.title[1:] for step in steps)


def _workflow(partial: PartialPlan, brief: Brief) -> Workflow:
    doing = [s for s in walk(partial.steps) if not isinstance(s, ParseStep | OutputStep | ForEachStep)]
    main = next(
        (s for s in doing if " per " in s.title or s.title.startswith("Decide") or isinstance(s, ModelStep)),
        next(iter(doing), partial.steps[0]),
    )
    words = [
        word for word in re.findall(r"[^\W_]+", main.title.lower()) if word not in FILLERS | {"rows", "where", "is"}
    ]
    return Workflow(
        name=name_from(" ".join(words[:5])),
        title=sentence(main.title)[:MAX_TITLE_LENGTH],
        goal=brief.goal,
        inputs=partial.context.inputs(partial),
        steps=partial.context.steps(partial),
        examples=brief.examples,
    )


def _plan(partial: PartialPlan, brief: Brief, left_out: list[str]) -> Plan:
    workflow = _workflow(partial, brief)
    workflow = replace(workflow, examples=[*workflow.examples, *branch_samples(workflow)])
    claimed = {id for clause in partial.clauses for id in clause.steps}
    shaping = [step.id for step in partial.steps if step.id not in claimed]
    readers = {step.id for step in partial.steps if isinstance(step, ParseStep)}
    coverage = [
        Coverage(
            requirement=clause.text, steps=[id for id in clause.steps if id not in readers] or [*clause.steps, *shaping]
        )
        for clause in partial.clauses
    ]
    assumptions = list(partial.assumptions)
    if partial.context.open and workflow.inputs:
        columns = sorted({use.name for use in partial.uses if use.owner in readers})
        inputs = [f"a list of {name}" if spec.type == "list" else name for name, spec in workflow.inputs.items()]
        shape = f"CSV text with the columns {listed(columns)}" if columns else listed(inputs)
        assumptions.insert(0, f"With no example to go by, it takes {shape}.")
    return Plan(workflow=workflow, coverage=coverage, assumptions=assumptions, left_out=left_out)
