"""What a page of runs stands on."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from builder.app import App
from contract.shape import without_defaults
from tests.support.flows import approval, flow, get, output, post, step, wait
from tests.support.runs import HANG_UP, eventually, in_turn
from tests.support.server import Conversation, client
from tests.support.web_service import WebService


@pytest.fixture
def service():
    with WebService({"*": {}}) as running:
        yield running


def run_draft(talk, workflow, **fields):
    talk.act({"kind": "open_workflow", "workflow": without_defaults(workflow)})
    return talk.http.post(f"{talk.workflow}/runs?wait=1", json={"draft": True, **fields}).json()


def act(http, run, action, **fields):
    return http.post(f"/api/runs/{run['run_id']}/{action}?wait=1", json=fields).json()


def test_runs_are_listed_across_workflows_filtered_and_paged(app, http, talk):
    ids = [run_draft(talk, flow(output(x=1)))["run_id"]]
    ids += [app.engine.execute(app.engine.start(flow(output(x="{{ 1 / 0 }}")), {}).run_id).run_id for _ in range(4)]

    def listed(**query):
        page = http.get("/api/runs", params=query).json()
        return [run["run_id"] for run in page["runs"]], page["next"]

    assert listed() == (ids[::-1], None)
    assert listed(workflow=talk.view["workflow_id"]) == listed(status="succeeded,waiting") == (ids[:1], None)
    assert listed(status="failed", limit=2) == ([ids[4], ids[3]], ids[3])
    assert listed(status="failed", limit=2, before=ids[3]) == ([ids[2], ids[1]], None)
    assert "Did you mean 'failed'" in http.get("/api/runs?status=faild").json()["error"]
    assert [http.get(f"/api/runs?{query}").status_code for query in ("limit=999", "before=x", "workflow=x")] == [
        400,
        404,
        404,
    ]


def test_a_draft_is_stepped_through_with_its_writes_simulated(http, talk, service):
    run = run_draft(talk, flow(get("read", service.url), post("send", service.url), output(x=1)), steps=1)
    assert (run["status"], run["simulates_writes"]) == ("paused", True)
    assert act(http, run, "resume", steps=1)["status"] == "paused"
    steps = http.get(f"/api/runs/{run['run_id']}").json()["steps"]
    assert [(step["step"], step["source"]) for step in steps] == [("read", "real"), ("send", "simulated")]
    assert (act(http, run, "resume")["status"], service.writes) == ("succeeded", [])


def test_the_inbox_is_answered_and_a_failed_run_rerun(http, talk, service):
    service.routes = {"*": in_turn(HANG_UP, {})}
    send = post("send", service.url, "{{ check.value }}", after=["check.approved"])
    run = run_draft(talk, flow(approval("check", 1), send, output(x=1)), real_writes=True)

    def inbox():
        return [(item["kind"], item["step"]) for item in http.get("/api/inbox").json()["items"]]

    assert inbox() == [("approval", "check")]
    assert http.get(f"/api/runs/{run['run_id']}/decide").status_code in (404, 405)
    assert act(http, run, "decide", decision="approved", value=2)["status"] == "needs_reconciliation"
    assert inbox() == [("held_write", "send")]
    assert act(http, run, "resolve", outcome="failed")["status"] == "failed"
    assert (act(http, run, "rerun")["status"], inbox()) == ("succeeded", [])
    assert [call["json"] for call in service.writes] == [2, 2]
    assert act(http, run, "cancel")["code"] == "bad_input"
    assert act(http, {"run_id": "none"}, "cancel")["code"] == "not_found"


def test_a_later_start_wakes_due_runs_and_recovers_interrupted_ones(app):
    with App(app.settings) as earlier:
        waiting = earlier.engine.execute(earlier.engine.start(flow(wait("rest", seconds=0.3), output(x=1)), {}).run_id)
        interrupted = earlier.engine.start(flow(output(x=1)), {})
    app.recover()
    eventually(lambda: {app.engine.run(run.run_id).status for run in (waiting, interrupted)} == {"succeeded"})


SERVE = """
from contract import limits
limits.CODE_SECONDS = limits.TEMPLATE_SECONDS = 2
from builder.cli import main
main()
"""
RUNAWAYS = [
    step("code", "wild", outputs=[], code="def main():\n    while True:\n        pass"),
    step(
        "code",
        "wild",
        outputs=[],
        code="def main():\n    kept = []\n    while True:\n        kept.append('x' * 10**7 + str(len(kept)))",
    ),
    step(
        "template",
        "wild",
        text="{% for a in range(9999) %}" * 3 + "{% endfor %}" * 3,
    ),
]


def test_endless_code_a_memory_bomb_and_a_runaway_template_fail_their_step_and_leave_the_server_answering():
    command = [sys.executable, "-c", SERVE, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(word for word in server.stderr.readline().split() if word.startswith("http://"))
            with (
                client(address) as http,
                ThreadPoolExecutor() as threads,
            ):
                running = [threads.submit(run_draft, Conversation(http), flow(wild, output(x=1))) for wild in RUNAWAYS]
                eventually(lambda: http.get("/api/runs?status=running").json()["runs"])
                assert http.get("/healthz").status_code == 200
                faults = [run.result()["fault"] for run in running]
                assert [fault["step"] for fault in faults] == ["wild"] * 3
                assert faults[0]["code"] == "timeout"
                assert {fault["code"] for fault in faults[1:]} <= {"timeout", "limit"}  # whichever is reached first
                sound = step("code", "sum", outputs=["x"], code="def main():\n    return {'x': 2}")
                assert run_draft(Conversation(http), flow(sound, output(x="{{ sum.x }}")))["outputs"] == {"x": 2}
        finally:
            server.kill()
