"""Each goal is built from one example, then checked on data that the planner never saw."""

import pytest

from builder.planner.starters import STARTERS
from contract.planning import Brief
from contract.workflow.examples import Example
from contract.workflow.plan_checks import plan_warnings
from tests.support.web_service import WebService

DEALS = (
    "Rep,Team,Deal Value,Stage\nAna,red,500,won\nBo,blue,1200,lost\nCy,red,900,won\nDi,blue,300,won\nEd,gold,50,open"
)
OTHER_DEALS = "rep,TEAM,deal value,stage\nFay,blue,1000,Won\nGil,red,70,lost\nHal,red,2000,open\nIo,blue,10,won"


@pytest.mark.parametrize(
    ("goal", "shown", "unseen"),
    [
        ("What's the total deal value of the won deals?", 1700, 1010),
        ("Total the deal value, excluding lost deals", 1750, 3010),
        ("For each team, how many deals are there?", {"red": 2, "blue": 2, "gold": 1}, {"blue": 2, "red": 2}),
        ("Which rep has the highest deal value?", "Bo", "Hal"),
        ("Get rid of anything lost and show the two biggest deals", ["Cy", "Ana"], ["Hal", "Fay"]),
        ("Drop the lost and open deals, just the reps", ["Ana", "Cy", "Di"], ["Fay", "Io"]),
        ("list the distinct teams", ["red", "blue", "gold"], ["blue", "red"]),
        ("Show me deals worth between 300 and 900. Only the rep.", ["Ana", "Cy", "Di"], []),
        ("Filter out deals under 500 and tell me how many are left", 3, 2),
        ("What percentage of deals are won?", 60, 50),
        ("Which team has the most deals?", "red", "blue"),
        ("Count deals that are not lost and over 400", 2, 2),
        (
            "Tag each deal: big if deal value is over 900, otherwise small",
            ["small", "big", "small", "small", "small"],
            ["big", "small", "big", "small"],
        ),
        ("Top 1 teams by total deal value", ["blue"], ["red"]),
        (
            "Average deal value per team for won deals only, rounded to 1 decimal",
            [{"team": "red", "avg": 700}, {"team": "blue", "avg": 300}],
            [{"team": "blue", "avg": 505}],
        ),
        (
            "Sum the deal value by team, biggest first. Leave out the lost ones before adding up",
            "Team,Sum\nred,1400.00\nblue,300.00\ngold,50.00\n",
            "Team,Sum\nred,2000.00\nblue,1010.00\n",
        ),
        (
            "Take my deals CSV and return the won ones as CSV with only rep and team",
            "Rep,Team\nAna,red\nCy,red\nDi,blue",
            "Rep,Team\nFay,blue\nIo,blue",
        ),
    ],
)
def test_table_goals(built, outputs, goal, shown, unseen):
    assert outputs(built(goal, {"deals": DEALS}, {"out": shown}), deals=OTHER_DEALS) == {"out": unseen}


@pytest.mark.parametrize(
    ("goal", "inputs", "shown", "other_inputs", "unseen"),
    [
        ("Find the URLs in the note", {"note": "at https://a.example/x."}, ["https://a.example/x"], ["none"], []),
        ("trim the name and make it upper case", {"name": " bo "}, "BO", ["a b "], "A B"),
        ("Turn a headline into a slug", {"headline": "Big News!"}, "big-news", ["Café 2"], "cafe-2"),
        ("Grab the numbers from the text and add them up", {"text": "3 and 4.5"}, 7.5, ["1,000, 2"], 1002),
        ("Write a greeting like the example", {"a": "Bo", "b": 2.5}, "Bo owes $2.50", ["Al", 3], "Al owes $3.00"),
        ("Split the tags on commas, trim them and sort them", {"tags": "b, a"}, ["a", "b"], ["z,y "], ["y", "z"]),
        ("mass divided by height squared, to one decimal", {"mass": 70, "height": 1.75}, 22.9, [90, 2], 22.5),
        ("Add 20% VAT to the price and round to 2 decimals", {"price": 9.99}, 11.99, [5], 6),
        ("Split the bill between the people, rounded up", {"bill": 100, "people": 3}, 34, [10, 5], 2),
        (
            "The due date is 30 days after the start",
            {"start": "2025-01-01"},
            "2025-01-31",
            ["2025-02-01"],
            "2025-03-03",
        ),
        ("convert miles to km, 1 decimal", {"miles": 10}, 16.1, [1], 1.6),
        ("under 13 child, 13 to 17 teen, 18+ adult", {"age": 15}, "teen", [18], "adult"),
        ("over 10 is silver, over 50 is gold, otherwise tin", {"spend": 20}, "silver", [51], "gold"),
        ("90+ A, 80-89 B, otherwise C", {"score": 85}, "B", [89.5], "B"),
        ("Accept if age is over 17, else refuse", {"age": 9}, "refuse", [18], "accept"),
        ("take 10% off the price then add 5", {"price": 100}, 95, [0], 5),
        ("last 2 characters of the code", {"code": "abc"}, "bc", ["x"], "x"),
        ("Check whether age is at least 18", {"age": 20}, True, [17], False),
        ("Level is high when the title contains urgent or asap, else low", {"title": "URGENT"}, "high", ["hi"], "low"),
    ],
)
def test_goals_about_single_values(built, outputs, goal, inputs, shown, other_inputs, unseen):
    workflow = built(goal, inputs, {"out": shown})
    assert outputs(workflow, **dict(zip(inputs, other_inputs, strict=True))) == {"out": unseen}


def test_a_look_up_keeps_rows_with_no_match(built, outputs):
    owners = [{"id": 1, "name": "Ana"}, {"id": 2, "name": "Bo"}]
    workflow = built(
        "Join the pets with the owners on owner_id. Give me pet and owner name. If there is no match use Nobody",
        {"pets": [{"pet": "Rex", "owner_id": 2}], "owners": owners},
        {"out": [{"pet": "Rex", "owner": "Bo"}]},
    )
    assert outputs(workflow, pets=[{"pet": "Tom", "owner_id": 9}], owners=owners) == {
        "out": [{"pet": "Tom", "owner": "Nobody"}]
    }


@pytest.mark.parametrize("shown", [["Ana", "Bo"], ["Ana"]])
def test_the_example_says_what_to_do_with_several_matches(built, outputs, shown):
    inputs = {"pets": [{"pet": "Rex", "owner": 1}], "owners": [{"id": 1, "name": "Ana"}, {"id": 1, "name": "Bo"}]}
    expected = {"out": [{"pet": "Rex", "name": name} for name in shown]}
    workflow = built("Join the pets with the owners on owner. Give me pet and owner name", inputs, expected)
    assert outputs(workflow, **inputs) == expected


def test_dropping_by_a_threshold_keeps_rows_with_a_blank(built, outputs):
    workflow = built("Drop rows where cost is over 5, just the item", {"t": "item,cost\na,1\nb,9"}, {"out": ["a"]})
    assert outputs(workflow, t="item,cost\nc,\nd,6") == {"out": ["c"]}


@pytest.fixture
def shop():
    routes = {
        "GET /items/1": {"json": {"title": "Mug", "offer": {"price": 5}}},
        "GET /items/2": {"json": {"title": "Cap", "offer": {"price": 9}}},
        "GET /items/3": {"status": 404, "json": {}},
    }
    with WebService(routes) as service:
        yield service
        assert {request.method for request in service.requests} <= {"GET"}


@pytest.mark.parametrize(
    ("goal", "inputs", "shown", "other_inputs", "unseen"),
    [
        ("Fetch URL/items/<id> and return the price", {"id": 1}, 5, {"id": 2}, 9),
        ("Call URL/items/{id} and tell me the status code", {"id": 1}, 200, {"id": 3}, 404),
        ("Get URL/items/<id> for each id and add up the prices", {"ids": [1, 2]}, 14, {"ids": [2, 2]}, 18),
    ],
)
def test_web_reads(built, outputs, shop, goal, inputs, shown, other_inputs, unseen):
    assert outputs(built(goal.replace("URL", shop.url), inputs, {"out": shown}), **other_inputs) == {"out": unseen}


def test_a_post_is_made_only_when_its_condition_holds_and_never_while_planning(built, engine, shop):
    goal = f'If stock drops below 5, post {{"left": stock}} to {shop.url}/low'
    workflow = built(goal, {"stock": 2}, calls=[{"method": "POST", "path": "/low", "json": {"left": 2}}])
    assert engine.tester.rehearse(workflow, Example(inputs={"stock": 5})).calls == []
    assert [call["json"] for call in engine.tester.rehearse(workflow, Example(inputs={"stock": 4})).calls] == [
        {"left": 4}
    ]


@pytest.mark.parametrize("starter", STARTERS, ids=lambda starter: starter.title)
def test_every_starter_passes_and_accounts_for_its_goal(planner, engine, starter):
    plan = planner.plan(Brief(goal=starter.goal, examples=starter.examples)).plan
    assert engine.test(plan.workflow, key="starter").verdict == "passed"
    assert not any(vars(plan_warnings(plan.workflow, starter.goal)).values())
    ids = {step.id for step in plan.workflow.steps}
    assert all(item.steps and set(item.steps) <= ids for item in plan.coverage)


def test_coverage_names_the_step_for_each_clause(planner):
    plan = planner.plan(Brief(goal=STARTERS[0].goal, examples=STARTERS[0].examples)).plan
    assert {item.requirement: item.steps for item in plan.coverage} == {
        "Drop the refunded orders": ["drop_refunded"],
        "Total the amount per region": ["total_per_region"],
        "Highest first": ["sort_by_total"],
    }


def test_with_no_example_columns_and_inputs_are_named_as_typed(built, outputs):
    csv = "Region,Amount,Status\nN,1,paid\nS,5,paid\nN,9,Refunded"
    assert outputs(built(STARTERS[0].goal), csv=csv) == {
        "rows": [{"region": "S", "total": 5}, {"region": "N", "total": 1}]
    }
    assert outputs(built("speed = distance / hours"), distance=10, hours=4) == {"speed": 2.5}


@pytest.mark.parametrize(
    "goal",
    [
        "Turn the score into a level: 1-3 = low, 4-7 = medium, 8-10 = high",
        "Map the score to a label (1-3 = low, 4-7 = medium, 8 = high, 9+ = very high)",
        "low = 1-3, medium = 4-7, high = 8-10",
        "low (1-3), medium (4 through 7), high (8+)",
        "low: under 4\nmedium: 4–7\nhigh: over 7",
    ],
)
def test_a_range_with_a_label_is_a_tier(built, outputs, goal):
    workflow = built(goal, {"score": 5}, {"level": "medium"})
    assert [outputs(workflow, score=n)["level"] for n in (1, 3, 4, 7, 8)] == ["low", "low", "medium", "medium", "high"]


def test_tiers_with_no_subject_label_each_row(built, outputs):
    workflow = built("1-3 = low, 4-7 = medium", {"t": "name,score\na,5\nb,1"}, {"out": ["medium", "low"]})
    assert outputs(workflow, t="name,score\nc,3\nd,4") == {"out": ["low", "medium"]}


def test_a_step_never_gets_an_id_that_templates_reserve(built, outputs):
    workflow = built('If the score is over 5 then caller = "known", otherwise "new"', {"score": 9}, {"caller": "known"})
    assert outputs(workflow, score=1) == {"caller": "new"}
