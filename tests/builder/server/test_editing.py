import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder.store import history
from contract.shape import jsonable
from contract.shape_docs import members, tag
from contract.workflow.steps import Step
from tests.support import strategies
from tests.support.chat import AMOUNTS, Chat, big_orders, retitle, stored
from tests.support.planning import set_threshold

HERE = {"keep_big": {"x": 40.0, "y": -12.5}, "result": {"x": 400.0, "y": 90.0}}


def path(chat):
    return f"/api/workflows/{chat.view.workflow_id}"


def ask(http, chat, route, **body):
    return http.post(f"{path(chat)}/{route}", json={"revision": chat.draft.revision, **body})


def first_test_run(chat, workflow):
    return chat.open(workflow).act("run_test").card("test_result").report.results[0].run_id


def looping():
    body = [
        {"id": "twice", "kind": "compute", "values": {"n": "{{ each.item * 2 }}"}},
        {"id": "note", "kind": "template", "after": ["twice"], "text": "{{ twice.n }}"},
    ]
    steps = [
        {"id": "aside", "kind": "template", "text": "x"},
        {"id": "each", "kind": "for_each", "items": "{{ inputs.ns }}", "collect": "{{ note.text }}", "steps": body},
        {"id": "out", "kind": "output", "after": ["each"], "values": {"all": "{{ each.results }}"}},
    ]
    return {"inputs": {"ns": {"type": "list"}}, "steps": steps, "examples": [{"inputs": {"ns": [4, 5]}}]}


def test_every_kind_of_step_is_served_with_its_schema(http):
    served = http.get("/api/steps").json()
    kinds = [served["definitions"][kind["definition"]]["properties"]["kind"]["const"] for kind in served["kinds"]]
    assert kinds == [tag(shape) for shape in members(Step)]


def test_unsaved_edits_are_checked_and_tried_and_nothing_is_stored(http, chat, app):
    run_id = first_test_run(chat, big_orders())
    before = stored(app)
    typo = [{"op": "update", "step": "keep_big", "fields": {"rows": "{{ inputs.order }}"}}]
    (problem,) = ask(http, chat, "check", ops=typo).json()["problems"]
    assert (problem["step"], problem["field"], problem["nearest"]) == ("keep_big", "rows", "orders")
    assert "no step 'gone'" in ask(http, chat, "check", ops=retitle("gone", "x")).json()["refusal"]
    assert "cannot be read" in ask(http, chat, "check", ops=[{"op": "juggle"}]).json()["refusal"]

    tried = ask(http, chat, "try", ops=jsonable(set_threshold(250)), step="keep_big", run_id=run_id).json()
    assert tried["outputs"]["rows"] == AMOUNTS[2:]
    assert "no input 'order'" in ask(http, chat, "try", ops=typo, step="keep_big", run_id=run_id).json()["error"]
    assert stored(app) == before


def test_the_picker_offers_what_the_validator_accepts(http, chat):
    run_id = first_test_run(chat, looping())
    values = ask(http, chat, "scope", step="note", field="text", run_id=run_id).json()["values"]
    offered = {value["expression"]: value["sample"] for value in values}
    assert offered.keys() == {"twice.n", "each.item", "each.index", "inputs.ns", "now"}
    assert (offered["twice.n"], offered["each.item"]) == ("8", "4")
    for expression in [*offered, "aside.text", "each.results", "note.text"]:
        ops = [{"op": "update", "step": "note", "fields": {"text": f"{{{{ {expression} }}}}"}}]
        assert (ask(http, chat, "check", ops=ops).json()["problems"] == []) == (expression in offered)


def test_a_step_in_a_body_is_tried_on_the_first_item(http, chat):
    run_id = first_test_run(chat, looping())
    ops = [{"op": "update", "step": "note", "fields": {"text": "{{ each.item }} gives {{ twice.n }}"}}]
    assert ask(http, chat, "try", ops=ops, step="note", run_id=run_id).json()["outputs"] == {"text": "4 gives 8"}


def test_trying_a_step_never_really_writes(http, chat, address):
    run_id = first_test_run(chat, big_orders())
    write = {"id": "send", "kind": "http", "method": "POST", "url": f"{address}/api/sessions"}
    before = stored(chat.app)
    tried = ask(http, chat, "try", ops=[{"op": "add", "step": write}], step="send", run_id=run_id).json()
    assert (tried["source"], stored(chat.app)) == ("simulated", before)


def test_moving_a_step_makes_no_revision_and_voids_nothing(http, chat):
    first_test_run(chat, big_orders())
    before = (chat.view, chat.draft)
    http.post(f"{path(chat)}/positions", json={"positions": HERE})
    assert (chat.view, chat.draft) == before
    assert chat.act("publish_workflow").card("publish").verdict == "passed"


def test_untouched_steps_keep_their_ids_settings_and_positions_through_a_change(http, chat):
    before = chat.open(big_orders()).draft.workflow
    http.post(f"{path(chat)}/positions", json={"positions": HERE})
    after = chat.act("say", text="Make it 250, not 100").act("approve_plan").draft.workflow
    assert (after.steps[0] == before.steps[0], after.steps[1]) == (False, before.steps[1])
    assert http.get(f"{path(chat)}/positions").json() == {"positions": HERE}
    assert http.put(f"{path(chat)}/positions", json={"positions": {}}).json() == {"positions": {}}


def test_a_session_that_fell_behind_is_shown_the_newer_draft_when_its_edit_conflicts(chat):
    hidden = chat.open(big_orders()).beside()
    newer = chat.edit(retitle("result", "Newer")).draft
    hidden.act("edit_draft", revision=hidden.canvas.revision, ops=retitle("result", "Mine"))
    assert (hidden.draft, hidden.canvas.draft) == (newer, newer.workflow)
    hidden.act("edit_draft", revision=1, ops=retitle("keep_big", "Mine"))
    assert [step.title for step in hidden.draft.workflow.steps] == ["Mine", "Newer"]


def test_history_says_who_when_and_why_a_page_at_a_time(http, chat, monkeypatch):
    monkeypatch.setattr(history, "PAGE", 2)
    chat.build().act("publish_workflow").edit([{"op": "update", "fields": {"title": "Mine"}}])
    first = http.get(f"{path(chat)}/history").json()
    edited, built = first["revisions"]
    assert (edited["actor"], edited["reason"], edited["hash"]) == ("tester", "Edited by hand", chat.canvas.hash)
    assert (edited["summary"], built["versions"]) == ("Changed the workflow's title.", [1])
    last = http.get(f"{path(chat)}/history", params={"before": first["next"]}).json()
    assert ([len(revision["checkpoints"]) for revision in last["revisions"]], last["next"]) == ([1], None)

    (change,) = http.get(f"{path(chat)}/compare?before=1&after=2").json()["changes"]
    assert change["fields"][0]["after"] == "Mine"
    assert http.get(f"{path(chat)}/compare?before=1&after=9").status_code == 404


@pytest.mark.parametrize(("orders", "expect"), [(AMOUNTS, {"big": AMOUNTS[1:]}), ([{"id": 1}], None)])
def test_only_a_run_that_succeeded_becomes_an_expectation(http, chat, orders, expect):
    chat.open(big_orders())
    run = http.post(f"{path(chat)}/runs?wait=1", json={"draft": True, "inputs": {"orders": orders}}).json()
    example = http.get(f"/api/runs/{run['run_id']}/example").json()
    assert (example["inputs"], example["expect"]) == ({"orders": orders}, expect)


def test_any_edits_followed_by_a_restore_give_the_earlier_revision_exactly(app):
    edited = []

    @settings(max_examples=20)
    @given(strategies.workflows(), st.lists(strategies.ops(), min_size=3, max_size=6))
    def check(workflow, ops):
        chat = Chat(app).open(workflow.model_dump(mode="json"))
        drafts = [chat.draft, *(chat.edit([op.model_dump(mode="json")]).draft for op in ops)]
        distinct = {draft.revision: draft.workflow for draft in drafts}
        edited.append(len(distinct) > 1)
        for revision, earlier in distinct.items():
            restored = chat.act("restore", revision=revision).draft.workflow
            assert restored.model_dump_json() == earlier.model_dump_json()

    check()
    assert any(edited)
