import pytest

from builder.files import values
from contract import limits
from tests.support.chat import GOAL, stored


def test_a_resend_acts_once(chat):
    approval = chat.plan().message("approve_plan")
    assert not chat.submit(approval).repeat
    before = stored(chat.settle().app)
    assert chat.submit(approval).repeat
    assert stored(chat.app) == before


def test_a_double_click_acts_once(chat):
    first, second = chat.plan().message("approve_plan"), chat.message("approve_plan")
    assert (chat.submit(first).kind, chat.submit(second).code) == ("accepted", "stale")
    assert chat.settle().draft.revision == 1


def test_a_card_from_before_a_revert_is_void_and_refused(chat):
    click = chat.build().message("publish_workflow")
    before = stored(chat.act("revert").app)
    summary = next(frame for frame in chat.frames if frame.kind == "card" and frame.card.kind == "summary")
    assert summary.epoch < chat.view.epoch
    assert chat.submit(click).code == "stale"
    assert chat.submit({**click, "version": chat.view.version}).code == "not_offered"
    assert stored(chat.app) == before


def test_an_approval_must_name_the_plan_that_waits(chat):
    assert "another version" in chat.plan().send("approve_plan", hash="0" * 16).error
    assert chat.draft.revision == 0


@pytest.mark.parametrize("action", ["publish_workflow", "proceed", "stop"])
def test_an_action_out_of_turn_lists_what_is_on_offer_with_schemas(chat, action):
    before = stored(chat.app)
    refusal = chat.send(action)
    assert refusal.code == "not_offered"
    assert refusal.schemas.keys() == chat.offers.keys()
    assert refusal.schemas["send_goal"]["required"] == ["goal"]
    assert stored(chat.app) == before


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("{", "not JSON"),
        (b"\xff\xfe", "not JSON"),
        ("[]", "cannot be used"),
        ('{"id": "a", "version": 1, "action": {"kind": "dance"}}', "dance"),
        ('{"id": "a", "version": 1, "action": {"kind": "send_goal", "goal": " "}}', "empty"),
        ('{"id": "a", "version": 1, "action": {"kind": "send_goal", "goal": "\\ud800"}}', "not JSON"),
        ('{"id": "a", "action": {"kind": "send_goal", "goal": "%s"}}' % ("x" * (limits.GOAL_CHARACTERS + 1)), "limit"),
        ('{"id": "a", "action": {"kind": "send_goal", "goal": "' + GOAL + '"}}', "Send the version"),
        ("[" * 100 + "]" * 100, "nested"),
        (" " * (limits.MB + 1), "limit of 1 MB"),
        ("[" + "[]," * 200 + "[]]", "limit of 200 lists"),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_a_malformed_message_names_its_cause_and_changes_nothing(chat, raw, cause, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_BYTES", limits.MB)
    monkeypatch.setattr(values, "JSON_GROUPS", 200)
    before = stored(chat.app)
    assert cause in chat.app.sessions.submit(chat.id, raw, "tester").error
    assert stored(chat.app) == before
