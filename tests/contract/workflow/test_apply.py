import pytest
from hypothesis import given
from hypothesis import strategies as st

from contract.errors import BadInput
from contract.workflow.apply import apply
from contract.workflow.ops import Add, Connect, Disconnect, Remove, Update
from tests.support.graphs import branch, graph, out, say, step
from tests.support.strategies import ops, workflows

START = graph(say("a", "hi"), branch("b", 1), step("e", "loop", steps=[say("c", "")]), out("a {{ a.text }}", "a"))


@pytest.mark.parametrize(
    ("op", "words"),
    [
        (Add(step=say("c", "")), "already a step 'c'"),
        (Add(step=say("n", ""), parent="a"), "cannot hold"),
        (Add(step=say("n", ""), index=9), "no place 9"),
        (Update(step="a", fields={"txt": ""}), "Did you mean 'text'"),
        (Update(step="a", fields={"text": 1}), "'text' must be text"),
        (Update(step="a", fields={"kind": "parse"}), "its kind"),
        (Update(step="a", fields={"id": "b"}), "already a step 'b'"),
        (Update(step="e", fields={"steps": []}), "adding and removing"),
        (Remove(step="outt"), "Did you mean 'out'"),
        (Connect(source="a", target="a"), "itself"),
        (Connect(source="a", target="c"), "body"),
        (Connect(source="b", target="a"), "b.yes, b.else"),
        (Disconnect(source="b", target="out"), "not connected"),
    ],
)
def test_an_incoherent_op_is_refused_by_name_and_nothing_changes(op, words):
    before = START.hash()
    with pytest.raises(BadInput, match=rf"Cannot {op.op} .*\(change 2 of 2\).*{words}"):
        apply(START, [Update(step="a", fields={"title": "First"}), op])
    assert START.hash() == before


def test_removing_a_step_takes_its_edges_and_frees_the_ids_in_its_body():
    result = apply(START, [Remove(step="a"), Remove(step="e"), Add(step=say("c", "new"), index=0)])
    assert result == graph(say("c", "new"), branch("b", 1), out("a {{ a.text }}"))


def test_edges_and_templates_follow_a_new_id():
    last = apply(START, [Update(step="a", fields={"id": "greet"})]).steps[-1]
    assert (last.after, last.values) == (["greet"], {"result": "a {{ greet.text }}"})


@given(workflows(), st.lists(ops(), max_size=8))
def test_any_ops_are_applied_or_refused_by_name_and_leave_the_original_alone(start, edits):
    before, workflow = start.hash(), start
    for op in edits:
        try:
            workflow = apply(workflow, [op])
        except BadInput as error:
            assert op.op in str(error)
    assert start.hash() == before
