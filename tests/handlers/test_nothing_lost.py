"""Examples, warnings and the session itself outlast whatever is asked of them."""

import json

import pytest

from builder.planner.offline.planner import OfflinePlanner
from builder.sessions import transactions
from contract import limits
from contract.planning import Plan, PlannerTrace, Proposal
from contract.workflow.definition import Workflow
from tests.support.chat import BIG_EXAMPLE, BIG_GOAL, Chat, big_orders, fetching, retitle
from tests.support.planning import READING, plan_of, planned, with_model
from tests.support.walking import SlowChat


def test_a_title_with_a_superscript_still_gives_a_name(chat):
    planned(chat, plan_of(title="Area in m² and ½"))
    assert chat.act("approve_plan").draft.workflow.name == "area-in-m-and"


def test_a_column_with_a_superscript_still_gives_a_name(chat):
    rows = [{"m²": 50}, {"m²": 150}]
    chat.build("Keep the flats where m² is over 100", {"inputs": {"flats": rows}, "expect": {"big": rows[1:]}})
    assert chat.card("summary").verdict == "passed"


@pytest.mark.parametrize(
    ("flaw", "cause"), [({"variables": {"a b": 1}}, "variables"), ({"title": "Big \ud83d"}, "surrogate")]
)
def test_a_plan_that_could_not_be_stored_goes_back_to_the_model(chat, flaw, cause):
    model = planned(chat, json.dumps(plan_of(**flaw)), plan_of())
    assert cause in model.requests[-1].messages[-1].text
    assert chat.act("approve_plan").state == "review"


def test_a_workflow_that_could_not_be_read_back_is_never_stored(chat, monkeypatch):
    unreadable = Workflow.model_validate(big_orders()).model_copy(update={"name": "no spaces"})
    proposal = Proposal(work=PlannerTrace(planner="careless"), plan=Plan(workflow=unreadable))
    monkeypatch.setattr(OfflinePlanner, "plan", lambda self, brief: proposal)
    chat.plan(BIG_GOAL, BIG_EXAMPLE)
    assert (chat.state, "name" in chat.card("error").message) == ("goal_analysis", True)


def test_a_bug_in_saving_a_result_ends_the_turn_with_an_error_card(chat, monkeypatch):
    chat.plan()
    with monkeypatch.context() as patched:
        patched.setattr(transactions.workflows, "save_draft", lambda *_: 1 / 0)
        assert "fault of its own" in chat.act("approve_plan").card("error").message
    assert chat.act("approve_plan").state == "review"


def test_one_example_too_many_is_refused_by_name(chat):
    full = [{"inputs": {"orders": [{"amount": number}]}} for number in range(limits.EXAMPLES)]
    chat.open(big_orders(examples=full)).act("fix", examples=[BIG_EXAMPLE])
    assert f"the limit is {limits.EXAMPLES}" in chat.card("error").message
    assert chat.draft.revision == 1


def test_examples_that_share_their_inputs_are_all_kept(chat):
    twins = [{**BIG_EXAMPLE, "name": name} for name in ("On Monday", "On Sunday")]
    chat.open(big_orders()).act("fix", examples=twins)
    assert [example.name for example in chat.draft.workflow.examples] == ["On Monday", "On Sunday"]


def test_testing_a_workflow_with_no_inputs_keeps_its_skipped_examples(chat):
    steps = [{"id": "result", "kind": "output", "values": {"a": 1}}]
    chat.open({"steps": steps, "examples": [{"name": "Later", "skip": True, "expect": {"a": 2}}]}).act("run_test")
    assert (chat.card("summary").verdict, chat.draft.workflow.examples[0].name) == ("ran", "Later")


def test_revising_a_plan_does_not_hide_what_it_leaves_out(chat):
    reading = {"requirements": ["Keep big ones", "Text the boss"]}
    with_model(chat.app, reading, plan_of(), plan_of(), {"ops": retitle("keep_big", "Sift")})
    chat.plan(BIG_GOAL, BIG_EXAMPLE)
    plan = chat.act("revise", request="Call it Sift").card("plan")
    assert (plan.version, plan.left_out, len(plan.coverage)) == (2, ["Text the boss"], 1)
    assert chat.send("approve_plan").kind == "refused"


def test_a_revision_is_not_named_for_a_change_that_was_not_made(chat):
    chat.plan().act("revise", request="Zorp the blips").act("approve_plan")
    assert chat.card("change_set").reason == "Built plan 1"


def test_a_failed_revision_offers_no_approval_of_a_plan_that_was_never_shown(chat):
    chat.build().act("publish_workflow").act("accept_learning")
    again = Chat(chat.app).plan().act("revise", request="Zorp the blips")
    assert (again.cards("plan"), "approve_plan" in again.offers) == ([], False)
    assert again.act("confirm_resources").act("approve_plan").state == "review"


def test_a_file_opened_over_a_draft_can_be_reverted(chat):
    before = chat.build().draft.workflow
    other = Chat(chat.app, chat.view.workflow_id).open(big_orders())
    assert other.act("revert").draft.workflow == before


def test_stopping_a_test_with_real_writes_does_not_say_that_nothing_happened(app):
    chat = SlowChat(app).open(fetching("https://shop.example/hook", "POST"))
    chat.send("run_test", real_writes=True)
    chat.step()  # the test is accepted, and never begins
    assert "stays sent" in chat.act("stop").card("notice").text


def test_a_revision_number_past_all_reason_is_refused(chat):
    assert chat.send("restore", revision=10**30).code == "malformed"


def test_no_answer_is_dropped_quietly(chat):
    asking = {**READING, "questions": [{"text": "Over what?"}]}
    model = with_model(chat.app, asking, {"questions": [{"text": "In which currency?"}]}, plan_of())
    first = chat.plan(BIG_GOAL, BIG_EXAMPLE).card("form").questions[0].id
    assert first in chat.send("submit_requirements", answers={"misspelt": "90"}).error

    chat.act("submit_requirements", answers={first: "90"}).act("submit_requirements", answers={first: "100"})
    assert "Over what? -> 100" in model.requests[-1].messages[-1].text


def test_a_goal_is_listed_as_soon_as_it_is_sent_and_stays_if_it_cannot_be_read(app):
    with_model(app)  # it has no reply, so it fails
    chat = SlowChat(app)
    chat.send("send_goal", goal=BIG_GOAL)
    assert [listed.goal for listed in app.workflows.listing()] == [BIG_GOAL]
    assert chat.settle().state == "capability_check"
    assert [listed.goal for listed in app.workflows.listing()] == [BIG_GOAL]
