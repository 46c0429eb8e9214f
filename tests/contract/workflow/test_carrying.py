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


@pytest.mark.parametrize(
    ("target", "field"),
    [
        (lambda rows, after: step("z", "table", after, rows=rows, operations=[]), "rows"),
        (lambda rows, after: step("z", "for_each", after, items=rows, steps=[]), "items"),
        (lambda rows, after: step("z", "format", after, data=rows, format="csv"), "data"),
    ],
)
def test_the_rows_pass_through_a_table_step_that_is_put_on_a_wire(target, field):
    before = graph(branch("fork", 1), target("{{ inputs.x }}", "fork.yes"))
    made = carried(before, Add(step=step("n", "table", "fork.yes", rows="", operations=[]), before="z"))
    assert (made.steps[1].rows, getattr(made.steps[2], field)) == ("{{ inputs.x }}", "{{ n.rows }}")
    assert carried(made, Remove(step="n")) == before


def test_a_table_step_on_a_wire_takes_only_the_rows_of_that_wire():
    a, b = (step(name, "table", rows="{{ inputs.x }}", operations=[]) for name in "ab")
    before = graph(a, b, out(["{{ a.rows }}", "{{ b.rows }}", "{{ b.count }}"], "a", "b"))
    made = carried(before, Add(step=step("n", "table", "b", rows="", operations=[]), before="out"))
    assert made.steps[-1].values == {"result": ["{{ a.rows }}", "{{ n.rows }}", "{{ n.count }}"]}
    own = carried(before, Add(step=step("n", "table", "b", rows=[], operations=[]), before="out"))
    assert (own.steps[2].rows, own.steps[-1].values) == ([], before.steps[-1].values)


@pytest.mark.parametrize(
    ("gone", "read", "left"),
    [
        (say("b", "{{ a.text }}!", "a"), "b.text", "a.text"),
        (step("b", "llm", "a", prompt="Shorten {{ a.text }}"), "b.text", "a.text"),
        (step("b", "compute", "a", values={"n": "{{ inputs.x * 2 }}"}), "b.n", "inputs.x"),
        (step("b", "compute", "a", values={"n": {"k": "{{ inputs.x }}"}}), "b.n.k", "b.n.k"),
        (say("b", "{{ a.text }}{{ inputs.x }}", "a"), "b.text", "b.text"),
        (step("b", "http", "a", url="https://a.example/{{ a.text }}"), "b.text", "b.text"),
    ],
)
def test_readers_of_a_removed_step_read_its_source_if_it_turned_one_value_into_another(gone, read, left):
    made = carried(graph(say("a", ""), gone, out(f"{{{{ {read} }}}}", "b")), Remove(step="b"))
    assert made == graph(say("a", ""), out(f"{{{{ {left} }}}}", "a"))


@pytest.mark.parametrize("name", ["inputs", "row", "chat"])
def test_a_step_cannot_take_a_name_that_its_references_could_not_be_told_from(name):
    with pytest.raises(BadInput, match="meaning of its own"):
        carried(reading("x"), Update(step="run", fields={"id": name}))
