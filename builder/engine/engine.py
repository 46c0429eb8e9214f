"""Defines `Engine`, the entry point for starting, executing, testing and reading runs."""

from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext, suppress
from time import sleep

from sqlalchemy import Connection

from builder.cluster import registry_for
from builder.engine.agent_files import StoredAgentFiles
from builder.engine.connectors.address_guard import AddressGuard, Resolver, system_resolver
from builder.engine.connectors.gateway import LiveGateway
from builder.engine.connectors.http_messages import HttpRequest, validate_url
from builder.engine.errors import AlreadyRunning, Fenced, StepError
from builder.engine.inputs import validate_inputs
from builder.engine.runs.active import ActiveRuns
from builder.engine.runs.controls import RunControls
from builder.engine.runs.executor import RunExecutor, is_safe_to_repeat
from builder.engine.runs.idle import IdleRunPoller
from builder.engine.runs.live_steps import LiveSteps
from builder.engine.runs.recovery import CrashLoopGuard, RunRecovery
from builder.engine.runs.repository import RunRepository, new_run
from builder.engine.runs.services import ServicesFactory
from builder.engine.sandbox import Sandbox
from builder.engine.skills import SkillLoader
from builder.engine.testing import verdicts
from builder.engine.testing.tester import Tester
from builder.files.notes import collect_notes
from builder.llm.registry import ModelRegistry
from builder.monitoring import logs, metrics
from builder.progress import ProgressMonitor, working_for
from builder.resources.connections import Connections
from builder.resources.knowledge.bases import Knowledge
from builder.settings import Settings
from builder.store import backlog, interrupted_runs, run_steps, runs
from builder.store.base import new_id, now
from builder.store.database import Database
from builder.store.runs import StoredRun
from contract.errors import BadInput, NotFound, Stopped, Unavailable
from contract.files import file_value
from contract.runs import Report, Run, RunDetail, RunTotals, Trigger
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import SkillStep
from contract.workflow.definition import Workflow
from contract.workflow.examples import Reply

FETCH_SECONDS = 10
FOLLOW_SECONDS = 0.1
KILLED = "The command that started it was killed. If that has been run again, resuming this could repeat a write."


class Engine:
    """Starts, executes, tests and reads runs. It is thread-safe.

    `controls` has what a person can do to a run, and `tester` the tests that store nothing.
    """

    def __init__(
        self,
        db: Database,
        settings: Settings,
        models: ModelRegistry,
        connections: Connections,
        knowledge: Knowledge,
        resolver: Resolver = system_resolver,
    ) -> None:
        self._db, self.connections, secrets = db, connections, connections.secrets
        self.skills = SkillLoader(db, secrets)
        self.owners = registry_for(db, settings.lease_seconds)
        gateway = LiveGateway(AddressGuard(settings.allowed_hosts, resolver), connections)
        self._factory = ServicesFactory(db, gateway, Sandbox(), models, knowledge, secrets, self.skills)
        self._repository = RunRepository(db, settings.queue_limit, secrets)
        self.active, self.idle, self.live_steps = ActiveRuns(db), IdleRunPoller(db), LiveSteps()
        self.crashes = CrashLoopGuard(db)
        self._recovery = RunRecovery(db, self.owners, self.crashes)
        self._executor = RunExecutor(db, self.owners)
        self.controls = RunControls(db, self.owners, self._step_title)
        self.tester = Tester(db, self._repository, self._executor, self.active, self._factory)

    def close(self) -> None:
        self.active.close()
        self.idle.close()
        self._factory.sandbox.close()
        self.owners.close()

    def start(
        self,
        workflow: Workflow,
        inputs: JsonObject,
        *,
        workflow_id: str | None = None,
        version: int | None = None,
        workflow_hash: str = "",
        steps: int | None = None,
        simulate_writes: bool = False,
        run_id: str | None = None,
        trigger: Trigger | None = None,
        rerun_of: str | None = None,
        notes: Sequence[str] = (),
        in_transaction: Callable[[Connection, Run], None] | None = None,
    ) -> StoredRun:
        """Stores a new run for `execute`. With `steps`, the run pauses after that many steps.

        If a run with this `run_id` exists, it is returned instead. Passing `workflow_hash` saves computing it. Raises
        BadInput if the workflow or its inputs are invalid, and QueueFull if too many runs are queued.
        """
        program = self._repository.programs.of(workflow, workflow_hash)
        workflow = program.workflow
        causes = [fault.describe() for fault in program.problems]
        if program.calls_skills:
            causes += [need.reason for need in self.skills.needs(workflow)]
        if causes:
            raise BadInput("The workflow cannot run. " + " ".join(causes[:5]))
        with collect_notes() as input_notes, working_for(workflow_id or workflow.name):
            inputs = validate_inputs(workflow, inputs)
        new = new_run(
            run_id or new_id("run"),
            program,
            [*notes, *input_notes],
            inputs=inputs,
            workflow_id=workflow_id,
            version=version,
            simulates_writes=simulate_writes,
            trigger=trigger,
            rerun_of=rerun_of,
        )
        new = new._replace(owner=self.owners.register(), steps_left=steps)
        return self._repository.find_or_add(new, workflow, in_transaction, may_exist=bool(run_id))

    def execute(self, run_id: str, monitor: ProgressMonitor | None = None, stored: StoredRun | None = None) -> Run:
        """Executes a run in this thread until it ends, waits or pauses. A run that is not due is returned unchanged.

        Raises AlreadyRunning if another thread or process has the run. Raises Stopped if the monitor is stopped, and
        the run can then be resumed. Passing `stored` saves reading a run that was just started; the fencing token
        rejects it if it is stale.
        """
        monitor = monitor or ProgressMonitor()
        with self.active.track(run_id, monitor), logs.bind(run=run_id):
            stored = stored or self._repository.find(run_id)
            run = stored.run
            is_due = run.status == "running" or (run.status == "waiting" and run.wake_at and run.wake_at <= now())
            if not is_due or run.is_test:  # resuming a test here would make real writes
                return run
            if stored.foreground and stored.foreground != self.owners.name and not stored.cancel_asked:
                if not self.owners.is_gone(stored.foreground):
                    raise AlreadyRunning(run_id)
                with self._db.write(only=run_id) as connection:
                    interrupted_runs.pause_left_by(connection, KILLED, run_id, stored.foreground)
                return self.run(run_id)
            program = self._repository.program(stored.workflow_hash)
            was_interrupted = self._recovery.is_orphaned(stored) and (stored.token > 0 or is_safe_to_repeat(program))
            if was_interrupted and self._recovery.fail_if_crash_looping(stored, program):
                return metrics.record_run(self.run(run_id))
            claiming = self._recovery.resuming(stored, monitor) if was_interrupted else nullcontext((stored, monitor))
            try:
                with claiming as (stored, monitor), self.live_steps.watching(run_id, monitor) as tracked:
                    run = self._executor.execute(stored, program, self._factory.for_run(run, program.workflow), tracked)
            except Fenced:  # the process that took over records the metrics
                return self.run(run_id)
            except Stopped:
                if (run := self._repository.find(run_id, values=stored.values).run).status != "cancelled":
                    raise
            return metrics.record_run(run)

    def follow(self, run_id: str, max_wait: float = 0, stored: StoredRun | None = None) -> Run:
        """Executes a run, or waits for its owner, and sleeps through its waits for up to `max_wait` seconds."""
        while True:
            try:
                run = self.execute(run_id, stored=stored)
            except AlreadyRunning:
                sleep(FOLLOW_SECONDS)
                continue
            except Unavailable as error:
                advice = f"Do not start it again: if no server goes on with it, `sayflow runs resume {run_id}` does."
                raise Unavailable(f"{error} The run is saved. {advice}") from error
            finally:
                stored = None
            if run.status == "running" and not run.is_test:
                continue
            if run.status != "waiting" or run.wake_at is None:
                return run
            left = max(0.0, (run.wake_at - now()).total_seconds())
            if left > max_wait:
                return run
            sleep(pause := min(left, FOLLOW_SECONDS))  # a cancel or a decision may come meanwhile
            max_wait -= pause

    def unfinished(self) -> list[str]:
        """Returns the runs whose status is `running`, but that no process is executing or has queued."""
        with self._db.read() as connection:
            owners, own = backlog.owners(connection), runs.held_by(connection, self.owners.name)
        left = [run_id for run_id in own if run_id not in self.active]
        if gone := [owner for owner in owners if self.owners.is_gone(owner)]:
            left += self._db.query(backlog.owned_by, gone)
        return left

    def due(self) -> list[str]:
        """Returns the waiting runs whose wake time has passed."""
        return self._db.query(runs.due)

    def test(
        self,
        workflow: Workflow,
        *,
        key: str,
        workflow_id: str | None = None,
        offline: bool = False,
        real_writes: bool = False,
        monitor: ProgressMonitor | None = None,
    ) -> Report:
        """Runs the workflow's examples. A second call with the same key and workflow finds the runs of the first."""
        program, monitor = self._repository.programs.of(workflow), monitor or ProgressMonitor()
        example_runs = []
        for index, example in enumerate(program.workflow.examples):
            monitor.raise_if_stopped()
            # Generated samples reuse the inputs of the user's examples, so they would repeat their writes.
            writes = real_writes and (not example.generated or all(one.generated for one in workflow.examples))
            if not example.skip:
                example_runs.append(self.tester.run_example(program, index, key, workflow_id, offline, writes, monitor))
        return verdicts.report(program, example_runs)

    def run(self, run_id: str, *, whole: bool = True) -> Run:
        return self._repository.find(run_id, whole=whole).run

    def detail(self, run_id: str, *, whole: bool = True) -> RunDetail | None:
        with self._db.read() as connection:
            if (stored := runs.find(connection, run_id, whole=whole)) is None:
                return None
            rows = run_steps.every(connection, run_id, stored.values)
        steps = self._repository.program(stored.workflow_hash).steps.values()
        titles = {step.id: step.title for step in steps if step.title}
        return RunDetail(run=stored.run, steps=[row.record(run_id, whole=whole) for row in rows], titles=titles)

    def totals(self, run_id: str) -> RunTotals:
        return self._db.query(run_steps.totals, run_id)

    def list_runs(
        self,
        workflow_id: str | None = None,
        limit: int = 50,
        *,
        statuses: Collection[str] = (),
        before: str | None = None,
        whole: bool = False,
    ) -> list[Run]:
        """Returns runs other than tests, newest first. With `before`, only those older than that run are returned."""
        last = self.run(before, whole=False) if before else None
        found = self._db.query(runs.newest, workflow_id, limit, statuses, last)
        return [self.run(run.run_id) for run in found] if whole else found

    def agents_files(self, run_id: str) -> list[Json]:
        folder = StoredAgentFiles(self._db, run_id)
        return [file_value(name, folder.read(name).encode()) for name in folder.names()]

    def has_run(self, workflow: Workflow) -> bool:
        """Returns whether exactly this workflow was ever tested or run here."""
        return self._db.query(runs.has_workflow, workflow.hash())

    def workflow_of(self, run_id: str) -> Workflow:
        return self._repository.program(self._repository.find(run_id, whole=False).workflow_hash).workflow

    def without_keys(self, workflow: Workflow) -> Workflow:
        """Returns the workflow with its inline keys moved to the secrets, as it would run."""
        return self._repository.programs.of(workflow).workflow

    def fetch(self, url: str) -> Reply:
        """Sends one GET through the address guard, and returns the reply whatever its status. Raises StepError."""
        return self._factory.live.read(HttpRequest("GET", validate_url(url), timeout=FETCH_SECONDS), None)

    def _step_title(self, run_id: str, step_id: str) -> str:
        """Returns the step's title or "". For a step inside a skill, the titles of its callers come first."""
        titles = []
        with suppress(KeyError, NotFound, StepError):  # an agent's tool call is not a step of the graph
            program = self._repository.program(self._repository.find(run_id, whole=False).workflow_hash)
            *callers, last = step_id.split("/")
            for name in callers:
                titles.append((step := program.steps[name]).title)
                if not isinstance(step, SkillStep):
                    return step.title
                program = self.skills.program(step.skills()[0])
            titles.append(program.steps[last].title)
        return " \u203a ".join(filter(None, titles))
