import pytest

from tests.support.model_server import ModelServer, error

KEY = "sk-test-0123456789abcdef"


def test_a_model_is_listed_tested_saved_chosen_and_removed_and_its_key_never_comes_back(http):
    with ModelServer(then=error(401, f"Wrong key {KEY}")) as server:
        form = server.form(key=KEY).model_dump()
        replies = [
            http.get("/api/models"),
            http.post("/api/models/list", json={"form": form}),
            http.put("/api/models/saved/local", json=form),
            http.post("/api/models/test"),
            http.put("/api/models/choice", json={"offline": True}),
            http.get("/api/secrets"),
            http.delete("/api/models/saved/local"),
        ]
    assert [(reply.status_code, KEY in reply.text) for reply in replies] == [(200, False)] * 7
    empty, listed, saved, tested, chosen, secrets, removed = (reply.json() for reply in replies)
    assert (empty["in_use"], len(empty["presets"])) == (None, 8)
    assert listed == {"models": ["large", "tiny"]}
    assert saved["in_use"]["has_key"]
    assert "did not accept the key" in tested["message"]
    assert (chosen["offline"], chosen["default"]) == (True, "local")
    assert [secret["name"] for secret in secrets["secrets"]] == ["model.local"]
    assert removed["saved"] == []


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("My Model", {}, "small letters"),
        ("local", {"model": " "}, "which of the endpoint's models"),
        ("local", {"base_url": "host.test:11434"}, "starts with http"),
        ("local", {"base_url": f"https://me:{KEY}@host.test"}, "no password"),
        ("local", {"key": f"{KEY}…"}, "copy it again"),
    ],
)
def test_a_faulty_form_is_refused_and_nothing_is_saved(http, name, change, cause):
    form = {"protocol": "openai", "base_url": "https://host.test", "model": "tiny", "key": KEY, **change}
    reply = http.put(f"/api/models/saved/{name}", json=form)
    assert reply.status_code == 400 and cause in reply.json()["error"] and KEY not in reply.text
    assert http.get("/api/models").json()["saved"] == http.get("/api/secrets").json()["secrets"] == []


def test_an_unknown_model_cannot_be_chosen(http):
    assert http.put("/api/models/choice", json={"default": "big"}).status_code == 404


def test_a_secret_goes_in_and_only_its_name_comes_out(http, app):
    reply = http.put("/api/secrets/crm", json={"value": KEY})
    assert reply.json()["secrets"][0]["name"] == "crm" and KEY not in reply.text
    assert app.secrets.get("crm") == KEY
    assert KEY not in http.get("/api/secrets/crm").text
    assert http.delete("/api/secrets/crm").json() == {"secrets": []}
    assert http.delete("/api/secrets/crm").status_code == 404
