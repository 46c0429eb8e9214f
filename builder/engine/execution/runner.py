"""Walks a workflow's graph. A first run and a resumed one take the same walk: a step with a result is not run again."""

from collections import ChainMap
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from typing import cast

from builder.engine.chat import ChatHistory
from builder.engine.errors import NeedsReconciliation, Paused, StepError, Suspended, raised
from builder.engine.execution import attempts, branches
from builder.engine.execution.job import RunState
from builder.engine.execution.taint import TaintAnalysis
from builder.engine.execution.visit import Visit
from builder.engine.inputs import validate_inputs
from builder.engine.modes import mode_of
from builder.engine.program import Edge, Program, StepGroup, StepNode
from builder.engine.result import Result
from builder.engine.skills import SkillRef
from builder.engine.steps.registry import KINDS
from builder.store.run_steps import Path, StepRow, to_datetime
from builder.store.runs import RunResult
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.base import FAILED, Fallback
from contract.workflow.control_steps import ANSWER
from contract.workflow.problems import Fault
from contract.workflow.steps import ForEachStep, Step


class WorkflowRunner:
    """Runs one workflow: the run's own, or a skill's, whose rows are named with a prefix."""

    def __init__(
        self, job: RunState, program: Program, inputs: JsonObject, prefix: str = "", lent: Set[str] = frozenset()
    ) -> None:
        """A skill is `lent` the secrets of the step that calls it."""
        self.job, self.program, self.prefix = job, program, prefix
        past = ChatHistory() if prefix else job.past
        self.names: JsonObject = {"inputs": inputs, "now": job.now, **past.names(program.workflow)}
        self.outputs: JsonObject = {}
        self.secrets_by_step = job.world.secrets.by_step(program, lent)

    def run(self) -> RunResult:
        return self._ending()._replace(notes=self.job.notes)

    def _ending(self) -> RunResult:
        job = self.job
        try:
            self._walk_all(limits.PARALLEL_ITEMS if job.steps_left is None else 1)
        except StepError as error:
            return RunResult("failed", self.outputs, error.fault)
        except NeedsReconciliation as held:
            return RunResult("needs_reconciliation", self.outputs, held.fault, steps_left=job.steps_left)
        except Suspended:
            return RunResult("waiting", self.outputs, wake_at=to_datetime(job.wake_at), steps_left=job.steps_left)
        except Paused:
            return RunResult("paused", self.outputs, steps_left=0)
        return RunResult("partial_succeeded" if job.has_handled_failure else "succeeded", self.outputs)

    def walk(
        self, stretches: Sequence[StepGroup], scope: ChainMap[str, Json], path: Path, width: int, replaying: bool
    ) -> None:
        """Nodes come in an order in which every edge into one is decided before its turn."""
        walk = GraphPass(self, scope, path, width, replaying)
        for stretch in stretches:
            if stretch.forks and width > 1:
                branches.run_side_by_side(walk, stretch.nodes)
                continue
            for node in stretch.nodes:
                if walk.reaches(node):
                    result = walk.settle(node, scope, width)
                    walk.leave(node, result)
                    walk.keep(node, result)

    def run_skill(self, visit: Visit, pin: SkillRef, inputs: JsonObject) -> Result:
        program = self.job.skills.program(pin)
        try:
            lent = use.names if (use := self.secrets_by_step.get(visit.node.step.id)) else set()
            inner = WorkflowRunner(self.job, program, validate_inputs(program.workflow, inputs), f"{visit.name}/", lent)
        except BadInput as error:
            raise StepError("wrong_type", f"For the skill {pin[0]}: {error}", field="inputs") from error
        fault = None
        try:
            inner._finish(visit.path, visit.width, replaying=visit.replaying)
        except StepError as error:
            message = error.fault.own_words() or f"The skill {pin[0]} failed. {error.fault.describe()}"
            fault = Fault(code=error.fault.code, message=message)
        outputs: JsonObject = {} if fault else {"outputs": inner.outputs}
        return Result(outputs, source="simulated" if inner._is_in_doubt(fault) else "real", fault=fault)

    def _walk_all(self, width: int) -> None:
        """The workflow, and then again for the rows that earlier runs left half done. No failure holds up the rest."""
        at_start, failures = dict(self.names), []
        try:
            self._finish((), width, replaying=False)
        except StepError as error:
            failures.append(error)
        if earlier := self.job.new_items.earlier():
            self.job.ledger.recall()
        for prefix in earlier:
            again = WorkflowRunner(self.job, self.program, {}, prefix)
            again.names = dict(at_start)
            try:
                again.walk(self.program.stretches, ChainMap(again.names), (), width, replaying=False)
            except StepError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def _finish(self, path: Path, width: int, *, replaying: bool) -> None:
        if self.program.problems:
            raise raised(self.program.problems[0])
        self.walk(self.program.stretches, ChainMap(self.names), path, width, replaying)
        mode_of(self.program.workflow).finish(self.outputs, is_chat=bool(self.program.workflow.chat))

    def _is_in_doubt(self, fault: Fault | None) -> bool:
        """Whether a real reply in place of a simulated one might have changed what this skill gave or sent."""
        simulated = self.job.simulated
        own = {step: simulated[key] for step in self.program.steps if (key := self.prefix + step) in simulated}
        if not own:
            return False
        doubts = TaintAnalysis(self.program, own)
        return bool(fault) or doubts.about_any_output() or doubts.about_writes()


@dataclass(slots=True)
class GraphPass:
    """One pass through a list of sibling steps."""

    runner: WorkflowRunner
    scope: ChainMap[str, Json]
    path: Path
    width: int
    replaying: bool
    taken: set[Edge] = field(default_factory=set)

    def reaches(self, node: StepNode) -> bool:
        """If not, the step is recorded as skipped."""
        job = self.runner.job
        job.monitor.raise_if_stopped()
        if not node.edges or not self.taken.isdisjoint(node.edges):
            return True
        key = self.runner.prefix + node.step.id
        if not job.ledger.find(key, self.path):
            job.record(StepRow(key, self.path, "skipped"))
        return False

    def settle(self, node: StepNode, scope: ChainMap[str, Json], width: int) -> Result:
        """What later steps see of this one. Raises StepError if it fails the run."""
        runner, step = self.runner, node.step
        key = runner.prefix + step.id
        result = attempts.settle(
            Visit(runner, runner.job, node, KINDS[step.kind], key, scope, self.path, width, self.replaying)
        )
        if result.fault and step.on_error == "stop":
            raise raised(result.fault)
        return result

    def leave(self, node: StepNode, result: Result) -> None:
        """Decide the step's edges, and let later steps read it."""
        step = node.step
        self.taken.add((step.id, FAILED if result.fault and step.on_error == "branch" else result.handle))
        if result.handle and not result.fault and "" in step.handles():  # the plain way out, beside a named one
            self.taken.add((step.id, ""))
        self.scope[step.id] = result.outputs if step.on_error == "stop" else _with_outcome(step, result)

    def keep(self, node: StepNode, result: Result) -> None:
        """Merge what the step set into the run's variables or outputs."""
        runner = self.runner
        if isinstance(node.step, ForEachStep) and result.outputs.get("errors"):
            runner.job.has_handled_failure = True
        if changes := None if result.fault else KINDS[node.step.kind].changes:
            runner.job.new_items.assign(runner.prefix + node.step.id, self.path, changes, result.outputs)
        match changes:
            case "variables":  # a new mapping, because an earlier result may hold the old one
                runner.names["vars"] = cast(JsonObject, runner.names["vars"]) | result.outputs
            case "outputs":
                mode_of(runner.program.workflow).add_outputs(runner.outputs, result.outputs)
            case "answer":
                runner.outputs[ANSWER] = f"{runner.outputs.get(ANSWER) or ''}{result.outputs[ANSWER]}"


def _with_outcome(step: Step, result: Result) -> JsonObject:
    if result.fault is None:
        return {**result.outputs, "succeeded": True, "error": None}
    given = dict.fromkeys(step.output_names()) | step.on_error.default if isinstance(step.on_error, Fallback) else {}
    return {**given, "succeeded": False, "error": result.fault.message}
