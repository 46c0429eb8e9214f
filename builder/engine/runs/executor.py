"""Drives a stored run: claims it, walks it from its rows, and lets it go."""

from contextlib import nullcontext, suppress
from functools import partial
from time import sleep, time

from builder.cluster.owners import OwnerRegistry
from builder.engine import chat
from builder.engine.chat import ChatHistory
from builder.engine.context import RunServices
from builder.engine.errors import AlreadyRunning, Fenced
from builder.engine.execution.job import RunState
from builder.engine.execution.runner import WorkflowRunner
from builder.engine.new_items.run_items import NewItems
from builder.engine.program import Program
from builder.engine.runs.active import ActiveRuns
from builder.engine.runs.live_steps import LiveSteps
from builder.engine.runs.recovery import RunRecovery
from builder.engine.runs.repository import RunRepository
from builder.engine.runs.services import ServicesFactory
from builder.engine.skills import SkillLoader
from builder.engine.step_log import StoredStepLog
from builder.engine.steps.registry import KINDS
from builder.monitoring import logs, metrics
from builder.progress import ProgressMonitor
from builder.store import backlog, interrupted_runs, run_steps, runs
from builder.store.database import Database
from builder.store.runs import RunResult, StoredRun
from builder.store.schema import now
from contract.errors import Stopped, Unavailable
from contract.runs import Run, RunStatus
from contract.workflow.examples import Example

FOLLOW_SECONDS = 0.1
KILLED = "The command that started it was killed. If that has been run again, resuming this could repeat a write."


class RunExecutor:
    def __init__(
        self, db: Database, records: RunRepository, owners: OwnerRegistry, worlds: ServicesFactory, skills: SkillLoader
    ) -> None:
        self._db, self._records, self._owners = db, records, owners
        self._worlds, self._skills = worlds, skills
        self.active = ActiveRuns(db)
        self.live_steps = LiveSteps()
        self.recovery = RunRecovery(db, owners)

    def execute(self, run_id: str, monitor: ProgressMonitor | None = None, stored: StoredRun | None = None) -> Run:
        """Drive a run in this thread, from its rows to its end or rest. One that is not due is left as it is.

        Raises Unavailable while another is driving it. Raises Stopped if the watch is; the run can then be resumed.
        `stored` spares reading a run that was just started. If its row has changed since, its token is refused.
        """
        monitor = monitor or ProgressMonitor()
        with self.active.alone_with(run_id, monitor), logs.bind(run=run_id):
            stored = stored or self._records.find(run_id)
            run = stored.run
            is_due = run.status == "running" or (run.status == "waiting" and run.wake_at and run.wake_at <= now())
            if not is_due or run.is_test:  # resuming a test here would make real writes
                return run
            if stored.foreground and stored.foreground != self._owners.name and not stored.cancel_asked:
                if not self._owners.is_gone(stored.foreground):
                    raise AlreadyRunning(run_id)
                with self._db.write(only=run_id) as connection:
                    interrupted_runs.pause_left_by(connection, KILLED, run_id, stored.foreground)
                return self._records.run(run_id)
            program = self._records.program(stored.workflow_hash)
            was_cut_off = self.recovery.lost_its_owner(stored) and (stored.token > 0 or _is_harmless_twice(program))
            if was_cut_off and self.recovery.gives_up(stored, program):
                return metrics.record_run(self._records.run(run_id))
            taking = self.recovery.resuming(stored, monitor) if was_cut_off else nullcontext((stored, monitor))
            try:
                with taking as (stored, monitor), self.live_steps.watching(run_id, monitor) as noting:
                    run = self.drive(stored, program, self._worlds.of_run(run, program.workflow), noting)
            except Fenced:  # whoever has it now will count it
                return self._records.run(run_id)
            except Stopped:
                if (run := self._records.find(run_id, values=stored.values).run).status != "cancelled":
                    raise
            return metrics.record_run(run)

    def follow(self, run_id: str, patience: float = 0, stored: StoredRun | None = None) -> Run:
        """Drive a run, or watch whoever does, until it rests. Waits are sat out for `patience` seconds in all."""
        while True:
            try:
                run = self.execute(run_id, stored=stored)
            except AlreadyRunning:
                sleep(FOLLOW_SECONDS)
                continue
            except Unavailable as error:
                kept = f"Do not start it again: if no server goes on with it, `sayflow runs resume {run_id}` does."
                raise Unavailable(f"{error} The run is saved. {kept}") from error
            finally:
                stored = None
            if run.status == "running" and not run.is_test:
                continue
            if run.status != "waiting" or run.wake_at is None:
                return run
            left = max(0.0, (run.wake_at - now()).total_seconds())
            if left > patience:
                return run
            sleep(pause := min(left, FOLLOW_SECONDS))  # a cancel or a decision may come meanwhile
            patience -= pause

    def unfinished(self) -> list[str]:
        """Real runs that should be under way, but that nobody is driving or about to."""
        with self._db.read() as connection:
            owners, own = backlog.owners(connection), runs.held_by(connection, self._owners.name)
        left = [run_id for run_id in own if run_id not in self.active]
        if gone := [owner for owner in owners if self._owners.is_gone(owner)]:
            with self._db.read() as connection:
                left += backlog.owned_by(connection, gone)
        return left

    def due(self) -> list[str]:
        """Waiting runs whose time has come."""
        with self._db.read() as connection:
            return runs.due(connection)

    def drive(
        self,
        stored: StoredRun,
        program: Program,
        world: RunServices,
        monitor: ProgressMonitor,
        example: Example | None = None,
        past: ChatHistory | None = None,
    ) -> Run:
        """Gives the run as it left it. Raises Taken if another has it, and Fenced if another takes it meanwhile."""
        run, me = stored.run, self._owners.register()
        has_begun = stored.token > 0
        if has_begun and stored.owner != me and not self._owners.is_gone(stored.owner):
            raise AlreadyRunning(run.run_id)
        claim = partial(runs.claim, run_id=run.run_id, token=stored.token, owner=me)
        # With its first rows, which saves a commit. Its row must name this process, to show whose death cut it off.
        claims_later = not has_begun and stored.owner in (me, None) and _is_harmless_twice(program)
        rows, position, read_at = [], 0, time()
        if not claims_later:
            with self._db.write(only=run.run_id) as connection:
                if not claim(connection):
                    raise AlreadyRunning(run.run_id)
                read_at = time()
                rows = run_steps.every(connection, run.run_id, stored.values) if has_begun else []
                position = run_steps.next_position(connection, run.run_id) if rows else 0
                if program.workflow.chat and not past:
                    past = chat.past_of(connection, run.run_id)

        may_commit, first = partial(self._owners.may_commit, owner=me), claim if claims_later else None
        ledger = StoredStepLog(
            self._db, run.run_id, stored.token + 1, stored.values, rows, position, monitor, may_commit, first
        )
        job = RunState(
            run.run_id,
            stored.now,
            world,
            ledger,
            monitor,
            self._skills,
            example,
            stored.steps_left,
            stored.reruns,
            read_at,
            past or ChatHistory(),
            list(run.notes),
            NewItems(world.memory, (program, self._skills)),
        )
        job.workflow = run.workflow_id or run.workflow_name
        runner = WorkflowRunner(job, program, run.inputs)
        try:
            ending = runner.run()
        except BaseException:  # keep what was done, and let the run be resumed
            with suppress(Fenced, Unavailable):
                status: RunStatus = "cancelled" if run.is_test else "running"
                ledger.commit(RunResult(status, runner.outputs, steps_left=job.steps_left))
            raise
        saving = chat.saving(run.run_id, program.workflow, ending, runner.names["vars"])
        rested = ledger.commit(ending, saving, job.new_items.end(ending.status))
        assert rested is not None
        return rested.applied_to(run)


def _is_harmless_twice(program: Program) -> bool:
    """Whether two processes could begin it at once, and nobody notice: it is quick, and touches nothing outside."""
    return not (program.workflow.chat or any(node.is_slow or KINDS[node.step.kind].slow for node in program.nodes))
