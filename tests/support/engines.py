"""Builds an engine without the rest of the application."""

from contextlib import closing, contextmanager

from builder.engine.engine import Engine
from builder.llm.registry import ModelRegistry
from builder.resources.connections import Connections
from builder.resources.knowledge.bases import Knowledge
from builder.resources.secrets import Secrets


@contextmanager
def open_engine(db, settings, resolver=lambda host: []):
    """No host name resolves unless the test gives a resolver."""
    with closing(Secrets(db, settings.secret_key)) as secrets:
        models, connections = ModelRegistry(db, settings, secrets), Connections(db, secrets)
        with closing(Engine(db, settings, models, connections, Knowledge(db), resolver)) as engine:
            yield engine
