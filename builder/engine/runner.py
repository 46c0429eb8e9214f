"""Walks a workflow's graph. A first run and a resumed one take the same walk: a step with a row is not run again."""

import json
import logging
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import cast

from builder.engine.context import Result, World
from builder.engine.expressions import Scope
from builder.engine.faults import StepError
from builder.engine.ledger import Fenced, Ledger
from builder.engine.program import Edge, Node, Program, descend
from builder.engine.steps import KINDS
from builder.engine.stored_values import encode, values_read
from builder.store.runs import Ending, Path, StepRow
from builder.watch import Watch
from contract.errors import Stopped, Unavailable
from contract.shape import Json, JsonObject
from contract.workflow.problems import Fault
from contract.workflow.steps import Step

log = logging.getLogger(__name__)


class Held(Exception):
    """The run cannot go on without a person's word."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


INTERRUPTIONS = (Held, Fenced, Stopped, Unavailable)
"""These concern the whole run, so they are never the fault of the step whose body they pass through."""


class Runner:
    def __init__(
        self, program: Program, inputs: JsonObject, now: str, world: World, ledger: Ledger, watch: Watch
    ) -> None:
        self.world = world
        self._program, self._ledger, self._watch = program, ledger, watch
        self._names: JsonObject = {"inputs": inputs, "vars": program.workflow.variables, "now": now}
        self._outputs: JsonObject = {}

    def run(self) -> Ending:
        if self._program.problems:
            return Ending("failed", {}, self._program.problems[0])
        try:
            self.walk(self._program.nodes, ChainMap(self._names), (), overlapping=False)
        except StepError as error:
            return Ending("failed", self._outputs, error.fault)
        except Held as held:
            return Ending("needs_reconciliation", self._outputs, held.fault)
        if not self._outputs:
            message = "The run ended without reaching an output step, so it gave no result."
            return Ending("failed", {}, Fault(code="no_output", message=message))
        return Ending("succeeded", self._outputs)

    def walk(self, nodes: Sequence[Node], scope: ChainMap[str, Json], path: Path, *, overlapping: bool) -> None:
        """Nodes come in an order in which every edge into one is decided before its turn."""
        taken: set[Edge] = set()
        for node in nodes:
            self._watch.raise_if_stopped()
            step = node.step
            if node.edges and taken.isdisjoint(node.edges):
                if not self._ledger.find(step.id, path):
                    self._ledger.add(StepRow(step.id, path, "skipped"))
                continue
            result = self._result(Visit(self, node, scope, path, overlapping))
            if result.fault:
                raise _raised(result.fault)
            taken.add((step.id, result.handle))
            scope[step.id] = result.outputs
            match KINDS[step.kind].changes:
                case "variables":  # a new mapping, because an earlier result may hold the old one
                    self._names["vars"] = cast(JsonObject, self._names["vars"]) | result.outputs
                case "outputs":
                    self._outputs.update(result.outputs)

    def _result(self, visit: "Visit") -> Result:
        step = visit.node.step
        row = self._ledger.find(step.id, visit.path)
        if row is None:
            return self._attempt(visit)
        if row.status == "running":
            message = "The run was cut off while this step was sending. It may have arrived, so it is not sent again."
            raise Held(Fault(code="unavailable", message=message, step=step.id))
        if any(KINDS[inner.step.kind].changes for inner in descend(visit.node.body)):
            self._call(visit)  # the body's own rows bring back the variables and outputs that it set
        return Result(json.loads(row.outputs), row.handle, fault=row.fault)

    def _attempt(self, visit: "Visit") -> Result:
        step, path = visit.node.step, visit.path
        inputs = json.dumps(values_read(visit.node.references, visit.scope))
        if KINDS[step.kind].slow:
            self._ledger.announce(step.id, path)
        really_writes = step.writes() and self.world.outside.makes_writes
        if really_writes:
            self._ledger.add(StepRow(step.id, path, "running", inputs=inputs), at_once=True)

        started = perf_counter()
        result = self._call(visit)
        try:
            outputs = encode(result.outputs)
        except StepError as error:
            result, outputs = replace(result, outputs={}, fault=error.fault), "{}"
        if result.fault and not result.fault.step:
            result = replace(result, fault=self._placed(result.fault, visit))
        row = StepRow(
            step.id,
            path,
            "failed" if result.fault else "succeeded",
            source=result.source,
            handle=result.handle,
            inputs=inputs,
            outputs=outputs,
            exchange=result.exchange and json.dumps(result.exchange),
            fault=result.fault,
            milliseconds=round((perf_counter() - started) * 1000, 3),
        )
        self._ledger.add(row, at_once=really_writes or (_reaches_outside(step) and result.source == "real"))
        return result

    def _call(self, visit: "Visit") -> Result:
        step = visit.node.step
        try:
            return KINDS[step.kind].run(step, visit)
        except StepError as error:
            return Result({}, fault=error.fault)
        except INTERRUPTIONS:
            raise
        except Exception as error:
            log.debug("Step %s failed unexpectedly.", step.id, exc_info=True)
            message = f"Sayflow met an error that it did not expect: {error!r:.500}"
            return Result({}, fault=Fault(code="code_error", message=message))

    def _placed(self, fault: Fault, visit: "Visit") -> Fault:
        """The fault with its step, and with the true cause where the name not found is a step that was skipped."""
        changes: dict[str, str | None] = {"step": visit.node.step.id}
        name = fault.name
        absent = {reference.path[0] for reference in visit.node.references} - visit.scope.keys()
        if fault.code == "unknown_name" and name in absent and name in self._program.steps:
            changes["nearest"] = None
            changes["message"] = (
                f"Step {name} was skipped in this run, so it has no values. "
                "Use a merge step to take the value of whichever branch ran."
            )
        return fault.model_copy(update=changes)


@dataclass(slots=True)
class Visit:
    """One step at one place in a run: the Context that its module is given."""

    runner: Runner
    node: Node
    scope: ChainMap[str, Json]
    path: Path
    overlapping: bool

    @property
    def world(self) -> World:
        return self.runner.world

    def may_overlap(self) -> bool:
        if self.overlapping:  # only the outermost body fans out, so that the limit holds for the whole run
            return False
        steps = [node.step for node in descend(self.node.body)]
        changes_something = any(step.writes() or KINDS[step.kind].changes for step in steps)
        return not changes_something and any(map(_reaches_outside, steps))

    def run_body(self, index: int, names: Mapping[str, Json], *, overlapping: bool = False) -> Scope:
        scope = self.scope.new_child(dict(names))
        self.runner.walk(self.node.body, scope, (*self.path, index), overlapping=self.overlapping or overlapping)
        return scope


def _reaches_outside(step: Step) -> bool:
    return step.family in ("outside", "model")


def _raised(fault: Fault) -> StepError:
    error = StepError(fault.code, fault.message)
    error.fault = fault
    return error
