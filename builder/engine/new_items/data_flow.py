"""What a workflow may do with its new items, worked out from its steps and those of its skills.

A `source` is a step with `only_new`. A name may carry a source's rows, or only depend on them, as a count does.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from builder.engine.errors import StepError
from builder.engine.new_items.templates import names_carried
from builder.engine.program import Program, StepNode
from builder.engine.skills import SkillLoader
from contract.workflow.base import FAILED
from contract.workflow.control_steps import ApprovalStep, BranchStep, SkillStep, VariablesStep
from contract.workflow.data_steps import ComputeStep, TableStep
from contract.workflow.references import templates
from contract.workflow.steps import ForEachStep
from contract.workflow.table import OnlyNew
from contract.workflow.templates import read_template

Dependency: TypeAlias = tuple[Literal["carries", "depends", "judged"], str]  # with the source

OUTPUTS = "<outputs>"  # a workflow's outputs, as a name that no step can have


@dataclass
class StepDataFlow:
    """A step, among all in the order in which they run."""

    node: StepNode
    position: int
    bodies: tuple[str, ...]  # the for_each and loop steps around it, outermost first
    end: int = 0  # the position of the last step within it
    ties: set[Dependency] = field(default_factory=set)
    has_writes: bool = False  # it is a write, or holds one
    is_before_write: bool = False  # one that may carry its rows, or that is in the same body
    is_after_failure: bool = False  # only a step's `failed` way leads to it
    needs: set[str] = field(default_factory=set)  # the steps whose failure may make a run pass this one by
    declines: set[str] = field(default_factory=set)  # the ways out by which a model or a person says not to write
    counts: set[str] = field(default_factory=set)  # the sources that this write reports on, as none carries their rows

    @property
    def writes(self) -> bool:
        return self.node.step.writes() and not isinstance(self.node.step, SkillStep)

    def sources(self, how: str = "carries") -> set[str]:
        return {source for tie, source in self.ties if tie == how}


class WorkflowDataFlow:
    def __init__(self, program: Program, skills: SkillLoader) -> None:
        self._program, self._skills = program, skills
        self.places: dict[str, StepDataFlow] = {}
        self._ties: dict[str, dict[str, set[Dependency]]] = defaultdict(lambda: defaultdict(set))  # by name and key
        self.sources: set[str] = set()
        self.last_write: dict[str, int] = {}
        """By source, the position of the last write that may carry its rows."""
        self.outputs: dict[str, list[str]] = {}
        """For a source whose rows no write carries, the steps that output them."""
        self.users: dict[str, list[str]] = {}
        """For one whose rows are not output either, the steps that use them. A for_each stands for its body."""
        self.add_walk("")

    def add_walk(self, prefix: str) -> None:
        """One walk through the workflow, whose steps' names begin so."""
        known = -1
        while known < (known := sum(len(ties) for keys in self._ties.values() for ties in keys.values())):
            self._follow(self._program.nodes, prefix, (), set())  # again, as variables carry rows backwards in a loop

        places = {name: place for name, place in self.places.items() if name.startswith(prefix)}
        sources = {source for place in places.values() for source in place.sources()}
        self.sources |= sources
        writes = [place for place in places.values() if place.writes]
        self.last_write |= {source: place.position for place in writes for source in place.sources()}
        for source in sources - self.last_write.keys():
            users = {name: place for name, place in places.items() if source in place.sources()}
            if outputs := [name for name, place in users.items() if place.node.step.delivers and "/" not in name]:
                self.outputs[source] = outputs
                continue
            self.users[source] = [name for name, place in users.items() if users.keys().isdisjoint(place.bodies)]
            for place in writes:
                if source in place.sources("depends"):
                    place.counts.add(source)
                    self.last_write[source] = place.position
        for name, place in places.items():
            end = max(places[place.bodies[0]].end if place.bodies else 0, place.position)
            end = max([end, *(self.last_write.get(source, 0) for source in place.sources("depends"))])
            place.is_before_write = any(place.end < write.position <= end for write in writes)
            place.has_writes = any(place.position <= write.position <= place.end for write in writes)
            if place.sources("judged") and len(handles := place.node.step.handles()) > 1:
                leads = {handle: self._leads_to_write(name, handle) for handle in handles if handle != "timed_out"}
                place.declines = {handle for handle in leads if not leads[handle] and any(leads.values())}

    def owner(self, name: str) -> tuple[str, StepDataFlow]:
        """The step itself, or the one that made this call of its own."""
        while name not in self.places:
            name = name.rpartition("/")[0]
        return name, self.places[name]

    def _follow(self, nodes: Sequence[StepNode], prefix: str, bodies: tuple[str, ...], around: set[Dependency]) -> None:
        steered: dict[str, set[Dependency]] = {}
        for node in nodes:
            step, name = node.step, prefix + node.step.id
            is_first_look = name not in self.places
            place = self.places.setdefault(name, StepDataFlow(node, len(self.places), bodies))
            place.is_after_failure = bool(node.edges) and all(
                way == FAILED or self.places[prefix + source].is_after_failure for source, way in node.edges
            )
            for source, way in node.edges:
                earlier = self.places[prefix + source]
                place.needs |= earlier.needs | {prefix + tested for tested in _tested(earlier.node, way)}
            before = {tie for source, _ in node.edges for tie in steered[source]}
            place.ties |= self._read(node, prefix) | before | {tie for tie in around if tie[0] != "judged"}
            if isinstance(step, TableStep) and any(isinstance(each, OnlyNew) for each in step.operations):
                place.ties |= {("carries", name), ("depends", name)}
            if step.family == "model" or isinstance(step, ApprovalStep):
                place.ties |= {("judged", source) for source in place.sources()}
            steered[step.id] = {tie for tie in place.ties if tie[0] == "depends"} if step.handles()[1:] else before
            self._give(place, name, prefix, around)
            if is_first_look:
                place.end = len(self.places) - 1

    def _give(self, place: StepDataFlow, name: str, prefix: str, around: set[Dependency]) -> None:
        node, step, gives = place.node, place.node.step, self._ties[name]
        match step:
            case TableStep():
                gives["rows"] |= place.ties
                gives["count"] |= {tie for tie in place.ties if tie[0] == "depends"}
            case ComputeStep():
                for key in step.values:
                    gives[key] |= self._read(node, prefix, f"values.{key}")
            case VariablesStep():
                for key in step.set:
                    self._ties[f"{prefix}vars"][key] |= self._read(node, prefix, f"set.{key}")
            case ForEachStep():
                gives["item"] |= self._read(node, prefix, "items")
                self._follow(node.body, prefix, (*place.bodies, name), around | gives["item"])
                gives["results"] |= self._read(node, prefix, "collect")
            case SkillStep():
                for key in step.inputs:
                    self._ties[f"{name}/inputs"][key] |= self._read(node, prefix, f"inputs.{key}")
                with suppress(StepError):  # the step fails on it
                    self._follow(self._skills.program(step.skills()[0]).nodes, f"{name}/", place.bodies, around)
                gives["outputs"] |= self._ties[f"{name}/{OUTPUTS}"][""]
            case _ if node.body:
                self._follow(node.body, prefix, (*place.bodies, name), around)
            case _:
                gives[""] |= place.ties
                if step.delivers:
                    self._ties[f"{prefix}{OUTPUTS}"][""] |= place.ties

    def _read(self, node: StepNode, prefix: str, field: str = "") -> set[Dependency]:
        texts = [text for at, text in templates(node.step) if not field or f"{at}.".startswith(f"{field}.")]
        carried = self._of((path for text in texts for path in names_carried(text)), prefix)
        read = self._of((path for text in texts for path in read_template(text).paths), prefix)
        return carried | {tie for tie in read if tie[0] != "carries"}

    def _of(self, paths: Iterable[tuple[str, ...]], prefix: str) -> set[Dependency]:
        return {
            tie
            for root, *keys in paths
            for key, ties in self._ties.get(prefix + root, {}).items()
            if not (key and keys) or key == keys[0]
            for tie in ties
        }

    def _leads_to_write(self, name: str, handle: str) -> bool:
        prefix, start = name.removesuffix(self.places[name].node.step.id), self.places[name]
        reached, ordered = set[str](), list(self.places.values())
        for other, place in self.places.items():
            edges = place.node.edges if other == prefix + place.node.step.id else ()
            if any(
                source in reached or (prefix + source, way) in ((name, handle), (name, "")) for source, way in edges
            ):
                reached.add(place.node.step.id)
                inside = ordered[place.position : place.end + 1]
                if any(each.writes and each.sources() & start.sources() for each in inside):
                    return True
        return False


def _tested(node: StepNode, way: str) -> list[str]:
    """The steps whose outcome decides whether this one leaves by that way."""
    if isinstance(node.step, BranchStep):
        return [read.path[0] for read in node.references if {"succeeded", "error"}.intersection(read.path[1:2])]
    return [node.step.id] if node.step.on_error == "branch" and way != FAILED else []
