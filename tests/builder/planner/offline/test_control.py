import pytest

from builder.planner.samples import sample_inputs
from contract.workflow.examples import Example
from tests.support.web_service import WebService


@pytest.fixture
def url():
    with WebService({"GET /stock": {"json": {"left": 2}}}) as service:
        yield service.url


@pytest.mark.parametrize("goal", ["Ask me before sending. POST BODY to URL", "POST BODY to URL, but ask me first"])
def test_only_what_was_approved_is_sent(built, engine, url, goal):
    workflow = built(goal.replace("BODY", '{"id": id}').replace("URL", f"{url}/x"))

    def sent(**decision):
        example = Example(inputs={"id": 1}, approvals={"approve": decision})
        return [call["json"] for call in engine.tester.rehearse(workflow, example).calls]

    assert sent(decision="approved") == [{"id": 1}]
    assert sent(decision="approved", value={"id": 2}) == [{"id": 2}]
    assert sent(decision="rejected") == []
    assert engine.test(workflow.model_copy(update={"examples": sample_inputs(workflow)}), key="k").unreached == []


def test_a_wait_and_retries_are_where_the_goal_puts_them(built, url):
    wait, get, _ = built(f"Wait 5 minutes, then GET {url}/stock, retry 3 times if it fails").steps
    assert (wait.seconds, get.after, get.retry.attempts) == (300, [wait.id], 4)
