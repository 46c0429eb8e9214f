from contextlib import suppress

import pytest
from hypothesis import given

from contract.workflow.apply import apply
from contract.workflow.merge import MergeConflict, merge
from contract.workflow.ops import Add, Connect, Remove, Update
from contract.workflow.renaming import Rename, renamed
from tests.support.graphs import graph, out, say, step
from tests.support.strategies import workflows

ONE, TWO, THREE, FOUR = ({"inputs": {"x": str(n)}} for n in range(1, 5))
NOTES = [{"id": "n", "text": "one"}, {"id": "m", "text": "two"}]
BASE = graph(
    say("a", "{{ inputs.x }}"),
    say("b", "b"),
    step("each", "for_each", items=[], steps=[say("p", "p"), say("q", "q")]),
    out("{{ a.text }}", "a"),
    examples=[ONE, TWO],
    notes=NOTES,
)


def own(**fields):
    return Update(fields=fields)


def of(name, **fields):
    return Update(step=name, fields=fields)


@pytest.mark.parametrize(
    ("mine", "theirs", "both"),
    [
        (of("a", title="A"), of("a", text="new"), None),
        (of("p", text="1"), of("q", text="2"), None),
        (Connect(source="b", target="out"), Connect(source="each", target="out"), None),
        (Remove(step="b"), Add(step=say("c", ""), parent="each"), None),
        (own(examples=[ONE, TWO, THREE]), own(examples=[ONE, TWO, FOUR]), own(examples=[ONE, TWO, THREE, FOUR])),
        (own(examples=[ONE, TWO, THREE]), own(examples=[ONE, TWO, THREE]), None),
        (own(examples=[TWO]), own(examples=[ONE, TWO | {"skip": True}]), own(examples=[TWO | {"skip": True}])),
        (own(inputs={"x": {}, "y": {}}), own(inputs={"x": {}, "z": {}}), own(inputs={"x": {}, "y": {}, "z": {}})),
        (own(notes=NOTES[:1]), own(notes=[{"id": "n", "text": "1"}, NOTES[1]]), own(notes=[{"id": "n", "text": "1"}])),
    ],
)
def test_changes_to_different_things_both_hold(mine, theirs, both):
    merged = merge(BASE, apply(BASE, [mine]), apply(BASE, [theirs]))
    assert merged.hash() == apply(BASE, [both] if both else [theirs, mine]).hash()


@pytest.mark.parametrize(
    ("mine", "theirs", "cause"),
    [
        (of("p", text="1"), of("p", text="2"), "the text of “p”"),
        (of("out", values={"result": 1}), of("out", values={"result": True}), "the values of “out”"),
        (Remove(step="each"), of("p", text="2"), "“each”"),
        (Add(step=say("c", "1")), Add(step=say("c", "2")), "“c”"),
        (own(examples=[ONE]), own(examples=[ONE, TWO | {"skip": True}]), "example 2"),
        (own(inputs={"x": {"type": "any"}}), own(inputs={"x": {"type": "list"}}), "the type of the input “x”"),
        (own(notes=[]), own(notes=[{"id": "n", "text": "1"}]), "the same note"),
        (Remove(step="b"), Connect(source="b", target="out"), "would not be sound"),
        (of("b", id="c"), of("b", id="d"), "“b”"),
    ],
)
def test_changes_that_cannot_both_hold_are_named(mine, theirs, cause):
    for one, other in ((mine, theirs), (theirs, mine)):
        with pytest.raises(MergeConflict, match=cause):
            merge(BASE, apply(BASE, [one]), apply(BASE, [other]))


def test_overwriting_takes_mine_only_where_they_clash():
    mine, theirs = apply(BASE, [of("b", text="mine")]), apply(BASE, [of("b", text="theirs", title="Theirs")])
    assert merge(BASE, mine, theirs, overwrite=True) == apply(BASE, [of("b", text="mine", title="Theirs")])


def test_what_one_side_adds_follows_the_names_that_the_other_changes():
    names = [Rename("input", "x", "y"), Rename("step", "a", "first")]
    added = apply(BASE, [Add(step=say("c", "{{ inputs.x }}{{ a.text }}", "a")), own(examples=[ONE, TWO, THREE])])
    assert merge(BASE, added, renamed(BASE, names)) == merge(BASE, renamed(BASE, names), added) == renamed(added, names)


@given(workflows(unique_ids=False), workflows(unique_ids=False), workflows(unique_ids=False))
def test_any_workflows_merge_or_clash(base, mine, theirs):
    assert merge(base, mine, base).hash() == merge(base, base, mine).hash() == mine.hash()
    with suppress(MergeConflict):
        assert merge(base, mine, theirs).hash() == merge(base, mine, theirs, overwrite=True).hash()
