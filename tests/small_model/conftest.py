"""Each module here sets `pytestmark = pytest.mark.small_model`, and runs only with `make test-small-model`."""

import pytest

from tests.support.small_model import small_model  # noqa: F401


@pytest.fixture(autouse=True)
def patience(own_environment, monkeypatch):
    """A CPU takes minutes over a long prompt."""
    monkeypatch.setenv("SAYFLOW_MODEL_TIMEOUT", "900")
