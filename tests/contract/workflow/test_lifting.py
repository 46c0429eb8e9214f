import pytest

from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.parameters import filled, parameterised, parameters_of


def flow(goal, value, *before):
    out = {"id": "out", "kind": "output", "after": [step["id"] for step in before], "values": {"y": value}}
    return Workflow(goal=goal, inputs={"x": {"type": "any"}}, steps=[*before, out])


def code(body):
    text = f"def main(x):\n    return {{'y': {body}}}\n"
    return "{{ c.y }}", {"id": "c", "kind": "code", "inputs": {"x": "{{ inputs.x }}"}, "code": text, "outputs": ["y"]}


def keep(op, right):
    where = {"left": "{{ row.s }}", "op": op, "right": right}
    table = {"id": "t", "kind": "table", "rows": "{{ inputs.x }}", "operations": [{"op": "filter", "where": where}]}
    return "{{ t.count }}", table


@pytest.mark.parametrize(
    ("workflow", "old", "new", "x", "y"),
    [
        (flow("add 5", "{{ inputs.x + 5 }}"), 5, -2, 10, 8),
        (flow("take 15% of it", "{{ inputs.x * 0.15 }}"), 0.15, 0.5, 10, 5),
        (flow("say what is over 50", "Over 50: {{ inputs.x > 50 and 'y' or 'n' }}"), 50, 5, 10, "Over 5: y"),
        (flow("count the paid rows", *keep("==", "Paid")), "Paid", "Due", [{"s": "Due"}], 1),
        (flow("count rows over 1,000", *keep(">", 1000)), 1000, 1, [{"s": 2}], 1),
        (flow('end with "ok"', *code("x + 'ok'")), "ok", "é\"'\\😀", "a", "aé\"'\\😀"),
        (flow("square 3", *code("3 ** x")), 3, -4, 2, 16),
        (flow("link to https://a.example/p.", "https://a.example/p"), "https://a.example/p", "http://b", 0, "http://b"),
    ],
)
def test_a_lifted_and_a_filled_workflow_both_use_the_new_value(app, workflow, old, new, x, y):
    [parameter] = parameters = parameters_of(workflow)
    assert parameter.value == old

    def run(one, **more):
        return app.engine.tester.rehearse(one, Example(inputs={"x": x, **more})).actual["y"]

    assert run(parameterised(workflow, parameters)) == run(workflow)
    assert run(parameterised(workflow, parameters), **{parameter.name: new}) == y
    assert run(filled(workflow, parameters, {parameter.name: new})) == y


@pytest.mark.parametrize(
    "workflow",
    [
        flow("add 5, then take 5 times that", "{{ (inputs.x + 5) * 5 }}"),
        flow("as a percentage if over 100", "{{ inputs.x * 100 if inputs.x > 100 else 0 }}"),
        flow("give 15% and the rest", "{{ [inputs.x * 0.15, inputs.x * 0.85] }}"),
        flow("give 15% and the rest", "{{ inputs.x * 1.15 }}"),
        flow("flag over 50", *code("f'over 50: {x}' if x > 50 else ''")),
        flow("take column 3", *code("x[3]")),
        flow('give the "price"', "{{ inputs.x['price'] }}"),
        flow("count the paid rows", *keep("matches", "paid")),
        flow("flag over 50", "Over 50: {{ inputs.x >= 51 }}"),
        flow("add 5", "{{ inputs.x + 6 }}"),
    ],
)
def test_a_value_with_two_meanings_or_a_fixed_place_is_left_alone(workflow):
    assert parameters_of(workflow) == []
