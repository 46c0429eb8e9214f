import json
from pathlib import Path

import pytest

from tests.support.chat import big_orders, fetching, stored
from tests.support.command import sayflow
from tests.support.model_server import ModelServer, error
from tests.support.planning import READING, plan_of
from tests.support.web_service import WebService

KEPT = Path(__file__).parents[2] / "recordings"
STORY = KEPT / "example-given-in-the-form.yaml"


def live(file):
    done = sayflow("replay", file, "--live", "--json")
    return done.code, done.json["files"][0]


def verdicts(found):
    return [(one["recorded"], one["now"]) for one in found["verdicts"]]


def replies(*turns):
    return [json.dumps(turn) for turn in turns]


@pytest.mark.parametrize("name", ["failed-run-repaired", "change-accepted-and-reverted", "edited-in-two-sessions"])
def test_the_same_planner_gives_the_same_verdicts(name):
    code, found = live(KEPT / f"{name}.yaml")
    assert (code, set(verdicts(found))) == (0, {("passed", "passed")})


def test_the_saved_model_plans_anew_with_its_key_and_the_data_folder_is_left_alone(app):
    with ModelServer(*replies(READING, plan_of(title="Another title, so another hash"))) as server:
        app.models.save("mine", server.form("openai").model_copy(update={"key": "key-of-the-user"}))
        before = stored(app)
        code, found = live(STORY)
    assert (code, verdicts(found), stored(app)) == (0, [("passed", "passed")], before)
    assert server.requests[-1].headers["Authorization"] == "Bearer key-of-the-user"


def test_a_model_that_does_worse_fails_with_its_verdict(app):
    wrong = big_orders()
    wrong["steps"][0]["operations"][0]["where"]["op"] = "<"
    reading, plan, no_idea = replies(READING, plan_of(wrong), {"cause": "I cannot tell."})

    def answer(body):
        return no_idea if "cause" in str(body.get("response_format") or body["messages"][0]) else plan

    with ModelServer(reading, then=answer) as server:
        app.models.save("mine", server.form("openai"))
        code, found = live(STORY)
    assert (code, verdicts(found)) == (1, [("passed", "failed")])


def test_a_model_that_gives_no_answer_fails_with_the_cause(app):
    with ModelServer(then=error(401, "Wrong key.")) as server:
        app.models.save("mine", server.form("openai"))
        code, found = live(STORY)
    assert (code, verdicts(found)) == (1, [("passed", None)])
    assert "The model gave no usable answer" in found["message"]


def test_other_results_than_the_user_accepted_are_not_accepted(tmp_path):
    text = (KEPT / "change-accepted-and-reverted.yaml").read_text(encoding="utf-8")
    (tmp_path / "other.yaml").write_text(text.replace("Make it 250", "Make it 10"), encoding="utf-8")
    code, found = live(tmp_path / "other.yaml")
    assert (code, verdicts(found)[0]) == (1, ("passed", "failed"))
    assert "not those that the user accepted" in found["message"]


def test_a_write_that_was_really_sent_is_not_sent_again(app, chat, tmp_path, monkeypatch):
    monkeypatch.setenv("SAYFLOW_ALLOW_HOSTS", "127.0.0.1")
    with WebService({"*": {"json": {}}}) as service:
        chat.open(fetching(service.url, "POST")).act("run_test", real_writes=True)
        (tmp_path / "sent.yaml").write_text(app.sessions.recording(chat.id), encoding="utf-8")
        assert sayflow("replay", tmp_path / "sent.yaml").code == 0
        _, found = live(tmp_path / "sent.yaml")
        assert len(service.requests) == 1
    assert verdicts(found) == [("passed", "unknown")]
    assert "simulated this time" in found["message"]
