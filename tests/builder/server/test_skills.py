from tests.support.chat import retitle
from tests.support.skills import learn


def test_an_unknown_skill_or_version_is_named_and_a_retirement_outlasts_a_new_version(app, http):
    chat = learn(app)
    assert "no skill named other" in http.get("/api/skills/other").json()["error"]
    assert http.get("/api/skills/streaks?version=99999999999999999").status_code == 404
    assert http.put("/api/skills/streaks/retired", json={"retired": True}).json()["skills"][0]["retired"]
    chat.edit(retitle("count", "Count")).act("run_test").act("keep_draft").act("accept_learning")
    assert "stays retired" in chat.card("notice").text
    [summary] = http.get("/api/skills").json()["skills"]
    assert ([version["number"] for version in summary["versions"]], summary["retired"]) == ([2, 1], True)
    assert http.post("/api/skills/streaks/test?version=1").json()["results"][0]["actual"] == {"streak": 3}
