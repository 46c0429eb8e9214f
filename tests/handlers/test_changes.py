import pytest

from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from handlers.drafts import add_examples
from tests.support.chat import AMOUNTS, BIG_EXAMPLE, BIG_GOAL, big_orders, retitle
from tests.support.planning import set_threshold, with_model

TO_250 = "Make it 250, not 100"


def test_typing_at_a_plan_gives_a_new_version_with_its_diff(chat):
    plan = chat.plan(BIG_GOAL, BIG_EXAMPLE).act("say", text=TO_250).card("plan")
    assert (chat.state, plan.version, chat.draft.revision) == ("plan_approval", 2, 0)
    assert (100, 250) in [(field.before, field.after) for change in plan.changes for field in change.fields]


def test_a_question_gets_an_answer_and_changes_nothing(chat):
    before = chat.build().draft
    chat.act("say", text="Why is this step here?")
    assert chat.cards()[-1].kind == "assistant_turn"
    assert (chat.state, chat.draft) == ("review", before)


def test_a_change_that_is_not_understood_keeps_the_plan(chat):
    waiting = chat.plan().canvas.ghost
    assert chat.act("revise", request="Zorp the blips").act("approve_plan").draft.workflow == waiting


def test_a_change_that_comes_to_nothing_needs_no_new_test(chat, app):
    assert chat.open(big_orders()).act("run_test").act("say", text="Zorp the blips").state == "review"
    assert chat.act("say", text=TO_250).act("discard").state == "review"
    with_model(app)  # it has no reply, so it fails
    assert chat.act("continue_adjusting", request=TO_250).state == "review"
    assert chat.act("publish_workflow").card("publish").version == 1
    assert chat.act("skip_learning").act("continue_adjusting", request=TO_250).state == "complete"
    assert len(chat.cards("test_result")) == 1


def test_a_hand_edit_under_a_discarded_plan_does_need_a_new_test(chat):
    chat.open(big_orders()).act("run_test").act("say", text=TO_250)
    assert chat.edit([{"op": "update", "fields": {"title": "Other"}}]).act("discard").state == "execution"


def test_a_chat_example_replaces_only_one_with_the_same_earlier_turns():
    after_a, after_b = (Example(earlier=[{"inputs": {"message": said}}], inputs={"message": "yes"}) for said in "ab")
    corrected = after_a.model_copy(update={"expect": {"answer": "Good"}})
    assert add_examples(Workflow(examples=[after_a, after_b]), [corrected]).examples == [corrected, after_b]


def test_an_edit_touches_only_its_step_and_marks_those_downstream(chat):
    before = chat.open(big_orders()).draft.workflow
    canvas = chat.act("say", text=TO_250).canvas
    assert ([change.step for change in canvas.changes if change.step], canvas.downstream) == (["keep_big"], ["result"])
    assert canvas.ghost.steps[1] == before.steps[1]
    assert (canvas.ghost.name, canvas.ghost.examples) == (before.name, before.examples)


def test_an_expectation_that_a_change_outdates_is_shown_and_asked_about(chat):
    original = chat.open(big_orders()).draft.workflow
    chat.act("say", text=TO_250).act("approve_plan")
    result = chat.card("test_result").report.results[0]
    assert (result.expected, result.actual) == ({"big": AMOUNTS[1:]}, {"big": AMOUNTS[2:]})
    assert chat.draft.workflow.examples == original.examples
    assert "approve_repair" not in chat.offers

    assert chat.act("accept_outputs").card("summary").verdict == "passed"
    assert chat.draft.workflow.examples[0].expect == {"big": AMOUNTS[2:]}
    assert chat.act("revert").draft.workflow == original


def test_an_edit_that_was_announced_but_not_made_says_that_nothing_changed(chat, app):
    with_model(app, {"ops": set_threshold(100), "assumptions": ["I raised the limit to 250."]})
    chat.open(big_orders()).act("continue_adjusting", request=TO_250)
    assert (chat.state, chat.cards()[-1].text, chat.cards("plan")) == ("execution", "Nothing changed.", [])


def test_a_step_that_was_already_broken_does_not_block_an_edit_elsewhere(chat, app):
    broken = big_orders()
    broken["steps"].append({"id": "note", "kind": "template", "text": "{{ nowhere.text }}"})
    with_model(app, {"ops": set_threshold(250)})
    assert chat.open(broken).act("continue_adjusting", request=TO_250).state == "plan_approval"


def test_a_question_about_a_change_can_be_answered_in_the_chat(chat, app):
    model = with_model(app, {"questions": [{"text": "To what?"}]}, {"kind": "answer"}, {"ops": set_threshold(250)})
    assert chat.open(big_orders()).act("continue_adjusting", request="Raise it").card("challenge").questions
    assert chat.act("say", text="250").state == "plan_approval"
    assert "Raise it" in model.requests[-1].text
    assert "To what? -> 250" in model.requests[-1].text


def test_a_waiting_plan_is_carried_over_a_hand_edit_and_needs_a_new_approval(chat):
    old = chat.open(big_orders()).act("say", text=TO_250).card("plan")
    chat.edit(retitle("result", "Mine"))
    assert chat.send("approve_plan", hash=old.hash).code == "not_offered"
    keep, result = chat.act("approve_plan").draft.workflow.steps
    assert (keep.operations[0].where.right, result.title) == (250, "Mine")


def test_a_plan_that_conflicts_with_a_hand_edit_says_so_and_is_not_built(chat):
    edited = chat.open(big_orders()).act("say", text=TO_250).edit(set_threshold(175)).draft
    assert "conflicts" in chat.card("error").title
    assert (chat.act("approve_plan").state, chat.draft) == ("plan_approval", edited)


def test_a_hidden_tab_cannot_save_over_newer_work(chat):
    hidden = chat.open(big_orders()).beside()
    newer = chat.edit(retitle("result", "Newer")).draft
    hidden.act("edit_draft", revision=1, ops=retitle("result", "Older"))
    assert (hidden.card("error").title, hidden.draft) == ("That change was not made", newer)


@pytest.mark.parametrize("edits", [1, 3])
def test_a_restore_gives_the_earlier_revision_and_is_itself_undoable(chat, edits):
    first = chat.open(big_orders()).draft
    for number in range(edits):
        chat.edit(retitle("result", f"Title {number}"))
    last = chat.act("run_test").draft
    assert chat.act("restore", revision=first.revision).draft.workflow == first.workflow
    assert "publish_workflow" not in chat.offers
    assert chat.act("restore", revision=last.revision).draft.workflow == last.workflow
