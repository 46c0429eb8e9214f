import threading

import pytest

from builder.watch import Watch
from tests.support.model_server import PROTOCOLS, ModelServer


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture(params=PROTOCOLS)
def protocol(request):
    return request.param


@pytest.fixture
def stop_when():
    """A watch that is stopped from another thread once the event is set."""

    def watch_for(event):
        watch = Watch()
        threading.Thread(target=lambda: event.wait(30) and watch.stopped.set(), daemon=True).start()
        return watch

    return watch_for
