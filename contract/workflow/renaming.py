"""Updates templates, conditions, edges and examples when something is renamed, or a step is removed or inserted."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple, TypeVar

from contract.shape import Json, replace
from contract.workflow.base import split_edge
from contract.workflow.control_steps import BranchStep
from contract.workflow.data_steps import TableStep
from contract.workflow.definition import Workflow
from contract.workflow.examples import PINS, EarlierTurn, Example
from contract.workflow.model_steps import ClassifyStep
from contract.workflow.references import TAG, reading, references, rename, rewritten
from contract.workflow.steps import Step, walk
from contract.workflow.templates import Path

V = TypeVar("V")


class Rename(NamedTuple):
    kind: Literal["step", "input", "case"]
    old: str
    new: str
    owner: str = ""  # of a case, by its id after the change


def renames(before: Workflow, after: Workflow) -> list[Rename]:
    """The renames between two workflows. A name counts as renamed if a new name for a similar thing replaces it."""
    old, new = ({step.id: step for step in walk(side.steps)} for side in (before, after))
    found = [Rename("step", *pair) for pair in _pairs(old, new, _same_but_for_id)]
    found += [Rename("input", *pair) for pair in _pairs(before.inputs, after.inputs, None)]
    was_called = {one.new: one.old for one in found if one.kind == "step"}
    for name, step in new.items():
        if was := old.get(was_called.get(name, name)):
            found += renamed_cases(was, step)
    return found


def renamed_cases(before: Step, after: Step) -> list[Rename]:
    pairs = _pairs(_cases(before), _cases(after), None) if before.kind == after.kind else []
    return [Rename("case", *pair, after.id) for pair in pairs]


def _pairs(old: Mapping[str, V], new: Mapping[str, V], alike: Callable[[V, V], bool] | None) -> list[tuple[str, str]]:
    """With no test of likeness, the place decides; or the content, where more than names changed there."""
    if old.keys() <= new.keys() or new.keys() <= old.keys():
        return []
    pairs = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, list(old), list(new), False).get_opcodes():
        gone = [name for name in list(old)[start:end] if name not in new]
        came = [name for name in list(new)[new_start:new_end] if name not in old]
        by_place = alike is None and len(gone) == len(came)
        for name in gone:
            fits = (n for n in came if by_place or (alike(old[name], new[n]) if alike else old[name] == new[n]))
            if (found := next(fits, None)) is not None:
                pairs.append((name, found))
                came.remove(found)
    return pairs


def _same_but_for_id(old: Step, new: Step) -> bool:
    """Expressions are left out, since they may hold other names that changed."""
    one, other = (TAG.sub("", step.model_dump_json(exclude={"id", "title", "after", "steps"})) for step in (old, new))
    return one == other


def _cases(step: Step) -> Mapping[str, object]:
    if isinstance(step, BranchStep):
        return {case.name: case.when for case in step.cases}
    return step.classes if isinstance(step, ClassifyStep) else {}


def renamed(workflow: Workflow, changed: Sequence[Rename]) -> Workflow:
    """The workflow with these renames applied. A rename to a name that is taken is skipped."""
    for one in changed:
        workflow = {"step": _step_renamed, "input": _input_renamed, "case": _case_renamed}[one.kind](workflow, one)
    return workflow


def follow_step(step: Step, old: str, new: str) -> Step:
    """The step, with its edges and templates using another step's new id."""
    if any(reference.path[0] == old for reference in references(step)):
        step = rename(step, old, new, under="")
    edges = [new + edge[len(old) :] if split_edge(edge)[0] == old else edge for edge in step.after]
    return step if edges == step.after else replace(step, after=edges)


def bypass(step: Step, gone: Step) -> Step:
    """The step, wired to the removed step's predecessors. Where it can, it reads what the removed step read."""
    edges = [new for edge in step.after for new in (gone.after if split_edge(edge)[0] == gone.id else [edge])]
    if edges != step.after:
        step = replace(step, after=[e for e in dict.fromkeys(edges) if split_edge(e)[0] != step.id])
    if read := {reference.path for reference in references(step) if reference.path[0] == gone.id}:
        for name, source in _sources(gone, read).items():
            step = reading(step, f"{gone.id}.{name}", source)
    return step


def _sources(gone: Step, read: set[Path]) -> dict[str, str]:
    """What to read instead of a removed step's outputs. Only a step that turns one value into another has any."""
    if isinstance(gone, TableStep) and (given := re.fullmatch(r"\{\{\s*((?:(?!\}\}).)*?)\s*\}\}", str(gone.rows))):
        rows = given[1] if re.fullmatch(r"[\w.]+", given[1]) else f"({given[1]})"
        return {"rows": rows, "count": f"({rows} | length)"}
    names = ("text",) if gone.kind == "llm" else gone.output_names()
    paths = list({reference.path for reference in references(gone)})
    if gone.kind in ("template", "llm", "compute", "code") and len(names) == len(paths) == 1:
        return {names[0]: ".".join(paths[0])} if read == {(gone.id, *names)} and _is_dotted(paths[0]) else {}
    return {}


def route_through(table: TableStep, target: Step) -> tuple[Step, Step]:
    """Both steps, with the rows that `target` read passing through a table step that is put on a wire into it."""
    wire = {split_edge(edge)[0] for edge in table.after}
    others = {split_edge(edge)[0] for edge in target.after} - wire
    for reference in references(target):
        source, rows = reference.path[0], ".".join(reference.path)
        is_list = reference.field in ("rows", "items", "data") or (source in wire and rows == f"{source}.rows")
        if is_list and source not in others and _is_dotted(reference.path) and table.rows in ("", f"{{{{ {rows} }}}}"):
            if rows == f"{source}.rows":
                target = reading(target, f"{source}.count", f"{table.id}.count")
            return replace(table, rows=f"{{{{ {rows} }}}}"), reading(target, rows, f"{table.id}.rows")
    return table, target


def _is_dotted(path: Path) -> bool:
    return all(map(str.isidentifier, path))


def _step_renamed(workflow: Workflow, one: Rename) -> Workflow:
    if {one.old, one.new} <= {step.id for step in walk(workflow.steps)}:
        return workflow

    def change(step: Step) -> Step:
        step = follow_step(step, one.old, one.new)
        return replace(step, id=one.new) if step.id == one.old else step

    def rekeyed(pins: Mapping[str, V]) -> dict[str, V]:
        return {one.new + key[len(one.old) :] if key.partition("/")[0] == one.old else key: pins[key] for key in pins}

    workflow = workflow.with_each_step(change)
    return _with_each_turn(workflow, lambda turn: {name: rekeyed(getattr(turn, name)) for name in PINS})


def _input_renamed(workflow: Workflow, one: Rename) -> Workflow:
    if {one.old, one.new} <= workflow.inputs.keys():
        return workflow

    def change(step: Step) -> Step:
        reads = any(reference.path[0] == "inputs" for reference in references(step))
        return rename(step, one.old, one.new, under="inputs") if reads else step

    chat = workflow.chat
    if chat and chat.message == one.old:
        chat = replace(chat, message=one.new)
    workflow = replace(workflow.with_each_step(change), inputs=_rekeyed(workflow.inputs, one), chat=chat)
    return _with_each_turn(workflow, lambda turn: {"inputs": _rekeyed(turn.inputs, one)})


def _case_renamed(workflow: Workflow, one: Rename) -> Workflow:
    owner = next((step for step in walk(workflow.steps) if step.id == one.owner), None)
    if owner is None or not _cases(owner) or {one.old, one.new} <= _cases(owner).keys():
        return workflow
    chosen = f"{owner.id}.{owner.gives[0]}"

    def change(step: Step) -> Step:
        if any(reference.path[0] == owner.id for reference in references(step)):
            step = rewritten(step, lambda value: _compared(value, chosen, one))
        edges = [f"{owner.id}.{one.new}" if edge == f"{owner.id}.{one.old}" else edge for edge in step.after]
        update: dict[str, object] = {"after": edges}
        if step.id == owner.id and isinstance(step, BranchStep):
            update["cases"] = [replace(c, name=one.new) if c.name == one.old else c for c in step.cases]
        elif step.id == owner.id and isinstance(step, ClassifyStep):
            update["classes"] = _rekeyed(step.classes, one)
        return step.model_copy(update=update)

    def pinned(turn: Example | EarlierTurn) -> dict[str, object]:
        return {"replies": {key: _swapped(pin, one) if key == owner.id else pin for key, pin in turn.replies.items()}}

    return _with_each_turn(workflow.with_each_step(change), pinned)


def _compared(value: Json, chosen: str, one: Rename) -> Json:
    """With the new name wherever the case that was chosen is compared with the old one."""
    path = re.escape(chosen)
    if isinstance(value, list):
        return [_compared(item, chosen, one) for item in value]
    if isinstance(value, dict):
        value = {key: _compared(item, chosen, one) for key, item in value.items()}
        for side, other in (("left", "right"), ("right", "left")):
            if "op" in value and other in value and re.fullmatch(rf"\{{\{{\s*{path}\s*\}}\}}", str(value.get(side))):
                value[other] = _swapped(value[other], one)
        return value
    if not isinstance(value, str):
        return value
    texts, test = r"""(?:'[^']*'|"[^"]*"|\[[^\]]*\]|\([^)]*\))""", r"\s*(?:[=!]=|(?:not\s+)?in\b)\s*"
    comparison = re.compile(rf"(?<![\w.]){path}{test}{texts}|{texts}{test}{path}\b")
    quoted = re.compile(rf"""(['"]){re.escape(one.old)}\1""")

    def swap(found: re.Match[str]) -> str:
        return quoted.sub(lambda _: repr(one.new), found[0])

    return TAG.sub(lambda tag: comparison.sub(swap, tag[0]), value)


def _swapped(value: Json, one: Rename) -> Json:
    if isinstance(value, list):
        return [_swapped(item, one) for item in value]
    return one.new if value == one.old else value


def _rekeyed(named: Mapping[str, V], one: Rename) -> dict[str, V]:
    return {one.new if name == one.old and one.new not in named else name: value for name, value in named.items()}


def _with_each_turn(workflow: Workflow, change: Callable[[Example | EarlierTurn], Mapping[str, Any]]) -> Workflow:
    examples = [
        example.model_copy(
            update={**change(example), "earlier": [turn.model_copy(update=change(turn)) for turn in example.earlier]}
        )
        for example in workflow.examples
    ]
    return replace(workflow, examples=examples)
