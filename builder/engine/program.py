"""A workflow made ready to run: what is worked out once and shared by all its runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from threading import Lock
from typing import TypeAlias

from contract.workflow.base import split_edge
from contract.workflow.model import Workflow
from contract.workflow.references import Reference, references
from contract.workflow.steps import BodyStep, Step, walk
from contract.workflow.validate import validate

Edge: TypeAlias = tuple[str, str]  # the source step and its handle

PROGRAMS_KEPT = 64


@dataclass(frozen=True, slots=True)
class Node:
    step: Step
    edges: tuple[Edge, ...]
    references: Sequence[Reference]
    body: Sequence["Node"]


class Program:
    """A workflow with problems has no nodes."""

    def __init__(self, workflow: Workflow, workflow_hash: str) -> None:
        self.workflow = workflow
        self.hash = workflow_hash
        self.problems = validate(workflow)
        self.steps = {step.id: step for step in walk(workflow.steps)}
        self.nodes = [] if self.problems else _in_order(workflow.steps)


class Programs:
    """The most recently made programs, by hash."""

    def __init__(self) -> None:
        self._kept: dict[str, Program] = {}
        self._lock = Lock()

    def find(self, workflow_hash: str) -> Program | None:
        return self._kept.get(workflow_hash)

    def of(self, workflow: Workflow) -> Program:
        workflow_hash = workflow.hash()
        program = self.find(workflow_hash) or Program(workflow, workflow_hash)
        with self._lock:
            self._kept[workflow_hash] = program
            if len(self._kept) > PROGRAMS_KEPT:
                del self._kept[next(iter(self._kept))]
        return program


def descend(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from descend(node.body)


def within(reads: Iterable[Reference], *fields: str) -> list[Reference]:
    """Those made in these fields, or in a part of one."""
    starts = tuple(f"{field}." for field in fields)
    return [reference for reference in reads if f"{reference.field}.".startswith(starts)]


def _in_order(steps: Sequence[Step]) -> list[Node]:
    """Each step after all those that lead to it, and otherwise as written."""
    edges = [tuple(map(split_edge, step.after)) for step in steps]
    undecided = [len(incoming) for incoming in edges]
    targets = defaultdict(list)
    for place, incoming in enumerate(edges):
        for source, _ in incoming:
            targets[source].append(place)

    ready = [place for place, count in enumerate(undecided) if not count]
    nodes = []
    while ready:
        place = heappop(ready)
        step = steps[place]
        body = _in_order(step.steps) if isinstance(step, BodyStep) else []
        nodes.append(Node(step, edges[place], references(step), body))
        for target in targets[step.id]:
            undecided[target] -= 1
            if not undecided[target]:
                heappush(ready, target)
    return nodes
