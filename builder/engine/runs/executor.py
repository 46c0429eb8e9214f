"""Drives a stored run: claims it, walks it from its rows, and lets it go."""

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
        """Gives the run as it left it. Raises Taken if another has it, and Fenced if another takes it meanwhile."""
        run, me = stored.run, self._owners.register()
        has_begun = stored.token > 0
        if has_begun and stored.owner != me and not self._owners.is_gone(stored.owner):
            raise AlreadyRunning(run.run_id)
        claim = partial(runs.claim, run_id=run.run_id, token=stored.token, owner=me)
        # With its first rows, which saves a commit. Its row must name this process, to show whose death cut it off.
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
                    history = chat.past_of(connection, run.run_id)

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
            ending = runner.run()
        except BaseException:  # keep what was done, and let the run be resumed
            with suppress(Fenced, Unavailable):
                status: RunStatus = "cancelled" if run.is_test else "running"
                step_log.commit(RunResult(status, runner.outputs, steps_left=state.steps_left))
            raise
        saving = chat.saving(run.run_id, program.workflow, ending, runner.names["vars"])
        rested = step_log.commit(ending, saving, state.new_items.end(ending.status))
        assert rested is not None
        return rested.applied_to(run)


def is_safe_to_repeat(program: Program) -> bool:
    """Whether two processes could begin it at once, and nobody notice: it is quick, and touches nothing outside."""
    return not (program.workflow.chat or any(node.is_slow or KINDS[node.step.kind].slow for node in program.nodes))
