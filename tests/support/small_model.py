"""Real llama.cpp, for the tests in tests/small_model: `app.models.save("small", small_model.form())`."""

from dataclasses import dataclass

import pytest

from benchmarks.small_model.server import serving
from contract.models import ModelForm


@dataclass(frozen=True)
class SmallModel:
    url: str

    def form(self, protocol="openai"):
        return ModelForm(protocol=protocol, base_url=self.url + ("/v1" if protocol == "openai" else ""), model="smol")


@pytest.fixture(scope="session")
def small_model():
    with serving() as url:
        yield SmallModel(url)
