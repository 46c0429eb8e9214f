import pytest

from contract.planning import Brief
from contract.workflow.examples import Example

STAFF = "Name,Dept,Salary,Remote\nAna,Sales,50,yes\nBo,IT,70,yes\nCy,IT,60,yes"
OTHER_STAFF = "Name,Dept,Salary,Remote\nDi,Interns,5,no\nDi,Interns,5,no\nEd,HR,,yes"
TOTAL = "total the salary"


def planned(planner, goal, inputs=None, expected=180):
    example = Example(inputs=inputs or {"staff": STAFF}, expect={"out": expected})
    return planner.plan(Brief(goal=goal, examples=[example])).plan


@pytest.mark.parametrize(
    "frame",
    [
        "«I run a small shop». {}",
        "«I'm the office manager at a dental clinic». {}",
        "«I look after payroll for a charity» and «month end is a pain». {}",
        "«We're moving to a new payroll system», so {}",
        "«I have a CSV of staff from our payroll». {}",
        "«I've got a spreadsheet with name, dept and salary». {}",
        "«Our accountant sends me a staff list». {}",
        "«Every month I export a list of senior staff». {}",
        "«I'm tired of doing this by hand». {}",
        "{}, «the last tool mangled it»",
        "{} «so I can send it to my accountant»",
        "{} («it's for the board meeting»)",
        "{} «because Excel is a nightmare»",
        "«Like a pivot table»: {}",
        "«Salary report»: {}",
        "«Budget check from the staff sheet»: {}",
        "«Tidy our export for the new tool»:\n- {}",
        "«Prepare the payroll figures»\n1. {}",
    ],
)
def test_what_can_hold_no_rule_is_passed_over_and_stated(planner, outputs, frame):
    remarks = [part.split("»")[0] for part in frame.split("«")[1:]]
    plan = planned(planner, frame.format(TOTAL).replace("«", "").replace("»", ""))
    assert plan.assumptions == [f'Taken as background, not as something to do: "{remark}"' for remark in remarks]
    assert outputs(plan.workflow, staff=OTHER_STAFF) == {"out": 10}


@pytest.mark.parametrize(
    "frame",
    [
        "Interns are volunteers. {}",
        "Zed left last month. {}",
        "We closed the Leeds office. {}",
        "We pay interns from another budget. {}",
        "We treat gaps as the usual wage. {}",
        "I manage sales staff. {}",
        "I manage the senior staff. {}",
        "I manage the remote people. {}",
        "I run the IT side. {}",
        "I run payroll for permanent employees. {}",
        "I have a list with duplicates. {}",
        "I have a sheet with contractors mixed in. {}",
        "We have interns in the sheet. {}",
        "We have a bonus for long service. {}",
        "I have a sheet where pay is in thousands. {}",
        "My salaries are in cents. {}",
        "Duplicates are a pain. {}",
        "The last tool mangled the names. {}",
        "The last tool broke on blank cells. {}",
        "I hate decimals. {}",
        "I hate seeing interns in there. {}",
        "I run a shop and email me the result. {}",
        "Interns: {}",
        "Fix the signs: {}",
        "Here is my export with a footer. {}",
        "We sell at cost to family. {}",
        "We use thousands. {}",
        "List of staff on probation: {}",
        "Interns are a pain. {}",
        "Senior staff report: {}",
        "Report for managers: {}",
        "Q3 report: {}",
        "Monthly report: {}",
        "Send the report: {}",
        "{} so I can see it without interns",
        "{} because interns are unpaid",
        "{}, for my team",
        "{}, for our permanent staff",
        "{}. Tidy the export",
    ],
)
def test_what_could_restrict_or_alter_the_result_is_a_question(planner, frame):
    assert planned(planner, frame.format(TOTAL)) is None


@pytest.mark.parametrize(
    ("goal", "inputs", "expected"),
    [
        ("Members: take 10% off the price", {"price": 100, "member": True}, 90),
        ("We have a minimum charge. cost = hours * 20", {"hours": 3}, 60),
        ("We sell in whole boxes. cost = weight * 2", {"weight": 3}, 6),
        ("Even numbers: add up the numbers", {"numbers": [2, 4]}, 6),
    ],
)
def test_single_values_are_guarded_too(planner, goal, inputs, expected):
    assert planned(planner, goal, inputs, expected) is None


def test_nothing_is_passed_over_with_no_example_to_bear_it_out(planner):
    assert planner.plan(Brief(goal="I run a small shop. Sort by name")).plan is None
    assert planned(planner, f"I run a small shop. {TOTAL}", expected=1) is None


@pytest.mark.parametrize(
    ("goal", "table", "expected", "builds"),
    [
        ("Count the parcels", "parcel_code,kg\nParcel A,1\nParcel B,2", 2, True),
        ("Count the shifts", "day,shift_id\nMon,1\nMon,2", 2, True),
        ("Keep the plants where height is over 1, just the bed", "bed,plant_type,height\nN,a,2\nS,a,1", ["N"], True),
        ("Count the cities", "name,city\nAna,Rome\nBo,Oslo", 2, False),
        ("Total the amount of the refunds", "amount,refund_reason\n1,late\n2,", 3, False),
    ],
)
def test_a_plural_means_the_rows_when_a_header_is_named_after_it(planner, goal, table, expected, builds):
    assert bool(planned(planner, goal, {"data": table}, expected)) == builds
