"""A test really writes only with consent, and only that once."""

import pytest

from contract.workflow.definition import Workflow
from tests.support.chat import fetching, retitle
from tests.support.web_service import WebService


@pytest.fixture
def service():
    with WebService({"*": {}}) as running:
        yield running


def test_consent_covers_one_test(chat, service):
    chat.open(fetching(service.url, "POST")).act("run_test")
    assert (chat.card("test_result").report.verdict, service.writes) == ("unknown", [])

    result = chat.act("run_test", real_writes=True).card("test_result")
    assert (result.report.verdict, len(service.writes)) == ("passed", 1)
    assert "Really sent: call" in result.headline

    chat.act("run_test").edit(retitle("call", "Send")).act("run_test")
    assert (chat.card("test_result").report.simulated, len(service.writes)) == (["call"], 1)


def test_neither_a_repairs_trial_nor_its_retest_writes(chat, service):
    workflow = fetching(service.url, "POST", examples=[{"inputs": {"row": {"amount": 5}}, "expect": {"x": 5}}])
    workflow["inputs"] = {"row": {"type": "object"}}
    workflow["steps"][1]["values"] = {"x": "{{ inputs.row.amont }}"}
    chat.open(workflow).act("run_test", real_writes=True).act("approve_repair")
    assert (chat.card("test_result").report.verdict, len(service.writes)) == ("passed", 1)


def test_a_turn_that_is_picked_up_again_does_not_write_again(app, service):
    workflow = Workflow.model_validate(fetching(service.url, "POST"))
    reports = [app.engine.test(workflow, key="turn", real_writes=True) for _ in range(2)]
    assert (reports[0], len(service.writes)) == (reports[1], 1)
