import pytest
from hypothesis import given

from contract.workflow.plan_checks import PlanWarnings, plan_warnings
from tests.support.graphs import branch, graph, out, say, step
from tests.support.strategies import workflows


def audited(*steps, answer, x="Ada", goal=""):
    return plan_warnings(graph(*steps, goal=goal, examples=[{"inputs": {"x": x}, "expect": {"result": answer}}]), goal)


def test_a_constant_answer_and_an_ignored_input_are_flagged():
    found = audited(say("unused", "{{ inputs.x }}"), say("a", "42", "unused"), out("{{ a.text }}", "a"), answer="42")
    assert found.constant_outputs == ["The output 'result' is the same whatever the inputs are."]
    assert found.ignored_inputs == ["The input 'x' has no effect on the result."]


def test_code_that_never_reads_its_input_is_constant():
    code = step("c", "code", inputs={"x": "{{ inputs.x }}"}, code="def main(x):\n return {'n': 7}", outputs=["n"])
    assert audited(code, out("{{ c.n }}", "c"), answer=7).constant_outputs


@pytest.mark.parametrize(
    ("value", "answer"),
    [("{{ 137.5 if inputs.x else 0 }}", 137.5), ("{{ 'Hello, Ada' if inputs.x else '' }}", "Hello, Ada")],
)
def test_an_answer_written_in_is_flagged_though_the_input_is_read(value, answer):
    [sentence] = audited(out(value), answer=answer).constant_outputs
    assert "written into it" in sentence


@pytest.mark.parametrize(
    ("steps", "answer"),
    [
        ([out("Hello, {{ inputs.x }}")], "Hello, Ada"),
        ([out("{{ 4.99 if inputs.x else 0 }}")], 4.99),
        ([out("{{ 'needs review' if inputs.x else 'fine' }}")], "needs review"),
        ([branch("b", "{{ inputs.x }}"), say("hi", "high", "b.yes"), out("{{ hi.text }}", "hi")], "high"),
        ([step("p", "http", method="POST", url="https://a.example", body="{{ inputs.x }}"), out(True, "p")], True),
        ([step("e", "for_each", items="{{ inputs.x }}", collect=1), out("{{ e.results }}", "e")], [1]),
        ([step("s", "variables", set={"v": "{{ inputs.x }}"}), out("{{ vars.v }}", "s")], "Ada"),
    ],
)
def test_sound_workflows_raise_no_alarm(steps, answer):
    assert audited(*steps, answer=answer, goal="Charge 4.99, or post to a.example.") == PlanWarnings([], [], [])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"url": "https://made.up/{{ inputs.x }}"}, "made.up"),
        ({"url": "https://shop.example"}, "shop.example"),
        ({"url": "{{ vars.base }}/x"}, "hidden.example"),
        ({"url": "https://API.shop.example", "headers": {"Authorization": "Bearer YOUR_KEY"}}, "Authorization"),
        ({"url": "https://api.shop.example:8443", "headers": {"X-Api-Key": "k-123", "Accept": "text/csv"}}, None),
        ({"url": "{{ inputs.x }}", "headers": {"Authorization": "Bearer {{ inputs.x }}"}}, None),
    ],
)
def test_hosts_and_credentials_must_come_from_the_user(settings, words):
    workflow = graph(step("get", "http", **settings), variables={"base": "https://hidden.example"})
    invented = plan_warnings(workflow, "Use https://api.shop.example/v1 with the key k-123.").invented
    assert [words in sentence for sentence in invented] == ([True] if words else [])


@given(workflows(unique_ids=False))
def test_a_broken_workflow_can_be_audited(workflow):
    assert len(plan_warnings(workflow, "").ignored_inputs) <= len(workflow.inputs)
