"""Validates a workflow: finds everything that is wrong with it without running it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import TypeAlias

from contract import limits
from contract.wording import listing, nearest
from contract.workflow.base import split_edge
from contract.workflow.control_steps import ANSWER
from contract.workflow.definition import CHAT_NAMES, Workflow
from contract.workflow.placeholders import BROKEN
from contract.workflow.problems import Fault, FaultCode
from contract.workflow.references import templates
from contract.workflow.settings import example_faults, setting_faults
from contract.workflow.steps import BodyStep, Step, walk
from contract.workflow.templates import FUNCTIONS, KEYWORDS, Path, read_template

GLOBALS = ("inputs", "vars", "now")
RESERVED = frozenset({*GLOBALS, "row", *KEYWORDS})
MOST_SUGGESTIONS = 50  # each one looks through every name

Names: TypeAlias = dict[str, Collection[str] | None]
"""Each name with its keys; None if they are known only in a run."""


def validate(workflow: Workflow) -> list[Fault]:
    steps = list(walk(workflow.steps))
    if not steps:
        return [Fault(code="no_steps", message="The workflow has no steps.")]
    if len(steps) > limits.STEPS:
        return [Fault(code="limit", message=f"The workflow has {len(steps):,} steps; the limit is {limits.STEPS:,}.")]
    faults = [*_id_faults(steps), *_Graph(workflow, steps).faults(workflow.steps, 0, {})]
    if workflow.chat:
        faults += _chat_faults(workflow, workflow.chat.message, steps)
    elif not (workflow.lenient or any(step.delivers for step in steps)):
        faults.append(Fault(code="no_output", message="No path leads to an output. Add an output step."))
    return [*faults, *example_faults(workflow)]


def out_of_reach(workflow: Workflow) -> Mapping[str, Collection[str]]:
    """By lenient step, the steps that it reads although they do not run before it."""
    graph = _Graph(workflow, list(walk(workflow.steps)))
    if any(step.lenient for step in graph.steps.values()):
        list(graph.faults(workflow.steps, 0, {}))
    return graph.out_of_reach


def readable(workflow: Workflow, step: Step, field: str) -> Names:
    """All that a template at this field path of one of the workflow's steps may read."""
    return _Graph(workflow, list(walk(workflow.steps))).readable(step, field, workflow.steps, 0, {})


def _chat_faults(workflow: Workflow, message: str, steps: Sequence[Step]) -> Iterator[Fault]:
    if message not in workflow.inputs or workflow.inputs[message].type != "text":
        text = f"A chat's message arrives in the input '{message}', but there is no text input of that name."
        yield Fault(code="bad_setting", field="chat.message", message=text)
    if ANSWER not in workflow.output_names() and not workflow.lenient:
        yield Fault(code="no_output", message="No path leads to a reply. Add an answer step.")
    if any(step.id == "chat" for step in steps):
        text = "In a chat workflow, 'chat' has a meaning of its own in templates. Give the step another id."
        yield Fault(code="bad_id", step="chat", field="id", message=text)


def _id_faults(steps: Sequence[Step]) -> Iterator[Fault]:
    seen: set[str] = set()
    for step in steps:
        if step.id in RESERVED:
            message = f"'{step.id}' has a meaning of its own in templates. Give the step another id."
            yield Fault(code="bad_id", step=step.id, field="id", message=message)
        elif step.id in seen:
            yield Fault(code="bad_id", step=step.id, field="id", message=f"Two steps have the id '{step.id}'.")
        seen.add(step.id)


class _Graph:
    """Checks edges and references. A set of steps is an integer, with one bit for each id."""

    def __init__(self, workflow: Workflow, steps: Sequence[Step]) -> None:
        self.workflow = workflow
        self.steps = {step.id: step for step in steps}
        self.bits = {name: 1 << place for place, name in enumerate(self.steps)}
        self.suggestions = 0
        self.out_of_reach: dict[str, set[str]] = {}

    def faults(self, steps: Sequence[Step], outer: int, owners: Mapping[str, BodyStep]) -> Iterator[Fault]:
        """Those of one list of siblings, which can all read the steps in `outer`."""
        siblings = {step.id: step for step in steps}
        upstream, cycle = self._upstream(steps)
        if cycle:
            message = f"These steps wait for each other in a circle: {listing(cycle[1:])}. To repeat, use a loop step."
            yield Fault(code="cycle", step=cycle[0], field="after", message=message)
        for step in steps:
            visible = outer | upstream[step.id]
            yield from self._edge_faults(step, siblings)
            yield from self._template_faults(step, visible, owners)
            yield from setting_faults(step, self.workflow)
            if isinstance(step, BodyStep) and len(owners) >= limits.BODY_NESTING:
                message = f"Loops are nested more than {limits.BODY_NESTING} deep, which is the limit."
                yield Fault(code="limit", step=step.id, message=message)
            elif isinstance(step, BodyStep):
                yield from self.faults(step.steps, visible, {**owners, step.id: step})

    def _set_of(self, steps: Sequence[Step]) -> int:
        return sum({self.bits[step.id] for step in steps})

    def _upstream(self, steps: Sequence[Step]) -> tuple[dict[str, int], list[str]]:
        """Each step's ancestors, and a cycle if there is one. A step that a cycle holds up may read any sibling."""
        sources: dict[str, list[str]] = {step.id: [] for step in steps}
        for step in steps:
            sources[step.id] += [source for source, _ in map(split_edge, step.after) if source in sources]
        sorter, cycle = TopologicalSorter(sources), []
        try:
            sorter.prepare()
        except CycleError as error:
            cycle = error.args[1]
        upstream = dict.fromkeys(sources, self._set_of(steps))
        while ready := sorter.get_ready():
            for name in ready:
                upstream[name] = 0
                for source in sources[name]:
                    upstream[name] |= upstream[source] | self.bits[source]
            sorter.done(*ready)
        return upstream, cycle

    def _edge_faults(self, step: Step, siblings: Mapping[str, Step]) -> Iterator[Fault]:
        for edge in step.after:
            source, handle = split_edge(edge)
            if source in siblings:
                handles = siblings[source].exits()
                if handle not in handles:
                    ways = listing(f"{source}.{way}" if way else source for way in handles)
                    message = f"'{edge}' is not a way out of step '{source}', which has: {ways}."
                    if not handles:
                        message = f"Nothing can follow '{source}', since it ends the run."
                    yield self._unknown("bad_edge", step, "after", handle, handles, message)
            elif source in self.steps:
                message = f"It cannot follow '{source}': an edge cannot enter or leave the body of a loop."
                yield Fault(code="bad_edge", step=step.id, field="after", message=message)
            else:
                others = (name for name in siblings if name != step.id)
                yield self._unknown("bad_edge", step, "after", source, others, f"There is no step '{source}'.")

    def _template_faults(self, step: Step, visible: int, owners: Mapping[str, BodyStep]) -> Iterator[Fault]:
        for field, text in templates(step):
            reading = read_template(text)
            if reading.error:
                message = f"The template cannot be read: {reading.error}."
                yield Fault(code="bad_expression", step=step.id, field=field, message=message)
            body, near = self._within_reach(step, field, owners)
            for path in dict.fromkeys(path[:2] for path in reading.paths):
                if fault := self._reference_fault(step, field, path, visible | body, near):
                    yield fault

    def _within_reach(self, step: Step, field: str, owners: Mapping[str, BodyStep]) -> tuple[int, Names]:
        """What a field reads beside the steps upstream: those of its body, and other names."""
        top = field.partition(".")[0]
        body = self._set_of(step.steps) if isinstance(step, BodyStep) and top in step.reads_body else 0
        near: Names = {
            "inputs": self.workflow.inputs,
            "vars": self.workflow.variables,
            **({"chat": CHAT_NAMES} if self.workflow.chat else {}),
            **dict.fromkeys(("now", *step.provides.get(top, ()))),
            **{name: owner.gives_body for name, owner in owners.items()},
        }
        if own := step.own_names(field):
            near[step.id] = own
        return body, near

    def readable(
        self, wanted: Step, field: str, steps: Sequence[Step], outer: int, owners: Mapping[str, BodyStep]
    ) -> Names:
        upstream, _ = self._upstream(steps)
        for step in steps:
            visible = outer | upstream[step.id]
            if step is wanted:
                body, near = self._within_reach(step, field, owners)
                seen = (name for name, bit in self.bits.items() if (visible | body) & bit)
                return {name: self.steps[name].readable_names() for name in seen} | near
            if isinstance(step, BodyStep) and any(inner is wanted for inner in walk(step.steps)):
                return self.readable(wanted, field, step.steps, visible, {**owners, step.id: step})
        return {}

    def _reference_fault(
        self, step: Step, field: str, path: Path, visible: int, near: Mapping[str, Collection[str] | None]
    ) -> Fault | None:
        root = path[0]
        if root in near:
            keys = near[root]
        elif visible & self.bits.get(root, 0):
            keys = self.steps[root].readable_names()
        elif (root in FUNCTIONS and len(path) == 1) or (root == BROKEN and self.workflow.lenient):
            return None
        elif root in self.steps and step.lenient:
            self.out_of_reach.setdefault(step.id, set()).add(root)
            return None
        elif root in self.steps:
            why = "its own result before it has one" if root == step.id else f"'{root}', which does not run before it"
            return Fault(code="bad_reference", step=step.id, field=field, name=root, message=f"It reads {why}.")
        elif root in self.workflow.inputs:
            message = f"Nothing here is named '{root}'. The input is read as inputs.{root}."
            return Fault(code="bad_reference", step=step.id, field=field, name=root, message=message)
        else:
            known = chain(near, (name for name, bit in self.bits.items() if visible & bit))
            return self._unknown("bad_reference", step, field, root, known, f"Nothing here is named '{root}'.")
        if keys is None or step.lenient or len(path) == 1 or path[1] in keys:
            return None
        missing = {"inputs": "There is no input", "vars": "There is no variable"}.get(root, f"'{root}' does not give")
        message = f"{missing} '{path[1]}'" + (f" (only {listing(keys)})." if keys else ".")
        return self._unknown("bad_reference", step, field, path[1], keys, message)

    def _unknown(self, code: FaultCode, step: Step, field: str, name: str, known: Iterable[str], message: str) -> Fault:
        close = nearest(name, known) if self.suggestions < MOST_SUGGESTIONS else None
        self.suggestions += 1
        message += f" Did you mean '{close}'?" if close else ""
        return Fault(code=code, step=step.id, field=field, name=name, nearest=close, message=message)


def new_problems(before: Workflow, after: Workflow) -> list[Fault]:
    """The problems that a change adds. An old problem does not block a change elsewhere, unless the canvas was
    empty.
    """
    known = {(fault.step, fault.code, fault.field) for fault in validate(before)} if before.steps else set()
    return [fault for fault in validate(after) if (fault.step, fault.code, fault.field) not in known]
