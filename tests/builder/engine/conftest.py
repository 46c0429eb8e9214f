from contextlib import ExitStack

import pytest

from builder.settings import Settings
from tests.support.engines import open_engine
from tests.support.web_service import HOST, WebService


@pytest.fixture
def make_engine(db):
    """Engines on one database. A name resolves only if a test says so, and only to this machine."""
    with ExitStack() as stack:

        def make(allow_hosts=HOST, resolver=lambda host: []):
            return stack.enter_context(open_engine(db, Settings(allow_hosts=allow_hosts), resolver))

        yield make


@pytest.fixture
def engine(make_engine):
    return make_engine()


@pytest.fixture
def run(engine):
    def execute(workflow, /, **inputs):
        """The engine does not read the run back, so every test also compares what it returns with what it stored."""
        result = engine.execute(engine.start(workflow, inputs).run_id)
        assert result.model_dump_json() == engine.run(result.run_id).model_dump_json()
        return result

    return execute


@pytest.fixture
def service():
    with WebService() as running:
        yield running
