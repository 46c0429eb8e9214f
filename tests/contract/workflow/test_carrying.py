import pytest

from contract.errors import BadInput
from contract.workflow.apply import apply
from contract.workflow.ops import Add, Remove, Update
from contract.workflow.validate import validate
from tests.support.graphs import branch, graph, out, say, step


def carried(workflow, *ops):
    return apply(workflow, ops, carry=True)


def reading(name, *, key=None):
    read = f"{{{{ inputs{key or '.' + name} }}}}"
    return graph(
        step("run", "code", inputs={"x": read}, code="def main(x):\n    return {}", outputs=[]),
        branch("fork", read),
        step("each", "for_each", items=[1], steps=[step("inner", "loop", steps=[say("deep", f"inputs.x is {read}")])]),
        step("reply", "answer", text=read),
        inputs={"first": {}, name: {}},
        chat={"message": name},
        examples=[{"earlier": [{"inputs": {name: "hi"}}], "inputs": {name: "1", "first": "x"}}],
    )


@pytest.mark.parametrize(("name", "key"), [("amount", None), ("the sum", "['the sum']")])
def test_all_that_reads_an_input_follows_its_new_name(name, key):
    assert carried(reading("x"), Update(fields={"inputs": {"first": {}, name: {}}})) == reading(name, key=key)


@pytest.mark.parametrize(
    ("inputs", "read"),
    [
        ({"first": {}, "y": {"type": "any", "description": "Also changed"}}, "y"),
        ({"first": {}, "new": {"type": "list"}, "y": {}}, "y"),
        ({"one": {}, "two": {}}, "two"),
        ({"first": {}}, "x"),
        ({"x": {}, "first": {}, "y": {}}, "x"),
    ],
)
def test_a_rename_is_told_from_other_changes_to_the_inputs(inputs, read):
    assert carried(reading("x"), Update(fields={"inputs": inputs})).steps[-1].text == f"{{{{ inputs.{read} }}}}"


def forking(case):
    chosen = {"left": "{{ fork.case }}", "op": "in", "right": [case, "else"]}
    other = {"left": "{{ inputs.x }}", "op": "==", "right": "yes"}
    return graph(
        step("fork", "branch", cases=[{"name": case, "when": other}]),
        step("again", "branch", "fork.else", cases=[{"name": "yes", "when": {"all": [chosen, other]}}]),
        out(f"{{{{ 'yes' if fork.case == '{case}' else fork.case }}}}", f"fork.{case}", "again.yes"),
    )


def test_wires_and_comparisons_follow_a_renamed_case():
    cases = forking("big").model_dump()["steps"][0]["cases"]
    assert carried(forking("yes"), Update(step="fork", fields={"cases": cases})) == forking("big")


def test_wires_and_pins_follow_a_renamed_class_and_step():
    def sorting(name, label):
        sort = step(name, "classify", text="{{ inputs.x }}", classes={label: "", "other": ""})
        return graph(sort, out(f"{{{{ {name}.label }}}}", f"{name}.{label}"), examples=[{"replies": {name: label}}])

    change = Update(step="sort", fields={"id": "triage", "classes": {"invoice": "", "other": ""}})
    assert carried(sorting("sort", "bill"), change) == sorting("triage", "invoice")


def test_what_followed_a_removed_table_follows_and_reads_what_it_did():
    table = step("t", "table", "fork.yes", rows="{{ inputs.x }}", operations=[])
    each = step("each", "for_each", "t", items="{{ t.rows }}", steps=[say("deep", "{{ t.count }}")])
    left = carried(graph(branch("fork", 1), table, each, out(1, "each")), Remove(step="t"))
    each = left.steps[1]
    assert (each.after, each.items, each.steps[0].text) == (["fork.yes"], "{{ inputs.x }}", "{{ (inputs.x | length) }}")
    assert validate(left) == []


@pytest.mark.parametrize(("new", "edge"), [(say("n", "", "a"), "n"), (branch("n", 1, "a"), "n.yes")])
def test_a_step_is_put_on_one_wire(new, edge):
    made = apply(graph(say("a", ""), say("b", ""), out(1, "a", "b")), [Add(step=new, before="out")])
    assert {one.id: one.after for one in made.steps} == {"a": [], "b": [], "n": ["a"], "out": ["b", edge]}


@pytest.mark.parametrize(
    ("new", "cause"),
    [(say("n", "", "b"), "no such wire"), (say("n", ""), "no such wire"), (step("n", "fail", "a", message=""), "ends")],
)
def test_a_step_that_does_not_fit_the_wire_is_refused(new, cause):
    with pytest.raises(BadInput, match=cause):
        apply(graph(say("a", ""), say("b", ""), out(1, "a")), [Add(step=new, before="out")])
