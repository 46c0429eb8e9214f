"""Claims a stored run, executes it from its recorded rows, and releases it."""

from contextlib import suppress
from functools import partial
from time import time

from builder.cluster.owners import OwnerRegistry
from builder.engine import chat
from builder.engine.chat import ChatHistory
from builder.engine.errors import AlreadyRunning, Fenced
from builder.engine.execution.runner import WorkflowRunner
from builder.engine.new_items.run_items import NewItems
from builder.engine.program import Program
from builder.engine.run_state import RunServices, RunState
from builder.engine.step_log import StoredStepLog
from builder.engine.steps.registry import KINDS
from builder.progress import ProgressMonitor
from builder.store import run_steps, runs
from builder.store.database import Database
from builder.store.runs import RunResult, StoredRun
from contract.errors import Unavailable
from contract.runs import Run, RunStatus
from contract.workflow.examples import Example


class RunExecutor:
    def __init__(self, db: Database, owners: OwnerRegistry) -> None:
        self._db, self._owners = db, owners

    def execute(
        self,
        stored: StoredRun,
        program: Program,
        services: RunServices,
        monitor: ProgressMonitor,
        example: Example | None = None,
        history: ChatHistory | None = None,
    ) -> Run:
        """Returns the run. Raises AlreadyRunning if another process has it, and Fenced if another takes it over."""
        run, me = stored.run, self._owners.register()
        has_begun = stored.token > 0
        if has_begun and stored.owner != me and not self._owners.is_gone(stored.owner):
            raise AlreadyRunning(run.run_id)
        claim = partial(runs.claim, run_id=run.run_id, token=stored.token, owner=me)
        # Claiming with the first rows saves a commit. The row must name this process, so a crash can be attributed.
        claims_later = not has_begun and stored.owner in (me, None) and is_safe_to_repeat(program)
        rows, position, read_at = [], 0, time()
        if not claims_later:
            with self._db.write(only=run.run_id) as connection:
                if not claim(connection):
                    raise AlreadyRunning(run.run_id)
                read_at = time()
                rows = run_steps.every(connection, run.run_id, stored.values) if has_begun else []
                position = run_steps.next_position(connection, run.run_id) if rows else 0
                if program.workflow.chat and not history:
                    history = chat.load_history(connection, run.run_id, program.workflow)

        may_commit, first = partial(self._owners.may_commit, owner=me), claim if claims_later else None
        step_log = StoredStepLog(
            self._db, run.run_id, stored.token + 1, stored.values, rows, position, monitor, may_commit, first
        )
        state = RunState(
            run.run_id,
            stored.now,
            services,
            step_log,
            monitor,
            example,
            stored.steps_left,
            stored.reruns,
            read_at,
            history or ChatHistory(),
            list(run.notes),
            NewItems(services.item_store, (program, services.skills)),
        )
        state.workflow = run.workflow_id or run.workflow_name
        runner = WorkflowRunner(state, program, run.inputs)
        try:
            result = runner.run()
        except BaseException:  # commit the finished steps, so that the run can be resumed
            with suppress(Fenced, Unavailable):
                status: RunStatus = "cancelled" if run.is_test else "running"
                step_log.commit(RunResult(status, runner.outputs, steps_left=state.steps_left))
            raise
        saving = chat.turn_saver(run.run_id, program.workflow, result, runner.names["vars"])
        stored_result = step_log.commit(result, saving, state.new_items.end(result.status))
        assert stored_result is not None
        return stored_result.applied_to(run)


def is_safe_to_repeat(program: Program) -> bool:
    """Returns whether the workflow is fast and has no external effects, so that starting it twice does no harm."""
    return not (program.workflow.chat or any(node.is_slow or KINDS[node.step.kind].slow for node in program.nodes))
