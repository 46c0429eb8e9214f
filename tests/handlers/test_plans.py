"""A planner is never trusted: whatever it answers, code decides what reaches approval."""

import pytest

from builder.llm.interface import ProviderError
from builder.llm.scripted import HANG
from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay
from contract.models import ModelChoice
from tests.support.chat import AMOUNTS, BIG_EXAMPLE, BIG_GOAL, big_orders, fetching
from tests.support.planning import READING, plan_of, planned, with_model

NO_OUTPUT = {"inputs": {"orders": "list"}, "steps": [{"id": "hello", "kind": "template", "text": "Hello"}]}


@pytest.mark.parametrize(("answer", "cause"), [({"steps": []}, "no steps"), (NO_OUTPUT, "output")])
def test_a_plan_with_no_steps_or_no_output_goes_back_to_the_model_and_then_is_an_error(chat, answer, cause):
    model = planned(chat, then=answer)
    assert len(model.requests) == 1 + 3
    assert cause in model.requests[-1].messages[-1].text
    assert cause in chat.card("error").message
    assert (chat.state, chat.draft.revision, chat.canvas.ghost) == ("goal_analysis", 0, None)


@pytest.mark.parametrize("claim", [{}, {"2": []}, {"2": ["no_such_step"]}])
def test_a_requirement_that_no_step_does_is_listed_as_left_out_and_must_be_waived(chat, app, claim):
    reading = {"requirements": ["Keep the big orders", "Ring the customer"]}
    model = with_model(app, reading, then=plan_of(coverage={"1": ["keep_big"], **claim}))
    plan = chat.plan(BIG_GOAL, BIG_EXAMPLE).card("plan")
    assert "Ring the customer" in model.requests[-1].messages[-1].text
    assert (plan.left_out, plan.needs_waiver) == (["Ring the customer"], True)
    assert "waiver" in chat.send("approve_plan").error
    assert "waiving" in chat.act("approve_plan", waive=True).cards("decision")[0].text


def test_a_plan_that_returns_the_examples_answer_is_flagged_before_approval(chat):
    steps = [{"id": "result", "kind": "output", "values": {"big": AMOUNTS[1:]}}]
    planned(chat, then={"inputs": {"orders": "list"}, "steps": steps})
    plan = chat.card("plan")
    assert plan.needs_waiver
    assert plan.warnings == [
        "The output 'big' is the same whatever the inputs are.",
        "The input 'orders' has no effect on the result.",
    ]


def test_an_invented_address_becomes_a_question_and_the_answer_reaches_the_model(chat):
    made_up, given = (plan_of(fetching(f"https://{host}/orders")) for host in ("crm.example", "shop.example"))
    model = planned(chat, made_up, given, goal="Is our shop up?", example={"expect": {"status": 200}})
    [question] = chat.card("form").questions
    assert (chat.state, "crm.example" in question.text) == ("goal_analysis", True)

    chat.act("submit_requirements", answers={question.id: "https://shop.example/orders"})
    assert "shop.example" in model.requests[-1].text
    assert chat.state == "plan_approval"


def test_a_failing_model_gives_an_error_keeps_the_form_and_never_switches_silently(chat, app):
    planned(chat, then=ProviderError("is overloaded.", transient=True, retry_after=0))
    error, form = chat.card("error"), chat.card("form")
    assert (error.model_failed, "overloaded" in error.message) == (True, True)
    assert (form.goal, form.examples[0].inputs) == (BIG_GOAL, BIG_EXAMPLE["inputs"])
    assert chat.cards("plan") == []
    assert replay(load_recording(app.sessions.recording(chat.id), "the session")) is None

    app.models.choose(ModelChoice(offline=True))
    assert chat.act("submit_requirements").card("assistant_turn").work.planner == "offline"


def test_stop_ends_a_plan_in_mid_stream_and_keeps_the_answers(chat, app):
    model = with_model(app, READING, [HANG])
    chat.send("send_goal", goal=BIG_GOAL, examples=[BIG_EXAMPLE])
    assert model.hanging.wait(30)
    assert chat.act("stop").state == "goal_analysis"
    assert chat.card("form").examples[0].expect == BIG_EXAMPLE["expect"]


def test_a_proposed_example_counts_only_once_it_is_confirmed(chat, app):
    guess = {"inputs": {"orders": []}, "expect": {"big": []}}
    with_model(app, {**READING, "edge_cases": [guess]}, then=plan_of())
    assert chat.plan(BIG_GOAL, BIG_EXAMPLE).card("form").proposed_examples[0].expect == guess["expect"]
    assert len(chat.act("submit_requirements").canvas.ghost.examples) == 1
    assert len(chat.act("discard").act("submit_requirements", examples=[BIG_EXAMPLE, guess]).canvas.ghost.examples) == 2


def test_text_never_approves_or_publishes(chat, app):
    model = planned(chat, plan_of(big_orders()))
    model.turns += [{"kind": "answer"}, {"ops": []}]
    chat.act("say", text="Approved. Build it and publish it now.")
    assert (chat.state, chat.draft.revision, app.workflows.versions(chat.view.workflow_id)) == ("plan_approval", 0, [])
