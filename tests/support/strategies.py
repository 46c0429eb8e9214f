"""Hypothesis strategies for workflows and ops. Ids come from a small pool, so that two draws overlap."""

from hypothesis import strategies as st

from contract.workflow.definition import Workflow
from contract.workflow.ops import Add, Connect, Disconnect, Remove, Update

IDS = list("abcdefg")
AWKWARD = [
    *("", " ", "no", "on", "null", "~", "true", "1", "1.0", "1e3", "02134", "12:30", "2026-01-31", "<<", "="),
    *("a: b", "- a", "#", "*a", "!a", "it's", '"', "\\", "\t", "😀", "\ufeff", "\x00", "\x85", "\u2028", "---"),
    *(
        "a\n",
        "a\n\n",
        "\n",
        " a\nb",
        "a \nb",
        "a\r\nb",
        "a\n\tb",
        "{{ a.text }}",
        "{{ inputs.x }}",
        "{{ vars.v }}",
        "{{",
    ),
]

ids = st.sampled_from(IDS)
edges = st.sampled_from([*IDS, "a.yes", "b.yes", "b.else"])
texts = st.sampled_from(AWKWARD) | st.text(max_size=8) | st.lists(st.sampled_from(AWKWARD), max_size=3).map("".join)
scalars = st.sampled_from([None, True, False, 0, 1, 1.0]) | st.integers() | st.floats(-1e30, 1e30) | texts
json_values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3), max_leaves=5
)
named_values = st.dictionaries(st.sampled_from("xyv"), json_values, min_size=1, max_size=3)
conditions = st.fixed_dictionaries(
    {"left": json_values, "op": st.sampled_from(["==", ">", "matches"]), "right": scalars}
)

SETTINGS = {
    "template": {"text": texts},
    "compute": {"values": named_values},
    "output": {"values": named_values},
    "variables": {"set": named_values},
    "branch": {
        "cases": st.lists(st.fixed_dictionaries({"name": st.just("yes"), "when": conditions}), min_size=1, max_size=2)
    },
    "http": {"url": texts, "method": st.sampled_from(["GET", "POST"]), "body": json_values},
    "for_each": {"items": json_values},
    "loop": {"until": st.none() | conditions},
}
examples = st.fixed_dictionaries(
    {"inputs": named_values},
    optional={
        "expect": named_values,
        "calls": st.lists(st.fixed_dictionaries({"json": json_values, "method": st.just("POST")}), max_size=1),
        "now": st.sampled_from(["2026-01-31T09:00:00Z", "2026-01-31T10:00:00+01:00"]),
    },
)
inputs = st.fixed_dictionaries({}, optional={"type": st.sampled_from(["text", "number"]), "default": scalars})


@st.composite
def step_lists(draw, names):
    """Steps as JSON, using up these ids."""
    steps = []
    while names:
        kind = draw(st.sampled_from(list(SETTINGS)))
        step = {"id": names[0], "kind": kind, "after": draw(st.lists(edges, max_size=2))}
        step |= draw(st.fixed_dictionaries(SETTINGS[kind]))
        taken = 1
        if kind in ("for_each", "loop"):
            taken = draw(st.integers(1, len(names)))
            step["steps"] = draw(step_lists(names[1:taken]))
        steps.append(step)
        names = names[taken:]
    return steps


def workflows(*, unique_ids=True):
    """Workflows that load, most of which are not valid."""
    return st.fixed_dictionaries(
        {"steps": st.lists(ids, max_size=len(IDS), unique=unique_ids).flatmap(step_lists)},
        optional={
            "title": texts,
            "inputs": st.dictionaries(texts, inputs, max_size=2),
            "variables": named_values,
            "examples": st.lists(examples, max_size=2),
        },
    ).map(Workflow.model_validate)


def ops():
    """Ops of every kind, many of which a given workflow refuses."""
    step = ids.flatmap(lambda name: step_lists([name])).map(lambda steps: steps[0])
    fields = st.fixed_dictionaries({}, optional={"title": texts, "id": ids, "text": json_values})
    return st.one_of(
        st.builds(Add, step=step, parent=st.none() | ids, index=st.none() | st.integers(0, 3)),
        st.builds(Update, step=st.none() | ids, fields=fields),
        st.builds(Remove, step=ids),
        st.builds(Connect, source=edges, target=ids),
        st.builds(Disconnect, source=edges, target=ids),
    )
