from base64 import b64decode

import pytest

from contract.connections import ConnectionForm
from contract.key_detection import first_key
from tests.support.chat import stored
from tests.support.command import sayflow, write_json
from tests.support.web_service import WebService

TOKEN = "xoxb-" + "1a2B" * 8
GOAL = f"Post the total to Slack with {TOKEN}."


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (GOAL, TOKEN),
        ("Authorization: Bearer a8F3k2L9q0Zx7Vb1Nm4T.", "a8F3k2L9q0Zx7Vb1Nm4T"),
        ("get https://x.test/?api_key=9f86d081884c7d659a2f&page=2", "9f86d081884c7d659a2f"),
        ("from postgresql://ann:hunter2hunter2@db.test/shop", "hunter2hunter2"),
        (f"https://api.telegram.org/bot1234567:{'A' * 35}/getMe", f"1234567:{'A' * 35}"),
        ("Join on the key customer_order_id_2024", None),
        ("The token is {{ inputs.token }}; use task-management-and-planning-2024", None),
        ("Use the key [secret slack] at https://x.test:8080/a@b", None),
    ],
)
def test_a_key_is_told_from_ordinary_words(text, key):
    assert first_key(text) == key


def test_a_pasted_key_is_refused_until_it_is_stored_and_then_a_connection_can_take_it(app, chat):
    before, message = stored(app), chat.message("send_goal", goal=GOAL)
    refusal = chat.submit(message)
    assert (refusal.code, TOKEN in refusal.model_dump_json(), stored(app)) == ("holds_key", False, before)
    app.secrets.set("taken", "another value")
    assert [chat.submit(message | {"store_key_as": name}).code for name in ("taken", "9 9")] == ["holds_key"] * 2
    assert chat.submit(message | {"store_key_as": "slack"}).kind == "accepted"
    assert chat.submit(message | {"store_key_as": "slack"}).repeat
    assert "[secret slack]" in str(chat.settle().frames) and TOKEN not in str(stored(app))

    settings = {"kind": "http", "base_url": "https://chat.invalid", "auth": "bearer"}
    app.connections.save("chat", ConnectionForm(settings=settings, from_secret="slack"))
    assert (app.secrets.get("connection.chat", "https://chat.invalid"), app.secrets.has("slack")) == (TOKEN, False)


def test_it_can_be_sent_anyway(chat):
    assert chat.submit(chat.message("send_goal", goal=GOAL) | {"send_key": True}).kind == "accepted"
    assert TOKEN in str(chat.settle().frames)


def test_the_command_line_asks_at_a_terminal_and_moves_it_elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sayflow("build", GOAL, "--yes", typed="slack\n")
    assert [secret["name"] for secret in sayflow("secrets", "list", "--json").json["secrets"]] == ["slack"]


@pytest.mark.parametrize(
    ("key", "place"), [("sk-" + "Made0Up1" * 4, "{}/a?api_key={}"), ("sunshine7", "ann:{1}@{0}/a")]
)
def test_with_no_terminal_a_key_in_a_goal_is_moved_and_still_sent(app, tmp_path, monkeypatch, key, place):
    monkeypatch.setenv("SAYFLOW_ALLOW_HOSTS", "127.0.0.1")
    examples, out = write_json(tmp_path / "examples.json", [{"expect": {"name": "Ann"}}]), tmp_path / "out.yaml"
    with WebService({"*": {"json": {"name": "Ann"}}}) as service:
        goal = f"GET http://{place.format(service.url.removeprefix('http://'), key)} and give me the name"
        built = sayflow("build", goal, "--yes", "--examples", examples, "--out", out)
    sent = service.requests[-1]
    assert key in sent.path + b64decode(sent.headers.get("authorization", "")[6:]).decode()
    assert built.code == 0 and key not in built.err + out.read_text() + repr(stored(app))
