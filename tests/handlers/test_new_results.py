from tests.support.chat import BIG_EXAMPLE, big_orders
from tests.support.planning import set_threshold

WRONG = {"inputs": {"orders": [{"id": 7, "amount": 700}]}, "expect": {"big": []}}


def build_by_hand(chat, examples):
    flow = big_orders()
    chat.edit([{"op": "update", "fields": {"inputs": flow["inputs"]}}])
    chat.edit([{"op": "add", "step": step} for step in flow["steps"]])
    return chat.act("run_test").act("provide_testdata", examples=examples)


def test_a_hand_built_workflow_that_never_passed_simply_fails(chat):
    build_by_hand(chat, [WRONG])
    assert (chat.state, "accept_outputs" in chat.offers) == ("await_repair", False)
    assert "accept_outputs" not in chat.edit(set_threshold(200)).act("run_test").offers


def test_once_it_has_passed_a_change_may_give_new_results(chat):
    build_by_hand(chat, [BIG_EXAMPLE]).edit(set_threshold(200)).act("run_test")
    assert chat.act("accept_outputs").card("summary").verdict == "passed"


def test_only_the_examples_that_passed_before_the_change_get_new_results(chat):
    chat.open(big_orders(examples=[BIG_EXAMPLE, WRONG])).edit(set_threshold(200)).act("run_test").act("accept_outputs")
    changed, wrong = chat.draft.workflow.examples
    assert (len(changed.expect["big"]), wrong.expect) == (1, WRONG["expect"])


def test_a_planned_change_does_not_excuse_an_example_that_failed_before_it(chat):
    chat.open(big_orders(examples=[WRONG])).act("say", text="Make it 250, not 100").act("approve_plan", waive=True)
    assert (chat.state, "accept_outputs" in chat.offers) == ("await_repair", False)
