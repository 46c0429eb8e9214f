import pytest

from builder.planner.samples import sample_inputs
from contract.planning import Answer, Brief
from contract.workflow.examples import Example
from contract.workflow.steps import walk
from tests.support.command import sayflow, write_json
from tests.support.thinking import connect, ran
from tests.support.web_service import WebService

TICKETS = ["You charged me twice for one order.", "The app crashes when I log in."]
TABLE = f"id,status,body\n1,open,{TICKETS[0]}\n2,closed,{TICKETS[1]}"


def model_kinds(workflow):
    return [step.kind for step in walk(workflow.steps) if step.family == "model"]


@pytest.mark.parametrize(
    ("goal", "kinds"),
    [
        ("Summarise this article in 3 bullet points and translate it to Spanish", ["llm", "llm"]),
        ("Classify each review as good, bad or mixed and count them per category", ["classify"]),
        ("Drop the closed tickets, summarise the body, and route them to billing or tech", ["llm", "classify"]),
        ("Extract the vendor and total from the invoice. If total is over 500 say hold, else ok", ["extract_fields"]),
        ("Draft a polite reply to the email, apologising for the delay", ["llm"]),
        ("Extract the emails from the text", []),
        ("Count the words in the text, no AI", []),
    ],
)
def test_samples_walk_every_step_and_never_pass_on_simulated_replies(built, engine, goal, kinds):
    workflow = built(goal)
    report = engine.test(workflow.model_copy(update={"examples": sample_inputs(workflow)}), key="samples")
    assert (model_kinds(workflow), report.unreached, report.verdict) == (kinds, [], "unknown" if kinds else "ran")


@pytest.mark.parametrize(
    "goal",
    [
        "Summarise the ticket. Don't use AI",
        "Route the ticket to billing or tech. The keywords are refund and crash",
        "Route the ticket to billing and notify finance",
        "Summarise the ticket and email it to me",
        "Summarise sales by region",
        "Sort my socks into darks or lights",
        "If the review is negative say sorry, otherwise thanks",
    ],
)
def test_what_a_model_may_not_or_cannot_do_is_never_a_prompt(planner, goal):
    assert planner.plan(Brief(goal=goal)).plan is None


def test_routes_are_asked_for_and_the_plan_runs_once_a_model_is_connected(planner, app):
    said = Brief(goal="summarise these tickets and route them")
    [question] = planner.analyse(said).questions
    answer = Answer(question=question, text=question.choices[0])
    workflow = planner.plan(said.model_copy(update={"answers": [answer]})).plan.workflow
    provider = connect(app, "A double charge.", '{"label": "billing"}')
    run = ran(app, workflow, tickets=TICKETS[:1])
    assert run.outputs == {"rows": [{"ticket": TICKETS[0], "summary": "A double charge.", "route": "billing"}]}
    assert all(TICKETS[0] in request.messages[-1].text for request in provider.requests)


@pytest.mark.parametrize("with_example", [False, True])
def test_the_command_builds_it_walks_each_route_and_says_that_it_needs_a_model(tmp_path, with_example):
    example = {"inputs": {"ticket": TICKETS[0]}, "expect": {"gist": {"$contains": "charge"}, "team": "billing"}}
    given = ["--examples", write_json(tmp_path / "examples.json", [example])] if with_example else []
    goal = "Summarise the ticket and route it to billing, tech or other"
    done = sayflow("build", goal, "--yes", "--json", *given).json
    assert (done["status"], bool(done["needs"])) == ("built", True)
    assert done["verdict"] == "unknown"
    assert done["message"].startswith("4 of 4 examples cannot be judged")


def test_rows_are_filtered_by_what_the_model_says(built, engine):
    workflow = built("Classify the tickets as urgent or normal, keep the urgent ones, just the id", {"tickets": TABLE})
    pinned = Example(inputs={"tickets": TABLE}, replies={"choose_category": ["normal", "urgent"]})
    assert engine.tester.rehearse(workflow, pinned).actual == {"rows": [{"id": 2}]}


@pytest.mark.parametrize(("shown", "unseen"), [("Two faults.", "Gist"), (["One.", "Two."], ["Gist", "Gist"])])
def test_the_example_shows_whether_one_summary_covers_all(built, engine, shown, unseen):
    workflow = built("Summarise the tickets", {"tickets": TICKETS}, {"out": shown})
    pinned = Example(inputs={"tickets": TICKETS}, replies={"summary": "Gist"})
    assert engine.tester.rehearse(workflow, pinned).actual == {"out": unseen}


def test_an_expected_output_that_no_step_gives_is_not_hidden_by_a_simulated_reply(planner):
    example = Example(inputs={"ticket": TICKETS[0]}, expect={"summary": "A charge.", "team": "billing"})
    assert planner.plan(Brief(goal="Summarise the ticket", examples=[example])).plan is None


def test_samples_beside_an_example_do_not_repeat_its_real_write(built, engine):
    with WebService({"*": {"json": {}}}) as service:
        goal = f"Route the ticket to billing or tech, then post the route to {service.url}/x"
        workflow = built(goal, {"ticket": TICKETS[0]}, replies={"choose_route": "billing"})
        assert engine.test(workflow, key="real", real_writes=True).unreached == []
        assert [request.json for request in service.requests] == [{"route": "billing"}]
