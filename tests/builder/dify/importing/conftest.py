import pytest

from tests.support.web_service import WebService


@pytest.fixture
def service():
    with WebService({"*": {"text": "fine"}, "GET /gone": {"status": 404, "text": "gone"}}) as running:
        yield running
