import freezegun.api
import pytest
from dify_client import Client

from builder.server.listen import listening
from tests.support.publishing import multiplier, publish
from tests.support.server import client


@pytest.fixture
def address(app):
    with listening(app) as address:
        yield address


@pytest.fixture
def owner(address):
    with client(address) as opened:
        yield opened


@pytest.fixture
def stranger(address):
    with client(address, token=None) as opened:
        yield opened


@pytest.fixture
def workflow_id(app):
    return publish(app, multiplier())


@pytest.fixture
def path(workflow_id):
    return f"/api/workflows/{workflow_id}"


@pytest.fixture
def key(app, workflow_id):
    return app.publishing.keys.create(workflow_id)


@pytest.fixture
def caller(address, key):
    with client(f"{address}/v1", key) as opened:
        yield opened


@pytest.fixture
def dify(address, key, monkeypatch):
    """The package's one connection pool would outlive the server, and use the machine's proxy."""
    with client(address, token=None) as pool:
        monkeypatch.setattr("dify_client._clientx._httpx_client", pool)
        yield Client(api_key=key, api_base=f"{address}/v1")


@pytest.fixture(autouse=True)
def frozen_times_keep_their_fold(monkeypatch):
    """freezegun forgets which pass of a repeated hour a time is in, and a search for the next one would never end."""
    convert = freezegun.api.datetime_to_fakedatetime
    monkeypatch.setattr(freezegun.api, "datetime_to_fakedatetime", lambda time: convert(time).replace(fold=time.fold))
