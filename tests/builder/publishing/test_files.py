import pytest

from builder.llm.interface import ProviderError
from builder.sessions.publishing import UnsavedSession
from tests.support.chat import BIG_EXAMPLE, Chat, big_orders, fetching, retitle, stored
from tests.support.command import sayflow, write_flow
from tests.support.planning import with_model

KEPT = (
    "workflows",
    "revisions",
    "checkpoints",
    "versions",
    "sessions",
    "turns",
    "frames",
    "audit_log",
    "runs",
    "run_steps",
)
DANGLING = big_orders() | {"steps": big_orders()["steps"][1:]}
SAMPLE = "https://shop.example.com/orders"
POSTING = fetching(SAMPLE, "POST", [{"calls": [{"method": "POST"}]}])
REFUSED = {
    "a failing example": (big_orders("amuont"), "amuont"),
    "a wrong result": (big_orders(examples=[{**BIG_EXAMPLE, "expect": {"big": []}}]), "1 of 1 example failed"),
    "a validation fault": (DANGLING, "keep_big"),
    "no example": (big_orders(examples=[]), "--waive"),
    "nothing to compare": (big_orders(examples=[{"inputs": BIG_EXAMPLE["inputs"]}]), "no expected result"),
    "bad test data": (big_orders(examples=[{"inputs": {"orders": 7}}]), "orders"),
    "a sample address": (POSTING | {"name": "big-orders", "sample_addresses": [SAMPLE]}, "is a sample address"),
}


@pytest.fixture(params=["here", "on a server"])
def where(request, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    return [] if request.param == "here" else ["--server", request.getfixturevalue("address")]


def kept(app):
    rows = stored(app)
    return {table: rows[table] for table in KEPT}


def test_a_refused_publish_names_its_cause_and_stores_nothing(app, where, tmp_path):
    model = with_model(app, then=ProviderError("is down."))
    for _ in ("a new workflow", "one that is live"):
        before = kept(app)
        for workflow, cause in REFUSED.values():
            done = sayflow("publish", write_flow(tmp_path / "flow.yml", workflow), "--json", *where)
            assert (done.code, cause in done.json["error"]) == (1, True), done.json
            assert kept(app) == before
        assert sayflow("publish", write_flow(tmp_path / "flow.yml", big_orders()), *where).code == 0
    assert model.requests == []


def test_a_publish_is_stored_as_a_conversation_that_replays(app, tmp_path):
    assert sayflow("publish", write_flow(tmp_path / "flow.yml", big_orders())).code == 0
    chat = Chat(app, session_id=app.workflows.listing()[0].session_id)
    assert (chat.card("publish").version, "run" in {frame.kind for frame in chat.frames}) == (1, True)
    (tmp_path / "session.yaml").write_text(app.sessions.recording(chat.id))
    assert sayflow("replay", tmp_path / "session.yaml").code == 0


def test_an_edit_made_while_the_file_is_tested_is_kept_as_a_checkpoint(app, tmp_path, monkeypatch):
    chat = Chat(app).open(big_orders()).act("run_test").act("publish_workflow")
    passing, edits = UnsavedSession.try_publishing, [retitle("result", "Mine")]

    def and_edited(*given):
        why = passing(*given)
        if edits:
            chat.edit(edits.pop())
        return why

    monkeypatch.setattr(UnsavedSession, "try_publishing", and_edited)
    assert sayflow("publish", write_flow(tmp_path / "flow.yml", big_orders() | {"title": "New"})).code == 0
    newest, edited = app.workflows.history(chat.view.workflow_id).revisions[:2]
    assert (newest.versions, edited.reason, len(edited.checkpoints)) == ([2], "Edited by hand", 1)


def test_pull_leaves_a_file_with_edits_of_its_own(app, where, tmp_path):
    file = write_flow(tmp_path / "flow.yml", big_orders())
    workflow_id = sayflow("publish", file, "--json", *where).json["workflow_id"]
    chat = Chat(app, workflow_id).edit(retitle("result", "Theirs"))
    assert sayflow("pull", file, "--json", *where).json == {"changed": True}

    mine = write_flow(file, big_orders() | {"title": "Mine"}).read_text()
    refused = sayflow("pull", file, *where)
    assert (refused.code, "--force" in refused.err, file.read_text()) == (1, True, mine)
    assert sayflow("pull", file, "--force", *where).code == 0
    assert chat.draft.workflow.steps[1].title in file.read_text()


def test_a_refused_publish_keeps_no_key_that_it_moved(app, where, tmp_path):
    def publish(key, **changes):
        example = {**BIG_EXAMPLE, **changes}
        workflow = big_orders(examples=[example]) | {"variables": {"api_key": key}}
        return sayflow("publish", write_flow(tmp_path / "flow.yml", workflow), *where).code

    assert publish("live-4f9a8b7c6d5e4f3a2b1c") == 0
    (in_use,) = app.secrets.listing()
    for key in ("live-4f9a8b7c6d5e4f3a2b1c", "next-1a2b3c4d5e6f7a8b9c0d"):
        assert publish(key, expect={"big": []}) == 1
        assert app.secrets.listing() == [in_use]
