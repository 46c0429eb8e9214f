from contract.workspace import Policy
from tests.support.chat import AMOUNTS, BIG_EXAMPLE, big_orders, fetching, retitle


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
    chat.open(fetching("http://localhost:1/never-sent")).act("run_test")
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
    app.set_policy(Policy(auto_repair=True))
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
    run = app.run_published(chat.view.workflow_id, {"orders": AMOUNTS}, wait=True)
    assert run.status == "failed"

    chat.act("fix", run_id=run.run_id)
    assert chat.draft.workflow.examples[-1].inputs == {"orders": AMOUNTS}
    assert chat.card("test_result").report.faults()[0].step == "keep_big"
    assert chat.act("approve_repair").card("summary").verdict == "passed"
