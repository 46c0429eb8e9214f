from tests.support.skills import learn


def test_an_unknown_skill_or_version_is_named_and_a_new_version_ends_retirement(app, http):
    learn(app)
    assert "no skill named other" in http.get("/api/skills/other").json()["error"]
    assert http.get("/api/skills/streaks?version=99999999999999999").status_code == 404
    assert http.put("/api/skills/streaks/retired", json={"retired": True}).json()["skills"][0]["retired"]
    learn(app, label="{{ count.best }} days")
    [summary] = http.get("/api/skills").json()["skills"]
    assert ([version["number"] for version in summary["versions"]], summary["retired"]) == ([2, 1], False)
    assert http.post("/api/skills/streaks/test?version=1").json()["results"][0]["actual"] == {"streak": 3}
