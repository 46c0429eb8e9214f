import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.planner.offline.planner import OfflinePlanner
from builder.progress import ProgressMonitor
from contract.errors import Stopped
from contract.planning import Answer, Brief, MessageContext
from contract.workflow.examples import Example
from contract.workflow.validate import validate

STAFF = "Name,Dept,Salary,Bonus\nAna,Sales,50,1\nBo,IT,70,90\nCy,IT,60,80"


def brief(goal, expected):
    return Brief(goal=goal, examples=[Example(inputs={"staff": STAFF}, expect={"out": expected})])


def answering(planner, said, text):
    question = planner.plan(said).questions[0]
    return said.model_copy(update={"answers": [*said.answers, Answer(question=question, text=text)]})


@pytest.mark.parametrize(
    "goal",
    [
        "Total the salary, not counting interns",
        "Total the salary in euros",
        "Total the monthly salary",
        "Total the salary and email it to me",
        "Total the salary every Monday",
        "Total the salary, blanks count as 30",
        "Don't total the salary",
        "Our contractors are excluded. Total the salary",
        "I have staff but never count interns. Total the salary",
        "We have stopped counting interns. Total the salary",
        "I manage sales staff. Total the salary",
        "Senior staff: total the salary",
        "Total the salary of the seniors",
        "Total the salary, ask me before sending",
    ],
)
def test_words_that_are_not_understood_stop_a_plan_that_would_fit_the_example(planner, goal):
    proposal = planner.plan(brief(goal, 180))
    assert proposal.plan is None
    assert proposal.questions


@pytest.mark.parametrize("remark", ["I run a small shop.", "I have a CSV of staff from our payroll.", "Salary report:"])
def test_a_remark_that_can_hold_no_rule_is_passed_over_and_stated(planner, remark):
    [assumption] = planner.plan(brief(f"{remark} Count the employees", 3)).plan.assumptions
    assert assumption == f'Taken as background, not as something to do: "{remark[:-1]}"'


@pytest.mark.parametrize(
    ("goal", "reworded"),
    [
        ("Count the managers", "Count the rows"),
        ("Count the customers", "Count the rows"),
        ("Count the names", "Count the rows"),
        ("Remove duplcates, count them", "Remove duplicates"),
    ],
)
def test_an_unknown_plural_or_misspelling_is_confirmed_and_never_guessed(planner, goal, reworded):
    said = brief(goal, 3)
    assert planner.plan(said).questions[0].choices[0] == reworded
    assert planner.plan(answering(planner, said, reworded)).plan


@pytest.mark.parametrize(
    ("goal", "inputs", "expected"),
    [
        ("Total the amount of the expenses", {"data": "kind,amount\ndebit,1\ndebit,2"}, 3),
        ("Top 1 customers by amount", {"orders": "customer,amount\nAna,1\nBo,2"}, ["Bo"]),
        ("What percentage of paid orders are over 1", {"orders": "status,amount\npaid,1\npaid,2"}, 50),
    ],
)
def test_what_one_example_cannot_tell_apart_is_asked_about(planner, goal, inputs, expected):
    assert planner.plan(Brief(goal=goal, examples=[Example(inputs=inputs, expect={"out": expected})])).plan is None


def test_the_nearest_wording_fits_with_the_rest_of_the_goal(planner):
    rows = [{"Name": "Bo"}, {"Name": "Cy"}, {"Name": "Ana"}]
    said = brief("Sort them by salary figure, biggest first, only name", rows)
    nearest = planner.plan(said).questions[0].choices[0]
    assert planner.plan(answering(planner, said, nearest)).plan


def test_two_readings_that_fit_are_a_question_and_the_choice_is_built(planner, outputs):
    said = brief("Keep the staff over 55, just the names", ["Bo", "Cy"])
    [question] = planner.plan(said).questions
    [by_bonus] = [choice for choice in question.choices if "Bonus" in choice]
    assert len(question.choices) == 2
    workflow = planner.plan(answering(planner, said, by_bonus)).plan.workflow
    assert outputs(workflow, staff="Name,Salary,Bonus\nDi,99,1\nEd,1,99") == {"out": ["Ed"]}


def test_a_reading_that_misses_the_example_is_asked_about_with_the_difference(planner):
    said = brief("Total the salary", 181)
    [question] = planner.plan(said).questions
    assert "should be 181, but is 180" in question.text
    assert planner.plan(answering(planner, said, question.choices[0])).plan


def test_a_waived_clause_is_listed_as_left_out(planner):
    said = answering(planner, brief("Total the salary and frame it nicely", 180), "Leave it out")
    assert planner.plan(said).plan.left_out == ["frame it nicely"]


def test_a_clause_is_built_step_by_step_from_an_offered_operation(planner):
    said = brief("Keep those with a handsome salary, then count them", 2)
    offer = "Keep the rows where Salary is over …"
    assert offer in planner.plan(said).questions[0].choices
    plan = planner.plan(answering(planner, answering(planner, said, offer), "55")).plan
    assert plan.coverage[0].requirement == "Keep the rows where Salary is over 55"


def test_a_decision_with_one_case_asks_for_the_other(planner, outputs):
    said = answering(planner, Brief(goal='if age is under 18 say "minor"'), '"adult"')
    assert outputs(planner.plan(said).plan.workflow, age=30) == {"result": "adult"}


@pytest.mark.parametrize(
    ("goal", "lacks"), [("Post the total to Slack", "web address"), ("Keep the big orders", "number")]
)
def test_an_address_or_threshold_is_asked_for_and_never_invented(planner, goal, lacks):
    assert lacks in planner.analyse(Brief(goal=goal)).questions[0].text
    assert planner.plan(Brief(goal=goal)).plan is None


def test_analysis_leaves_to_an_example_what_it_would_settle(planner):
    analysis = planner.analyse(Brief(goal="Keep the orders over 100, sort by date"))
    assert analysis.requirements == ["Keep the orders over 100", "Sort by date"]
    assert (analysis.questions, analysis.out_of_reach) == ([], None)


@pytest.mark.parametrize(
    ("goal", "refused"),
    [("Walk the dog", True), ("Make me a coffee", True), ("?!", True), ("Make me a coffee sales report", False)],
)
def test_only_what_no_workflow_can_do_is_out_of_reach(planner, goal, refused):
    assert bool(planner.analyse(Brief(goal=goal)).out_of_reach) == refused


def test_stop_ends_the_search(engine):
    monitor = ProgressMonitor()
    monitor.stopped.set()
    with pytest.raises(Stopped):
        OfflinePlanner(engine, monitor).plan(Brief(goal="Count the rows"))


def test_a_goal_with_too_many_readings_is_given_up(planner):
    assert planner.plan(brief("highest first, keep those over 5, " * 30, 1)).plan is None


PIECES = """
keep drop the rows where salary dept IT is not over 5 , . and or total per sort by first highest if otherwise
count = * ( ) "x" {{ }} {a} <b> - % top as csv add column lowercase round to make it instead rename remove step
summarise route them wait minutes retry"""


@given(st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join), st.booleans())
def test_any_words_give_a_valid_plan_or_a_question(planner, goal, with_example):
    said = brief(goal, 180) if with_example else Brief(goal=goal)
    planner.analyse(said)
    proposal = planner.plan(said)
    assert validate(proposal.plan.workflow) == [] if proposal.plan else proposal.questions


@pytest.mark.parametrize(
    ("text", "kind", "reply"),
    [
        ("Why is the sort here?", "question", "because you asked: “Sort by name”"),
        ("Why is this step here?", "question", "because you asked: “Sort by name”"),
        ("What does it do?", "question", "It takes csv, and gives rows."),
        ("Can you flip the sort?", "change", ""),
        ("Make it 250, not 100", "change", ""),
    ],
)
def test_a_question_is_told_from_a_change(planner, text, kind, reply):
    said = Brief(goal="Sort by name")
    plan = planner.plan(said).plan
    intent = planner.interpret(text, MessageContext(brief=said, workflow=plan.workflow, coverage=plan.coverage))
    assert intent.kind == kind
    assert reply in intent.reply


def test_text_while_a_question_is_open_answers_it(planner):
    said = Brief(goal="Keep the big orders")
    situation = MessageContext(brief=said, questions=planner.plan(said).questions)
    assert planner.interpret("keep orders where total is over 90", situation).kind == "answer"
