import pytest

from tests.support.server import SEND_GOAL


def test_waiting_gives_exactly_the_frames_that_an_action_caused_and_a_repeat_causes_none(http, talk, doubler):
    opened = talk.act({"kind": "open_workflow", "workflow": doubler})
    submission = talk.submission({"kind": "run_test"})
    first = http.post(f"{talk.path}/actions?wait=1", json=submission).json()
    assert first["frames"] == talk.frames(after=opened[-1]["seq"])
    assert first["session"]["state"] == "review"

    talk.act({"kind": "publish_workflow"})
    everything = talk.frames()
    assert http.post(f"{talk.path}/actions?wait=1", json=submission).json()["frames"] == []
    assert http.post(f"{talk.path}/actions", json=submission).json()["repeat"]
    assert talk.frames() == everything


@pytest.mark.parametrize(
    ("change", "status", "code"),
    [
        ({"action": {"kind": "send_goal", "goal": " "}}, 400, "malformed"),
        ({"action": {"kind": "publish_workflow"}}, 409, "not_offered"),
        ({"version": 99}, 409, "stale"),
    ],
)
def test_a_refusal_changes_nothing_and_lists_what_can_be_done(http, talk, change, status, code):
    before = talk.frames()
    reply = http.post(f"{talk.path}/actions", json=talk.submission(SEND_GOAL) | change)
    assert (reply.status_code, reply.json()["code"]) == (status, code)
    assert "goal" in reply.json()["schemas"]["send_goal"]["properties"]
    assert talk.frames() == before


def test_a_published_workflow_is_listed_run_and_looked_into(http, talk, doubler):
    talk.publish(doubler)
    (listed,) = http.get("/api/workflows").json()["workflows"]
    (version,) = http.get(f"{talk.workflow}/versions").json()["versions"]
    assert (listed["live_version"], version["published_by"]) == (1, "local")

    run = http.post(f"{talk.workflow}/runs?wait=1", json={"inputs": {"n": 21}}).json()
    assert run["outputs"] == {"twice": 42}
    assert [step["step"] for step in http.get(f"/api/runs/{run['run_id']}").json()["steps"]] == ["out"]

    refused = http.post(f"{talk.workflow}/runs", json={"inputs": {"n": "many"}})
    assert (refused.status_code, "many" in refused.json()["error"]) == (400, True)
    assert http.post(f"{talk.workflow}/runs", json={"inputs": {"n": 1}, "version": 10**30}).status_code == 400
    assert http.get(f"{talk.workflow}/runs").json()["runs"] == [run]


def test_a_downloaded_workflow_reads_back_the_same(http, talk, doubler):
    canvas = [frame for frame in talk.act({"kind": "open_workflow", "workflow": doubler}) if "draft" in frame][-1]
    file = http.get(f"{talk.workflow}/file")
    assert "doubl%C3%A9.yaml" in file.headers["Content-Disposition"]
    assert http.post("/api/read/workflow", content=file.content).json()["workflow"] == canvas["draft"]
    assert http.post("/api/read/workflow", content=b"steps: [").status_code == 400


def test_a_draft_is_downloaded_for_dify_with_its_notes(http, talk, doubler):
    talk.act({"kind": "open_workflow", "workflow": doubler})
    file, exported = http.get(f"{talk.workflow}/file?to=dify"), http.get(f"{talk.workflow}/export?to=dify").json()
    assert file.text.startswith("kind: app") and file.text == exported["text"]
    assert any("examples are left out" in note for note in exported["notes"])
    assert http.get(f"{talk.workflow}/file?to=n8n").status_code == 400


def test_the_recording_is_a_download(app, http, talk):
    talk.act(SEND_GOAL)
    reply = http.get(f"{talk.path}/recording")
    assert reply.headers["Content-Disposition"].startswith("attachment")
    assert reply.text == app.sessions.recording(talk.view["id"])


@pytest.mark.parametrize("role", ["input", "expected"])
def test_an_upload_is_read_as_bytes_whatever_type_it_claims(http, role):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = http.post(f"/api/read/{role}", content="name,n\nZoë,1\nAl,2\n".encode("utf-16"), headers=form)
    assert reply.json()["rows"] == [{"name": "Zoë", "n": 1}, {"name": "Al", "n": 2}]
