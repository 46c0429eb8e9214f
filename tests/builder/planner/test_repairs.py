import pytest

from contract.planning import Evidence
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.problems import Fault
from contract.workflow.validate import validate


def doubling(reads="inputs.price", after="double", output="result"):
    steps = [
        {"id": "double", "kind": "compute", "values": {"twice": f"{{{{ {reads} * 2 }}}}"}},
        {"id": "end", "kind": "output", "after": [after], "values": {output: "{{ double.twice }}"}},
    ]
    examples = [{"inputs": {"price": 2, "item": {"price": 2}}, "expect": {"result": 4}}]
    inputs = {"price": {"type": "number"}, "item": {"type": "object"}}
    return Workflow.model_validate({"inputs": inputs, "steps": steps, "examples": examples})


@pytest.mark.parametrize(
    "broken",
    [
        doubling(reads="inputs.prise"),
        doubling(reads="inputs.item.prise"),
        doubling(after="duoble"),
        doubling(output="reslt"),
    ],
)
def test_a_misspelt_name_is_repaired(planner, engine, broken):
    faults = validate(broken) or engine.test(broken, key="before").faults()
    repaired = planner.diagnose(Evidence(workflow=broken, faults=faults)).repaired
    assert engine.test(repaired, key="after").verdict == "passed"
    assert repaired.examples == broken.examples


def test_a_column_misspelt_in_the_goal_fails_is_repaired_and_passes(planner, engine, built):
    example = Example(inputs={"csv": "id,amount\n1,50\n2,150"}, expect={"rows": [{"id": 2, "amount": 150}]})
    workflow = built("keep the orders where amuont is over 100").model_copy(update={"examples": [example]})
    report = engine.test(workflow, key="before")
    diagnosis = planner.diagnose(Evidence(workflow=workflow, faults=report.faults(), report=report))
    assert report.verdict == "failed"
    assert "'amuont'" in diagnosis.cause
    assert engine.test(diagnosis.repaired, key="after").verdict == "passed"


@pytest.mark.parametrize("code", ["refused_host", "wrong_output", "wrong_type"])
def test_any_other_fault_is_stated_with_no_repair(planner, code):
    fault = Fault(code=code, message="This went wrong.", step="end", name="result")
    diagnosis = planner.diagnose(Evidence(workflow=doubling(), faults=[fault]))
    assert diagnosis.repaired is None
    assert "This went wrong." in diagnosis.cause
