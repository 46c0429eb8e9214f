"""Works out, before the steps run, which of them may read or write each source's rows.

A step "carries" a source if its rows may be in the step's values, and "depends" on it if they have any effect, as on a
count. The source is "judged" once a model or a person has seen its rows.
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
    node: StepNode
    position: int  # in the order of execution
    bodies: tuple[str, ...]  # the for_each and loop steps around it, outermost first
    end: int = 0  # the position of the last step within it
    dependencies: set[Dependency] = field(default_factory=set)
    has_writes: bool = False  # it is a write, or has one in its body
    is_before_write: bool = False  # a write follows that may carry its rows or is in the same body
    is_after_failure: bool = False  # it is reached only through a `failed` handle
    needs: set[str] = field(default_factory=set)  # the steps whose failure may cause it to be skipped
    declines: set[str] = field(default_factory=set)  # the handles by which a model or a person declines to write
    counts: set[str] = field(default_factory=set)  # the sources of which this write sends only a count

    @property
    def writes(self) -> bool:
        return self.node.step.writes() and not isinstance(self.node.step, SkillStep)

    def sources(self, how: str = "carries") -> set[str]:
        return {source for link, source in self.dependencies if link == how}


class WorkflowDataFlow:
    def __init__(self, program: Program, skills: SkillLoader) -> None:
        self._program, self._skills = program, skills
        self.steps: dict[str, StepDataFlow] = {}
        self._by_name: dict[str, dict[str, set[Dependency]]] = defaultdict(lambda: defaultdict(set))  # by name and key
        self.sources: set[str] = set()
        self.last_write: dict[str, int] = {}  # by source, the position of the last write that may carry it
        self.outputs: dict[str, list[str]] = {}  # by source that is never written, the steps that output it
        self.users: dict[str, list[str]] = {}  # by source that is not output either, the steps that use it
        self.add_execution("")

    def add_execution(self, prefix: str) -> None:
        """Analyses one execution of the workflow, whose step names have this prefix."""
        known = -1
        while known < (known := sum(len(links) for keys in self._by_name.values() for links in keys.values())):
            self._analyse(self._program.nodes, prefix, (), set())  # repeated, as variables carry rows backwards

        steps = {name: info for name, info in self.steps.items() if name.startswith(prefix)}
        sources = {source for info in steps.values() for source in info.sources()}
        self.sources |= sources
        writes = [info for info in steps.values() if info.writes]
        self.last_write |= {source: info.position for info in writes for source in info.sources()}
        for source in sources - self.last_write.keys():
            users = {name: info for name, info in steps.items() if source in info.sources()}
            if outputs := [name for name, info in users.items() if info.node.step.delivers and "/" not in name]:
                self.outputs[source] = outputs
                continue
            self.users[source] = [name for name, info in users.items() if users.keys().isdisjoint(info.bodies)]
            for info in writes:
                if source in info.sources("depends"):
                    info.counts.add(source)
                    self.last_write[source] = info.position
        for name, info in steps.items():
            end = max(steps[info.bodies[0]].end if info.bodies else 0, info.position)
            end = max([end, *(self.last_write.get(source, 0) for source in info.sources("depends"))])
            info.is_before_write = any(info.end < write.position <= end for write in writes)
            info.has_writes = any(info.position <= write.position <= info.end for write in writes)
            if info.sources("judged") and len(handles := info.node.step.handles()) > 1:
                leads = {handle: self._leads_to_write(name, handle) for handle in handles if handle != "timed_out"}
                info.declines = {handle for handle in leads if not leads[handle] and any(leads.values())}

    def owner(self, name: str) -> tuple[str, StepDataFlow]:
        """Returns the step of that name or, for a tool call, the agent that made it."""
        while name not in self.steps:
            name = name.rpartition("/")[0]
        return name, self.steps[name]

    def _analyse(
        self, nodes: Sequence[StepNode], prefix: str, bodies: tuple[str, ...], around: set[Dependency]
    ) -> None:
        by_branch: dict[str, set[Dependency]] = {}
        for node in nodes:
            step, name = node.step, prefix + node.step.id
            is_first_look = name not in self.steps
            info = self.steps.setdefault(name, StepDataFlow(node, len(self.steps), bodies))
            info.is_after_failure = bool(node.edges) and all(
                via == FAILED or self.steps[prefix + source].is_after_failure for source, via in node.edges
            )
            for source, via in node.edges:
                earlier = self.steps[prefix + source]
                info.needs |= earlier.needs | {prefix + tested for tested in _tested(earlier.node, via)}
            before = {link for source, _ in node.edges for link in by_branch[source]}
            info.dependencies |= self._read(node, prefix) | before | {link for link in around if link[0] != "judged"}
            if isinstance(step, TableStep) and any(isinstance(each, OnlyNew) for each in step.operations):
                info.dependencies |= {("carries", name), ("depends", name)}
            if step.family == "model" or isinstance(step, ApprovalStep):
                info.dependencies |= {("judged", source) for source in info.sources()}
            by_branch[step.id] = (
                {link for link in info.dependencies if link[0] == "depends"} if step.handles()[1:] else before
            )
            self._analyse_outputs(info, name, prefix, around)
            if is_first_look:
                info.end = len(self.steps) - 1

    def _analyse_outputs(self, info: StepDataFlow, name: str, prefix: str, around: set[Dependency]) -> None:
        node, step, gives = info.node, info.node.step, self._by_name[name]
        match step:
            case TableStep():
                gives["rows"] |= info.dependencies
                gives["count"] |= {link for link in info.dependencies if link[0] == "depends"}
            case ComputeStep():
                for key in step.values:
                    gives[key] |= self._read(node, prefix, f"values.{key}")
            case VariablesStep():
                for key in step.set:
                    self._by_name[f"{prefix}vars"][key] |= self._read(node, prefix, f"set.{key}")
            case ForEachStep():
                gives["item"] |= self._read(node, prefix, "items")
                self._analyse(node.body, prefix, (*info.bodies, name), around | gives["item"])
                gives["results"] |= self._read(node, prefix, "collect")
            case SkillStep():
                for key in step.inputs:
                    self._by_name[f"{name}/inputs"][key] |= self._read(node, prefix, f"inputs.{key}")
                with suppress(StepError):  # the step itself reports this
                    self._analyse(self._skills.program(step.skills()[0]).nodes, f"{name}/", info.bodies, around)
                gives["outputs"] |= self._by_name[f"{name}/{OUTPUTS}"][""]
            case _ if node.body:
                self._analyse(node.body, prefix, (*info.bodies, name), around)
            case _:
                gives[""] |= info.dependencies
                if step.delivers:
                    self._by_name[f"{prefix}{OUTPUTS}"][""] |= info.dependencies

    def _read(self, node: StepNode, prefix: str, field: str = "") -> set[Dependency]:
        texts = [text for at, text in templates(node.step) if not field or f"{at}.".startswith(f"{field}.")]
        carried = self._of_paths((path for text in texts for path in names_carried(text)), prefix)
        read = self._of_paths((path for text in texts for path in read_template(text).paths), prefix)
        return carried | {link for link in read if link[0] != "carries"}

    def _of_paths(self, paths: Iterable[tuple[str, ...]], prefix: str) -> set[Dependency]:
        return {
            link
            for root, *keys in paths
            for key, dependencies in self._by_name.get(prefix + root, {}).items()
            if not (key and keys) or key == keys[0]
            for link in dependencies
        }

    def _leads_to_write(self, name: str, handle: str) -> bool:
        prefix, start = name.removesuffix(self.steps[name].node.step.id), self.steps[name]
        reached, ordered = set[str](), list(self.steps.values())
        for other, info in self.steps.items():
            edges = info.node.edges if other == prefix + info.node.step.id else ()
            if any(
                source in reached or (prefix + source, via) in ((name, handle), (name, "")) for source, via in edges
            ):
                reached.add(info.node.step.id)
                inside = ordered[info.position : info.end + 1]
                if any(each.writes and each.sources() & start.sources() for each in inside):
                    return True
        return False


def _tested(node: StepNode, via: str) -> list[str]:
    """Returns the steps whose success decides whether this one leaves by that handle."""
    if isinstance(node.step, BranchStep):
        return [read.path[0] for read in node.references if {"succeeded", "error"}.intersection(read.path[1:2])]
    return [node.step.id] if node.step.on_error == "branch" and via != FAILED else []
