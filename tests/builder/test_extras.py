import shlex
import sys
import tomllib

import pytest

from builder import extras
from contract.errors import Unavailable
from tests.support.flows import flow, output


@pytest.fixture
def lacking(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: module == "pip")


def test_every_extra_for_users_is_listed():
    declared = tomllib.loads((extras.SOURCE / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert {extra.name for extra in extras.EXTRAS} == declared.keys() - {"dev", "small-model"}


def test_the_command_names_this_python_and_the_folder(lacking):
    with pytest.raises(Unavailable, match="the extra `ocr`, which is not installed") as refusal:
        extras.OCR.require()
    command = shlex.split(str(refusal.value).partition("Run: ")[2])
    assert command == [sys.executable, "-m", "pip", "install", "--editable", f"{extras.SOURCE}[ocr]"]


def test_an_installed_copy_needs_no_folder(lacking, monkeypatch, tmp_path):
    monkeypatch.setattr(extras, "SOURCE", tmp_path)
    assert shlex.split(extras.MCP.command())[-2:] == ["install", "sayflow[mcp]"]


@pytest.mark.parametrize(("about", "needs"), [("A scanned letter", [("ocr", ["read"], True)]), ("A letter", [])])
def test_a_workflow_that_speaks_of_scans_is_offered_ocr(app, lacking, about, needs):
    read = {"id": "read", "kind": "document_text", "file": "{{ inputs.letter }}"}
    workflow = flow(read, output(text="{{ read.text }}"), inputs={"letter": {"type": "file", "description": about}})
    assert [(need.name, need.steps, need.optional) for need in app.inventory.needs(workflow)] == needs


def test_an_mcp_step_needs_its_extra(app, lacking):
    workflow = flow({"id": "call", "kind": "mcp", "connection": "tools", "tool": "add"}, output(done=True))
    (need,) = (need for need in app.inventory.needs(workflow) if need.kind == "extra")
    assert (need.name, need.optional, extras.MCP.command() in need.reason) == ("mcp", False, True)
