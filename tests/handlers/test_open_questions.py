"""What is typed or added while Sayflow waits for an answer or an example."""

import pytest

from tests.support.chat import AMOUNTS, BIG_EXAMPLE, BIG_GOAL, big_orders
from tests.support.planning import with_model

NOTE = {"id": "note", "text": "Ask finance"}
AMBIGUOUS = "Make it 250, not 100"
GIVING_UP = [
    "never mind",
    "Nevermind.",
    "oh, forget it",
    "Cancel",
    "no thanks",
    "leave it as it is",
    "scratch that, thanks",
]


def add(chat, **fields):
    return chat.edit([{"op": "update", "fields": fields}])


@pytest.fixture
def asked(chat):
    """A draft in which 100 stands twice, and the question which of them is meant."""
    workflow = big_orders(examples=[{"inputs": {"orders": AMOUNTS}}])
    limit = {"rows": "{{ keep_big.rows }}", "operations": [{"op": "limit", "count": 100}]}
    workflow["steps"].insert(1, {"id": "cap", "kind": "table", "after": ["keep_big"], **limit})
    workflow["steps"][2].update(after=["cap"], values={"big": "{{ cap.rows }}"})
    chat.open(workflow).act("run_test").act("say", text=AMBIGUOUS)
    assert chat.cards()[-1].questions
    return chat


def test_an_example_and_a_note_added_beside_the_form_go_into_the_plan(chat):
    add(add(chat.act("send_goal", goal=BIG_GOAL), examples=[BIG_EXAMPLE]), notes=[NOTE])
    built = chat.act("submit_requirements", examples=[]).act("approve_plan").draft.workflow
    assert (chat.card("summary").verdict, built.notes[0].text) == ("passed", "Ask finance")


def test_examples_of_the_form_and_of_the_panel_are_both_kept(chat):
    other = {"inputs": {"orders": AMOUNTS[:2]}, "expect": {"big": AMOUNTS[1:2]}}
    add(chat.act("send_goal", goal=BIG_GOAL), examples=[BIG_EXAMPLE])
    chat.act("submit_requirements", examples=[other]).act("approve_plan")
    assert [result.verdict for result in chat.card("test_result").report.results] == ["passed", "passed"]


def test_an_example_added_before_the_goal_is_used_too(chat):
    add(chat, examples=[BIG_EXAMPLE]).act("say", text=BIG_GOAL).act("approve_plan")
    assert chat.card("summary").verdict == "passed"


def test_another_request_is_planned_in_place_of_the_one_in_question(asked):
    plan = asked.act("say", text="Sort by amount, highest first").card("plan")
    assert (asked.state, [claim.requirement for claim in plan.coverage]) == (
        "plan_approval",
        ["Sort by amount, highest first"],
    )


@pytest.mark.parametrize("text", ["cap", "the second one", "2", "CAP."])
def test_a_choice_may_be_named_loosely(asked, text):
    assert [change.step for change in asked.act("say", text=text).card("plan").changes] == ["cap"]


@pytest.mark.parametrize("text", GIVING_UP)
def test_never_mind_drops_a_question_about_a_change(asked, text):
    asked.act("say", text=text)
    assert (asked.state, asked.cards()[-1].kind) == ("review", "notice")
    assert asked.act("say", text="cap").state == "review"


WRONG = {**BIG_EXAMPLE, "expect": {"big": AMOUNTS[2:]}}
GOALS_IN_QUESTION = ["Zorp the blips", BIG_GOAL]


@pytest.mark.parametrize("goal", GOALS_IN_QUESTION)
@pytest.mark.parametrize("lead_in", ["", "Actually, ", "Never mind. ", "forget that, "])
def test_another_goal_is_planned_in_place_of_the_one_in_question(chat, goal, lead_in):
    assert chat.plan(goal, WRONG).card("form").questions
    chat.act("say", text=f"{lead_in}keep the orders where amount is over 200").act("approve_plan")
    assert chat.card("summary").verdict == "passed"


@pytest.mark.parametrize("goal", GOALS_IN_QUESTION)
def test_never_mind_drops_a_goal_in_question(chat, goal):
    assert chat.plan(goal, WRONG).act("say", text="never mind").state == "capability_check"
    assert chat.build(BIG_GOAL, BIG_EXAMPLE).card("summary").verdict == "passed"


def test_never_mind_about_one_clause_of_several_leaves_only_that_out(chat):
    plan = chat.plan(f"{BIG_GOAL}, then zorp the blips", BIG_EXAMPLE).act("say", text="never mind").card("plan")
    assert plan.left_out == ["zorp the blips"]


def test_a_model_can_drop_the_question_too(asked, app):
    with_model(app, {"kind": "cancel"})
    assert asked.act("say", text="Déjalo").cards()[-1].kind == "notice"
