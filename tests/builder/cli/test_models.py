import subprocess
import sys
from pathlib import Path

import pytest

from builder.llm.interface import Usage
from builder.llm.scripted import says
from tests.support.command import sayflow
from tests.support.model_server import ModelServer

VALUE = "marker-5f2c9e71"


@pytest.mark.parametrize("piped", [f"{VALUE}\n".encode(), f"{VALUE}\r\n".encode("utf-16")], ids=["unix", "powershell"])
def test_a_secret_is_piped_in_listed_and_removed(app, piped):
    command = [Path(sys.executable).with_name("sayflow"), "secrets", "set", "crm"]
    assert subprocess.check_output(command, input=piped).strip() == b"Saved crm."
    assert app.secrets.get("crm") == VALUE
    assert sayflow("secrets", "list").out == "crm\n"
    assert sayflow("secrets", "remove", "crm").code == 0
    assert sayflow("secrets", "list", "--json").json == {"secrets": []}
    assert sayflow("secrets", "remove", "crm", "--json").json["error"] == "There is no secret named crm."


def test_with_no_model_it_says_so():
    said = sayflow("models").out
    assert "plans offline" in said and "set SAYFLOW_MODEL" in said
    assert sayflow("models", "--json").json["in_use"] is None
    assert sayflow("models", "test").code == 1


@pytest.mark.parametrize(("read", "code", "outcome"), [(7900, 0, "ready"), (2048, 1, "small_context")])
def test_the_model_in_use_is_shown_and_tested(monkeypatch, read, code, outcome):
    with ModelServer(then=says("OK", usage=Usage(read))) as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        assert f"Using tiny at {server.url}/v1, set by SAYFLOW_MODEL." in sayflow("models", "show").out
        done = sayflow("models", "test", "--json")
    assert (done.code, done.json["outcome"], "error" in done.json) == (code, outcome, bool(code))
