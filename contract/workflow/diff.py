"""Compares two workflows, as a list of changes and as a level of risk."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import TypeAlias

from contract.shape import Json, JsonObject, Shape, replace, without_defaults
from contract.wording import listing
from contract.workflow.base import reachable, split_edge
from contract.workflow.control_steps import VariablesStep
from contract.workflow.definition import Workflow
from contract.workflow.hosts import destination, host
from contract.workflow.ops import Change, FieldChange, Risk
from contract.workflow.references import references
from contract.workflow.steps import BodyStep, LoopStep, Step, walk
from contract.workflow.templates import is_template

SMALL_STEPS = 2
SMALL_FIELDS = 4
SMALL_CHARACTERS = 200
NEVER_SMALL = ("kind", "on_error", "skill", "version")  # a few letters here hide a failure, or swap all a step does

_Key: TypeAlias = tuple[str, int]  # an id, and which use of it this is


def _differ(a: object, b: object) -> bool:
    """Stricter than `!=`, as the hash is: 1, 1.0 and true differ, and so does the order of keys."""
    return json.dumps(a) != json.dumps(b)


def _own_fields(shape: Shape) -> JsonObject:
    return shape.model_dump(mode="json", exclude={"steps"})


def _in_order(before: Sequence[object], after: Sequence[object]) -> set[int]:
    """The places in `after` of the items that need not move."""
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return {place for _, start, size in blocks for place in range(start, start + size)}


def _placed(workflow: Workflow) -> dict[_Key, tuple[Step, _Key | None]]:
    """Each step, with the key of the step whose body holds it."""
    placed = {}
    uses: Counter[str] = Counter()

    def add(steps: Sequence[Step], parent: _Key | None) -> None:
        for step in steps:
            uses[step.id] += 1
            placed[key := (step.id, uses[step.id])] = step, parent
            if isinstance(step, BodyStep):
                add(step.steps, key)

    add(workflow.steps, None)
    return placed


def changes(a: Workflow, b: Workflow) -> list[Change]:
    """The changes to show to a person. It is empty only if the hashes agree. A move shows as `parent` or `position`."""
    found = []
    if fields := _own_changes(a, b):
        found.append(Change(kind="changed", step=None, title=b.title or b.name, fields=fields))
    old, new = _placed(a), _placed(b)
    stayed = [key for key, (_, parent) in new.items() if key in old and old[key][1] == parent]
    old_places, new_places = ({key: place for place, key in enumerate(keys, 1)} for keys in (old, new))
    in_order = {stayed[place] for place in _in_order(sorted(stayed, key=old_places.__getitem__), stayed)}
    for key, (step, parent) in new.items():
        if key not in old:
            found.append(Change(kind="added", step=step.id, title=step.title or step.id))
            continue
        was, old_parent = old[key]
        fields = _own_changes(was, step)
        if old_parent != parent:
            before, after = (owner[0] if owner else None for owner in (old_parent, parent))
            fields.append(FieldChange(path="parent", before=before, after=after))
        elif key not in in_order:
            fields.append(FieldChange(path="position", before=old_places[key], after=new_places[key]))
        if fields:
            found.append(Change(kind="changed", step=step.id, title=step.title or step.id, fields=fields))
    gone = (step for key, (step, _) in old.items() if key not in new)
    return [*found, *(Change(kind="removed", step=step.id, title=step.title or step.id) for step in gone)]


def _own_changes(a: Shape, b: Shape) -> list[FieldChange]:
    """Values are shown without their defaults, so that a new optional field changes no card."""
    found = [] if a is b else list(_field_changes(_own_fields(a), _own_fields(b), ()))
    nested = any(isinstance(value, dict | list) for _, *values in found for value in values)
    old, new = (without_defaults(shape) if nested else {} for shape in (a, b))
    return [
        FieldChange(path=".".join(path), before=_at(old, path, before), after=_at(new, path, after))
        for path, before, after in found
    ]


def _at(value: Json, path: tuple[str, ...], otherwise: Json) -> Json:
    for key in path:
        if isinstance(value, list) and int(key) < len(value):
            value = value[int(key)]
        elif isinstance(value, dict) and key in value:
            value = value[key]
        else:
            return otherwise
    return value


def _field_changes(before: Json, after: Json, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Json, Json]]:
    if not _differ(before, after):
        return
    if isinstance(before, list) and isinstance(after, list) and path != ("after",):
        shorter = min(len(before), len(after))
        if len(before) == len(after) or not _differ(before[:shorter], after[:shorter]):
            before, after = ({str(place): item for place, item in enumerate(items)} for items in (before, after))
    if isinstance(before, dict) and isinstance(after, dict):
        same_order = [key for key in before if key in after] == [key for key in after if key in before]
        if same_order or not path:
            for key in before | after:
                inner = (*path, key)
                if key in before and key in after:
                    yield from _field_changes(before[key], after[key], inner)
                else:
                    yield inner, before.get(key), after.get(key)
            return
    yield path, before, after


def summarise(changes: Sequence[Change]) -> str:
    sentences = []
    for kind in ("added", "changed", "removed"):
        if names := [_mention(change) for change in changes if change.kind == kind]:
            sentences.append(f"{kind.capitalize()} {listing(names)}.")
    return " ".join(sentences) or "Nothing changed."


def _mention(change: Change) -> str:
    names = dict.fromkeys(field.path.partition(".")[0] for field in change.fields)
    fields = listing("connections" if name == "after" else name for name in names)
    if change.step is None:
        return f"the workflow's {fields}"
    return f"“{change.title}”" + (f" ({fields})" if fields else "")


def downstream(workflow: Workflow, ids: Iterable[str]) -> list[str]:
    """The other steps that a change to these can affect, through edges, bodies and variables, in the file's order."""
    effects: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for step in walk(workflow.steps):
        start, end = ("start", step.id), ("end", step.id)
        effects[start].append(end)
        for edge in step.after:
            effects["end", split_edge(edge)[0]].append(start)
        for inner in step.steps if isinstance(step, BodyStep) else ():
            effects[start].append(("start", inner.id))
            effects["end", inner.id].append(start if isinstance(step, LoopStep) else end)  # it can change the rounds
        if isinstance(step, VariablesStep):
            effects[end] += [("variable", name) for name in ("", *step.set)]
        for reference in references(step) if workflow.variables else ():
            if reference.path[0] == "vars":
                effects["variable", "".join(reference.path[1:2])].append(start)
    given = set(ids)
    reached = reachable((("start", name) for name in given), effects.__getitem__)
    return [step.id for step in walk(workflow.steps) if ("end", step.id) in reached and step.id not in given]


def risk(a: Workflow, b: Workflow) -> Risk:
    """How much care the change deserves. Titles, notes and added examples do not run, and so do not count."""
    found = [change for change in map(_without_wording, changes(a, b)) if change.kind != "changed" or change.fields]
    if _changes_a_host(a, b) or _weakens_examples(a, b) or any(_reaches_out(side, found) for side in (a, b)):
        return "high"
    fields = [field for change in found for field in change.fields]
    small = len(found) <= SMALL_STEPS and len(fields) <= SMALL_FIELDS and sum(map(_size, fields)) <= SMALL_CHARACTERS
    settings_only = all(change.kind == "changed" and change.step for change in found)
    is_harmless = not any(field.path.startswith(NEVER_SMALL) for field in fields)
    return "low" if small and settings_only and is_harmless else "medium"


def _without_wording(change: Change) -> Change:
    wording = ("title",) if change.step else ("title", "goal", "examples", "notes")
    fields = [field for field in change.fields if field.path.partition(".")[0] not in wording]
    return replace(change, fields=fields)


def _changes_a_host(a: Workflow, b: Workflow) -> bool:
    """Whether a step now calls another host than it did, or a new step calls one that no step did."""
    old, new = ({step.id: name for step in walk(workflow.steps) if (name := destination(step))} for workflow in (a, b))
    known = set(old.values())
    return any(name not in known or name != old.get(step, name) for step, name in new.items())


def _weakens_examples(a: Workflow, b: Workflow) -> bool:
    old, new = (
        {
            json.dumps(example.model_dump(mode="json", exclude={"name", "generated"}), sort_keys=True)
            for example in workflow.examples
            if example.has_expectation() and not example.skip
        }
        for workflow in (a, b)
    )
    return not old <= new


def _reaches_out(workflow: Workflow, found: Sequence[Change]) -> bool:
    """Whether the changes touch, feed or guard a write, or a request whose host is worked out in the run."""
    sensitive = {step.id for step in walk(workflow.steps) if step.writes() or is_template(host(step) or "")}
    if not sensitive:
        return False
    touched = {change.step for change in found if change.step}
    settings = {tuple(field.path.split(".")[:2]) for change in found if not change.step for field in change.fields}
    for step in walk(workflow.steps) if settings else ():
        for reference in references(step):
            path = ("variables" if reference.path[0] == "vars" else reference.path[0], *reference.path[1:2])
            if any(all(x == y.partition(".")[0] for x, y in zip(setting, path, strict=False)) for setting in settings):
                touched.add(step.id)
    return not sensitive.isdisjoint([*touched, *downstream(workflow, touched)])


def _size(field: FieldChange) -> int:
    """The number of characters between the first and the last difference."""
    before, after = json.dumps(field.before), json.dumps(field.after)
    shorter = min(len(before), len(after))
    head = next((place for place in range(shorter) if before[place] != after[place]), shorter)
    tail = next((place for place in range(shorter - head) if before[~place] != after[~place]), shorter - head)
    return max(len(before), len(after)) - head - tail
