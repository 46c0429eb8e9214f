"""Runs a workflow's examples, stored or in memory, and makes examples from runs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from builder.engine.chat import ANSWERED, ChatHistory, answer_in, persistent_variables
from builder.engine.connectors.gateway import ReadCache
from builder.engine.errors import AlreadyRunning, Fenced
from builder.engine.execution.runner import WorkflowRunner
from builder.engine.execution.taint import TaintAnalysis
from builder.engine.inputs import validate_inputs
from builder.engine.program import Program
from builder.engine.run_state import RunState
from builder.engine.runs.active import ActiveRuns
from builder.engine.runs.executor import RunExecutor
from builder.engine.runs.repository import RunRepository, new_run
from builder.engine.runs.services import ServicesFactory
from builder.engine.testing import verdicts
from builder.engine.testing.outdated_pins import outdated_pins
from builder.engine.testing.pinning import decisions_of, replies_of
from builder.engine.testing.single_step import SingleStepRun
from builder.engine.testing.verdicts import ExampleRun
from builder.files.notes import collect_notes
from builder.monitoring import logs
from builder.progress import ProgressMonitor
from builder.store import conversations, run_steps, runs
from builder.store.base import now
from builder.store.database import Database
from builder.store.run_steps import StepRow
from builder.store.runs import RunResult
from contract import limits
from contract.errors import BadInput
from contract.runs import ExampleResult, StepRecord
from contract.shape import JsonObject, digest, replace
from contract.workflow.definition import Workflow
from contract.workflow.examples import EarlierTurn, Example, Pin
from contract.workflow.problems import Fault
from contract.workflow.steps import Step


@dataclass(frozen=True)
class Tester:
    _db: Database
    _repository: RunRepository
    _executor: RunExecutor
    _active: ActiveRuns
    _factory: ServicesFactory

    def run_example(
        self,
        program: Program,
        index: int,
        key: str,
        workflow_id: str | None,
        offline: bool,
        real_writes: bool,
        monitor: ProgressMonitor,
    ) -> ExampleRun:
        """Executes one example as a stored run, whose id follows from the key, the workflow and the index."""
        example, run_id = program.workflow.examples[index], f"test_{digest([key, program.hash, index])}"
        with collect_notes() as notes:
            inputs = self._inputs_or_fault(program, example)
        if isinstance(inputs, Fault):
            return ExampleRun(index, example, RunResult("failed", {}, inputs))
        history, fault, doubt = self._run_earlier_turns(program, example, monitor, offline=offline)
        if fault:
            return ExampleRun(index, example, RunResult("failed", {}, fault), doubt=doubt)
        new = new_run(run_id, program, notes, example.now, inputs=inputs, workflow_id=workflow_id, is_test=True)
        services = self._factory.for_example(
            example, run_id, asks_models=not offline, reads_web=not offline, real_writes=real_writes
        )
        with self._active.track(run_id, monitor), logs.bind(run=run_id), suppress(Fenced):
            stored = self._repository.find_or_add(new, program.workflow)
            if stored.run.status in ("running", "cancelled"):
                self._executor.execute(stored, program, services, monitor, example, history)
        run, rows = self._repository.find(run_id).run, self._repository.rows(run_id)
        if run.status == "running":
            raise AlreadyRunning(run_id)
        result = RunResult(run.status, run.outputs, run.fault, notes=run.notes)
        return ExampleRun(index, example, result, rows, run_id, doubt)

    def rehearse(
        self, workflow: Workflow, example: Example, reads: ReadCache | None = None, *, reads_web: bool = True
    ) -> ExampleResult:
        """Tests one example in memory. It stores nothing and calls no model."""
        program = Program(workflow, workflow_hash="")
        return verdicts.judge(program, self._rehearsal(program, example, reads, reads_web=reads_web))

    def outdated_pins(self, before: Workflow, after: Workflow) -> list[Pin]:
        """Returns the pins that the change has outdated. It sends and stores nothing."""
        moment = now()

        def rows(workflow: Workflow, example: Example) -> Sequence[StepRow]:
            timed = replace(example, now=example.now or moment)
            return self._rehearsal(Program(workflow, workflow_hash=""), timed, None, reads_web=False).rows

        return outdated_pins(before, after, rows)

    def _rehearsal(self, program: Program, example: Example, reads: ReadCache | None, *, reads_web: bool) -> ExampleRun:
        inputs = self._inputs_or_fault(program, example)
        if isinstance(inputs, Fault):
            return ExampleRun(0, example, RunResult("failed", {}, inputs))
        history, fault, doubt = self._run_earlier_turns(program, example, ProgressMonitor(), offline=True)
        if fault:
            return ExampleRun(0, example, RunResult("failed", {}, fault), doubt=doubt)
        services = self._factory.for_example(example, asks_models=False, reads_web=reads_web, reads=reads)
        state = RunState("rehearsal", _clock(example), services, example=example, history=history)
        state.retries_when_busy = reads is None
        result = WorkflowRunner(state, program, inputs).run()
        return ExampleRun(0, example, result, state.step_log.rows(), doubt=doubt)

    def prepare_step(self, workflow: Workflow, step: Step, run_id: str) -> SingleStepRun:
        return SingleStepRun(workflow, step, self._repository.find(run_id), self._repository.rows(run_id))

    def try_step(self, single: SingleStepRun, step: Step | None = None) -> StepRecord:
        """Runs one step with the replies that the run received. The step's own real calls are made again."""
        example = self.as_example(single.stored.run.run_id) or Example()
        replies = {key: reply for key, reply in example.replies.items() if key not in single.really_ran}
        services = self._factory.for_example(example)
        return single.run(services, replace(example, replies=replies), step)

    def as_example(self, run_id: str) -> Example | None:
        """Returns an example with the run's inputs, time and replies, and with no expectation."""
        with self._db.read() as connection:
            stored, rows = runs.find(connection, run_id), run_steps.every(connection, run_id)
        if stored is None:
            return None
        replies = replies_of(self._repository.program(stored.workflow_hash), rows)
        return Example.model_validate(
            {"inputs": stored.run.inputs, "replies": replies, "approvals": decisions_of(rows), "now": stored.now}
        )

    def earlier_turns(self, run_id: str) -> list[EarlierTurn]:
        """Returns the earlier turns of the run's conversation, for an example."""
        with self._db.read() as connection:
            position = conversations.position_of(connection, run_id)
            turns = conversations.answered(connection, *position[:2], limits.CONVERSATION_TURNS) if position else []
        examples = [example for turn in turns if (example := self.as_example(turn.run_id))]
        if len(examples) < len(turns):
            raise BadInput("The runs of this conversation's earlier turns are no longer kept.")
        return [EarlierTurn(**{name: getattr(one, name) for name in EarlierTurn.model_fields}) for one in examples]

    def _run_earlier_turns(
        self, program: Program, example: Example, monitor: ProgressMonitor, *, offline: bool
    ) -> tuple[ChatHistory, Fault | None, str]:
        """Runs a chat's earlier turns in memory. Returns their history, any fault, and why the result is unknown."""
        workflow, history, doubt = program.workflow, ChatHistory(), ""
        if workflow.chat is None:
            return history, None, ""
        silent = ProgressMonitor(stopped=monitor.stopped)
        for number, earlier in enumerate(example.earlier, 1):
            turn = Example.model_validate(dict(earlier) | {"now": earlier.now or example.now})
            try:
                inputs = validate_inputs(workflow, turn.inputs)
            except BadInput as error:
                return history, Fault(code="bad_input", message=f"In earlier turn {number}: {error}"), ""
            services = self._factory.for_example(turn, asks_models=not offline, reads_web=not offline)
            state = RunState("earlier", _clock(turn), services, monitor=silent, example=turn, history=history)
            runner = WorkflowRunner(state, program, inputs)
            result = runner.run()
            simulated = {step: row for step, row in state.simulated.items() if step in program.steps}
            taint = TaintAnalysis(program, simulated)
            is_tainted = taint.affects_any_output() or taint.affects_any_variable() or (simulated and result.fault)
            if is_tainted and not doubt:
                doubt = f"Earlier turn {number} depends on a reply that the test did not get: {', '.join(simulated)}. "
                doubt += "Pin it in that turn to check the result."
            if result.status not in ANSWERED:
                fault = result.fault or Fault(code="no_output", message="It did not come to an end.")
                message = f"In earlier turn {number}: {fault.message}"
                return history, replace(fault, message=message), doubt
            variables = persistent_variables(workflow, runner.names["vars"])
            history = history.with_turn(
                str(inputs[workflow.chat.message] or ""), answer_in(result.outputs), variables, inputs
            )
        return history, None, doubt

    def _inputs_or_fault(self, program: Program, example: Example) -> JsonObject | Fault:
        if program.problems:
            return program.problems[0]
        if program.calls_skills and (needs := self._factory.skills.needs(program.workflow)):
            return Fault(code="unavailable", message=needs[0].reason, step=needs[0].steps[0])
        try:
            return validate_inputs(program.workflow, example.inputs)
        except BadInput as error:
            return Fault(code="bad_input", message=str(error))


def _clock(example: Example) -> str:
    return (example.now or now()).isoformat(timespec="seconds")
