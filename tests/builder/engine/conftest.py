import pytest

from builder.engine.engine import Engine
from builder.settings import Settings
from tests.support.web_service import HOST, WebService


@pytest.fixture
def make_engine(db):
    """Engines on one database. A name resolves only if a test says so, and only to this machine."""
    made = []

    def make(allow_hosts=HOST, resolver=lambda host: []):
        made.append(Engine(db, Settings(allow_hosts=allow_hosts), resolver))
        return made[-1]

    yield make
    for engine in made:
        engine.close()


@pytest.fixture
def engine(make_engine):
    return make_engine()


@pytest.fixture
def run(engine):
    def to_its_rest(workflow, /, **inputs):
        """The driver does not read the run back, so every test also holds what it gives to what it stored."""
        rested = engine.execute(engine.start(workflow, inputs).run_id)
        assert rested.model_dump_json() == engine.run(rested.run_id).model_dump_json()
        return rested

    return to_its_rest


@pytest.fixture
def service():
    with WebService() as running:
        yield running
