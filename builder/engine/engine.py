"""The engine's front: it stores new runs, and puts together the parts that drive, test and read them."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from sqlalchemy import Connection

from builder.cluster import registry_for
from builder.engine.connectors.address_guard import AddressGuard, Resolver, system_resolver
from builder.engine.connectors.gateway import LiveGateway, ReadCache
from builder.engine.connectors.http_messages import HttpRequest, validate_url
from builder.engine.errors import StepError
from builder.engine.inputs import validate_inputs
from builder.engine.runs.controls import RunControls
from builder.engine.runs.executor import RunExecutor
from builder.engine.runs.idle import IdleRunPoller
from builder.engine.runs.repository import RunRepository, new_run
from builder.engine.runs.services import ServicesFactory
from builder.engine.sandbox import Sandbox
from builder.engine.skills import SkillLoader
from builder.engine.testing.tester import Tester
from builder.files.notes import collect_notes
from builder.llm.registry import ModelRegistry
from builder.progress import working_for
from builder.resources.connections import Connections
from builder.resources.knowledge import Knowledge
from builder.resources.secrets import Secrets
from builder.settings import Settings
from builder.store.database import Database
from builder.store.runs import StoredRun
from builder.store.schema import new_id
from contract.errors import BadInput, NotFound
from contract.runs import Run, Trigger
from contract.shape import JsonObject
from contract.workflow.control_steps import SkillStep
from contract.workflow.examples import Reply
from contract.workflow.model import Workflow

PEEK_SECONDS = 10


class Engine:
    """Threads may share one."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        resolver: Resolver = system_resolver,
        models: ModelRegistry | None = None,
        connections: Connections | None = None,
        knowledge: Knowledge | None = None,
    ) -> None:
        self.connections = connections or Connections(db, Secrets(db, settings.secret_key))
        self._secrets, self._owns_secrets = self.connections.secrets, connections is None
        self.knowledge = knowledge or Knowledge(db)
        self.skills = SkillLoader(db, self._secrets)
        self.owners = registry_for(db, settings.lease_seconds)
        self.idle = IdleRunPoller(db)
        self.controls = RunControls(db, self.owners, self._step_title)
        real = LiveGateway(AddressGuard(settings.allowed_hosts, resolver), self.connections)
        self._worlds = ServicesFactory(db, real, Sandbox(), models, self.knowledge, self._secrets)

        self._repository = records = RunRepository(db, settings.queue_limit, self._secrets)
        self.run, self.detail, self.list_runs = records.run, records.detail, records.list_runs
        self.totals = records.totals
        self.workflow_of, self.agents_files, self.has_run = records.workflow_of, records.agents_files, records.has_run

        driver = RunExecutor(db, records, self.owners, self._worlds, self.skills)
        self.execute, self.follow = driver.execute, driver.follow
        self.unfinished, self.due = driver.unfinished, driver.due
        self.active, self.live_steps = driver.active, driver.live_steps
        self.crashes = driver.recovery.crashes

        self.tester = tester = Tester(db, records, driver, self._worlds, self.skills)
        self.test = tester.test

    def close(self) -> None:
        self.active.close()
        self.idle.close()
        self._worlds.sandbox.close()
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
        workflow_hash: str = "",
        steps: int | None = None,
        simulate_writes: bool = False,
        run_id: str | None = None,
        trigger: Trigger | None = None,
        rerun_of: str | None = None,
        notes: Sequence[str] = (),
        with_it: Callable[[Connection, Run], None] | None = None,
    ) -> StoredRun:
        """Store a run for `execute` to drive, which pauses after `steps`. Raises BadInput if it could not run.

        If there is a run with that `run_id` already, it is given instead. Raises QueueFull, and stores nothing.
        A `workflow_hash` spares working it out again.
        """
        program = self._repository.programs.of(workflow, workflow_hash)
        workflow = program.workflow
        causes = [fault.describe() for fault in program.problems]
        if program.calls_skills:
            causes += [need.reason for need in self.skills.needs(workflow)]
        if causes:
            raise BadInput("The workflow cannot run. " + " ".join(causes[:5]))
        with collect_notes() as read, working_for(workflow_id or workflow.name):
            inputs = validate_inputs(workflow, inputs)
        new = new_run(
            run_id or new_id("run"),
            program,
            inputs,
            workflow_id=workflow_id,
            version=version,
            simulates_writes=simulate_writes,
            notes=[*notes, *read],
            trigger=trigger,
            rerun_of=rerun_of,
        )
        new = new._replace(owner=self.owners.register(), steps_left=steps)
        return self._repository.find_or_add(new, workflow, with_it, may_exist=bool(run_id))

    def without_keys(self, workflow: Workflow) -> Workflow:
        """As it would run."""
        return self._repository.programs.of(workflow).workflow

    def fetch(self, url: str, reads: ReadCache | None = None) -> Reply:
        """One guarded GET, whatever its status. Raises StepError."""
        return self._worlds.real.read(HttpRequest("GET", validate_url(url), timeout=PEEK_SECONDS), reads)

    def _step_title(self, run_id: str, step_id: str) -> str:
        """For a step inside a skill, the titles on the way to it. Empty if there is none."""
        titles = []
        with suppress(KeyError, NotFound, StepError):  # as for an agent's tool call, which is no step of the graph
            program = self._repository.program(self._repository.find(run_id, whole=False).workflow_hash)
            *callers, last = step_id.split("/")
            for name in callers:
                titles.append((step := program.steps[name]).title)
                if not isinstance(step, SkillStep):
                    return step.title
                program = self.skills.program(step.skills()[0])
            titles.append(program.steps[last].title)
        return " \u203a ".join(filter(None, titles))
