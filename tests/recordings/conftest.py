import pytest


def pytest_itemcollected(item):
    if item.path.name == "must-fail.yaml":
        item.add_marker(pytest.mark.xfail(strict=True, reason="One of its answers was changed on purpose."))
