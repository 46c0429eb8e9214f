"""Writes steps in the order in which they run, each by the writer for its kind."""

from collections.abc import Callable, Sequence
from graphlib import TopologicalSorter
from typing import Any, TypeAlias, TypeVar

from builder.dify.exporting.failures import handle_failures
from builder.dify.exporting.graph import Graph
from builder.dify.exporting.refusal import NoCounterpart
from builder.dify.exporting.site import Level, Site
from contract.workflow.base import split_edge
from contract.workflow.steps import Step

Writer: TypeAlias = Callable[[Any, Site], None]
W = TypeVar("W", bound=Writer)

EVERY_STEP = "id kind title after retry on_error lenient idempotent"  # Dify retries without asking if that is safe

WRITERS: dict[str, tuple[Writer, str]] = {}


def writer(kind: str, fields: str) -> Callable[[W], W]:
    """Registers what writes a kind of step, with the fields that it carries over. Any other, if in use, is refused."""

    def register(function: W) -> W:
        WRITERS[kind] = function, fields
        return function

    return register


def write_steps(graph: Graph, steps: Sequence[Step], level: Level) -> None:
    order = TopologicalSorter({step.id: [split_edge(edge)[0] for edge in step.after] for step in steps})
    for step in (graph.steps[id] for id in order.static_order()):
        site, who = Site(graph, step, level, step.after), f"Step '{step.id}' ({step.kind})"
        try:
            if step.kind not in WRITERS:
                raise NoCounterpart("Dify has no node like it")
            write, fields = WRITERS[step.kind]
            graph.account(step, f"{EVERY_STEP} {fields}", who)
            write(step, site)
            handle_failures(step, site)
        except NoCounterpart as error:
            graph.refusals.append(f"{who}: {error}.")
            site.gives = {}
        graph.sources[step.id] = site.gives
        graph.exits |= {(step.id, handle): ways for handle, ways in ({"": site.edges} | site.ways).items()}
