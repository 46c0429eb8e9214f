import os

import pytest
from hypothesis import HealthCheck, settings

from builder.store.database import Database
from tests.support.server import TOKEN

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    """No test sees the developer's settings, keys or data."""
    for name in list(os.environ):
        if name.startswith(("SAYFLOW_", "OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SAYFLOW_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SAYFLOW_TOKEN", TOKEN)
    monkeypatch.setenv("SAYFLOW_EMBEDDINGS", "off")  # or having fastembed installed would download a model


@pytest.fixture
def db(tmp_path):
    database = Database(tmp_path / "data")
    yield database
    database.close()


@pytest.fixture
def app(tmp_path):
    from builder.app import App
    from builder.settings import Settings

    with App(Settings(data=tmp_path / "data", allow_hosts="127.0.0.1")) as opened:
        yield opened


@pytest.fixture
def chat(app):
    from tests.support.chat import Chat

    return Chat(app)
