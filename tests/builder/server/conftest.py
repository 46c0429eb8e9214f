from contextlib import ExitStack

import pytest

from builder.app import App
from builder.server import sockets
from builder.server.listen import listening
from builder.settings import Settings
from contract import limits
from contract.access import ROLES
from tests.support.server import Conversation, account, client


@pytest.fixture
def app():
    with App(Settings(allow_hosts="127.0.0.1")) as app:
        yield app


@pytest.fixture
def address(app):
    with listening(app) as address:
        yield address


@pytest.fixture
def http(address):
    with client(address) as opened:
        yield opened


@pytest.fixture
def talk(http):
    return Conversation(http)


@pytest.fixture
def doubler():
    return {
        "name": "doublé",
        "inputs": {"n": {"type": "number"}},
        "steps": [{"id": "out", "kind": "output", "values": {"twice": "{{ inputs.n * 2 }}"}}],
        "examples": [{"inputs": {"n": 2}, "expect": {"twice": 4}}],
    }


@pytest.fixture
def team(app, address, cheap_hashing):
    """A client for each role, signed in under the role's name."""
    with ExitStack() as stack:
        yield {role: stack.enter_context(client(address, account(app, role, role))) for role in reversed(ROLES)}


@pytest.fixture
def small_requests(monkeypatch):
    """It must come before the server is made."""
    monkeypatch.setattr(limits, "REQUEST_BYTES", limits.MB)
    monkeypatch.setitem(sockets.OPTIONS, "max_message_size", limits.MB)
