"""Executes a workflow's graph. A resumed run takes the same path as a new one, and reuses the recorded results."""

from collections import ChainMap
from collections.abc import Callable, Sequence, Set
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from builder.engine.chat import ChatHistory
from builder.engine.context import StepContext
from builder.engine.errors import NeedsReconciliation, Paused, StepError, Suspended, error_from
from builder.engine.execution import attempts
from builder.engine.execution.taint import TaintAnalysis
from builder.engine.inputs import validate_inputs
from builder.engine.modes import mode_of
from builder.engine.program import Edge, Program, StepGroup, StepNode
from builder.engine.result import Result
from builder.engine.run_state import RunState
from builder.engine.skills import SkillRef
from builder.engine.steps.registry import KINDS
from builder.engine.threads import step_threads
from builder.store.run_steps import Path, StepRow, to_datetime
from builder.store.runs import RunResult
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.base import FAILED, Fallback
from contract.workflow.control_steps import ANSWER, ANSWER_FILES
from contract.workflow.problems import Fault
from contract.workflow.steps import ForEachStep, Step


class WorkflowRunner:
    """Runs one workflow, which is the run's own or a skill's. The names of a skill's rows have a prefix."""

    def __init__(
        self,
        state: RunState,
        program: Program,
        inputs: JsonObject,
        prefix: str = "",
        caller_secrets: Set[str] = frozenset(),
    ) -> None:
        """A skill may use the secrets of the step that calls it, which are `caller_secrets`."""
        self.state, self.program, self.prefix = state, program, prefix
        history = ChatHistory() if prefix else state.history
        self.names: JsonObject = {"inputs": inputs, "now": state.now, **history.names(program.workflow)}
        self.outputs: JsonObject = {}
        self.secrets_by_step = state.services.secrets.by_step(program, caller_secrets)

    def run(self) -> RunResult:
        return self._run_to_result()._replace(notes=self.state.notes)

    def _run_to_result(self) -> RunResult:
        state = self.state
        try:
            self._run_all_passes(limits.PARALLEL_ITEMS if state.steps_left is None else 1)
        except StepError as error:
            return RunResult("failed", self.outputs, error.fault)
        except NeedsReconciliation as held:
            return RunResult("needs_reconciliation", self.outputs, held.fault, steps_left=state.steps_left)
        except Suspended:
            return RunResult("waiting", self.outputs, wake_at=to_datetime(state.wake_at), steps_left=state.steps_left)
        except Paused:
            return RunResult("paused", self.outputs, steps_left=0)
        return RunResult("partial_succeeded" if state.has_handled_failure else "succeeded", self.outputs)

    def run_graph(
        self, groups: Sequence[StepGroup], scope: ChainMap[str, Json], path: Path, concurrency: int, replaying: bool
    ) -> None:
        """Runs sibling steps. They are sorted, so every edge into a step is decided before the step is reached."""
        graph = GraphPass(self, scope, path, concurrency, replaying)
        for group in groups:
            if group.is_parallel and concurrency > 1:
                _run_in_parallel(graph, group.nodes)
                continue
            for node in group.nodes:
                if graph.is_reached(node):
                    result = graph.run_node(node, scope, concurrency)
                    graph.follow_edges(node, result)
                    graph.apply_changes(node, result)

    def run_step(self, context: StepContext) -> Result:
        return attempts.run_to_result(context)

    def run_skill(self, context: StepContext, skill: SkillRef, inputs: JsonObject) -> Result:
        program = self.state.services.skills.program(skill)
        try:
            inputs = validate_inputs(program.workflow, inputs)
        except BadInput as error:
            raise StepError("wrong_type", f"For the skill {skill[0]}: {error}", field="inputs") from error
        use, fault = self.secrets_by_step.get(context.node.step.id), None
        inner = WorkflowRunner(self.state, program, inputs, f"{context.name}/", use.names if use else set())
        try:
            inner._run_workflow(context.path, context.concurrency, replaying=context.replaying)
        except StepError as error:
            message = error.fault.own_words() or f"The skill {skill[0]} failed. {error.fault.describe()}"
            fault = Fault(code=error.fault.code, message=message)
        outputs: JsonObject = {} if fault else {"outputs": inner.outputs}
        return Result(outputs, source="simulated" if inner._is_tainted(fault) else "real", fault=fault)

    def _run_all_passes(self, concurrency: int) -> None:
        """Runs the workflow, then again for items that earlier runs left unfinished. Raises the first failure at the
        end.
        """
        at_start, failures = dict(self.names), []
        try:
            self._run_workflow((), concurrency, replaying=False)
        except StepError as error:
            failures.append(error)
        if earlier := self.state.new_items.earlier():
            self.state.step_log.reload()
        for prefix in earlier:
            again = WorkflowRunner(self.state, self.program, {}, prefix)
            again.names = dict(at_start)
            try:
                again.run_graph(self.program.groups, ChainMap(again.names), (), concurrency, replaying=False)
            except StepError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def _run_workflow(self, path: Path, concurrency: int, *, replaying: bool) -> None:
        if self.program.problems:
            raise error_from(self.program.problems[0])
        self.run_graph(self.program.groups, ChainMap(self.names), path, concurrency, replaying)
        mode_of(self.program.workflow).finish(self.outputs, is_chat=bool(self.program.workflow.chat))

    def _is_tainted(self, fault: Fault | None) -> bool:
        """Returns whether a simulated reply may have changed what this skill returned or sent."""
        simulated = self.state.simulated
        own = {step: simulated[key] for step in self.program.steps if (key := self.prefix + step) in simulated}
        if not own:
            return False
        taint = TaintAnalysis(self.program, own)
        return bool(fault) or taint.affects_any_output() or taint.affects_writes()


@dataclass(slots=True)
class GraphPass:
    """One pass through a list of sibling steps."""

    runner: WorkflowRunner
    scope: ChainMap[str, Json]
    path: Path
    concurrency: int
    replaying: bool
    taken_edges: set[Edge] = field(default_factory=set)

    def is_reached(self, node: StepNode) -> bool:
        """Returns whether a taken edge leads to the step. If none does, it records the step as skipped."""
        state = self.runner.state
        state.monitor.raise_if_stopped()
        if not node.edges or not self.taken_edges.isdisjoint(node.edges):
            return True
        key = self.runner.prefix + node.step.id
        if not state.step_log.find(key, self.path):
            state.record(StepRow(key, self.path, "skipped"))
        return False

    def run_node(self, node: StepNode, scope: ChainMap[str, Json], concurrency: int) -> Result:
        """Returns the step's result. Raises StepError if the step fails the run."""
        runner, step = self.runner, node.step
        key = runner.prefix + step.id
        context = StepContext(
            runner, runner.state, node, KINDS[step.kind], key, scope, self.path, concurrency, self.replaying
        )
        result = attempts.run_to_result(context)
        if result.fault and step.on_error == "stop":
            raise error_from(result.fault)
        return result

    def follow_edges(self, node: StepNode, result: Result) -> None:
        """Takes the edges that the result selects, and adds the step's outputs to the scope."""
        step = node.step
        self.taken_edges.add((step.id, FAILED if result.fault and step.on_error == "branch" else result.handle))
        # The default edge is taken as well as a named one.
        if result.handle and not result.fault and "" in step.handles():
            self.taken_edges.add((step.id, ""))
        self.scope[step.id] = result.outputs if step.on_error == "stop" else _with_outcome(step, result)

    def apply_changes(self, node: StepNode, result: Result) -> None:
        """Merges what the step set into the run's variables or outputs."""
        runner = self.runner
        if isinstance(node.step, ForEachStep) and result.outputs.get("errors"):
            runner.state.has_handled_failure = True
        if changes := None if result.fault else KINDS[node.step.kind].changes:
            runner.state.new_items.assign(runner.prefix + node.step.id, self.path, changes, result.outputs)
        match changes:
            case "variables":  # a new mapping, because an earlier result may hold the old one
                runner.names["vars"] = cast(JsonObject, runner.names["vars"]) | result.outputs
            case "outputs":
                mode_of(runner.program.workflow).add_outputs(runner.outputs, result.outputs)
            case "answer":
                runner.outputs[ANSWER] = f"{runner.outputs.get(ANSWER) or ''}{result.outputs[ANSWER]}"
                if isinstance(files := result.outputs.get(ANSWER_FILES), list):
                    earlier = runner.outputs.get(ANSWER_FILES)
                    runner.outputs[ANSWER_FILES] = earlier + files if isinstance(earlier, list) else files


def _with_outcome(step: Step, result: Result) -> JsonObject:
    if result.fault is None:
        return {**result.outputs, "succeeded": True, "error": None}
    given = dict.fromkeys(step.output_names()) | step.on_error.default if isinstance(step.on_error, Fallback) else {}
    return {**given, "succeeded": False, "error": result.fault.message}


def _run_in_parallel(graph: GraphPass, nodes: Sequence[StepNode]) -> None:
    """Runs independent branches in threads, with the same outcome as running them in order.

    None of the nodes writes or sets a variable, so only their edges order them.
    """
    group = _ParallelGroup(graph, nodes)
    running: dict[Future[Result], tuple[int, int]] = {}  # the node's index and its share of the threads
    with step_threads(graph.concurrency, graph.runner.state.monitor, "branch") as threads:
        while (ready := group.run_fast_steps()) or running:
            free = graph.concurrency - sum(share for _, share in running.values())
            for index in ready[:free]:
                node = group.waiting.pop(index)
                share = max(1, free // len(ready)) if node.body or node.step.skills() else 1
                # A copy, since this thread adds to it.
                scope = ChainMap(dict(graph.scope.maps[0]), *graph.scope.maps[1:])
                running[threads.submit(graph.run_node, node, scope, share)] = index, share
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                group.end(running.pop(future)[0], future.result)
    group.finish()


class _ParallelGroup:
    def __init__(self, graph: GraphPass, nodes: Sequence[StepNode]) -> None:
        self._graph, self._nodes = graph, nodes
        self.waiting = dict(enumerate(nodes))
        self._undecided = {node.step.id for node in nodes}
        self._outcomes: dict[int, Result | StepError | Suspended] = {}
        self._first_failure = len(nodes)

    def run_fast_steps(self) -> list[int]:
        """Runs the fast steps that are ready, and returns the indexes of the slow steps that are ready."""
        ready = []
        for index, node in list(self.waiting.items()):
            if index > self._first_failure or any(source in self._undecided for source, _ in node.edges):
                continue
            if not self._graph.is_reached(node):
                self._undecided.remove(self.waiting.pop(index).step.id)
            elif node.is_slow:
                ready.append(index)
            else:
                self.end(index, partial(self._graph.run_node, self.waiting.pop(index), self._graph.scope, 1))
        return ready

    def end(self, index: int, outcome: Callable[[], Result]) -> None:
        try:
            self._outcomes[index] = result = outcome()
        except Suspended as suspended:
            self._outcomes[index] = suspended
        except StepError as error:
            self._outcomes[index] = error
            self._first_failure = min(index, self._first_failure)
        else:
            self._graph.follow_edges(self._nodes[index], result)
            self._undecided.remove(self._nodes[index].step.id)

    def finish(self) -> None:
        for index in sorted(self._outcomes):
            end = self._outcomes[index]
            if isinstance(end, Exception):
                raise end
            self._graph.apply_changes(self._nodes[index], end)
