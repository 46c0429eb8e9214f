from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from tests.support.chat import AMOUNTS, BIG_EXAMPLE, BIG_GOAL, Chat, retitle
from tests.support.command import sayflow
from tests.support.planning import with_model
from tests.support.skills import CODE, DAYS, EXAMPLE, GOAL, REWORDED, REWORDED_EXAMPLE, built_by_a_model, learn


def answer(chat, text):
    return chat.act("submit_requirements", answers={chat.card("form").questions[0].id: text})


def test_what_a_model_built_once_is_built_again_with_no_model_and_other_values(app):
    assert Chat(app).plan(GOAL, EXAMPLE).cards("plan") == []
    card = learn(app).card("build_learning")
    assert {one.name: one.value for one in card.parameters} == {"sales_over": 100, "days_marked": "holiday"}
    assert app.workspace.info().planner == "offline"

    chat = Chat(app).plan(REWORDED, REWORDED_EXAMPLE)
    origin, *values = chat.card("plan").assumptions
    assert "from the skill streaks, version 1" in origin
    assert values == ["sales_over is 250 (the skill has 100)", "days_marked is closed (the skill has holiday)"]
    assert chat.act("approve_plan").card("summary").verdict == "passed"
    workflow = chat.draft.workflow
    assert workflow.steps[0].title == "Count days over 250"
    unseen = [{"sales": sales, "note": ""} for sales in (251, 250, 251)]
    assert app.engine.tester.rehearse(workflow, Example(inputs={"days": unseen})).actual == {"streak": 1}
    assert "the skill streaks, with other values" in chat.act("keep_draft").card("notice").text


def test_a_look_alike_is_asked_about_even_when_the_example_cannot_tell(app):
    learn(app)
    for goal, words in [
        (f"{GOAL}, except in December", "except in December"),
        (f"{GOAL} and days with under 3 customers", "under 3 customers"),
        (GOAL.replace("ignoring", "not ignoring"), "“not”"),
        (GOAL.replace("over", "at least"), "at least"),
        (GOAL.replace("longest", "shortest"), "shortest"),
        (GOAL.partition(",")[0], "ignoring days marked holiday"),
    ]:
        chat = Chat(app).plan(goal, EXAMPLE)
        assert chat.act("submit_requirements").cards("plan") == []
        assert words in chat.card("form").questions[0].text


def test_a_yes_to_a_look_alike_lists_the_rest_as_left_out_and_a_no_drops_the_skill(app):
    learn(app)
    goal = f"{GOAL}, except in December"
    plan = answer(Chat(app).plan(goal, EXAMPLE), "Use the skill").card("plan")
    assert (plan.left_out, plan.needs_waiver) == (["except in December"], True)
    declined = answer(Chat(app).plan(goal, EXAMPLE), "Do not use it")
    assert declined.cards("plan") == []
    assert not any("streaks" in question.text for question in declined.card("form").questions)


def test_a_skill_that_gets_the_example_wrong_is_not_built_whatever_the_answer(app):
    learn(app)
    chat = Chat(app).plan(REWORDED, EXAMPLE)
    assert "does not give what your example expects" in chat.card("form").questions[0].text
    assert answer(chat, "Use the skill").cards("plan") == []


def test_with_no_example_the_skill_and_its_values_are_confirmed_first(app):
    learn(app)
    chat = Chat(app).act("send_goal", goal=REWORDED).act("submit_requirements")
    [question] = chat.card("form").questions
    assert "sales_over is 250" in question.text
    chat.act("submit_requirements", goal=REWORDED.replace("250", "9"), answers={question.id: "Use the skill"})
    assert chat.cards("plan") == []
    assert "sales_over is 9 (the skill has 100)" in answer(chat, "Use the skill").card("plan").assumptions


def test_a_skill_changed_since_its_goal_is_confirmed_first(app):
    chat = built_by_a_model(app).act("skip_learning").edit(retitle("count", "Mine")).act("run_test")
    chat.act("keep_draft").act("accept_learning")
    assert "changed after its first plan" in Chat(app).plan(GOAL, EXAMPLE).card("form").questions[0].text


def test_a_model_is_not_asked_for_what_a_skill_proves(app):
    learn(app)
    model = with_model(app)
    assert Chat(app).build(REWORDED, REWORDED_EXAMPLE).card("summary").verdict == "passed"
    assert model.requests == []


def test_a_skill_chosen_on_the_resource_card_takes_the_new_goals_values(app):
    Chat(app).build(BIG_GOAL, BIG_EXAMPLE).act("keep_draft").act("accept_learning", name="big")
    chat = Chat(app).plan(BIG_GOAL.replace("100", "200"), {**BIG_EXAMPLE, "expect": {"big": AMOUNTS[2:]}})
    assert "No skill in use" in chat.act("confirm_resources", skill="other").card("error").message
    assert (
        "amount_over is 200 (the skill has 100)" in chat.act("confirm_resources", skill="big").card("plan").assumptions
    )
    assert chat.act("approve_plan").card("summary").verdict == "passed"


def test_a_step_passes_parameters_and_keeps_working_once_the_skill_is_retired(app):
    learn(app)
    assert sayflow("skills", "retire", "streaks").code == 0
    assert Chat(app).plan(GOAL, EXAMPLE).cards("plan") == []
    assert app.inventory.items("skill") == []
    inputs = {"days": DAYS, "sales_over": 250, "days_marked": "closed"}
    steps = [
        {"id": "call", "kind": "skill", "skill": "streaks", "version": 1, "inputs": inputs},
        {"id": "result", "kind": "output", "after": ["call"], "values": {"n": "{{ call.outputs.streak }}"}},
    ]
    assert app.engine.tester.rehearse(Workflow(steps=steps), Example()).actual == {"n": 2}
    sayflow("skills", "retire", "streaks", "--undo")
    assert Chat(app).plan(GOAL, EXAMPLE).cards("plan")


def test_a_lifting_that_fails_the_examples_is_dropped_and_the_card_says_so(app):
    label = "{{ count.best }} over {% raw %}100{% endraw %}"
    card = learn(
        app,
        code=CODE.replace("= 100", "= 50 + 50"),
        label=label,
        example={**EXAMPLE, "expect": {"label": "3 over 100"}},
    ).card("build_learning")
    assert (card.saved_version, card.parameters) == (1, [])
    assert "did not pass" in card.unlifted
    assert app.skills.test("streaks").verdict == "passed"


def test_no_key_goes_into_a_skill(app):
    chat = built_by_a_model(app, code=f"# sk-{'a1b2c3' * 5}\n{CODE}")
    assert "seems to hold a key" in chat.card("notice").text
    assert app.skills.listing().skills == []


def test_the_command_lists_shows_and_tests(app):
    learn(app)
    assert "streaks  version 1" in sayflow("skills", "list").out
    assert "Parameter sales_over = 100" in sayflow("skills", "show", "streaks").out
    assert sayflow("skills", "test", "streaks", "--json").json["verdict"] == "passed"
    assert "no version 2" in sayflow("skills", "show", "streaks", "--version", 2, "--json").json["error"]
    assert "streaks" in sayflow("skills", "test", "streeks", "--json").json["error"]
