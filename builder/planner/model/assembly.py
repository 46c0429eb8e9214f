"""Builds a workflow from a model's answer, and finds the problems to send back."""

from collections.abc import Iterator, Sequence

from builder.engine.errors import StepError
from builder.engine.inputs import validate_inputs
from builder.engine.language.expressions import prepare
from builder.planner.model.schemas import PlanAnswer
from contract.errors import BadInput
from contract.planning import Brief, Coverage, Plan
from contract.shape import replace
from contract.workflow.apply import apply
from contract.workflow.base import split_edge
from contract.workflow.definition import Input, Workflow, name_from
from contract.workflow.examples import Example
from contract.workflow.ops import Add, Op, Replace
from contract.workflow.placeholders import no_longer_given, placeholders
from contract.workflow.references import templates
from contract.workflow.steps import BodyStep, Step, walk
from contract.workflow.validate import new_problems


def new_workflow(answer: PlanAnswer, task: Brief) -> Workflow:
    inputs = {answer.chat.message: Input()} | answer.inputs if answer.chat else answer.inputs
    return Workflow.model_construct(
        name=name_from(answer.title),
        title=answer.title,
        goal=task.goal,
        chat=answer.chat,
        inputs=inputs,
        variables=answer.variables,
        steps=_chained(answer.steps),
        examples=task.examples,
    )


def plan(workflow: Workflow, claims: Sequence[Coverage], assumptions: list[str]) -> Plan:
    """Builds a plan. A requirement that names no existing step counts as left out."""
    known = {step.id for step in walk(workflow.steps)}
    claims = [replace(claim, steps=[s for s in claim.steps if s in known]) for claim in claims]
    return Plan(
        workflow=workflow,
        coverage=[claim for claim in claims if claim.steps],
        assumptions=assumptions,
        left_out=[claim.requirement for claim in claims if not claim.steps],
    )


def _chained(steps: Sequence[Step]) -> list[Step]:
    """Makes each step that has no `after` follow the previous one."""
    chained: list[Step] = []
    for step in steps:
        if chained and "after" not in step.model_fields_set:
            step = replace(step, after=[chained[-1].id])
        chained.append(_with_chained_body(step))
    return chained


def _with_chained_body(step: Step) -> Step:
    return replace(step, steps=_chained(step.steps)) if isinstance(step, BodyStep) else step


def edited(base: Workflow, ops: Sequence[Op]) -> Workflow:
    """Applies the model's edits, listing each added step after those that it follows. Raises BadInput."""
    workflow = base
    for op in ops:
        workflow = apply(workflow, [_completed(op, workflow)])
    return replace(workflow, name=base.name, examples=base.examples)


def _completed(op: Op, workflow: Workflow) -> Op:
    if isinstance(op, Replace):
        return Replace(step=_with_chained_body(op.step))
    return _placed(op, workflow) if isinstance(op, Add) and op.before is None else op


def _placed(add: Add, workflow: Workflow) -> Add:
    bodies = {step.id: step.steps for step in walk(workflow.steps) if isinstance(step, BodyStep)}
    sources = {split_edge(edge)[0] for edge in add.step.after}
    siblings = bodies.get(add.parent or "", workflow.steps)
    index = max((place + 1 for place, step in enumerate(siblings) if step.id in sources), default=0)
    return Add(step=_with_chained_body(add.step), parent=add.parent, index=index)


def problems(workflow: Workflow, base: Workflow, examples: Sequence[Example]) -> list[str]:
    """Lists the problems that `workflow` has and `base` does not."""
    found = [fault.describe() for fault in new_problems(base, workflow)]
    if found:
        return found
    before = {step.id: step for step in walk(base.steps)}
    for step in walk(workflow.steps):
        if step != (old := before.get(step.id)):
            waivers = sorted(step.waivers() - (old.waivers() if old else set()))
            found += _bad_templates(step)
            found += [f"Step {step.id}: only the user may set {waiver}. Leave it out." for waiver in waivers]
    for id in sorted(placeholders(workflow).keys() - placeholders(base).keys()):
        found.append(f"Step {id}: only an import makes a placeholder. Use a step that can run, or say that you cannot.")
    return [*found, *no_longer_given(base, workflow), *dict.fromkeys(_example_mismatches(workflow, examples))]


def _bad_templates(step: Step) -> Iterator[str]:
    for field, text in templates(step):
        try:
            prepare(text)
        except StepError as error:
            yield f"Step {step.id}, field {field}: {error.fault.message}"


def _example_mismatches(workflow: Workflow, examples: Sequence[Example]) -> Iterator[str]:
    for example in examples:
        if example.skip or example.generated:
            continue
        try:
            validate_inputs(workflow, example.inputs)
        except BadInput as error:
            yield f"The inputs do not fit an example. {error}"
        for name in example.expect or {}:
            if name not in workflow.output_names():
                yield f"An example expects the output '{name}', which no output step gives."
