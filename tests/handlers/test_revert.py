import pytest

from builder.editor import Editor
from tests.support.chat import BIG_EXAMPLE, BIG_GOAL, Chat, big_orders, retitle

UNREPAIRABLE = {"inputs": {"orders": [{"id": 9, "amount": 500}]}, "expect": {"big": []}}


def by_hand(chat):
    workflow = big_orders()
    ops = [{"op": "add", "step": step} for step in workflow["steps"]]
    chat.edit([{"op": "update", "fields": {"inputs": workflow["inputs"]}}, *ops])
    return chat.act("run_test").act("provide_testdata", examples=[BIG_EXAMPLE])


def published_change(chat):
    chat.build(BIG_GOAL, BIG_EXAMPLE).act("say", text="Make it 120, not 100").act("approve_plan")
    return chat.act("publish_workflow").act("skip_learning").draft.workflow


def preview(chat):
    return Editor(chat.app.db, chat.app.engine).preview_revert(chat.id)


def test_the_question_names_all_that_was_built_by_hand(chat):
    asked = preview(by_hand(chat))
    assert asked.empties
    assert asked.losses == [
        "The step “keep_big”",
        "The step “result”",
        "1 input that was added or changed",
        "1 example that was added or changed",
    ]


def test_nothing_goes_that_the_question_did_not_name(chat):
    asked = preview(by_hand(chat))
    edited = chat.beside().edit(retitle("result", "From the other tab")).draft
    assert chat.act("revert", revision=asked.revision).draft == edited
    assert chat.cards()[-1].kind == "error"


@pytest.mark.parametrize("again", [{}, {"request": BIG_GOAL}, {"request": "Zorp the blips"}])
def test_redo_outlasts_planning_again(chat, again):
    built = by_hand(chat).draft.workflow
    chat.act("revert").act("retry_after_revert", **again).act("redo")
    assert (chat.draft.workflow, chat.state, chat.canvas.ghost) == (built, "review", None)
    assert not chat.act("revert").draft.workflow.steps


def test_redo_keeps_what_another_tab_added_since(chat):
    built = by_hand(chat).draft.workflow
    note = {"id": "note", "text": "From the other tab"}
    Chat(chat.app, chat.act("revert").view.workflow_id).edit([{"op": "update", "fields": {"notes": [note]}}])
    redone = chat.act("redo").draft.workflow
    assert (redone.steps, redone.notes[0].text) == (built.steps, note["text"])


def test_redo_outlasts_a_note_on_the_empty_canvas(chat):
    built = by_hand(chat).draft.workflow
    chat.act("revert").edit([{"op": "update", "fields": {"notes": [{"id": "note", "text": "Later"}]}}]).act("redo")
    assert (chat.draft.workflow.steps, len(chat.draft.workflow.notes)) == (built.steps, 1)


def test_redo_ends_when_something_else_is_built(chat):
    by_hand(chat).act("revert").act("say", text=BIG_GOAL).act("approve_plan")
    assert "redo" not in chat.edit(retitle(chat.draft.workflow.steps[0].id, "Mine")).offers


def test_after_a_fix_with_no_repair_only_its_example_goes(chat):
    published = published_change(chat)
    chat.act("fix", examples=[UNREPAIRABLE])
    assert (chat.state, preview(chat).losses) == ("await_repair", ["1 example that was added or changed"])
    assert chat.act("revert").draft.workflow == published


def test_a_fix_is_a_task_of_its_own_in_a_draft_that_was_never_published(chat):
    built = chat.build(BIG_GOAL, BIG_EXAMPLE).draft.workflow
    assert chat.act("fix", examples=[UNREPAIRABLE]).act("revert").draft.workflow == built


def test_edits_after_a_publish_go_back_no_further_than_it(chat):
    published = published_change(chat)
    chat.edit(retitle(published.steps[0].id, "Mine"))
    assert preview(chat).losses == ["The changes to the step “Mine”"]
    assert chat.act("revert").draft.workflow == published
