from contextlib import nullcontext

import pytest


@pytest.fixture
def empty_url(request, database_url):
    with request.getfixturevalue("databases").empty() if database_url else nullcontext("") as url:
        yield url
