"""Removes a placeholder step, or replaces it with steps built from the request."""

import re
from collections.abc import Sequence

from builder.planner.offline import clarification
from builder.planner.offline.context import PlanningContext
from builder.planner.offline.edits import EditResult
from builder.planner.offline.plan_builder import build
from builder.planner.offline.words import listed
from contract.planning import Answer, Brief, Coverage, Plan, Question
from contract.shape import Json, replace
from contract.wording import unused_name
from contract.workflow.apply import apply
from contract.workflow.control_steps import OutputStep, PlaceholderStep
from contract.workflow.data_steps import ComputeStep
from contract.workflow.definition import Workflow
from contract.workflow.ops import Add, Op, Remove, Replace, Update
from contract.workflow.placeholders import placeholders, readers
from contract.workflow.references import reading
from contract.workflow.steps import BodyStep, Step, walk

_REPLACE = re.compile(r"(?:replace|swap) (?P<name>.+?) (?:with|by|for)\b:?(?P<goal>.*)", re.I | re.S)
_REMOVE = re.compile(r"(?:remove|delete|drop|take out|get rid of) (?P<name>.+?)\.?", re.I)
_NAMED = re.compile(r"(?:the )?(?:placeholder|step)? ?[“\"']?(.*?)[”\"']?(?: placeholder| step)?", re.I | re.S)
_LONE = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")
OTHER_WAYS = "Connect a model and ask again, replace it by hand, or say “remove the placeholder {id}”."


class _CannotReplace(Exception):
    """The message gives the reason as the end of a sentence."""


def change(base: Workflow, request: str, answers: Sequence[Answer], context: PlanningContext) -> EditResult | None:
    """Returns None if the request is not about a placeholder. `context` has no examples, so nothing is run."""
    asked = _REPLACE.fullmatch(request.strip()) or _REMOVE.fullmatch(request.strip())
    gone = _named(base, asked["name"]) if asked else None
    if not (asked and gone):
        return None
    try:
        if gone.ways:
            raise _CannotReplace(
                f"it chooses between {listed(gone.ways)}, and with no model I cannot make that choice."
            )
        if asked.re is _REMOVE:
            return _removed(base, gone, request)
        return _replaced(base, gone, asked["goal"].strip(), answers, context)
    except _CannotReplace as why:
        message = f"I left “{gone.title or gone.id}” as it is: {why} {OTHER_WAYS.format(id=gone.id)}"
        return EditResult(message=message, trace=["Found nothing to put in the placeholder's place."])


def _named(workflow: Workflow, words: str) -> PlaceholderStep | None:
    found = list(placeholders(workflow).values())
    said = _NAMED.fullmatch(words)
    name = said[1].casefold() if said else words
    named = [step for step in found if step.id.casefold() == name] or [s for s in found if s.title.casefold() == name]
    named = named if name else found * ("placeholder" in words.lower())
    return named[0] if len(named) == 1 else None


def _removed(base: Workflow, gone: PlaceholderStep, request: str) -> EditResult:
    read = readers(base, gone.id)

    def reading_nothing(step: Step) -> Step:
        for name in (name for name, steps in read.items() if step.id in steps):
            step = reading(step, f"{gone.id}.{name}", "none")
        return step

    plan = Plan(
        workflow=apply(base, [Remove(step=gone.id)], carry=True).with_each_step(reading_nothing),
        coverage=[Coverage(requirement=request, steps=[])],
        assumptions=[
            f"Where {listed(steps)} read {gone.id}.{name}, there is now nothing." for name, steps in read.items()
        ],
    )
    return EditResult(plan=plan, trace=["Removed the placeholder, and joined the steps around it."])


def _replaced(
    base: Workflow, gone: PlaceholderStep, goal: str, answers: Sequence[Answer], context: PlanningContext
) -> EditResult:
    if not goal:
        raise _CannotReplace("you did not say what it should do.")
    outcome = build(Brief(goal=goal, answers=list(answers)), context)
    if outcome.plan is None:
        if outcome.unread:
            raise _CannotReplace(f"with no model I do not know how to build “{outcome.unread[0]}”.")
        return EditResult(questions=outcome.questions, trace=outcome.trace)
    made = outcome.plan.workflow

    given = {name: f"{{{{ inputs.{name} }}}}" for name in made.inputs if name in base.inputs} | gone.reads
    missing = [name for name in made.inputs if name not in given]
    if len(missing) > 1 or (missing and not gone.reads):
        raise _CannotReplace(f"that needs {listed(missing)}, and it is given {listed(list(gone.reads)) or 'nothing'}.")
    guesses = []
    for name in missing:
        question = Question(
            id=f"{clarification.READING}_{gone.id}", text=f"Which is the {name}?", choices=list(gone.reads)
        )
        chosen = [a.text for a in answers if a.question.id == question.id and a.text in gone.reads] or question.choices
        if len(set(chosen)) > 1:
            return EditResult(questions=[question], trace=outcome.trace)
        given[name] = gone.reads[chosen[0]]
        guesses.append(f"The {name} is what the placeholder was given as {chosen[0]}.")

    steps = _bind_inputs(_replacement_steps(gone, made, base), {name: given[name] for name in made.inputs}, base)
    plan = Plan(
        workflow=apply(base, _in_place(steps, gone, base)),
        coverage=[Coverage(requirement=goal, steps=[step.id for step in steps])],
        assumptions=guesses,
    )
    return EditResult(plan=plan, trace=[*outcome.trace, "Put it in the placeholder's place."])


def _free(stem: str, *workflows: Workflow) -> str:
    return unused_name(stem, {step.id for workflow in workflows for step in walk(workflow.steps)})


def _replacement_steps(gone: PlaceholderStep, made: Workflow, base: Workflow) -> list[Step]:
    """Returns the new steps. The last has the placeholder's id and outputs, so that no other step changes."""
    taken = {step.id for step in walk(base.steps)}
    for step in [step for step in walk(made.steps) if step.id in taken]:
        made = apply(made, [Update(step=step.id, fields={"id": _free(step.id, base, made)})])
    *steps, end = made.steps
    if not isinstance(end, OutputStep) or not steps or any(step.delivers for step in walk(steps)):
        raise _CannotReplace("what I would build has no single result to put there.")
    wanted = list(readers(base, gone.id))
    values = dict(zip(wanted, end.values.values(), strict=True)) if len(wanted) == len(end.values) == 1 else end.values
    if lacking := [name for name in wanted if name not in values]:
        raise _CannotReplace(
            f"later steps read {listed(lacking)} from it, and that would give {listed(list(end.values))}."
        )
    last = steps[-1].id
    if end.after == [last] and all(values[name] == f"{{{{ {last}.{name} }}}}" for name in wanted):
        return apply(made, [Update(step=last, fields={"id": gone.id})]).steps[:-1]
    passed = {name: values[name] for name in wanted}
    return [*steps, ComputeStep(id=gone.id, title="Pass the result on", after=end.after, values=passed)]


def _bind_inputs(steps: list[Step], given: dict[str, Json], base: Workflow) -> list[Step]:
    """Makes the steps read the placeholder's values in place of their own inputs."""
    made = Workflow(steps=steps)
    lone = _LONE.fullmatch(str(*given.values())) if len(given) == 1 else None
    gather = ComputeStep(id=_free("given", base, made), title="Gather what it is given", values=given)

    def fed(step: Step) -> Step:
        for name in given:
            step = reading(step, f"inputs.{name}", lone[1] if lone else f"{gather.id}.{name}")
        return step

    steps = made.with_each_step(fed).steps
    if lone or not given:
        return steps
    return [gather, *(replace(step, after=step.after or [gather.id]) for step in steps)]


def _in_place(steps: list[Step], gone: PlaceholderStep, base: Workflow) -> list[Op]:
    owner = next((step for step in walk(base.steps) if isinstance(step, BodyStep) and gone in step.steps), None)
    index = (owner.steps if owner else base.steps).index(gone)
    *before, last = (replace(s, after=s.after or gone.after, lenient=gone.lenient) for s in steps)
    return [
        *(Add(step=step, parent=owner.id if owner else None, index=at) for at, step in enumerate(before, index)),
        Replace(step=replace(last, on_error=gone.on_error)),
        Update(step=gone.id, fields={"after": list(last.after)}),
    ]
