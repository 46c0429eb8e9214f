"""The engine's front: starting, resuming, testing and reading runs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock

from builder.engine import verdicts
from builder.engine.context import World
from builder.engine.inputs import checked
from builder.engine.ledger import Fenced, Ledger, StoredLedger
from builder.engine.outside.access import Access, Reads, RealAccess, SimulatedAccess
from builder.engine.outside.guard import Guard, Resolver, system_resolver
from builder.engine.outside.messages import Request, checked_url
from builder.engine.owners import Owners
from builder.engine.pinning import replies_of
from builder.engine.program import Program, Programs
from builder.engine.runner import Runner
from builder.engine.sandbox import Sandbox
from builder.engine.verdicts import Trial
from builder.settings import Settings
from builder.store import runs
from builder.store.database import Database
from builder.store.runs import Ending, StoredRun
from builder.store.schema import new_id, now
from builder.watch import Watch
from contract.errors import BadInput, NotFound, Unavailable
from contract.runs import ExampleResult, Report, Run, RunDetail
from contract.shape import JsonObject, digest
from contract.workflow.examples import Example, Reply
from contract.workflow.model import Workflow
from contract.workflow.problems import Fault

PEEK_SECONDS = 10


class Engine:
    """Threads may share one."""

    def __init__(self, db: Database, settings: Settings, resolver: Resolver = system_resolver) -> None:
        self._db = db
        self._real = RealAccess(Guard(settings.allowed_hosts, resolver))
        self._sandbox = Sandbox()
        self._owners = Owners(db.path.with_name("owners"))
        self._programs = Programs()
        self._driving: set[str] = set()
        self._lock = Lock()

    def close(self) -> None:
        self._sandbox.close()
        self._owners.close()

    def start(
        self, workflow: Workflow, inputs: JsonObject, *, workflow_id: str | None = None, version: int | None = None
    ) -> Run:
        """Store a run for `execute` to drive. Raises BadInput, and stores nothing, if it could not run."""
        program = self._programs.of(workflow)
        if program.problems:
            raise BadInput("The workflow cannot run. " + " ".join(fault.describe() for fault in program.problems[:5]))
        run = _new_run(new_id("run"), workflow, checked(workflow, inputs), workflow_id=workflow_id, version=version)
        stored = StoredRun(run, program.hash, _clock_of(run), self._owners.me(), token=0)
        with self._db.write() as connection:
            runs.add(connection, stored, workflow)
        return run

    def execute(self, run_id: str, watch: Watch | None = None) -> Run:
        """Drive a run in this thread, from its rows to its end or hold. One that is at rest is left as it is.

        Raises Unavailable while another is driving it. Raises Stopped if the watch is; the run can then be resumed.
        """
        with self._alone_with(run_id):
            stored = self._find(run_id)
            if stored.run.status != "running" or stored.run.is_test:  # resuming a test here would make real writes
                return stored.run
            self._drive(stored, self._program(stored.workflow_hash), self._real, watch or Watch())
            return self._find(run_id).run

    def test(
        self,
        workflow: Workflow,
        *,
        key: str,
        workflow_id: str | None = None,
        offline: bool = False,
        watch: Watch | None = None,
    ) -> Report:
        """Run the workflow's examples. With the same key and content, it finds its runs and starts no others."""
        program, watch = self._programs.of(workflow), watch or Watch()
        trials = []
        for place, example in enumerate(workflow.examples):
            watch.raise_if_stopped()
            if example.skip:
                continue
            inputs = _inputs_or_fault(program, example)
            if isinstance(inputs, Fault):
                trials.append(Trial(place, example, Ending("failed", {}, inputs)))
                continue
            run_id = f"test_{digest([key, program.hash, place])}"
            run = _new_run(run_id, workflow, inputs, workflow_id=workflow_id, is_test=True)
            access = SimulatedAccess(example.web_replies(), None if offline else self._real)
            with self._alone_with(run_id):
                stored = self._find_or_add(StoredRun(run, program.hash, _clock_of(run, example), None, 0), workflow)
                if stored.run.status in ("running", "cancelled"):
                    self._drive(stored, program, access, watch)
                run = self._find(run_id).run
            if run.status == "running":
                raise _taken(run_id)
            with self._db.read() as connection:
                rows = runs.steps(connection, run_id)
            trials.append(Trial(place, example, Ending(run.status, run.outputs, run.fault), rows, run_id))
        return verdicts.report(program, trials)

    def rehearse(self, workflow: Workflow, example: Example, reads: Reads | None = None) -> ExampleResult:
        """Test one example in memory, storing nothing."""
        program = Program(workflow, workflow_hash="")
        inputs = _inputs_or_fault(program, example)
        if isinstance(inputs, Fault):
            return verdicts.judge(program, Trial(0, example, Ending("failed", {}, inputs)))
        ledger, clock = Ledger(), (example.now or now()).isoformat(timespec="seconds")
        world = World(SimulatedAccess(example.web_replies(), self._real, reads), self._sandbox)
        ending = Runner(program, inputs, clock, world, ledger, Watch()).run()
        return verdicts.judge(program, Trial(0, example, ending, ledger.rows()))

    def peek(self, url: str, reads: Reads | None = None) -> Reply:
        """One guarded GET, whatever its status. Raises StepError."""
        return self._real.read(Request("GET", checked_url(url), timeout=PEEK_SECONDS), reads)

    def detail(self, run_id: str) -> RunDetail | None:
        with self._db.read() as connection:
            stored, rows = runs.find(connection, run_id), runs.steps(connection, run_id)
        return RunDetail(run=stored.run, steps=[row.record() for row in rows]) if stored else None

    def list_runs(self, workflow_id: str | None = None, limit: int = 50) -> list[Run]:
        """Real runs, newest first."""
        with self._db.read() as connection:
            return runs.newest(connection, workflow_id, limit)

    def unfinished(self) -> list[str]:
        """Real runs that were under way when their process stopped."""
        with self._db.read() as connection:
            owners = runs.running(connection)
        gone = {owner for owner in set(owners.values()) if self._owners.is_gone(owner)}
        return [run_id for run_id, owner in owners.items() if owner in gone]

    def as_example(self, run_id: str) -> Example | None:
        """A run's inputs and time, with the replies that it got pinned. It expects nothing."""
        with self._db.read() as connection:
            stored, rows = runs.find(connection, run_id), runs.steps(connection, run_id)
        if stored is None:
            return None
        replies = replies_of(self._program(stored.workflow_hash), rows)
        return Example.model_validate({"inputs": stored.run.inputs, "replies": replies, "now": stored.now})

    def _drive(self, stored: StoredRun, program: Program, access: Access, watch: Watch) -> None:
        run, me = stored.run, self._owners.me()
        has_begun = stored.token > 0
        if has_begun and stored.owner != me and not self._owners.is_gone(stored.owner):
            raise _taken(run.run_id)
        with self._db.write() as connection:
            if not runs.claim(connection, run.run_id, stored.token, me):
                raise _taken(run.run_id)
            rows = runs.steps(connection, run.run_id) if has_begun else []

        ledger = StoredLedger(self._db, run.run_id, stored.token + 1, rows, watch)
        with suppress(Fenced):
            try:
                ending = Runner(program, run.inputs, stored.now, World(access, self._sandbox), ledger, watch).run()
            except BaseException:  # keep what was done, and let the run be resumed
                with suppress(Fenced, Unavailable):
                    ledger.commit(Ending("cancelled" if run.is_test else "running", {}))
                raise
            ledger.commit(ending)

    @contextmanager
    def _alone_with(self, run_id: str) -> Iterator[None]:
        with self._lock:
            if run_id in self._driving:
                raise _taken(run_id)
            self._driving.add(run_id)
        try:
            yield
        finally:
            self._driving.remove(run_id)

    def _find(self, run_id: str) -> StoredRun:
        with self._db.read() as connection:
            stored = runs.find(connection, run_id)
        if stored is None:
            raise NotFound(f"There is no run {run_id}.")
        return stored

    def _find_or_add(self, new: StoredRun, workflow: Workflow) -> StoredRun:
        with self._db.write() as connection:
            stored = runs.find(connection, new.run.run_id)
            if stored is None:
                runs.add(connection, new, workflow)
        return stored or new

    def _program(self, workflow_hash: str) -> Program:
        if program := self._programs.find(workflow_hash):
            return program
        with self._db.read() as connection:
            return self._programs.of(runs.workflow(connection, workflow_hash))


def _new_run(
    run_id: str,
    workflow: Workflow,
    inputs: JsonObject,
    *,
    workflow_id: str | None,
    version: int | None = None,
    is_test: bool = False,
) -> Run:
    return Run(
        run_id=run_id,
        workflow_id=workflow_id,
        workflow_name=workflow.name,
        version=version,
        is_test=is_test,
        status="running",
        inputs=inputs,
        started_at=now(),
    )


def _clock_of(run: Run, example: Example | None = None) -> str:
    """What the run's templates read as `now`."""
    return ((example and example.now) or run.started_at).isoformat(timespec="seconds")


def _inputs_or_fault(program: Program, example: Example) -> JsonObject | Fault:
    if program.problems:
        return program.problems[0]
    try:
        return checked(program.workflow, example.inputs)
    except BadInput as error:
        return Fault(code="bad_input", message=str(error))


def _taken(run_id: str) -> Unavailable:
    return Unavailable(f"Run {run_id} is already being run by a Sayflow that is still going.")
