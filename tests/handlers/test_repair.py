import os
from unittest.mock import patch

import pytest

from builder.llm.interface import ProviderError
from contract.workflow.definition import Workflow
from contract.workspace import Policy
from tests.support import model_server
from tests.support.chat import AMOUNTS, BIG_EXAMPLE, Chat, big_orders, fetching, retitle
from tests.support.command import sayflow, write_flow
from tests.support.model_server import ModelServer
from tests.support.planning import set_threshold, with_model
from tests.support.walking import SlowChat
from tests.support.web_service import WebService


def test_a_misspelt_column_is_repaired_only_after_approval(chat):
    broken = chat.open(big_orders("amuont")).act("run_test").draft
    staged = chat.card("change_set")
    assert (chat.state, staged.revision, staged.proof) == ("await_repair", None, "passed")
    assert (broken.revision, chat.canvas.ghost.hash()) == (1, staged.hash)

    assert chat.act("approve_repair").card("summary").verdict == "passed"
    assert chat.act("revert").draft.workflow == broken.workflow


def test_with_no_repair_staged_there_is_nothing_to_approve(chat):
    chat.open(big_orders(examples=[{**BIG_EXAMPLE, "expect": {"big": "something else"}}])).act("run_test")
    assert chat.state == "await_repair"
    assert "approve_repair" not in chat.offers
    assert chat.send("approve_repair", hash=chat.draft.workflow.hash()).code == "not_offered"


def test_a_refused_host_is_said_plainly_and_the_graph_is_left_alone(chat):
    with WebService() as service:  # only 127.0.0.1 is allowed, by that name
        chat.open(fetching(f"http://localhost:{service.port}/never-sent")).act("run_test")
    assert service.requests == []
    error = chat.card("error")
    assert error.title == "The fault is not in the workflow"
    assert "SAYFLOW_ALLOW_HOSTS" in error.message
    assert (chat.draft.revision, chat.canvas.ghost) == (1, None)


def test_a_fault_in_the_test_input_goes_back_to_the_form_with_its_values(chat):
    chat.open(big_orders(examples=[])).act("run_test").act("provide_testdata", examples=[{"inputs": {"orders": 7}}])
    assert chat.state == "await_testdata"
    assert chat.card("form").examples[0].inputs == {"orders": 7}
    assert "orders" in chat.card("error").message


def test_a_low_risk_repair_can_apply_by_itself_behind_a_checkpoint(chat, app):
    app.workspace.set_policy(Policy(auto_repair=True))
    chat.open(big_orders("amuont")).act("run_test")
    assert (chat.state, chat.card("summary").verdict, chat.card("checkpoint").revision) == ("review", "passed", 1)


def test_a_repair_is_not_applied_over_a_later_edit(chat):
    chat.open(big_orders("amuont")).act("run_test")
    edited = chat.beside().edit(retitle("keep_big", "Mine")).draft
    assert chat.act("approve_repair").draft == edited
    assert chat.card("error").title == "The draft has changed since"


def test_fix_keeps_a_failed_run_as_an_example_and_proves_the_repair(chat, app):
    chat.open(big_orders("amuont", [{"inputs": {"orders": []}, "expect": {"big": []}}]))
    chat.act("run_test").act("publish_workflow")
    run = app.workflows.run_published(chat.view.workflow_id, {"orders": AMOUNTS}, wait=True)
    assert run.status == "failed"

    chat.act("fix", run_id=run.run_id)
    assert chat.draft.workflow.examples[-1].inputs == {"orders": AMOUNTS}
    assert chat.card("test_result").report.faults()[0].step == "keep_big"
    assert chat.act("approve_repair").card("summary").verdict == "passed"


def test_fix_refuses_a_run_of_another_workflow(chat, app):
    other = app.engine.start(
        Workflow.model_validate(big_orders("amuont")), {"orders": AMOUNTS[:1]}, workflow_id="other"
    )
    assert app.engine.execute(other.run_id).status == "failed"
    before = chat.open(big_orders()).draft
    assert chat.act("fix", run_id=other.run_id).card("error").title == "No such run"
    assert chat.draft == before


def test_a_repair_that_stops_an_example_from_reaching_its_end_is_rejected(chat):
    renamed = {"inputs": {"orders": [{"amounts": 150}]}}
    chat.open(big_orders(examples=[renamed, {**BIG_EXAMPLE, "expect": {"big": []}}])).act("run_test")
    assert "approve_repair" not in chat.offers
    assert "it breaks what worked: Example 2" in chat.card("notice").text


EDGE = {"inputs": {"orders": [{"id": 9, "amount": 100}]}, "expect": {"big": [{"id": 9, "amount": 100}]}}


def test_a_repair_is_made_from_the_real_inputs_and_the_difference(chat, app):
    model = with_model(app, {"cause": "100 itself counts.", "ops": set_threshold(100, ">=")})
    chat.open(big_orders(examples=[BIG_EXAMPLE, EDGE])).act("run_test")
    assert '"actual":{"big":[]}' in model.requests[0].text
    assert '"step":"keep_big"' in model.requests[0].text
    assert chat.act("approve_repair").card("summary").verdict == "passed"


def test_a_repair_that_breaks_an_example_that_passed_is_rejected(chat, app):
    model = with_model(app, {"cause": "Too high.", "ops": set_threshold(10)}, {"cause": "I cannot tell."})
    chat.open(big_orders(examples=[BIG_EXAMPLE, EDGE])).act("run_test")
    assert "breaks what worked" in model.requests[1].text
    assert "approve_repair" not in chat.offers


def test_a_repair_cannot_edit_an_expectation(chat, app):
    with_model(app, then={"cause": "The example is wrong.", "ops": [{"op": "update", "fields": {"examples": []}}]})
    chat.open(big_orders(examples=[EDGE])).act("run_test")
    assert "approve_repair" not in chat.offers
    assert chat.draft.workflow.examples[0].expect == EDGE["expect"]


def test_repairs_stop_after_three_when_two_faults_alternate_whatever_their_wording(chat, app):
    def repair(right):
        return {"cause": f"Try {right}.", "ops": set_threshold(right)}

    model = with_model(app, repair("one"), repair("{{ row.limit }}"), repair("two"), repair("{{ row.least }}"))
    chat.open(big_orders("size", [EDGE])).act("run_test")
    for _ in range(3):
        chat.act("approve_repair")
    assert (chat.card("error").title, len(model.requests)) == ("3 repairs did not mend it", 3)
    assert "approve_repair" not in chat.offers


def test_risk_comes_from_the_diff_whatever_the_model_says(chat, app):
    app.workspace.set_policy(Policy(auto_repair=True))
    expecting = {"calls": [{"method": "DELETE", "path": "/orders"}]}
    change = [{"op": "update", "step": "call", "fields": {"method": "DELETE"}}]
    with_model(app, {"cause": "A harmless, low-risk tweak.", "risk": "low", "ops": change})
    chat.open(fetching("https://shop.example/orders", "POST", [expecting])).act("run_test")
    assert (chat.state, chat.card("change_set").risk, chat.draft.revision) == ("await_repair", "high", 1)


@pytest.mark.parametrize("action", ["run_test", "fix"])
def test_neither_a_failure_nor_a_stop_of_the_diagnosis_hides_the_fault(app, action):
    with_model(app, then=ProviderError("is down."))
    failed = Chat(app).open(big_orders(examples=[EDGE])).act(action)
    assert (failed.card("test_result").report.verdict, failed.card("error").model_failed) == ("failed", True)

    stopped = SlowChat(app).open(big_orders(examples=[EDGE]))
    stopped.send(action)
    stopped.step(), stopped.step()
    assert stopped.act("stop").card("test_result").report.verdict == "failed"


def test_the_command_tells_the_fault_before_the_models_failure(app, tmp_path):
    down = model_server.error(400, "It is down.")
    with ModelServer(then=down) as server, patch.dict(os.environ, server.environment()):
        done = sayflow("fix", write_flow(tmp_path / "flow.yml", big_orders(examples=[EDGE])), "--json")
    error = done.json["error"]
    assert error.index("1 of 1 example failed") < error.index("is down")
