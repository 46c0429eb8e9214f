"""Compiles a workflow into an ordered graph, which all its runs share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from heapq import heappop, heappush
from itertools import groupby
from threading import Lock
from typing import NamedTuple, Protocol, TypeAlias

from builder.engine.language.values import Scope
from builder.resources import legacy_keys
from builder.resources.secret_key import NoSecretKey
from builder.resources.secrets import Secrets
from builder.store.run_steps import Path, StepRow
from contract.key_detection import moved_secrets
from contract.workflow.base import split_edge
from contract.workflow.connector_steps import EmailStep, HttpStep
from contract.workflow.control_steps import ApprovalStep, FailStep, VariablesStep, WaitStep
from contract.workflow.data_steps import FormatStep
from contract.workflow.definition import Workflow
from contract.workflow.references import TAG, Reference, references, templates
from contract.workflow.steps import BodyStep, Step, walk
from contract.workflow.validate import out_of_reach, validate

Edge: TypeAlias = tuple[str, str]  # the source step and its handle

CACHE_SIZE = 64


@dataclass(frozen=True, slots=True)
class StepNode:
    step: Step
    edges: tuple[Edge, ...]
    references: Sequence[Reference]
    body: Sequence["StepNode"]
    groups: Sequence["StepGroup"]  # the body, split into groups
    is_external: bool
    is_slow: bool  # it, or a step in its body, is external or waits
    body_sets_values: bool
    is_sequential: bool  # it writes or sets shared values, so nothing runs in parallel with it


class StepGroup(NamedTuple):
    """Consecutive sibling steps. It `is_parallel` if some of its slow steps do not depend on each other."""

    nodes: Sequence[StepNode]
    is_parallel: bool


class RunningStep(Protocol):
    """The part of a `StepContext` that the modules below it may read."""

    name: str
    path: Path
    node: StepNode

    @property
    def scope(self) -> Scope: ...

    @property
    def nests(self) -> bool: ...

    def find_row(self, name: str) -> StepRow | None: ...


class Program:
    """A compiled workflow. It has no nodes if the workflow is invalid."""

    def __init__(self, workflow: Workflow, workflow_hash: str) -> None:
        self.workflow = workflow
        self.hash = workflow_hash
        self.problems = validate(workflow)
        self.steps = {step.id: step for step in walk(workflow.steps)}
        self.out_of_reach = {} if self.problems else out_of_reach(workflow)
        self.calls_skills = any(step.skills() for step in self.steps.values())
        self.secret_names = moved_secrets(workflow.model_dump_json(exclude={"examples"}))
        self.nodes = [] if self.problems else _compile_steps(workflow.steps)
        self.groups = _group(self.nodes)

    @cached_property
    def external_steps(self) -> set[str]:
        """The steps that may call an external service or a model, directly or through a body or a skill."""
        inner = {node.step.id: walk_nodes([node]) for node in walk_nodes(self.nodes)}
        return {name for name, nodes in inner.items() if any(map(_may_be_external, nodes))}

    @cached_property
    def output_sources(self) -> set[str]:
        """The steps whose values may end up in the outputs, or in the message of a `fail` step."""
        nodes = {node.step.id: node for node in walk_nodes(self.nodes)}
        setters = [name for name, step in self.steps.items() if isinstance(step, VariablesStep)]
        waiting = [name for name, step in self.steps.items() if step.delivers or isinstance(step, FailStep)]
        found: set[str] = set()
        while waiting:
            if (name := waiting.pop()) in nodes and name not in found and not _is_notification(nodes[name].step):
                found.add(name)
                for reference in nodes[name].references:
                    waiting += setters if reference.path[0] == "vars" else reference.path[:1]
        return found

    @cached_property
    def document_parts(self) -> set[str]:
        """The steps whose text goes into a document, perhaps through others, and otherwise only into the outputs."""
        readers = defaultdict(list)
        for node in walk_nodes(self.nodes):
            for read in node.references:
                if not (
                    read.path[0] == node.step.id or read.path[1:2] in (("item",), ("index",)) or node.step.delivers
                ):
                    readers[read.path[0]].append((node.step, read.field))

        @cache
        def is_part(name: str) -> bool:
            return bool(readers[name]) and all(
                is_part(step.id)
                if step.kind in ("template", "merge") or field == "collect"
                else _is_markdown(step, field)
                for step, field in readers[name]
            )

        return set(filter(is_part, self.steps))

    def reads(self, *path: str) -> bool:
        """Returns whether a template reads this path, a part of it, or a value that contains it."""
        return any(read[: len(path)] == path[: len(read)] for read in self._paths_read.get(path[0], ()))

    def is_only_sent(self, *path: str) -> bool:
        """Returns whether only `http` steps read this path, and with no filter, call, slice or comparison."""
        return all(
            isinstance(node.step, HttpStep)
            and read.path == path
            and not re.search(r"[|(:=%]| in ", "".join(TAG.findall(dict(templates(node.step))[read.field])))
            for node in walk_nodes(self.nodes)
            for read in node.references
            if read.path[: len(path)] == path[: len(read.path)]
        )

    @cached_property
    def _paths_read(self) -> dict[str, set[tuple[str, ...]]]:
        paths = defaultdict(set)
        for node in walk_nodes(self.nodes):
            for reference in node.references:
                paths[reference.path[0]].add(reference.path)
        return paths


class ProgramCache:
    """Caches recent programs by hash. A key that is written in a workflow is moved to the secrets first."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._programs: dict[str, Program] = {}
        self._lock = Lock()

    def find(self, workflow_hash: str) -> Program | None:
        return self._programs.get(workflow_hash)

    def of(self, workflow: Workflow, workflow_hash: str = "") -> Program:
        workflow_hash = workflow_hash or workflow.hash()
        if (program := self.find(workflow_hash)) is None:
            with suppress(NoSecretKey):  # a workflow that was stored before secrets existed must still run
                workflow = legacy_keys.move_legacy_keys(workflow, self._secrets)[0]
            program = Program(workflow, workflow_hash)
        with self._lock:
            self._programs[workflow_hash] = program
            if len(self._programs) > CACHE_SIZE:
                del self._programs[next(iter(self._programs))]
        return program


def walk_nodes(nodes: Sequence[StepNode]) -> Iterator[StepNode]:
    for node in nodes:
        yield node
        yield from walk_nodes(node.body)


def references_in(reads: Iterable[Reference], *fields: str) -> list[Reference]:
    """Returns the references that are made in these fields, or in a part of one."""
    starts = tuple(f"{field}." for field in fields)
    return [reference for reference in reads if f"{reference.field}.".startswith(starts)]


def compile_step(step: Step) -> StepNode:
    body = _compile_steps(step.steps) if isinstance(step, BodyStep) else []
    is_external = step.family in ("outside", "model")
    sets_values = any(isinstance(n.step, VariablesStep) or n.step.delivers or n.body_sets_values for n in body)
    return StepNode(
        step,
        tuple(map(split_edge, step.after)),
        references(step),
        body,
        _group(body),
        is_external=is_external,
        is_slow=is_external or isinstance(step, WaitStep | ApprovalStep) or any(node.is_slow for node in body),
        body_sets_values=sets_values,
        is_sequential=step.writes()
        or isinstance(step, VariablesStep)
        or sets_values
        or any(n.is_sequential for n in body),
    )


def _may_be_external(node: StepNode) -> bool:
    return node.is_external or bool(node.step.skills() or (isinstance(node.step, WaitStep) and node.step.url))


def _is_markdown(step: Step, field: str) -> bool:
    if isinstance(step, EmailStep):
        return step.format == "markdown" and field == "text"
    return isinstance(step, FormatStep) and step.is_document() and field.startswith("data")


def _is_notification(step: Step) -> bool:
    return isinstance(step, EmailStep | HttpStep) and step.writes()


def _group(nodes: Sequence[StepNode]) -> list[StepGroup]:
    groups = ((is_sequential, list(group)) for is_sequential, group in groupby(nodes, lambda node: node.is_sequential))
    return [StepGroup(group, not is_sequential and _has_parallel_steps(group)) for is_sequential, group in groups]


def _has_parallel_steps(nodes: Sequence[StepNode]) -> bool:
    following: set[str] = set()  # the latest slow step and the steps that depend on it
    for node in nodes:
        follows = any(source in following for source, _ in node.edges)
        if node.is_slow and following and not follows:
            return True
        if node.is_slow:
            following.clear()
        if node.is_slow or follows:
            following.add(node.step.id)
    return False


def _compile_steps(steps: Sequence[Step]) -> list[StepNode]:
    """Sorts the steps topologically, and otherwise keeps the order in which they are written."""
    edges = [tuple(map(split_edge, step.after)) for step in steps]
    in_degree = [len(incoming) for incoming in edges]
    targets = defaultdict(list)
    for index, incoming in enumerate(edges):
        for source, _ in incoming:
            targets[source].append(index)

    ready = [index for index, count in enumerate(in_degree) if not count]
    nodes = []
    while ready:
        index = heappop(ready)
        step = steps[index]
        nodes.append(compile_step(step))
        for target in targets[step.id]:
            in_degree[target] -= 1
            if not in_degree[target]:
                heappush(ready, target)
    return nodes
