import json

import pytest

from builder.files.contents import content_of, read_table

ASK = {"inputs": {"n": 4}, "user": "tests"}


@pytest.fixture
def call(http, talk, doubler):
    doubler["steps"][0]["values"]["part"] = "{{ 8 // inputs.n }}"
    talk.publish(doubler)
    key = http.post(f"{talk.workflow}/keys").json()["api_key"]
    return lambda body: http.post("/v1/workflows/run", json=body, headers={"Authorization": f"Bearer {key}"})


def test_a_key_runs_its_workflow(call, talk):
    reply = call(ASK | {"response_mode": "blocking", "files": []}).json()
    data = reply["data"]
    assert (data["status"], data["outputs"], data["error"]) == ("succeeded", {"twice": 8, "part": 2}, None)
    assert (data["id"], data["workflow_id"]) == (reply["workflow_run_id"], talk.view["workflow_id"])
    assert data["total_steps"] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_a_body_is_unicode_and_no_other_encoding_is_guessed(http, encoding):
    sent = json.dumps({"rows": [{"city": "Łódź"}]}, ensure_ascii=False).encode(encoding)
    reply = http.post("/api/read/rows", content=sent)
    if encoding == "cp1250":
        assert reply.status_code == 400 and "not in the encoding utf-8" in reply.json()["error"]
    else:
        assert read_table(content_of(reply.json()["value"]), "rows.xlsx") == [{"city": "Łódź"}]


def test_a_failed_run_is_still_200(call):
    reply = call(ASK | {"inputs": {"n": 0}})
    assert (reply.status_code, reply.json()["data"]["status"]) == (200, "failed")
    assert reply.json()["data"]["error"]


def test_what_cannot_be_honoured_is_refused_and_nothing_runs(call, http, talk):
    for change, cause in [
        ({"user": None}, "user"),
        ({"inputs": {"n": "many"}}, "many"),
        ({"response_mode": "streaming", "inputs": {}}, "missing"),
        ({"files": [{"type": "document"}]}, "files"),
    ]:
        refusal = call(ASK | change).json()
        assert (refusal["status"], refusal["code"]) == (400, "invalid_param")
        assert cause in refusal["message"]
    assert http.get(f"{talk.workflow}/runs").json()["runs"] == []


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic YTpi"}])
def test_without_a_right_key_nothing_is_told(http, headers):
    reply = http.post("/v1/workflows/run", json=ASK, headers=headers)
    assert (reply.status_code, reply.json()["code"]) == (401, "unauthorized")
    assert reply.headers["WWW-Authenticate"].startswith("Bearer")
