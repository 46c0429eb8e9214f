"""Sayflow, put together: what the server and the command line both stand on."""

from functools import partial
from threading import Event
from typing import Self

from builder.cluster import cluster_for
from builder.dispatcher import Dispatcher
from builder.engine.engine import Engine
from builder.llm.model import Model
from builder.llm.registry import ModelRegistry
from builder.maintenance.pruning import Pruner
from builder.progress import ProgressMonitor
from builder.publishing import Publishing
from builder.publishing.rates import Rates
from builder.resources.connections import Connections
from builder.resources.inventory import Inventory
from builder.resources.knowledge import Knowledge
from builder.resources.knowledge.meaning import embedder_for
from builder.resources.recommendations import by_relevance
from builder.resources.secrets import Secrets
from builder.sessions.service import Sessions
from builder.sessions.world import StoredWorkspace
from builder.settings import Settings
from builder.skills import SkillLibrary
from builder.store import audit_log, history, preferences, skills, workflows
from builder.store.database import Database
from builder.templates import Templates
from builder.workflows import Workflows
from contract.api import WorkflowSummary, WorkspaceInfo
from contract.connections import ConnectionInfo
from contract.editing import History
from contract.env import Planner
from contract.errors import NotFound
from contract.runs import Run
from contract.shape import JsonObject
from contract.workflow.model import Workflow
from contract.workflow.problems import Need
from contract.workspace import Draft, Policy, Skill, Stocked, Version


class App:
    def __init__(self, settings: Settings, models_of: "App | None" = None) -> None:
        """With `models_of`, that application's models, secrets and knowledge are used, and are not copied."""
        self.settings = settings
        self.draining = Event()  # set once the process has been told to stop
        self.db = Database(settings.data, settings.database_url)
        self.secrets = Secrets(models_of.db if models_of else self.db, settings.secret_key)
        self.connections = Connections(models_of.db if models_of else self.db, self.secrets)
        self.models: ModelRegistry = models_of.models if models_of else ModelRegistry(self.db, settings, self.secrets)
        self.knowledge = Knowledge(models_of.db if models_of else self.db, embedder_for(settings, self.models.embed))
        self.engine = Engine(
            self.db, settings, models=self.models, connections=self.connections, knowledge=self.knowledge
        )
        self.inventory = Inventory(self.db, self.models, self.knowledge, self.connections, self.engine.skills)
        self.cluster = cluster_for(self.db, self.engine.owners, settings.lease_seconds)
        self.dispatcher = Dispatcher(self.db, self.engine, self.cluster, self.draining)
        workspace = partial(StoredWorkspace, self.db, self.inventory)
        self.sessions = Sessions(
            self.db, self.engine, self._planner, workspace, self.secrets, self.cluster, self.draining
        )
        self.workflows = Workflows(self.db, self.engine, self.sessions)
        self.skills = SkillLibrary(self.db, self.engine)
        self.templates = Templates(self.db, self.secrets)
        self.publishing = Publishing(
            self.db, self.engine, self.dispatcher, self.secrets, Rates(self.db, settings.calls_a_minute)
        )
        self.pruner = Pruner(self.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self.sessions.scheduler.close()
        self.pruner.close()
        self.publishing.close()
        self.dispatcher.close()
        self.cluster.close()
        self.engine.close()
        self.secrets.close()
        self.db.close()

    def recover(self) -> None:
        """Pick up the turns and runs that an earlier process left unfinished, and from now on wake due runs."""
        if self.db.is_shared:  # or this machine would take work that it can not do
            self.secrets.check_key()
        self.cluster.start()
        self.sessions.scheduler.recover()
        self.dispatcher.start()
        self.publishing.start()
        self.pruner.start()

    def info(self) -> WorkspaceInfo:
        from builder.planner.starters import STARTERS

        model = self.models.planning()
        with self.db.read() as connection:
            return WorkspaceInfo(
                planner=model.label if model else "offline",
                policy=preferences.get(connection, Policy),
                starters=STARTERS,
            )

    def set_policy(self, policy: Policy) -> None:
        with self.db.write() as connection:
            before = dict(preferences.get(connection, Policy))
            preferences.put(connection, policy)
            for name, value in policy:
                if value != before[name]:
                    change = f"Changed from {before[name]} to {value}"
                    audit_log.record(connection, "policy", name, change)

    def needs(self, workflow: Workflow) -> list[Need]:
        return self.inventory.needs(workflow)

    def test_connection(self, name: str) -> ConnectionInfo:
        from builder.engine.connectors.health_check import check_connection

        return check_connection(self.connections, name)

    def list_workflows(self) -> list[WorkflowSummary]:
        return self.workflows.listing()

    def published_as(self, name: str) -> str | None:
        with self.db.read() as connection:
            return workflows.published_as(connection, name)

    def draft(self, workflow_id: str) -> Draft:
        with self.db.read() as connection:
            return workflows.draft(connection, workflow_id)

    def history(self, workflow_id: str, before: int | None = None) -> History:
        with self.db.read() as connection:
            return history.page(connection, workflow_id, before)

    def titled_draft(self, workflow_id: str) -> Workflow:
        """As it is exported."""
        with self.db.read() as connection:
            return workflows.titled(connection, workflow_id, workflows.draft(connection, workflow_id).workflow)

    def versions(self, workflow_id: str) -> list[Version]:
        with self.db.read() as connection:
            return workflows.list_versions(connection, workflow_id)

    def run_published(
        self,
        workflow_id: str,
        inputs: JsonObject,
        version: int | None = None,
        wait: bool = False,
        steps: int | None = None,
    ) -> Run:
        with self.db.read() as connection:
            found = workflows.version(connection, workflow_id, version)
        if found is None:
            raise NotFound("It has not been published." if version is None else f"There is no version {version}.")
        published, workflow = found
        run = self.engine.start(
            workflow, inputs, workflow_id=workflow_id, version=published.number, steps=steps, trigger="person"
        )
        return self.dispatcher.dispatch(run, wait)

    def run_draft(
        self, workflow_id: str, inputs: JsonObject, *, wait: bool, steps: int | None, real_writes: bool
    ) -> Run:
        workflow = self.draft(workflow_id).workflow
        run = self.engine.start(
            workflow, inputs, workflow_id=workflow_id, steps=steps, simulate_writes=not real_writes, trigger="person"
        )
        return self.dispatcher.dispatch(run, wait)

    def _planner(self, monitor: ProgressMonitor) -> Planner:
        from builder.planner.skills.planner import SkillPlanner

        model = self.models.planning()
        return SkillPlanner(self._writing_planner(model, monitor), self.db, self.engine, has_model=model is not None)

    def _writing_planner(self, model: Model | None, monitor: ProgressMonitor) -> Planner:
        if model:
            from builder.planner.model.planner import ModelPlanner

            return ModelPlanner(model, self.engine, self._skills_for, self._stock_for, monitor)
        from builder.planner.offline.planner import OfflinePlanner

        return OfflinePlanner(self.engine, monitor)

    def _stock_for(self, words: str) -> list[Stocked]:
        return by_relevance([*self.inventory.stock("knowledge"), *self.inventory.stock("connection")], words)

    def _skills_for(self, words: str) -> list[Skill]:
        with self.db.read() as connection:
            return skills.related(connection, words)
