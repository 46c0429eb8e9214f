"""Builds the services that the server, the worker and the command line share."""

from functools import partial
from threading import Event
from typing import Self

from builder.cluster import cluster_for
from builder.dispatcher import Dispatcher
from builder.engine.engine import Engine
from builder.llm.registry import ModelRegistry
from builder.maintenance.pruning import Pruner
from builder.planner.factory import PlannerFactory
from builder.publishing import Publishing
from builder.resources.connections import Connections
from builder.resources.inventory import Inventory
from builder.resources.knowledge.bases import Knowledge
from builder.resources.knowledge.embeddings import embedder_for
from builder.resources.secrets import Secrets
from builder.sessions.ports import Ports, StoredWorkspace
from builder.sessions.service import Sessions
from builder.settings import Settings
from builder.skills import SkillLibrary
from builder.store.database import Database
from builder.templates import Templates
from builder.workflows import Workflows
from builder.workspace import WorkspaceService


class App:
    def __init__(self, settings: Settings, models_of: "App | None" = None) -> None:
        """With `models_of`, use that application's models, secrets, connections and knowledge."""
        self.settings = settings
        self.draining = Event()  # It is set when the process starts to shut down.
        self.db = Database(settings.data, settings.database_url)
        resources_db = models_of.db if models_of else self.db
        self.secrets = Secrets(resources_db, settings.secret_key)
        self.connections = Connections(resources_db, self.secrets)
        self.models: ModelRegistry = models_of.models if models_of else ModelRegistry(self.db, settings, self.secrets)
        self.knowledge = Knowledge(resources_db, embedder_for(settings, self.models.embed))
        self.engine = Engine(self.db, settings, self.models, self.connections, self.knowledge)
        self.inventory = Inventory(self.db, self.models, self.knowledge, self.connections, self.engine.skills)
        self.cluster = cluster_for(self.db, self.engine.owners, settings.lease_seconds)
        self.dispatcher = Dispatcher(self.db, self.engine, self.cluster, self.draining)
        planner = PlannerFactory(self.db, self.engine, self.models, self.inventory).create
        ports = Ports(self.engine, planner, partial(StoredWorkspace, self.db, self.inventory))
        self.sessions = Sessions(self.db, ports, self.secrets, self.cluster, self.draining)
        self.workflows = Workflows(self.db, self.engine, self.sessions, self.dispatcher, self.secrets)
        self.workspace = WorkspaceService(self.db, self.models, self.connections)
        self.skills = SkillLibrary(self.db, self.engine)
        self.templates = Templates(self.db, self.secrets)
        self.publishing = Publishing(self.db, self.engine, self.dispatcher, self.secrets)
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
        """Resume the turns and runs that an earlier process left unfinished, and start the background threads."""
        if self.db.is_shared:  # With the wrong key, this process would take work that it cannot do.
            self.secrets.check_key()
        self.cluster.start()
        self.sessions.scheduler.recover()
        self.dispatcher.start()
        self.publishing.start()
        self.pruner.start()
