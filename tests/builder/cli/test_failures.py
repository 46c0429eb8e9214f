"""A command that fails keeps its JSON's keys, and loses nothing."""

import os
import subprocess
import sys

import pytest

from tests.support.chat import BIG_EXAMPLE, BIG_GOAL, Chat, big_orders, retitle
from tests.support.command import sayflow, write_flow, write_json


@pytest.fixture
def build(tmp_path):
    return ["build", BIG_GOAL, "--examples", write_json(tmp_path / "examples.json", [BIG_EXAMPLE]), "--json"]


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("fix", {"status", "verdict", "needs", "message", "session_id"}),
        ("run", {"run_id", "status", "outputs"}),
        ("test", {"verdict", "results"}),
        ("check", {"ok", "problems", "needs"}),
        ("publish", {"workflow_id", "version", "api_key"}),
    ],
)
def test_a_failure_has_the_keys_of_a_success(command, keys):
    done = sayflow(command, "missing.yml", "--json")
    assert (done.code, done.json.keys() >= keys | {"error"}) == (1, True)


def test_a_goal_that_is_not_utf8_is_refused():
    assert "UTF-8" in sayflow("build", "Total the caf\udce9 bills", "--json").json["error"]


def test_a_read_only_folder_is_found_before_any_work(app, build, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # permissions do not bind root
    done = sayflow(*build, "--yes", "--out", tmp_path / "flow.yml")
    assert (done.code, "read-only" in done.json["error"], app.workflows.listing()) == (2, True, [])


def test_a_file_that_cannot_be_written_names_the_session_that_has_the_work(app, build, tmp_path):
    (tmp_path / "flow.yml").symlink_to(tmp_path / "gone" / "flow.yml")
    done = sayflow(*build, "--yes", "--out", tmp_path / "flow.yml")
    assert (done.code, done.json["status"]) == (1, "failed")
    assert Chat(app, session_id=done.json["session_id"]).state == "review"


def test_with_json_a_person_still_sees_the_plan_that_they_approve(build):
    assert "Plan 1" in sayflow(*build, typed="n\n").err


def test_a_closed_standard_input_is_no_terminal(build):
    command = [sys.executable, "-m", "builder.cli", *build]
    assert subprocess.run(command, capture_output=True, preexec_fn=lambda: os.close(0), check=False).returncode == 3


def test_a_refused_publish_leaves_the_draft_from_the_page(app, tmp_path):
    chat = Chat(app).open(big_orders()).act("run_test").act("publish_workflow").edit(retitle("keep_big", "Mine"))
    mine = chat.draft.workflow
    assert sayflow("publish", write_flow(tmp_path / "broken.yml", big_orders("amuont"))).code == 1
    assert chat.draft.workflow == mine
