import signal
import subprocess
import sys
from typing import get_args

import pytest

from builder.cli.commands.runs import STATUSES
from contract.runs import RunStatus
from contract.shape import without_defaults
from tests.support.command import sayflow, write_flow
from tests.support.flows import approval, flow, for_each, output, post, step, wait
from tests.support.runs import HANG_UP, eventually, in_turn
from tests.support.web_service import HOST, WebService


@pytest.fixture
def file(tmp_path):
    return lambda *steps: write_flow(tmp_path / "flow.json", without_defaults(flow(*steps)))


def test_every_status_can_be_asked_for():
    assert get_args(RunStatus) == STATUSES


def test_a_short_wait_is_sat_out_and_a_long_one_is_left_waiting(file):
    assert sayflow("run", file(wait("rest", seconds=0.1), output(x=1))).code == 0
    left = sayflow("run", file(wait("rest", seconds=3600), output(x=1)), "--json")
    run_id = left.json["run_id"]
    assert (left.code, left.json["status"]) == (3, "waiting")
    assert "is due at" in sayflow("runs", "resume", run_id).err
    assert [run["run_id"] for run in sayflow("runs", "list", "--status", "waiting", "--json").json["runs"]] == [run_id]
    assert sayflow("runs", "cancel", run_id).code == 0
    assert "cancelled" in sayflow("runs", "list").out


def test_approvals_are_listed_and_decided(file):
    each = for_each("each", [1, 2], approval("check", "{{ each.item }}"), collect="{{ [check.decision, check.value] }}")
    run_id = sayflow("run", file(each, output(x="{{ each.results }}")), "--json").json["run_id"]
    assert f"{run_id} --step 'check[1]'" in sayflow("runs", "inbox").out
    assert sayflow("runs", "approve", run_id, "--step", "check[x]").code == 2
    assert sayflow("runs", "approve", run_id, "--step", "check[1]", "--value", "9").code == 3
    assert sayflow("runs", "reject", run_id, "--json").json["outputs"] == {"x": [["rejected", 1], ["approved", 9]]}
    assert "approved by local" in sayflow("runs", "show", run_id).out


def test_a_held_write_is_resolved(file, monkeypatch):
    monkeypatch.setenv("SAYFLOW_ALLOW_HOSTS", HOST)
    with WebService({"*": in_turn(HANG_UP)}) as service:
        held = sayflow("run", file(post("send", service.url), output(x="{{ send.json }}")), "--json")
        run_id = held.json["run_id"]
        assert (held.code, sayflow("runs", "resume", run_id).code, sayflow("runs", "rerun", run_id).code) == (3, 3, 1)
        done = sayflow("runs", "resolve", run_id, "--as", "done", "--outputs", '{"json": 5}', "--json")
    assert (done.code, done.json["outputs"], len(service.writes)) == (0, {"x": 5}, 1)


def test_a_run_in_another_process_is_cancelled(file):
    endless = step(
        "loop",
        "outer",
        max_rounds=10_000,
        steps=[step("loop", "inner", max_rounds=10_000, steps=[step("template", "text", text="x")])],
    )
    command = [sys.executable, "-m", "builder.cli", "run", file(endless, output(x=1)), "--json"]
    sayflow("runs", "list")  # makes the database
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            (run,) = eventually(lambda: sayflow("runs", "list", "--json").json["runs"])
            assert sayflow("runs", "cancel", run["run_id"], "--json").json["status"] == "cancelled"
            assert '"cancelled"' in process.communicate(timeout=30)[0]
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="It has no such signals.")
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", "cancelled"), ("SIGHUP", "cancelled"), ("SIGKILL", "paused")])
def test_no_server_finishes_the_run_of_a_command_that_was_ended(app, file, monkeypatch, name, status):
    monkeypatch.setenv("SAYFLOW_ALLOW_HOSTS", HOST)
    with WebService({"*": {"json": 1}}) as service:
        path = file(wait("rest", seconds=1), post("pay", service.url), output(x=1))
        with subprocess.Popen([sys.executable, "-m", "builder.cli", "run", path], stderr=subprocess.DEVNULL) as process:
            (run,) = eventually(lambda: app.engine.list_runs(statuses=["waiting"]))
            process.send_signal(getattr(signal, name))
        app.recover()
        eventually(lambda: app.engine.run(run.run_id).status == status)
        assert service.writes == []
        assert (f"runs resume|cancel {run.run_id}" in sayflow("runs", "inbox").out) == (status == "paused")
        assert sayflow("runs", "resume" if status == "paused" else "rerun", run.run_id).code == 0
        assert len(service.writes) == 1


def test_a_server_wakes_a_run_that_the_command_left_waiting(app, file):
    run_id = sayflow("run", file(wait("rest", seconds=0.2), output(x=1)), "--wait", 0, "--json").json["run_id"]
    app.recover()
    eventually(lambda: app.engine.run(run_id).status == "succeeded")


@pytest.mark.parametrize("command", [["resume"], ["resolve", "--as", "done"], ["cancel"]])
def test_a_refusal_has_the_keys_of_a_run(command):
    refused = sayflow("runs", *command, "nowhere", "--json")
    assert (refused.code, set(refused.json)) == (1, {"run_id", "status", "outputs", "error"})
