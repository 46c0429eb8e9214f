import json
import subprocess
import sys

import pytest

from builder.files.workflows import dump_workflow, read_workflow
from contract.workflow.definition import Workflow
from tests.support.chat import AMOUNTS, BIG_EXAMPLE, BIG_GOAL, EXAMPLE, GOAL, ORDERS, TOTALS, big_orders, fetching
from tests.support.command import sayflow, write_flow, write_json
from tests.support.web_service import WebService


@pytest.fixture
def flow(tmp_path):
    return tmp_path / "flow.yml"


@pytest.fixture
def examples(tmp_path):
    return write_json(tmp_path / "examples.json", [EXAMPLE])


def test_a_built_file_is_enough_to_check_test_run_and_publish_elsewhere(flow, examples, tmp_path, monkeypatch):
    built = sayflow("build", GOAL, "--examples", examples, "--yes", "--out", flow, "--json")
    assert (built.code, built.json["status"], built.json["verdict"], built.json["needs"]) == (0, "built", "passed", [])

    monkeypatch.setenv("SAYFLOW_DATA", str(tmp_path / "elsewhere"))
    assert sayflow("check", flow, "--json").json == {"ok": True, "problems": [], "needs": [], "remarks": []}
    assert sayflow("test", flow, "--json").json["verdict"] == "passed"
    saved = tmp_path / "orders.csv"
    saved.write_text(ORDERS.replace(",", ";").replace("5.5", "5,5").replace("\n", "\r\n"), encoding="utf-16")
    assert sayflow("run", flow, "--input-file", f"orders={saved}", "--json").json["outputs"] == {"totals": TOTALS}

    first, again = (sayflow("publish", flow, "--json").json for _ in range(2))
    assert (first["version"], first["api_key"][:3]) == (1, "sf_")
    assert again == {**first, "api_key": None}


def test_without_json_it_reads_well(flow, examples):
    built = sayflow("build", GOAL, "--examples", examples, "--yes", "--out", flow)
    assert "Plan 1" in built.err
    assert built.out.startswith("Built: 1 of 1 example gave the expected result.")
    ran = sayflow("run", flow, "--inputs", json.dumps({"orders": ORDERS.replace("West", "[red]W[/red]")}))
    assert "[red]W[/red]" in ran.out


def test_the_installed_command_prints_one_json_object(examples):
    command = [sys.executable, "-m", "builder.cli", "build", GOAL, "--examples", examples, "--yes", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["status"] == "built"


def test_a_plan_waits_for_a_person_unless_told_yes(flow, examples):
    waiting = sayflow("build", GOAL, "--examples", examples, "--out", flow, "--json")
    assert (waiting.code, waiting.json["status"], flow.exists()) == (3, "needs_input", False)
    assert sayflow("build", GOAL, "--examples", examples, "--out", flow, typed="y\n").code == 0


def test_yes_never_answers_a_question(flow):
    done = sayflow("build", "Zorp the blips by their flange", "--yes", "--out", flow, "--json")
    assert (done.code, done.json["status"], flow.exists()) == (3, "needs_input", False)


def test_with_no_example_the_verdict_is_ran_and_test_does_not_exit_0(flow):
    assert sayflow("build", BIG_GOAL, "--yes", "--out", flow, "--json").json["verdict"] == "ran"
    assert sayflow("test", flow).code == 1
    assert "waive" in sayflow("publish", flow, "--json").json["error"]
    assert sayflow("publish", flow, "--waive", "Checked by eye", "--json").json["version"] == 1


def test_fix_writes_the_repaired_file(flow, tmp_path):
    broken = write_flow(tmp_path / "broken.yml", big_orders("amuont"))
    assert sayflow("publish", broken, "--json").code == 1
    assert sayflow("fix", broken, "--yes", "--out", flow, "--json").json["verdict"] == "passed"
    assert sayflow("test", flow).code == 0


def test_fix_keeps_the_comments_of_a_file(flow):
    flow.write_text("# Ask Ann before changing this.\n" + dump_workflow(Workflow.model_validate(big_orders("amuont"))))
    assert sayflow("fix", flow, "--yes", "--out", flow).code == 0
    assert flow.read_text().startswith("# Ask Ann") and "amuont" not in flow.read_text()


def test_edit_never_changes_an_expectation_by_itself(flow, tmp_path):
    old = write_flow(tmp_path / "old.yml", big_orders())
    edit = ["edit", old, "Make it 250, not 100", "--yes", "--out", flow, "--json"]
    assert (sayflow(*edit).json["status"], flow.exists()) == ("needs_input", False)

    new = write_json(tmp_path / "new.json", [{**BIG_EXAMPLE, "expect": {"big": AMOUNTS[2:]}}])
    assert sayflow(*edit, "--examples", new).json["verdict"] == "passed"
    assert [example.expect for example in read_workflow(flow).examples] == [{"big": AMOUNTS[2:]}]


def test_a_file_published_as_a_skill_can_be_called_but_only_if_it_passed(flow):
    write_flow(flow, big_orders(examples=[{"inputs": {"orders": []}}]))
    assert "Not saved as a skill" in sayflow("publish", flow, "--skill", "--waive", "Later", "--json").json["error"]
    write_flow(flow, {**big_orders(), "goal": "Keep the orders over 100"})  # so 100 becomes a parameter
    assert [sayflow("publish", flow, "--skill", "--json").json["skill_version"] for _ in range(2)] == [1, 1]
    assert sayflow("skills", "show", "big-orders", "--json").json["skill"]["parameters"]
    call = {"id": "call", "kind": "skill", "skill": "big-orders", "version": 1, "inputs": {"orders": AMOUNTS}}
    result = {"id": "result", "kind": "output", "after": ["call"], "values": {"big": "{{ call.outputs.big }}"}}
    write_flow(flow, {"name": "caller", "steps": [call, result]})
    assert sayflow("run", flow, "--json").json["outputs"] == BIG_EXAMPLE["expect"]


def test_test_simulates_a_write_and_run_makes_it(flow, monkeypatch):
    monkeypatch.setenv("SAYFLOW_ALLOW_HOSTS", "127.0.0.1")
    with WebService({"POST /hook": {"json": {}}}) as service:
        write_flow(flow, fetching(f"{service.url}/hook", "POST"))
        assert "Simulated: call" in " ".join(sayflow("test", flow).out.split())
        assert service.requests == []
        assert sayflow("run", flow).code == 0
        assert len(service.writes) == 1


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        (["build", " "], 1, "empty"),
        (["build"], 2, "GOAL"),
        (["build", GOAL, "--out", "no/such/folder.yml"], 2, "folder"),
        (["run", "missing.yml"], 1, "missing.yml"),
        (["run", "FLOW", "--inputs", "{"], 2, "not JSON"),
        (["run", "FLOW", "--inputs", '{"orders": 7}'], 1, "orders"),
        (["run", "FLOW", "--input-file", "orders"], 2, "NAME=PATH"),
        (["check", "missing.yml"], 1, "missing.yml"),
        (["replay", "FLOW"], 1, "not a Sayflow recording"),
    ],
)
def test_bad_input_names_its_cause_in_json_too(flow, args, code, cause):
    write_flow(flow, big_orders())
    done = sayflow(*(flow if arg == "FLOW" else arg for arg in args), "--json")
    assert (done.code, "Traceback" in done.err) == (code, False)
    assert cause in done.json["error"]


def test_a_recorded_session_replays_and_a_changed_answer_is_found(examples, tmp_path):
    recording = tmp_path / "session.yaml"
    sayflow("build", GOAL, "--examples", examples, "--yes", "--record", recording)
    assert sayflow("replay", recording, "--json").json["ok"]

    recording.write_text(recording.read_text().replace("verdict: passed", "verdict: ran", 1))
    done = sayflow("replay", recording, "--json")
    assert (done.code, done.json["divergences"][0]["state"]) == (1, "test_and_repair")
