import pytest

from tests.support.server import Conversation


def save(http, talk, title):
    return http.post("/api/templates", json={"workflow_id": talk.view["workflow_id"], "title": title})


def test_a_template_is_saved_renamed_started_from_and_deleted(http, talk, doubler):
    talk.publish(doubler)
    [saved] = save(http, talk, " Twice ").json()["own"]
    assert (saved["title"], saved["kinds"], saved["examples"]) == ("Twice", ["output"], 1)
    path = f"/api/templates/{saved['id']}"
    talk.act({"kind": "restore", "revision": 0})
    assert http.put(path, json={"title": "TWICE"}).json()["own"][0]["title"] == "TWICE"

    other = Conversation(http)
    other.publish(http.get(path).json())
    assert http.delete(path).json()["own"] == []
    assert http.get(path).status_code == http.delete(path).status_code == 404
    assert http.post(f"{other.workflow}/runs?wait=1", json={"inputs": {"n": 4}}).json()["outputs"] == {"twice": 8}


@pytest.mark.parametrize(("title", "cause"), [("twice", "already have"), ("  ", "title"), ("x" * 121, "120")])
def test_a_name_that_cannot_be_used_is_refused(http, talk, doubler, title, cause):
    talk.act({"kind": "open_workflow", "workflow": doubler})
    save(http, talk, "Twice")
    assert cause in save(http, talk, title).json()["error"]
    assert len(http.get("/api/templates").json()["own"]) == 1


def test_an_empty_canvas_is_no_template_and_the_gallery_stays_as_it_is(http, talk):
    assert "no steps" in save(http, talk, "Nothing").json()["error"]
    before = http.get("/api/templates").json()
    path = f"/api/templates/{before['gallery'][0]['id']}"
    assert http.delete(path).status_code == http.put(path, json={"title": "Mine"}).status_code == 400
    assert http.get("/api/templates").json() == before
