import pytest

from contract.planning import Answer, Brief
from contract.workflow.definition import Workflow
from contract.workflow.diff import changes
from tests.support.flows import flow, get, output
from tests.support.web_service import WebService

ROWS = [{"item": "a", "cost": 150, "status": "paid"}, {"item": "b", "cost": 300, "status": "held"}]
HANDMADE = Workflow.model_validate(
    {
        "inputs": {"bills": {"type": "list"}},
        "steps": [
            {
                "id": "over_100",
                "kind": "table",
                "title": "Over 100",
                "rows": "{{ inputs.bills }}",
                "operations": [{"op": "filter", "where": {"left": "{{ row.cost }}", "op": ">", "right": 100}}],
            },
            {
                "id": "ranked",
                "kind": "table",
                "after": ["over_100"],
                "rows": "{{ over_100.rows }}",
                "operations": [{"op": "sort", "by": [{"value": "{{ row.cost }}", "descending": True}]}],
            },
            {
                "id": "end",
                "kind": "output",
                "after": ["ranked"],
                "values": {"items": "{{ ranked.rows | column('item') }}", "n": "{{ ranked.count }}"},
            },
        ],
        "examples": [{"inputs": {"bills": ROWS}, "expect": {"items": ["b", "a"], "n": 2}}],
    }
)


@pytest.mark.parametrize(
    ("words", "touched", "expected"),
    [
        ("Make it 250, not 100", {"over_100"}, {"items": ["b"], "n": 1}),
        ("Please raise the threshold to 200", {"over_100"}, {"items": ["b"], "n": 1}),
        ("flip the sort", {"ranked"}, {"items": ["a", "b"], "n": 2}),
        ("remove the sort step", {"ranked", "end"}, {"items": ["a", "b"], "n": 2}),
        ("rename n to count", {"end"}, {"items": ["b", "a"], "count": 2}),
        ("remove the output n", {"end"}, {"items": ["b", "a"]}),
        ("rename step ranked to Dearest first", {"ranked"}, {"items": ["b", "a"], "n": 2}),
        ("also drop the held bills", {"drop_held", "end"}, {"items": ["a"], "n": 1}),
        ("also give me the total cost", {"total_cost", "end"}, {"items": ["b", "a"], "n": 2, "total_cost": 450}),
    ],
)
def test_an_edit_touches_only_its_own_steps(planner, outputs, words, touched, expected):
    workflow = planner.change(Brief(), HANDMADE, words).plan.workflow
    assert {change.step for change in changes(HANDMADE, workflow)} == touched
    assert outputs(workflow, bills=ROWS) == expected


@pytest.mark.parametrize("words", ["make it purple", "Make it 250, not 99", "remove the step end", ""])
def test_an_edit_that_cannot_be_made_says_why(planner, words):
    proposal = planner.change(Brief(), HANDMADE, words)
    assert proposal.plan is None
    assert proposal.message


def test_a_change_sends_none_of_an_opened_files_requests_until_it_is_tested(planner, engine):
    with WebService({"*": {"json": {"name": "Ann", "city": "Oslo"}}}) as service:
        opened = flow(get("user", service.url), output(name="{{ user.json.name }}"), examples=[{"inputs": {}}])
        assert "test it first" in planner.change(Brief(), opened, "also give me the city").message
        assert planner.change(Brief(), opened, "rename name to who").plan
        assert service.requests == []
        engine.test(opened, key="asked for")
        assert planner.change(Brief(), opened, "also give me the city").plan


def test_a_step_that_makes_a_column_for_later_steps_is_not_removed(planner, built):
    workflow = built("Total the cost per status, highest first", {"bills": ROWS})
    assert "no field 'total'" in planner.change(Brief(), workflow, "remove the group step").message


def test_a_value_in_two_places_is_a_question(planner, built, outputs):
    workflow = built("Keep rows where cost is over 2. Keep the first 2", {"bills": ROWS})
    [question] = planner.change(Brief(), workflow, "change 2 to 1").questions
    answer = Answer(question=question, text=question.choices[1])
    changed = planner.change(Brief(answers=[answer]), workflow, "change 2 to 1").plan.workflow
    assert outputs(changed, bills=ROWS) == {"rows": ROWS[:1]}


def test_keeping_the_top_adds_a_limit_or_changes_the_one_there(planner, built, outputs):
    workflow = built("Total the cost per status, highest first", {"bills": ROWS})
    for count in (1, 2):
        workflow = planner.change(Brief(), workflow, f"only keep the top {count}").plan.workflow
        assert [row["status"] for row in outputs(workflow, bills=ROWS)["rows"]] == ["held", "paid"][:count]
