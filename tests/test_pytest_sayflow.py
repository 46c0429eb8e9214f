"""The plugin, in a user's project: one with a handlers.py of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from builder.files.workflows import write_workflow
from contract.workflow.definition import Workflow
from tests.support.chat import BIG_EXAMPLE, big_orders, fetching
from tests.support.command import sayflow, write_flow
from tests.support.model_server import ModelServer
from tests.support.thinking import asking
from tests.support.web_service import WebService

KEPT = Path(__file__).with_name("recordings")
OWN_TEST = """
import sys

import handlers


def test_own():
    assert handlers.MINE
    assert not {"builder", "contract"} & set(sys.modules)
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "handlers.py").write_text("MINE = True\n")
    (folder / "test_own.py").write_text(OWN_TEST)
    (folder / "compose.yaml").write_text("services:\n  sayflow: 1\n")
    (folder / "package.json").write_text('{"dependencies": {"sayflow": 1}}')
    (folder / "broken.yml").write_bytes(b"\xff\x00[")
    return folder


def run(project, *arguments, **environment):
    """Each test's outcome and message, by its name."""
    report = project.with_name("report.xml")
    environment = {**os.environ, "PYTHONPATH": str(project), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **environment}
    del environment["SAYFLOW_DATA"]
    command = [sys.executable, "-m", "pytest", "-p", "pytest_sayflow", f"--junitxml={report}", *arguments]
    subprocess.run(command, cwd=project, env=environment, capture_output=True, timeout=120, check=False)
    return {
        f"{case.get('classname').partition('.')[0]}: {case.get('name')}": (
            (case[0].tag, case[0].text) if len(case) else ("passed", "")
        )
        for case in ElementTree.parse(report).iter("testcase")
    }


def test_our_own_recordings_are_collected(request):
    assert request.config.pluginmanager.has_plugin("pytest_sayflow")


def test_a_project_without_sayflow_files_is_left_alone(project):
    assert run(project, "--sayflow-command=absent") == {"test_own: test_own": ("passed", "")}


def test_a_missing_command_is_said_plainly(project):
    write_flow(project / "flow.json", big_orders())
    shutil.copy(KEPT / "must-fail.yaml", project)
    found = run(project, "--sayflow-command=absent")
    assert found["test_own: test_own"][0] == "passed"
    assert "The command absent was not found" in found["flow: examples"][1] == found["must-fail: replay"][1]


@pytest.mark.skipif(os.name == "nt", reason="The command is wrapped in a shell script.")
def test_each_recording_and_example_is_an_item_and_they_share_three_processes(project):
    (project / "pytest_sayflow.py").write_bytes(sayflow("pytest-plugin").out.encode())
    counting = project / "counting"
    counting.write_text(f'#!/bin/sh\necho "$1" >> calls\nexec "{Path(sys.executable).with_name("sayflow")}" "$@"\n')
    counting.chmod(0o755)
    for name in ("must-fail.yaml", "simulated-write.yaml"):
        shutil.copy(KEPT / name, project)
    (project / "cut.yaml").write_bytes((KEPT / "must-fail.yaml").read_bytes()[:2000])
    examples = [
        {**BIG_EXAMPLE, "name": "right"},
        {**BIG_EXAMPLE, "name": "later", "skip": True},
        {**BIG_EXAMPLE, "name": "wrong", "expect": {"big": []}},
        {"inputs": {"orders": []}},
    ]
    write_workflow(Workflow.model_validate(big_orders(examples=examples)), project / "orders.yaml")
    write_flow(project / "invalid.json", {"steps": [{"id": "a", "kind": "tabel"}]})
    write_flow(project / "bare.json", big_orders(examples=[]))

    with WebService({"*": {"json": {}}}) as service, ModelServer(then="Real") as model:
        pinned = {"name": "pinned", "replies": {f"GET {service.url}/a": {"status": 201}}, "expect": {"status": 201}}
        write_flow(project / "web.json", fetching(f"{service.url}/a", examples=[pinned, {"expect": {"status": 200}}]))
        expect = {"got": {"$present": True}}
        thinking = asking(examples=[{"name": "pinned", "replies": {"ask": "Pinned"}, "expect": expect}, {}])
        write_workflow(thinking, project / "model.yaml")
        found = run(
            project, "--sayflow-command=./counting", SAYFLOW_ALLOW_HOSTS="127.0.0.1", **model.environment("openai")
        )
        assert (service.requests, model.requests) == ([], [])

    assert {name: outcome for name, (outcome, _) in found.items()} == {
        "test_own: test_own": "passed",
        "simulated-write: replay": "passed",
        "must-fail: replay": "failure",
        "cut: replay": "failure",
        "orders: right": "passed",
        "orders: later": "skipped",
        "orders: wrong": "failure",
        "orders: Example 4": "skipped",
        "invalid: examples": "failure",
        "bare: examples": "skipped",
        "web: pinned": "passed",
        "web: Example 2": "failure",
        "model: pinned": "passed",
        "model: Example 2": "failure",
    }
    assert found["must-fail: replay"][1].startswith("must-fail.yaml: turn 3, in test_and_repair.")
    assert "cut off" in found["cut: replay"][1]
    assert "expected: []" in found["orders: wrong"][1]
    assert "no kind 'tabel'" in found["invalid: examples"][1]
    assert "Pin a reply" in found["web: Example 2"][1]
    assert sorted((project / "calls").read_text().split()) == ["replay", "test", "test"]
