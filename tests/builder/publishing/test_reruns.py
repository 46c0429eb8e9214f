"""What started a run, and running a failed run's inputs on the live version."""

from datetime import timedelta

from freezegun import freeze_time

from builder.store.base import now
from contract.publishing import ScheduleForm
from tests.support.command import sayflow, write_flow
from tests.support.publishing import multiplier, publish
from tests.support.web_service import WebService


def repaired(**options):
    workflow = multiplier(**options)
    del workflow["steps"][-1]["values"]["part"]
    return workflow


def test_each_run_says_what_started_it(app, owner, stranger, caller, path, workflow_id, tmp_path):
    stranger.post("/v1" + owner.post(f"{path}/form").json()["path"], json={"inputs": {"n": 1}})
    stranger.post(owner.post(f"{path}/webhook").json()["path"], json={"n": 2})
    caller.post("/workflows/run", json={"inputs": {"n": 3}, "user": "ann"})
    owner.post(f"{path}/runs", json={"inputs": {"n": 4}})
    owner.post(f"{path}/runs", json={"inputs": {"n": 5}, "draft": True})
    sayflow("run", write_flow(tmp_path / "flow.json", multiplier()), "--inputs", '{"n": 6}')
    app.publishing.schedules.set(workflow_id, ScheduleForm(cron="0 * * * *", zone="UTC", inputs={"n": 7}))
    with freeze_time(now() + timedelta(hours=1)):
        app.publishing.schedules.fire_due()
    found = {run["inputs"]["n"]: run["trigger"] for run in owner.get("/api/runs").json()["runs"]}
    triggers = ["form", "webhook", "api_key", "person", "person", "command_line", "schedule"]
    assert found == dict(enumerate(triggers, 1))


def test_a_failed_runs_inputs_run_on_the_repaired_version_once(app, owner, workflow_id):
    failed = app.workflows.run_published(workflow_id, {"n": 0}, wait=True).run_id

    def rerun(run_id=failed):
        return owner.post(f"/api/runs/{run_id}/rerun?wait=1", json={"live": True}).json()

    too_soon = rerun()
    assert (too_soon["status"], too_soon["trigger"], too_soon["rerun_of"]) == ("failed", "rerun", failed)
    publish(app, repaired(), workflow_id)
    assert "add --live" in sayflow("runs", "rerun", failed).err
    again = rerun()
    assert (again["status"], again["version"], again["outputs"]) == ("succeeded", 2, {"product": 0})
    assert sayflow("runs", "rerun", failed, "--live", "--json").json["run_id"] == again["run_id"]
    assert app.engine.run(failed).status == "failed"
    assert "has not failed" in rerun(again["run_id"])["error"]


def test_an_input_that_the_live_version_dropped_is_noted_and_one_that_it_added_is_asked_for(app, workflow_id):
    publish(app, multiplier() | {"inputs": {"n": {"type": "number"}, "old": {"required": False}}}, workflow_id)
    failed = app.workflows.run_published(workflow_id, {"n": 0, "old": "x"}, wait=True).run_id
    wider = repaired() | {"inputs": {"n": {"type": "number"}, "new": {}}, "examples": [{"inputs": {"n": 1, "new": ""}}]}
    publish(app, wider, workflow_id)
    assert "'new' is missing" in sayflow("runs", "rerun", failed, "--live").err
    app.publishing.live.set_live(workflow_id, None)
    assert "No version" in sayflow("runs", "rerun", failed, "--live").err
    publish(app, repaired(), workflow_id)
    done = sayflow("runs", "rerun", failed, "--live", "--json").json
    assert (done["status"], "Left out the input 'old'" in done["notes"][0]) == ("succeeded", True)


def test_a_write_that_was_sent_is_repeated_only_with_consent(app, owner):
    with WebService({"*": {"json": {}}}) as service:
        post = [{"id": "tell", "title": "Tell the shop", "kind": "http", "method": "POST", "url": service.url}]
        workflow_id = publish(app, multiplier(before=post))
        failed = app.workflows.run_published(workflow_id, {"n": 0}, wait=True).run_id
        publish(app, repaired(before=post), workflow_id)
        path = f"/api/runs/{failed}/rerun?wait=1"
        refused = owner.post(path, json={"live": True}).json()
        assert (refused["code"], "Tell the shop" in refused["error"]) == ("repeats_writes", True)
        assert len(service.requests) == 1
        assert owner.post(path, json={"live": True, "repeat_writes": True}).json()["status"] == "succeeded"
        assert len(service.requests) == 2
