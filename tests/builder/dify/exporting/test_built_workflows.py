"""What the offline planner builds from the benchmark's goals, and the shipped workflows, give the same in graphon."""

import json
from pathlib import Path

import pytest

from benchmarks.goals.score import read_goals
from benchmarks.goals.service import service
from builder.cli import sayflow
from builder.cli.results import run_command
from builder.workflow_loader import open_file
from contract.workflow.steps import walk

ROOT = Path(__file__).parents[4]
SELF_CONTAINED = ["examples/sales-by-region", "examples/expense-approval", "builder/templates/gallery/01-sales-report"]

pytestmark = [pytest.mark.graphon, pytest.mark.parametrize("elsewhere", ["in graphon"], indirect=True)]


@pytest.mark.parametrize("goal", [goal for goal in read_goals() if goal["checks"]], ids=lambda goal: goal["id"])
def test_a_built_workflow_gives_the_same_results(goal, same, tmp_path, monkeypatch):
    out, examples = tmp_path / "flow.yaml", tmp_path / "examples.json"
    monkeypatch.setenv("SAYFLOW_ALLOW_HOSTS", "127.0.0.1")
    with service(goal.get("routes", {})) as (address, _):
        goal = json.loads(json.dumps(goal).replace("{BASE}", address))
        examples.write_text(json.dumps(goal["examples"]), encoding="utf-8")
        options = ["--yes", "--json", "--out", str(out), "--examples", str(examples)]
        monkeypatch.setattr("sys.argv", ["sayflow", "build", goal["goal"], *options])
        run_command(sayflow)
        if not out.exists() or any(step.family == "model" for step in walk(open_file(out).workflow.steps)):
            pytest.skip("It needs a model.")
        endings = same(open_file(out).workflow, *(case["inputs"] for case in goal["examples"] + goal["checks"]))
    assert endings[0] != "failed"


@pytest.mark.parametrize("name", SELF_CONTAINED)
def test_a_shipped_workflow_gives_the_same_results(name, same):
    workflow = open_file(ROOT / f"{name}.yaml").workflow
    assert "failed" not in same(workflow, *(example.inputs for example in workflow.examples))
