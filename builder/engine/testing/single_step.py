"""Runs one step on the values of an earlier run. Nothing is stored, and writes are simulated."""

from collections import ChainMap
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from builder.engine.chat import ChatHistory
from builder.engine.connectors.http_messages import complete_reply
from builder.engine.errors import StepError
from builder.engine.execution.runner import GraphPass, WorkflowRunner
from builder.engine.language.expressions import evaluate
from builder.engine.modes import mode_of
from builder.engine.program import Program, compile_step
from builder.engine.run_state import RunServices, RunState
from builder.store.run_steps import Path, StepRow
from builder.store.runs import StoredRun
from contract.errors import BadInput
from contract.runs import StepRecord
from contract.shape import Json, JsonObject
from contract.workflow.base import Fallback
from contract.workflow.connector_steps import HttpStep
from contract.workflow.control_steps import VariablesStep
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example, Reply
from contract.workflow.references import references
from contract.workflow.steps import BodyStep, ForEachStep, Step, walk

RUN_ID = "one_step"


class SingleStepRun:
    """Rebuilds a step's scope from a run's rows. In a body, it uses the iteration that failed, or the first."""

    def __init__(self, workflow: Workflow, step: Step, stored: StoredRun, rows: Sequence[StepRow]) -> None:
        self.program, self.step, self.stored = Program(workflow, workflow_hash=""), step, stored
        self.own = {inner.id for inner in walk([step])}
        self.really_ran = {row.step for row in rows if row.step in self.own and row.source == "real"}
        parents = [
            other
            for other in walk(workflow.steps)
            if isinstance(other, BodyStep) and any(inner is step for inner in walk(other.steps))
        ]
        ran = [row for row in rows if row.step == step.id and row.status != "skipped" and len(row.path) == len(parents)]
        chosen = min(ran, key=lambda row: row.status != "failed", default=None)
        self.path: Path = chosen.path if chosen else (0,) * len(parents)
        self.scope = self._values(rows, chosen)
        for parent, index in zip(parents, self.path, strict=True):
            self._enter(parent, index)

    def run(self, services: RunServices, example: Example, step: Step | None = None) -> StepRecord:
        """Raises BadInput if the step is invalid, or reads a value that the run did not produce."""
        step = step or self.step
        if step is self.step and (problem := next((p for p in self.program.problems if p.step in self.own), None)):
            raise BadInput(problem.describe())
        for inner in walk([step]):
            for source in (reference.path[0] for reference in references(inner)):
                is_missing = source in self.program.steps and source not in self.own and source not in self.scope
                if is_missing and step.kind != "merge" and not mode_of(inner).allows_absent_values:
                    raise BadInput(f"It reads '{source}', which gave nothing in that run. Run the test first.")
        state = RunState(RUN_ID, self.stored.now, services, example=example)
        runner = WorkflowRunner(state, self.program, {})
        runner.names.update(self.scope)
        scope = ChainMap(runner.names)
        with suppress(StepError):  # its row has the fault
            GraphPass(runner, scope, self.path, 1, replaying=False).run_node(compile_step(step), scope, 1)
        return cast(StepRow, state.step_log.find(step.id, self.path)).record(RUN_ID)

    def _values(self, rows: Sequence[StepRow], chosen: StepRow | None) -> JsonObject:
        workflow = self.program.workflow
        defaults = {name: given.default for name, given in workflow.inputs.items() if not given.required}
        values: JsonObject = {"inputs": defaults | self.stored.run.inputs, "now": self.stored.now}
        values |= ChatHistory().names(workflow)
        values["vars"] = variables = dict(workflow.variables)
        has_begun = False
        for row in rows:
            has_begun = has_begun or row is chosen or (row.step in self.own and row.step != self.step.id)
            source = self.program.steps.get(row.step)
            if source is None or row.step in self.own or not (row.status == "succeeded" or row.retry_state.handled):
                continue
            if isinstance(source, VariablesStep) and not has_begun:
                variables.update(row.outputs.whole())
            if row.path == self.path[: len(row.path)]:
                values[row.step] = _recorded_outputs(source, row)
        return values

    def _enter(self, parent: BodyStep, index: int) -> None:
        self.scope.pop(parent.id, None)
        with suppress(StepError):
            items = evaluate(parent.items, self.scope) if isinstance(parent, ForEachStep) else None
            if items is None:
                self.scope[parent.id] = {"index": index}
            elif isinstance(items, list) and index < len(items):
                self.scope[parent.id] = {"index": index, "item": items[index]}


def _recorded_outputs(step: Step, row: StepRow) -> Json:
    outputs: JsonObject = row.outputs.whole()
    if isinstance(step, HttpStep) and outputs.get("status"):  # a run stores only the forms of a body that it reads
        parts = {name: part for name, part in outputs.items() if part is not None}
        outputs = cast(JsonObject, complete_reply(cast(Reply, parts))) | outputs
    if row.fault:
        outputs = dict.fromkeys(step.output_names())
        outputs |= step.on_error.default if isinstance(step.on_error, Fallback) else {}
    outcome: JsonObject = {"succeeded": row.fault is None, "error": row.fault.message if row.fault else None}
    return outputs if step.on_error == "stop" else outputs | outcome
