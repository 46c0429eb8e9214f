import pytest
from hypothesis import given

from contract import limits
from contract.workflow.validate import validate
from tests.support.graphs import branch, graph, out, say, step
from tests.support.strategies import workflows


def code(source):
    return step("a", "code", inputs={"x": 1}, code=source, outputs=[])


def chain(length):
    return [say("s0", ""), *(say(f"s{n}", "{{ s0.text }}", f"s{n - 1}") for n in range(1, length))]


def test_everything_in_scope_can_be_read():
    until = {"left": "{{ inner.text ~ again.index ~ each.item }}", "op": "empty"}
    inner = say("inner", "{{ first.b ~ each.item ~ each.index ~ again.index ~ now ~ range(2) }}")
    workflow = graph(
        step("first", "compute", values={"a": "{{ inputs.x }}", "b": "{{ first.a ~ vars.v }}"}),
        step("t", "table", "first", rows=[], operations=[{"op": "dedupe", "by": ["{{ row['Order ID'] }}"]}]),
        step(
            "each", "for_each", "t", items="{{ t.rows }}", collect="{{ [again.rounds, each.item] }}",
            steps=[step("again", "loop", until=until, steps=[inner])],
        ),
        out("{{ each.results }}", "each"),
        variables={"v": 0},
    )  # fmt: skip
    assert validate(workflow) == []


def test_no_steps_or_no_output_is_a_fault():
    assert [fault.code for fault in validate(graph())] == ["no_steps"]
    assert [fault.code for fault in validate(graph(say("a", "")))] == ["no_output"]


@pytest.mark.parametrize(
    ("text", "name", "nearest"),
    [("{{ reed.text }}", "reed", "read"), ("{{ read.txt }}", "txt", "text"), ("{{ inputs['X'] }}", "X", "x")],
)
def test_a_broken_reference_names_step_field_and_nearest(text, name, nearest):
    [fault] = validate(graph(say("read", ""), out(text, "read")))
    assert (fault.code, fault.step, fault.field) == ("bad_reference", "out", "values.result")
    assert (fault.name, fault.nearest) == (name, nearest)


@pytest.mark.parametrize(
    ("steps", "wanted", "words"),
    [
        ([say("a", ""), say("a", "")], "bad_id", "Two steps"),
        ([say("a", ""), step("e", "loop", steps=[say("a", "")])], "bad_id", "Two steps"),
        ([say("row", "")], "bad_id", "meaning of its own"),
        ([say("a", "", "gone")], "bad_edge", "no step 'gone'"),
        ([branch("b", 1), say("a", "", "b")], "bad_edge", "b.yes, b.else"),
        ([say("a", ""), step("e", "loop", steps=[say("b", "", "a")])], "bad_edge", "body"),
        ([say("a", "{{ b.text }}", "b"), say("b", "", "a")], "cycle", "circle"),
        ([say("a", "", "a")], "cycle", "circle"),
        ([say("a", ""), say("b", "{{ a.text }}")], "bad_reference", "does not run before"),
        ([say("a", "{{ row.x }}")], "bad_reference", "'row'"),
        ([say("a", "{{ x }}")], "bad_reference", "inputs.x"),
        ([say("a", "{{ vars.v }}")], "bad_reference", "no variable 'v'"),
        ([step("a", "variables", set={"v": 1})], "bad_reference", "not declared"),
        ([step("a", "compute", values={"p": "{{ a.q }}", "q": 1})], "bad_reference", "its own"),
        ([step("e", "for_each", items="{{ e.item }}")], "bad_reference", "its own"),
        ([step("e", "loop", steps=[say("a", "{{ e.rounds }}")])], "bad_reference", "only index"),
        ([step("e", "loop", steps=[say("a", "")]), say("b", "{{ a.text }}", "e")], "bad_reference", "'a'"),
        ([say("a", "{{ 1 + }}")], "bad_expression", "cannot be read"),
        ([step("a", "extract_pattern", text="", pattern="(")], "bad_setting", "regular expression"),
        ([step("a", "loop", until={"left": "", "op": "matches", "right": "["})], "bad_setting", "regular expression"),
        ([step("a", "branch", cases=[{"name": "else", "when": {"left": 1, "op": "empty"}}])], "bad_setting", "'else'"),
        ([code("def main(x:")], "bad_setting", "line 1"),
        ([code("pattern = '\\d'")], "bad_setting", "function `main`"),
        ([code("def main(x, y): ...")], "bad_setting", "'y'"),
        ([code("def main(): ...")], "bad_setting", "'x'"),
    ],
)
def test_each_fault_is_reported_once(steps, wanted, words):
    [fault] = validate(graph(*steps, out(1)))
    assert fault.code == wanted
    assert words in fault.message


def test_a_misspelt_matcher_is_a_fault():
    [fault] = validate(graph(out(1), examples=[{"expect": {"result": [{"$contain": "a"}]}}]))
    assert fault.field == "examples.0.expect.result.0"
    assert "'$contains'" in fault.message


def test_the_longest_chain_is_valid_and_a_longer_one_is_refused():
    assert validate(graph(*reversed(chain(limits.STEPS - 1)), out(1))) == []
    assert [fault.code for fault in validate(graph(*chain(limits.STEPS), out(1)))] == ["limit"]


def test_bodies_nest_up_to_the_limit():
    body = say("core", "")
    for depth in range(limits.BODY_NESTING):
        body = step(f"l{depth}", "loop", steps=[body])
    assert validate(graph(body, out(1))) == []
    assert [fault.code for fault in validate(graph(step("more", "loop", steps=[body]), out(1)))] == ["limit"]


def test_values_nest_up_to_the_limit():
    value = 1
    for _ in range(limits.VALUE_NESTING):
        value = [value]
    assert [fault.code for fault in validate(graph(out(value)))] == ["limit"]


@given(workflows(unique_ids=False))
def test_problems_are_reported_and_never_raised(workflow):
    assert all(fault.message.endswith((".", "?")) for fault in validate(workflow))
