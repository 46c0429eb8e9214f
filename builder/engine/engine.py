"""The engine's front: starting, resuming, testing and reading runs."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import sleep, time

from sqlalchemy import Connection

from builder.engine import chatting, notices, verdicts
from builder.engine.chatting import Past
from builder.engine.context import World
from builder.engine.controls import Controls
from builder.engine.driving import Driving
from builder.engine.earlier import LeadUp, lead_up
from builder.engine.inputs import checked
from builder.engine.interruptions import Fenced, Taken
from builder.engine.job import Job
from builder.engine.ledger import Ledger, StoredLedger
from builder.engine.memory import Memory
from builder.engine.outside.access import Access, Reads, RealAccess, SimulatedAccess
from builder.engine.outside.guard import Guard, Resolver, system_resolver
from builder.engine.outside.messages import Request, checked_url
from builder.engine.owners import owners_for
from builder.engine.pinning import decisions_of, replies_of
from builder.engine.program import Program, Programs
from builder.engine.runner import Runner
from builder.engine.sandbox import Sandbox
from builder.engine.single import Bench
from builder.engine.skills import Skills
from builder.engine.steps import KINDS
from builder.engine.thinking.access import ModelAccess
from builder.engine.thinking.folder import Folder, StoredFolder
from builder.engine.underway import Underway
from builder.engine.verdicts import Trial
from builder.llm import Models
from builder.monitoring import logs, meters
from builder.resources.connections import Connections
from builder.resources.knowledge import Knowledge
from builder.resources.secrets import Secrets
from builder.settings import Settings
from builder.store import backlog, conversations, run_steps, runs
from builder.store.actor import acting
from builder.store.database import Database
from builder.store.runs import Ending, StoredRun
from builder.store.schema import new_id, now
from builder.watch import Watch
from contract import limits
from contract.errors import BadInput, NotFound, Stopped, Unavailable
from contract.files import file_value
from contract.runs import ExampleResult, Report, Run, RunDetail, RunStatus, StepRecord
from contract.shape import Json, JsonObject, digest
from contract.workflow.examples import EarlierTurn, Example, Reply
from contract.workflow.model import Workflow
from contract.workflow.problems import Fault
from contract.workflow.steps import Step

PEEK_SECONDS = 10
FOLLOW_SECONDS = 0.1


class Engine:
    """Threads may share one."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        resolver: Resolver = system_resolver,
        models: Models | None = None,
        connections: Connections | None = None,
        knowledge: Knowledge | None = None,
    ) -> None:
        self._db, self._models, self._queue_limit = db, models, settings.queue_limit
        self.connections = connections or Connections(db, Secrets(db, settings.secret_key))
        self._secrets, self._owns_secrets = self.connections.secrets, connections is None
        self._real = RealAccess(Guard(settings.allowed_hosts, resolver), self.connections)
        self.knowledge = knowledge or Knowledge(db)
        self._sandbox = Sandbox()
        self.owners = owners_for(db, settings.lease_seconds)
        self._programs = Programs()
        self.driving = Driving(db)
        self.skills = Skills(db)
        self.underway = Underway()
        self.controls = Controls(db, self.owners, self._secrets)

    def close(self) -> None:
        self.driving.close()
        self._sandbox.close()
        self.owners.close()
        if self._owns_secrets:
            self._secrets.close()

    def start(
        self,
        workflow: Workflow,
        inputs: JsonObject,
        *,
        workflow_id: str | None = None,
        version: int | None = None,
        steps: int | None = None,
        simulate_writes: bool = False,
        run_id: str | None = None,
        with_it: Callable[[Connection, Run], None] | None = None,
    ) -> Run:
        """Store a run for `execute` to drive, which pauses after `steps`. Raises BadInput if it could not run.

        If there is a run with that `run_id` already, it is given instead. Raises QueueFull, and stores nothing.
        """
        program = self._programs.of(workflow)
        causes = [fault.describe() for fault in program.problems]
        if program.calls_skills:
            causes += [need.reason for need in self.skills.needs(workflow)]
        if causes:
            raise BadInput("The workflow cannot run. " + " ".join(causes[:5]))
        run = _new_run(
            run_id or new_id("run"),
            workflow,
            self.accepted(workflow, inputs),
            workflow_id=workflow_id,
            version=version,
            simulates_writes=simulate_writes,
        )
        stored = StoredRun(run, program.hash, _clock_of(run), self.owners.me(), steps_left=steps)
        return self._find_or_add(stored, workflow, with_it).run

    def accepted(self, workflow: Workflow, inputs: JsonObject) -> JsonObject:
        """The inputs as a run would store them."""
        return checked(workflow, self._secrets.redact(inputs))

    def agents_files(self, run_id: str) -> list[Json]:
        folder = StoredFolder(self._db, run_id)
        return [file_value(name, folder.read(name).encode()) for name in folder.names()]

    def workflow_of(self, run_id: str) -> Workflow:
        return self._program(self._find(run_id).workflow_hash).workflow

    def execute(self, run_id: str, watch: Watch | None = None) -> Run:
        """Drive a run in this thread, from its rows to its end or rest. One that is not due is left as it is.

        Raises Unavailable while another is driving it. Raises Stopped if the watch is; the run can then be resumed.
        """
        watch = watch or Watch()
        with self.driving.alone_with(run_id, watch), logs.about(run=run_id):
            stored = self._find(run_id)
            run = stored.run
            is_due = run.status == "running" or (run.status == "waiting" and run.wake_at and run.wake_at <= now())
            if not is_due or run.is_test:  # resuming a test here would make real writes
                return run
            access = SimulatedAccess({}, self._real) if run.simulates_writes else self._real
            try:
                with self.underway.watching(run_id, watch) as noting:
                    world = replace(self._world(access, run_id), memory=Memory(self._db, run))
                    program = self._program(stored.workflow_hash)
                    if run_id.startswith(notices.PREFIX):
                        redactor = self._secrets.redactor().also(notices.private_parts(program.workflow))
                        world = replace(world, redactor=lambda: redactor)
                    self._drive(stored, program, world, noting)
            except Stopped:
                if self._find(run_id).run.status != "cancelled":
                    raise
            return meters.driven(self._find(run_id).run)

    def follow(self, run_id: str, patience: float = 0) -> Run:
        """Drive a run, or watch whoever does, until it rests. Waits are sat out for `patience` seconds in all."""
        while True:
            try:
                run = self.execute(run_id)
            except Taken:
                sleep(FOLLOW_SECONDS)
                continue
            except Unavailable as error:
                kept = f"Do not start it again: a server goes on with it, as does `sayflow runs resume {run_id}`."
                raise Unavailable(f"{error} The run is saved. {kept}") from error
            if run.status == "running" and not run.is_test:
                continue
            if run.status != "waiting" or run.wake_at is None:
                return run
            left = max(0.0, (run.wake_at - now()).total_seconds())
            if left > patience:
                return run
            sleep(pause := min(left, FOLLOW_SECONDS))  # a cancel or a decision may come meanwhile
            patience -= pause

    def test(
        self,
        workflow: Workflow,
        *,
        key: str,
        workflow_id: str | None = None,
        offline: bool = False,
        real_writes: bool = False,
        watch: Watch | None = None,
    ) -> Report:
        """Run the workflow's examples. With the same key and content, it finds its runs and starts no others."""
        program, watch = self._programs.of(workflow), watch or Watch()
        trials = []
        self._secrets.redactor()  # another process may have added a secret
        for place, example in enumerate(workflow.examples):
            watch.raise_if_stopped()
            if example.skip:
                continue
            inputs = self._inputs_or_fault(program, example)
            if isinstance(inputs, Fault):
                trials.append(Trial(place, example, Ending("failed", {}, inputs)))
                continue
            past, fault, doubt = self._lead_up(program, example, watch, offline=offline)
            if fault:
                trials.append(Trial(place, example, Ending("failed", {}, fault), doubt=doubt))
                continue
            run_id = f"test_{digest([key, program.hash, place])}"
            run = _new_run(run_id, workflow, inputs, workflow_id=workflow_id, is_test=True)
            # Samples beside the user's own examples repeat their inputs, and would repeat their writes.
            sends = real_writes and (not example.generated or all(one.generated for one in workflow.examples))
            access = SimulatedAccess(example.web_replies(), None if offline else self._real, real_writes=sends)
            with self.driving.alone_with(run_id, watch), logs.about(run=run_id):
                stored = self._find_or_add(StoredRun(run, program.hash, _clock_of(run, example)), workflow)
                if stored.run.status in ("running", "cancelled"):
                    self._drive(stored, program, self._world(access, run_id, offline=offline), watch, example, past)
                run = self._find(run_id).run
            if run.status == "running":
                raise Taken(run_id)
            with self._db.read() as connection:
                rows = run_steps.every(connection, run_id)
            trials.append(Trial(place, example, Ending(run.status, run.outputs, run.fault), rows, run_id, doubt))
        return verdicts.report(program, trials)

    def rehearse(self, workflow: Workflow, example: Example, reads: Reads | None = None) -> ExampleResult:
        """Test one example in memory, storing nothing."""
        program = Program(workflow, workflow_hash="")
        inputs = self._inputs_or_fault(program, example)
        if isinstance(inputs, Fault):
            return verdicts.judge(program, Trial(0, example, Ending("failed", {}, inputs)))
        past, fault, doubt = self._lead_up(program, example, Watch(), offline=True)
        if fault:
            return verdicts.judge(program, Trial(0, example, Ending("failed", {}, fault), doubt=doubt))
        ledger, clock = Ledger(), (example.now or now()).isoformat(timespec="seconds")
        world = self._world(SimulatedAccess(example.web_replies(), self._real, reads), offline=True)
        job = Job("rehearsal", clock, world, ledger, Watch(), self.skills, example, past=past)
        ending = Runner(job, program, inputs).run()
        return verdicts.judge(program, Trial(0, example, ending, ledger.rows(), doubt=doubt))

    def bench(self, workflow: Workflow, step: Step, run_id: str) -> Bench:
        with self._db.read() as connection:
            rows = run_steps.every(connection, run_id)
        return Bench(workflow, step, self._find(run_id), rows)

    def try_step(self, bench: Bench, step: Step | None = None) -> StepRecord:
        """Replies that the run got are used again, but a model that really answered is asked anew."""
        example = self.as_example(bench.stored.run.run_id) or Example()
        replies = {key: reply for key, reply in example.replies.items() if key not in bench.really_ran}
        world = self._world(SimulatedAccess(example.web_replies(), self._real))
        return bench.run(world, self.skills, example.model_copy(update={"replies": replies}), step)

    def peek(self, url: str, reads: Reads | None = None) -> Reply:
        """One guarded GET, whatever its status. Raises StepError."""
        return self._real.read(Request("GET", checked_url(url), timeout=PEEK_SECONDS), reads)

    def detail(self, run_id: str) -> RunDetail | None:
        with self._db.read() as connection:
            stored, rows = runs.find(connection, run_id), run_steps.every(connection, run_id)
        if stored is None:
            return None
        titles = {step.id: step.title for step in self._program(stored.workflow_hash).steps.values() if step.title}
        return RunDetail(run=stored.run, steps=[row.record(run_id) for row in rows], titles=titles)

    def run(self, run_id: str) -> Run:
        return self._find(run_id).run

    def list_runs(
        self,
        workflow_id: str | None = None,
        limit: int = 50,
        *,
        statuses: Collection[str] = (),
        before: str | None = None,
    ) -> list[Run]:
        """Real runs, newest first, from after the one that `before` names."""
        last = self.run(before) if before else None
        with self._db.read() as connection:
            return runs.newest(connection, workflow_id, limit, statuses, last)

    def unfinished(self) -> list[str]:
        """Real runs that should be under way, but that nobody is driving or about to."""
        with self._db.read() as connection:
            found = runs.running(connection)
        gone = {owner for owner in {run.owner for run in found} if self.owners.is_gone(owner)}
        return [
            run.run_id
            for run in found
            if run.owner in gone or (run.token and run.owner == self.owners.name and run.run_id not in self.driving)
        ]

    def due(self) -> list[str]:
        """Waiting runs whose time has come."""
        with self._db.read() as connection:
            return runs.due(connection)

    def as_example(self, run_id: str) -> Example | None:
        """A run's inputs and time, with the replies that it got pinned. It expects nothing."""
        with self._db.read() as connection:
            stored, rows = runs.find(connection, run_id), run_steps.every(connection, run_id)
        if stored is None:
            return None
        replies = replies_of(self._program(stored.workflow_hash), rows)
        return Example.model_validate(
            {"inputs": stored.run.inputs, "replies": replies, "approvals": decisions_of(rows), "now": stored.now}
        )

    def earlier_turns(self, run_id: str) -> list[EarlierTurn]:
        """Those of the run's conversation, for an example."""
        with self._db.read() as connection:
            place = conversations.place_of(connection, run_id)
            turns = conversations.answered(connection, *place[:2], limits.CONVERSATION_TURNS) if place else []
        examples = [example for turn in turns if (example := self.as_example(turn.run_id))]
        if len(examples) < len(turns):
            raise BadInput("The runs of this conversation's earlier turns are no longer kept.")
        return [EarlierTurn(**{name: getattr(one, name) for name in EarlierTurn.model_fields}) for one in examples]

    def _lead_up(self, program: Program, example: Example, watch: Watch, *, offline: bool) -> LeadUp:
        def job_for(turn: Example) -> Job:
            world = self._world(SimulatedAccess(turn.web_replies(), None if offline else self._real), offline=offline)
            clock = (turn.now or now()).isoformat(timespec="seconds")
            return Job("earlier", clock, world, Ledger(), Watch(stopped=watch.stopped), self.skills, turn)

        return lead_up(program, example, job_for)

    def _drive(
        self,
        stored: StoredRun,
        program: Program,
        world: World,
        watch: Watch,
        example: Example | None = None,
        past: Past | None = None,
    ) -> None:
        run, me = stored.run, self.owners.me()
        has_begun = stored.token > 0
        self._secrets.redactor()
        if has_begun and stored.owner != me and not self.owners.is_gone(stored.owner):
            raise Taken(run.run_id)
        claim = partial(runs.claim, run_id=run.run_id, token=stored.token, owner=me)
        claims_later = not has_begun and _is_harmless_twice(program)  # with its first rows, which saves a commit
        rows, position, read_at = [], 0, time()
        if not claims_later:
            with self._db.write(only=run.run_id) as connection:
                if not claim(connection):
                    raise Taken(run.run_id)
                read_at = time()
                rows = run_steps.every(connection, run.run_id) if has_begun else []
                position = run_steps.next_position(connection, run.run_id) if rows else 0
                if program.workflow.chat and not past:
                    past = chatting.past_of(connection, run.run_id)

        may_commit, first = partial(self.owners.may_commit, owner=me), claim if claims_later else None
        ledger = StoredLedger(self._db, run.run_id, stored.token + 1, rows, position, watch, may_commit, first)
        job = Job(
            run.run_id,
            stored.now,
            world,
            ledger,
            watch,
            self.skills,
            example,
            stored.steps_left,
            stored.reruns,
            read_at,
            past or Past(),
        )
        runner = Runner(job, program, run.inputs)
        with suppress(Fenced):
            try:
                ending = runner.run()
            except BaseException:  # keep what was done, and let the run be resumed
                with suppress(Fenced, Unavailable):
                    status: RunStatus = "cancelled" if run.is_test else "running"
                    ledger.commit(Ending(status, runner.outputs, steps_left=job.steps_left))
                raise
            ledger.commit(ending, chatting.saving(run.run_id, program.workflow, ending, runner.names["vars"]))

    def _world(self, access: Access, run_id: str = "", *, offline: bool = False) -> World:
        models = ModelAccess(None if offline else self._models, StoredFolder(self._db, run_id) if run_id else Folder())
        return World(access, self._sandbox, models, self.connections, self.knowledge, self._secrets.latest)

    def _inputs_or_fault(self, program: Program, example: Example) -> JsonObject | Fault:
        if program.problems:
            return program.problems[0]
        if program.calls_skills and (needs := self.skills.needs(program.workflow)):
            return Fault(code="unavailable", message=needs[0].reason, step=needs[0].steps[0])
        try:
            return checked(program.workflow, self._secrets.latest()(example.inputs))
        except BadInput as error:
            return Fault(code="bad_input", message=str(error))

    def _find(self, run_id: str) -> StoredRun:
        with self._db.read() as connection:
            stored = runs.find(connection, run_id)
        if stored is None:
            raise NotFound(f"There is no run {run_id}.")
        return stored

    def _find_or_add(
        self, new: StoredRun, workflow: Workflow, with_it: Callable[[Connection, Run], None] | None = None
    ) -> StoredRun:
        with self._db.write(only="" if with_it else "new runs") as connection:
            stored = runs.find(connection, new.run.run_id)
            if stored is None:
                if not (new.run.is_test or new.run.run_id.startswith(notices.PREFIX)):
                    backlog.need_room(connection, self._queue_limit)
                runs.add(connection, new, workflow)
                if with_it:
                    with_it(connection, new.run)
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
    simulates_writes: bool = False,
) -> Run:
    return Run(
        run_id=run_id,
        workflow_id=workflow_id,
        workflow_name=workflow.name,
        version=version,
        is_test=is_test,
        simulates_writes=simulates_writes,
        status="running",
        inputs=inputs,
        started_by=acting.get(),
        started_at=now(),
    )


def _is_harmless_twice(program: Program) -> bool:
    """Whether two processes could begin it at once, and nobody notice: it is quick, and touches nothing outside."""
    return not (program.workflow.chat or any(node.is_slow or KINDS[node.step.kind].slow for node in program.nodes))


def _clock_of(run: Run, example: Example | None = None) -> str:
    """What the run's templates read as `now`."""
    return ((example and example.now) or run.started_at).isoformat(timespec="seconds")
