import threading

import pytest

from builder.progress import ProgressMonitor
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
        monitor = ProgressMonitor()
        threading.Thread(target=lambda: event.wait(30) and monitor.stopped.set(), daemon=True).start()
        return monitor

    return watch_for
