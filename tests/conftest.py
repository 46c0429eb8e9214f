import os
from contextlib import closing

import pytest
from argon2 import PasswordHasher, profiles
from hypothesis import HealthCheck, settings

from builder.engine.execution import attempts
from builder.resources import accounts
from builder.store.database import Database
from tests.support import postgres, shortcuts
from tests.support.server import TOKEN

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
shortcuts.keep_bytecode()
shortcuts.put_off_url_builders()


def pytest_addoption(parser):
    parser.addoption("--on-postgres", action="store_true", help="only the tests that say something about PostgreSQL")


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        if item.get_closest_marker("postgres"):
            return bool(postgres.SERVER)
        if not config.getoption("--on-postgres"):
            return True
        if item.get_closest_marker("sqlite") or not item.nodeid.startswith(postgres.ON_BOTH):
            return False
        return bool({"app", "db"} & set(item.fixturenames))

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


def pytest_collection_finish():
    shortcuts.spare_the_collector()


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    with closing(Database(tmp_path_factory.mktemp("migrated"))) as database:
        return database.path


@pytest.fixture(autouse=True)
def quick_sqlite(request, monkeypatch, migrated_file):
    """A test marked `sqlite` is about the file itself, and takes no shortcut."""
    if not request.node.get_closest_marker("sqlite"):
        shortcuts.quicken_sqlite(monkeypatch, migrated_file)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(attempts, "WHEN_BUSY", attempts.WHEN_BUSY.model_copy(update={"delay": 0}))


@pytest.fixture
def cheap_hashing(monkeypatch):
    monkeypatch.setattr(accounts, "_hasher", lambda: PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture(scope="session")
def databases(tmp_path_factory):
    with postgres.Databases(tmp_path_factory.mktemp("template")) as made:
        yield made


@pytest.fixture
def database_url(request):
    """That of a PostgreSQL database of the test's own, or none for SQLite. A test marked `sqlite` always has none."""
    if not postgres.SERVER or request.node.get_closest_marker("sqlite"):
        yield ""
    else:
        with request.getfixturevalue("databases").migrated() as url:
            yield url


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch, database_url):
    """No test sees the developer's settings, keys or data."""
    for name in list(os.environ):
        if name.startswith(("SAYFLOW_", "OPENAI_", "ANTHROPIC_", "GEMINI_", "DEEPSEEK_", "OPENROUTER_", "OLLAMA_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SAYFLOW_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SAYFLOW_TOKEN", TOKEN)
    if database_url:
        monkeypatch.setenv("SAYFLOW_DATABASE_URL", database_url)
        monkeypatch.setenv("SAYFLOW_SECRET_KEY", postgres.SECRET_KEY)
    monkeypatch.setenv("SAYFLOW_EMBEDDINGS", "off")  # or having fastembed installed would download a model


@pytest.fixture
def db(tmp_path, database_url):
    database = Database(tmp_path / "data", database_url)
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
