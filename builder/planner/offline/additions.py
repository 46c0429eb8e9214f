"""Adds a step or an output to an existing workflow, by parsing the request as operations."""

import re
from collections.abc import Iterator

from builder.planner.offline.context import PlanningContext, columns, fields
from builder.planner.offline.partial_plan import INPUTS, PartialPlan, TableRef, Term, member, type_of
from builder.planner.offline.search import search
from builder.planner.offline.words import identifier
from builder.planner.samples import sample_inputs
from contract.shape import JsonObject, replace
from contract.workflow.base import split_edge
from contract.workflow.control_steps import OutputStep
from contract.workflow.data_steps import ParseStep, TableStep
from contract.workflow.definition import Workflow
from contract.workflow.references import reading, references
from contract.workflow.steps import Step, walk
from contract.workflow.table import Columns, Group, Limit

_LEAD_IN = re.compile(r"^(add (a |another )?step( to| that| which|:)?|also|and)\s+", re.I)
_AS_OUTPUT = re.compile(
    r"add (?:an? |the )?(?:output (?:called |named |for |with )?(.+)|(.+) (?:to the|as an) outputs?)", re.I
)


def additions(workflow: Workflow, request: str, context: PlanningContext) -> Iterator[tuple[str, Workflow]]:
    """Yields each way to make the addition, at the last place in the workflow where it makes sense."""
    request = _LEAD_IN.sub("", request)
    if output := _AS_OUTPUT.fullmatch(request):
        request = f"give {output[1] or output[2]}"
    ends = [step for step in workflow.steps if isinstance(step, OutputStep)]
    if len(ends) != 1:
        return
    context = replace(context, examples=context.examples or sample_inputs(workflow), declared=workflow.inputs)
    for plan in _starting_points(workflow, ends[0], context):
        found = search(request, [plan])
        fewest = min((len(done.clauses) for done in found.readings), default=0)
        readings = [done for done in found.readings if len(done.clauses) == fewest and not found.unread]
        options = {
            _describe(done, plan): changed for done in readings if (changed := _splice(workflow, ends[0], plan, done))
        }
        if options:
            yield from options.items()
            return


def _describe(done: PartialPlan, before: PartialPlan) -> str:
    titles = "; ".join(step.title for step in done.steps[len(before.steps) :])
    return titles or ", ".join(term.expression for term in done.results)


def _starting_points(workflow: Workflow, end: OutputStep, context: PlanningContext) -> Iterator[PartialPlan]:
    """Yields a starting point for each table that new steps could use, latest first, and then for single values."""
    steps = tuple(step for step in workflow.steps if step is not end)
    whole = PartialPlan(context, steps=steps, tail=tuple(end.after), taken=(end.id,))
    read = {r.path[:2] for step in steps if isinstance(step, TableStep) for r in references(step) if r.field == "rows"}
    sources: dict[str, Step | None] = {member(INPUTS, name): None for name in workflow.inputs if (INPUTS, name) in read}
    for step in steps:
        if isinstance(step, TableStep | ParseStep):
            sources[f"{step.id}.rows" if isinstance(step, TableStep) else f"{step.id}.data"] = step
    named = {
        f"{s.id}.{name}": s.id if name == "value" else name
        for s in steps
        if not isinstance(s, TableStep | ParseStep)
        for name in s.output_names()
    }
    looks: JsonObject = {e: f"{{{{ {e} | default(none) }}}}" for e in (*sources, *named)}
    seen = [result.actual for result in context.observe(whole, looks)]
    values = list(context.given_values)
    for expression, name in named.items():
        samples = tuple(actual[expression] for actual in seen if actual.get(expression) is not None)
        values += fields(Term(name, expression, type_of(samples), samples=samples))
    only = tuple(term for term in values if [term.value] == list(end.values.values()))  # This is what "it" refers to.
    whole = whole.but(values=tuple(values), results=only)
    usable = [(expression, source) for expression, source in sources.items() if not _only_shapes(source)]
    cut = next((n for n, (_, source) in enumerate(usable) if _has(source, Limit)), len(usable))
    for expression, source in [*reversed(usable[:cut]), *reversed(usable[cut:])]:
        found = columns([row for actual in seen if isinstance(rows := actual.get(expression), list) for row in rows])
        is_grouped = source and any(_has(step, Group) for step in steps[: steps.index(source) + 1])
        numbers = [term for term in found if term.type == "number" and is_grouped]
        table = TableRef(" ".join(workflow.inputs), expression, found, ranked_by=numbers[-1] if numbers else None)
        yield whole.but(table=table, tail=(source.id,) if source else ())
    yield whole


def _has(step: Step | None, kind: type) -> bool:
    return isinstance(step, TableStep) and any(isinstance(operation, kind) for operation in step.operations)


def _only_shapes(step: Step | None) -> bool:
    return isinstance(step, TableStep) and all(isinstance(op, Columns) and op.only for op in step.operations)


def _splice(workflow: Workflow, end: OutputStep, before: PartialPlan, after: PartialPlan) -> Workflow | None:
    """Inserts the new steps into the workflow, and reconnects the steps that follow them."""
    added = list(after.steps[len(before.steps) :])
    if after.steps[: len(before.steps)] != before.steps or after.written_as or (after.table and after.table.shown):
        return None  # It changes a step or the output's format, which is more than adding.
    given = {term.name: key for term in before.values for key, value in end.values.items() if value == term.value}
    outputs = {given.get(t.name, identifier(t.name)): t.value for t in after.results if t not in before.results}
    if (not added and not outputs) or any(step.writes() for step in walk(added)):
        return None
    if outputs:
        edges = list(after.tail) if before.tail == tuple(end.after) else [*end.after, *(after.tail if added else ())]
        moved = replace(end, values={**end.values, **outputs}, after=edges)
        return replace(workflow, steps=[*after.steps, moved])
    if not (before.table and after.table):
        return None
    old, new = before.table.expression, after.table.expression
    made = {
        term.name: term.value for term in after.table.columns if term.name not in [c.name for c in before.table.columns]
    }

    def rejoin(step: Step) -> Step:
        moved = reading(reading(step, old, new), old.removesuffix("rows") + "count", f"{after.tail[0]}.count")
        if (
            made
            and _only_shapes(step)
            and isinstance(moved, TableStep)
            and isinstance(pick := moved.operations[-1], Columns)
        ):
            moved = replace(moved, operations=[*moved.operations[:-1], replace(pick, set={**pick.set, **made})])
        follows = moved != step and (not step.after or any(split_edge(edge)[0] in before.tail for edge in step.after))
        edges = [*(edge for edge in step.after if edge not in before.tail), *after.tail]
        return replace(moved, after=edges) if follows else moved

    steps = list(workflow.with_each_step(rejoin).steps)
    place = next((n + 1 for n, step in enumerate(steps) if step.id in before.tail), 0)
    return replace(workflow, steps=[*steps[:place], *added, *steps[place:]])
