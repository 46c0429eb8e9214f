import pytest
from hypothesis import given
from hypothesis import strategies as st

from contract.workflow.apply import apply
from contract.workflow.diff import changes, downstream, risk, summarise
from contract.workflow.ops import Add, FieldChange, Remove, Update
from tests.support.graphs import branch, graph, out, say, step
from tests.support.strategies import workflows

EXAMPLE = {"inputs": {"x": "1"}, "expect": {"result": 1}}
SENDS = graph(
    say("note", "{{ vars.v }}"),
    branch("guard", "{{ inputs.x }}", "note"),
    step("send", "http", "guard.yes", method="POST", url="https://a.example/send"),
    step("get", "http", url="https://a.example/rates"),
    say("label", "old", "get"),
    out("{{ label.text }}", "label"),
    variables={"v": 1},
    examples=[EXAMPLE],
)


def assert_exact(a, b):
    assert bool(changes(a, b)) == (a.hash() != b.hash())


@given(workflows(unique_ids=False), workflows(unique_ids=False))
def test_changes_are_empty_only_if_the_hashes_agree(a, b):
    assert_exact(a, b)


@given(workflows(), st.data())
def test_the_diff_is_exact_for_steps_in_another_order(a, data):
    assert_exact(a, a.model_copy(update={"steps": data.draw(st.permutations(a.steps))}))


@pytest.mark.parametrize(("old", "new"), [(1, True), (1, 1.0), ({"a": 1, "b": 2}, {"b": 2, "a": 1}), ({}, {"a": None})])
def test_values_that_python_calls_equal_still_differ(old, new):
    assert_exact(graph(out(old)), graph(out(new)))


def test_changes_name_the_field_and_the_summary_is_written_from_them():
    found = changes(graph(branch("b", 1), say("old", "")), graph(branch("b", 2), say("new", "")))
    assert found[0].fields == [FieldChange(path="cases.0.when.left", before=1, after=2)]
    assert summarise(found) == "Added “new”. Changed “b” (cases). Removed “old”."
    assert summarise(changes(SENDS, SENDS)) == "Nothing changed."


def test_an_added_value_is_shown_without_its_defaults():
    (change,) = changes(graph(out(1)), graph(out(1), examples=[{"expect": {"result": 1}}]))
    assert change.fields == [FieldChange(path="examples.0", after={"expect": {"result": 1}})]


def test_downstream_follows_edges_and_bodies():
    each = step("e", "for_each", "a", items=[], steps=[say("p", ""), say("q", "")])
    workflow = graph(say("a", ""), say("apart", ""), each, out(1, "e"))
    assert downstream(workflow, ["a"]) == ["e", "p", "q", "out"]
    assert downstream(workflow, ["p"]) == ["e", "out"]


def test_downstream_follows_variables():
    workflow = graph(step("s", "variables", set={"v": 1}), say("r", "{{ vars.v }}"), out(1), variables={"v": 0})
    assert downstream(workflow, ["s"]) == ["r"]


@pytest.mark.parametrize(
    ("op", "wanted"),
    [
        (Update(step="label", fields={"text": "new"}), "low"),
        (Update(step="get", fields={"url": "https://a.example/v2/rates"}), "low"),
        (Update(step="send", fields={"title": "Send it"}), "low"),
        (Update(fields={"examples": [EXAMPLE, {"expect": {"result": 2}}]}), "low"),
        (Update(step="label", fields={"text": "long " * 100}), "medium"),
        (Add(step=say("more", "")), "medium"),
        (Add(step=step("put", "http", method="PUT", url="https://a.example")), "high"),
        (Remove(step="send"), "high"),
        (Remove(step="guard"), "high"),
        (Update(step="send", fields={"only_reads": True}), "high"),
        (Update(step="note", fields={"text": "harmless"}), "high"),
        (Update(step="get", fields={"url": "https://b.example/rates"}), "high"),
        (Update(fields={"variables": {"v": 2}}), "high"),
        (Update(fields={"inputs": {"x": {"default": 500}}}), "high"),
        (Update(fields={"examples": []}), "high"),
        (Update(fields={"examples": [{**EXAMPLE, "skip": True}]}), "high"),
        (Update(fields={"examples": [{**EXAMPLE, "expect": {"result": 2}}]}), "high"),
    ],
)
def test_risk_is_computed_from_the_diff(op, wanted):
    assert risk(SENDS, apply(SENDS, [op])) == wanted


def test_swapping_two_known_hosts_is_a_high_risk():
    def reads(first, second):
        return graph(step("p", "http", url=f"https://{first}"), step("q", "http", url=f"https://{second}"))

    assert risk(reads("a.example", "b.example"), reads("b.example", "a.example")) == "high"
