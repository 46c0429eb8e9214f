"""Applies common edits to any workflow, leaving the other steps unchanged."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from builder.planner.offline import clarification
from builder.planner.offline.additions import additions
from builder.planner.offline.context import PlanningContext, SearchLimitExceeded
from builder.planner.offline.words import name_match, number_of, stems, tokenise
from builder.planner.repairs import with_key
from contract.planning import Answer, Coverage, Plan, Question
from contract.shape import Json, digest, replace, without_defaults
from contract.workflow.apply import apply
from contract.workflow.conditions import Comparison
from contract.workflow.control_steps import OutputStep
from contract.workflow.data_steps import TableStep
from contract.workflow.definition import Workflow
from contract.workflow.ops import Remove
from contract.workflow.problems import Fault
from contract.workflow.references import templated_parts
from contract.workflow.steps import Step, walk
from contract.workflow.table import Limit, Sort
from contract.workflow.validate import validate

Options: TypeAlias = Iterator[tuple[str, Workflow]]
"""Each way to apply an edit, with a label that tells it from the others."""
EDITS: list[tuple[re.Pattern[str], Callable[..., Options]]] = []
EVERYWHERE = "All of them"
HELP = (
    'With no model I can change a value ("make it 250, not 100"), flip a sort, add a step ("also drop the cancelled '
    'orders"), and add, remove or rename a step or an output.'
)
_VALUE = r"""(?:"[^"]*"|'[^']*'|“[^”]*”|-?[$£€]?\d(?:[\d,.]*\d)?k?%?|[^\s,]+)"""


@dataclass
class EditResult:
    plan: Plan | None = None
    questions: list[Question] = field(default_factory=list)
    message: str = ""
    trace: list[str] = field(default_factory=list)


def edit(*wordings: str) -> Callable[[Callable[..., Options]], Callable[..., Options]]:
    def register(carry_out: Callable[..., Options]) -> Callable[..., Options]:
        EDITS.extend((re.compile(wording.replace("VALUE", _VALUE), re.I), carry_out) for wording in wordings)
        return carry_out

    return register


def change(base: Workflow, request: str, answers: Sequence[Answer], context: PlanningContext) -> EditResult:
    workflow, coverage = base, []
    parts = [bare for part in re.split(r"\n|;|(?<=[a-z\d])\. ", request) if (bare := _bare(part))]
    for part in parts or [request]:
        options = _options(workflow, part, context)
        id = f"{clarification.READING}_{digest(part)[:8]}"
        chosen = [options[a.text] for a in answers if a.question.id == id and a.text in options]
        if not options:
            return EditResult(
                message=f"I could not apply “{part}” to this workflow. {HELP}", trace=["No edit fits the request."]
            )
        if len(options) > 1 and not chosen:
            question = Question(
                id=id, text=f"“{part}” fits more than one place. Which do you mean?", choices=list(options)
            )
            return EditResult(questions=[question], trace=[f"Found {len(options)} ways to make the change."])
        changed = (chosen or list(options.values()))[-1]
        before = [_own(step) for step in walk(workflow.steps)]
        coverage.append(Coverage(requirement=part, steps=[s.id for s in walk(changed.steps) if _own(s) not in before]))
        workflow = changed
    if broken := _new_faults(base, workflow, context):
        return EditResult(
            message=f"That would break the workflow. {broken[0].describe()}", trace=["Checked the change."]
        )
    return EditResult(
        plan=Plan(workflow=workflow, coverage=coverage), trace=["Made the change, and checked the workflow."]
    )


def _new_faults(base: Workflow, changed: Workflow, context: PlanningContext) -> list[Fault]:
    """Finds the references that the change breaks. The user judges whether the examples' results still hold."""

    def faults(workflow: Workflow) -> list[Fault]:
        runs = (context.rehearse(workflow, example).fault for example in context.examples[:1])
        return validate(workflow) or [fault for fault in runs if fault and fault.code == "unknown_name"]

    found = faults(changed)
    known = {(fault.step, fault.code) for fault in faults(base)} if found else set()
    return [fault for fault in found if (fault.step, fault.code) not in known]


def _bare(text: str) -> str:
    lead_in = r"^((please|actually|now|no|sorry|(can|could|would) (you|we)|let's|how about|i want to)\b[\s,]*)+"
    return re.sub(r"([\s,]*(please|thanks)|[.?!\s])+$", "", re.sub(lead_in, "", text.strip(), flags=re.I), flags=re.I)


def _own(step: Step) -> dict[str, Any]:
    return step.model_dump(exclude={"steps"})


def _options(workflow: Workflow, request: str, context: PlanningContext) -> dict[str, Workflow]:
    for wording, carry_out in EDITS:
        found = wording.fullmatch(request)
        if found and (options := {words: w for words, w in carry_out(workflow, **found.groupdict()) if w != workflow}):
            return options
    try:
        return dict(additions(workflow, request, context))
    except (SearchLimitExceeded, RecursionError):
        return {}


def _label(step: Step) -> str:
    return f"{step.title} ({step.id})" if step.title else step.id


def _with(workflow: Workflow, *changed: Step) -> Workflow:
    by_id = {step.id: step for step in changed}
    return workflow.with_each_step(lambda step: by_id.get(step.id, step))


def _said(text: str) -> str | int | float:
    tokens = tokenise(text.removeprefix("-").removesuffix("%"))
    if len(tokens) == 1 and tokens[0].kind == "number":
        return number_of(tokens[0]) * (-1 if text.startswith("-") else 1)
    return text.strip("\"'“”")


def _swapped(step: Step, old: str | float, new: str | float) -> Step:
    """Replaces a value in a step's settings and title. Names, and digits inside names, are left alone."""
    plain = re.compile(rf"(?<![\w.]){re.escape(str(old))}(?!\w|\.\d)", re.I)
    quoted = re.compile(rf"""(["']){re.escape(str(old))}\1""", re.I)

    def in_piece(piece: str) -> str:
        if not piece.startswith(("{{", "{%")):
            return plain.sub(lambda _: str(new), piece)
        if isinstance(old, str):
            return quoted.sub(lambda _: json.dumps(new), piece)
        return re.sub(rf"""("[^"]*"|'[^']*'|\[\d+\])|{plain.pattern}""", lambda m: m[1] or json.dumps(new), piece)

    def swap(value: Json, key: str = "") -> Json:
        if isinstance(value, dict):
            return {
                k: v if k in ("op", "fn", "name", "into", "keep", "drop") and key != "values" else swap(v, k)
                for k, v in value.items()
            }
        if isinstance(value, list):
            return [swap(item) for item in value]
        if isinstance(value, str):
            return "".join(map(in_piece, re.split(r"(\{\{.*?\}\}|\{%.*?%\})", value, flags=re.S)))
        return new if value == old and not isinstance(value, bool) else value

    fields = without_defaults(step)
    changed = {name: swap(value, name) for name, value in fields.items() if name in step.template_fields()}
    if "code" in fields:
        changed["code"] = in_piece("{{" + str(fields["code"]))[2:]
    if all(fields[name] == value for name, value in changed.items()) or "{" in str(new):
        return step
    return type(step).model_validate({**fields, **changed, "title": plain.sub(lambda _: str(new), step.title)})


@edit(
    r"(?:(?:make|set|change) (?:it|that|the [\w ]+?)(?: to)?|use|it should be|it's) (?P<new>VALUE),? (?:not"
    r"|instead of|rather than) (?P<old>VALUE)",
    r"(?P<new>VALUE),? (?:not|instead of|rather than) (?P<old>VALUE)",
    r"(?:change|raise|lower|increase|decrease|reduce|switch|move|set)(?: it| (?:the )?[\w ]+?)? from"
    r" (?P<old>VALUE) to (?P<new>VALUE)",
    r"(?:change|replace|swap) (?:the )?(?P<old>VALUE) (?:to|with|for|by) (?P<new>VALUE)",
    r"(?P<old>VALUE) (?:->|should be) (?P<new>VALUE)",
)
def _change_value(workflow: Workflow, old: str, new: str) -> Options:
    was, now = _said(old), _said(new)
    if (isinstance(was, str) and not was) or (isinstance(now, str) and not isinstance(was, str)):
        return
    changed = [(step, swapped) for step in walk(workflow.steps) if (swapped := _swapped(step, was, now)) != step]
    for step, swapped in changed:
        yield f"In {_label(step)}", _retitled(workflow, swapped, was, now)
    if len(changed) > 1:
        yield EVERYWHERE, workflow.with_each_step(lambda step: _swapped(step, was, now))


def _retitled(workflow: Workflow, branch: Step, old: object, new: object) -> Workflow:
    """Puts a changed step in its place. The titles of the steps after a branch may quote its condition."""
    plain = re.compile(rf"(?<![\w.]){re.escape(str(old))}(?!\w|\.\d)(?=.*:)")

    def retitle(step: Step) -> Step:
        follows = any(edge.startswith(f"{branch.id}.") for edge in step.after)
        return replace(step, title=plain.sub(lambda _: str(new), step.title)) if follows else step

    return _with(workflow, branch).with_each_step(retitle)


@edit(
    r"(?:make|set|change|raise|lower|increase|reduce) (?P<what>it|that|the (?:threshold|limit|cut-?off|minimum"
    r"|maximum))(?: to)?(?P<top> top)? (?P<new>VALUE)(?: instead)?",
    r"(?:(?:keep|show|give me|only|just) )*(?P<what>)(?:the )?(?P<top>top|first) (?P<new>VALUE)(?: instead| only)?",
)
def _change_threshold(workflow: Workflow, what: str, top: str | None, new: str) -> Options:
    for step in walk(workflow.steps):
        for _, part in templated_parts(step):
            bound = part.right if isinstance(part, Comparison) and not top else None
            old = part.count if isinstance(part, Limit) else bound
            if isinstance(old, int | float) and not isinstance(old, bool) and not isinstance(now := _said(new), str):
                yield f"{old} in {_label(step)}", _retitled(workflow, _swapped(step, old, now), old, now)


@edit(
    r"(?:flip|reverse|invert) (?:the )?(?:sort order|sort|sorting|order)|(?:sort )?(?:it |them )?the other way(?:"
    r" a?round)?",
    r"(?:(?:sort|make|put|order) (?:it |them |the sort )?)?(?:the )?(?P<way>(?:lowest|smallest|oldest|highest"
    r"|largest|biggest|newest) first|ascending|descending|a-z|z-a)(?: instead)?(?:,? (?:not|instead of) \w+(?:"
    r" first)?)?",
)
def _flip_sort(workflow: Workflow, way: str = "") -> Options:
    wanted = way.lower().startswith(("h", "la", "b", "n", "d", "z"))
    for step in (step for step in walk(workflow.steps) if isinstance(step, TableStep)):
        for place, sort in enumerate(step.operations):
            if isinstance(sort, Sort):
                down = wanted if way else not sort.by[0].descending
                flipped = Sort(by=[replace(sort.by[0], descending=down), *sort.by[1:]])
                operations = [*step.operations[:place], flipped, *step.operations[place + 1 :]]
                title = step.title if flipped == sort else _flip_title(step.title, down)
                yield _label(step), _with(workflow, replace(step, operations=operations, title=title))


def _flip_title(title: str, down: bool) -> str:
    said = re.compile(r"(de|a)scending|(highest|lowest|largest|smallest|biggest|newest|oldest) first", re.I)
    way = "descending" if down else "ascending"
    return said.sub(way, title, 1) if said.search(title) or not title else f"{title}, {way}"


def _steps_named(workflow: Workflow, name: str) -> list[Step]:
    steps = list(walk(workflow.steps))
    exact = [step for step in steps if 2 in (name_match(name, step.id), name_match(name, step.title))]
    words = {{"sorting": "sort", "grouping": "group"}.get(word, word) for word in stems(name)}

    def own(step: Step) -> set[str]:
        operations = [operation.op for operation in step.operations] if isinstance(step, TableStep) else []
        return {*stems(step.id), *stems(step.title), step.kind, *operations}

    return exact or [step for step in steps if words and words <= own(step)]


def _outputs(workflow: Workflow, name: str) -> tuple[list[OutputStep], str]:
    steps = [step for step in walk(workflow.steps) if isinstance(step, OutputStep)]
    key = next((key for step in steps for key in step.values if name_match(name, key) == 2), "")
    if not name and len(keys := {key for step in steps for key in step.values}) == 1:
        key = keys.pop()
    return [step for step in steps if key in step.values], key


@edit(
    r"(?:rename|call) (?:the )?(?:output ?)?(?P<old>[\w\"' ]*?)(?: output)? (?:to|as) (?P<new>VALUE)",
    r"call the output (?P<old>)(?P<new>VALUE)",
)
def _rename_output(workflow: Workflow, old: str, new: str) -> Options:
    steps, key = _outputs(workflow, old)
    name = str(_said(new))
    if steps and not any(name in step.values for step in steps):
        yield key, _with(workflow, *(replace(s, values=with_key(s.values, key, name)) for s in steps))


@edit(
    r"(?:remove|drop|delete) (?:the )?(?:output (?P<name>.+)|(?P<before>.+) (?:output|from the outputs?))",
    r"(?:don't|do not) (?:return|output) (?:the )?(?P<name>.+)",
)
def _remove_output(workflow: Workflow, name: str | None, before: str | None = None) -> Options:
    steps, key = _outputs(workflow, name or before or "")
    if steps and all(len(step.values) > 1 for step in steps):
        rest = (replace(s, values={k: v for k, v in s.values.items() if k != key}) for s in steps)
        yield key, _with(workflow, *rest)


@edit(r"rename (?:the )?(?:step (?P<old>.+?)|(?P<before>.+?) step) (?:to|as) (?P<new>.+)")
def _rename_step(workflow: Workflow, old: str | None, before: str | None, new: str) -> Options:
    for step in _steps_named(workflow, old or before or ""):
        yield _label(step), _with(workflow, replace(step, title=new.strip("\"'“”")))


@edit(
    r"(?:remove|delete|drop|take out|get rid of|skip) (?:the )?(?:step (?P<name>.+)|(?P<before>.+) step)",
    r"(?:remove|delete|drop|take out|get rid of) the (?P<name>(?:\w+ )?(?:sort|sorting|filter|limit))",
    r"(?:don't|do not|stop) (?P<name>sort|sorting|filter|limit|dedupe)(?: it| them)?(?: any ?more)?",
)
def _remove_step(workflow: Workflow, name: str | None, before: str | None = None) -> Options:
    for gone in _steps_named(workflow, name or before or ""):
        yield _label(gone), apply(workflow, [Remove(step=gone.id)], carry=True)
