"""The rules of the graph."""

from hypothesis import given
from hypothesis import strategies as st

from builder.engine.context import StepType
from builder.engine.steps.registry import KINDS
from contract.workflow.steps import Step
from tests.support.flows import branch, flow, for_each, output, step


def statuses(engine, run):
    return [(record.step, record.status) for record in engine.detail(run.run_id).steps]


def diamond(*rest):
    return flow(
        branch("size", "{{ inputs.n }}", ">", 10),
        step("compute", "big", values={"word": "big"}, after=["size.yes"]),
        step("compute", "small", values={"word": None}, after=["size.else"]),
        *rest,
        inputs=["n"],
    )


def test_every_kind_of_step_can_run():
    shapes = Step.__origin__.__args__
    assert set(KINDS) == {shape.model_fields["kind"].default for shape in shapes}


def test_branches_that_rejoin_run_the_join_once(engine, run):
    join = step("merge", "join", values=["{{ big.word }}", "{{ small.word }}"], after=["big", "small"])
    done = run(diamond(join, output(word="{{ join.value }}")), n=11)
    assert (done.status, done.outputs) == ("succeeded", {"word": "big"})
    assert statuses(engine, done) == [
        ("size", "succeeded"),
        ("big", "succeeded"),
        ("small", "skipped"),
        ("join", "succeeded"),
        ("out", "succeeded"),
    ]


def test_merge_passes_over_a_skipped_step_but_not_over_a_null(run):
    join = step("merge", "join", values=["{{ big.word }}", "{{ small.word }}", "neither"], after=["big", "small"])
    assert run(diamond(join, output(word="{{ join.value }}")), n=1).outputs == {"word": None}


def test_a_merge_with_nothing_to_give_says_so(run):
    join = step("merge", "join", values=["{{ big.word }}"], after=["big", "small"])
    fault = run(diamond(join, output(word="{{ join.value }}")), n=1).fault
    assert fault.step == "join"
    assert "fall back" in fault.message


def test_reading_a_skipped_step_says_that_it_was_skipped(run):
    fault = run(diamond(output(word="{{ big.word }}", after=["big", "small"])), n=1).fault
    assert (fault.step, fault.field, fault.name, fault.nearest) == ("out", "values.word", "big", None)
    assert "big was skipped" in fault.message


def test_a_missing_field_named_like_a_later_step_is_not_called_skipped(run):
    workflow = flow(step("compute", "first", values={"x": "{{ inputs.row.out }}"}), output(x=1), inputs=["row"])
    assert "skipped" not in run(workflow, row={}).fault.message


def test_outputs_of_every_output_step_reached_are_merged(run):
    workflow = diamond(output("one", ["big"], a=1), output("two", ["big"], b=2), output("three", ["small"], c=3))
    assert run(workflow, n=11).outputs == {"a": 1, "b": 2}


def test_a_run_that_reaches_no_output_has_failed(run):
    done = run(diamond(output(word="big", after=["big"])), n=1)
    assert (done.status, done.fault.code) == ("failed", "no_output")


def test_steps_run_in_the_order_of_their_edges_not_of_the_file(run):
    workflow = flow(output(x="{{ first.x }}", after=["first"]), step("compute", "first", values={"x": 1}, after=[]))
    assert run(workflow).outputs == {"x": 1}


def test_an_unexpected_error_fails_its_step_and_ends_the_run(engine, run, monkeypatch):
    monkeypatch.setitem(KINDS, "template", StepType(lambda step, context: {}["oops"]))
    done = run(flow(for_each("each", [1], step("template", "text", text="x")), output(x=1)))
    assert (done.status, done.fault.step) == ("failed", "text")
    assert "oops" in done.fault.message
    assert statuses(engine, done) == [("text", "failed"), ("each", "failed")]


def test_a_row_shows_what_the_step_read_with_long_values_clipped(engine, run):
    workflow = flow(output(n="{{ inputs.rows | length }}", t="{{ inputs.text }}"), inputs=["rows", "text"])
    done = run(workflow, rows=list(range(1000)), text="x" * 100_000)
    (record,) = engine.detail(done.run_id).steps
    assert record.inputs["inputs.rows"][-2:] == [19, "… 980 more"]
    assert len(record.inputs["inputs.text"]) < 3000
    assert record.outputs["t"] == "x" * 100_000


def test_a_value_nested_too_deeply_to_read_back_fails_its_step(engine, run):
    wrap = step("variables", "wrap", set={"value": [[[[["{{ vars.value }}"]]]]]})
    done = run(flow(step("loop", "again", steps=[wrap]), output(x=1), variables={"value": 0}))
    assert (done.status, done.fault.step) == ("failed", "wrap")
    assert engine.detail(done.run_id).model_dump_json()


@st.composite
def graphs(draw):
    """For each step: the way a branch leaves (None for a plain step), and its incoming edges."""
    ways = draw(st.lists(st.sampled_from([None, None, "yes", "else"]), min_size=1, max_size=12))
    graph = {}
    for place, way in enumerate(ways):
        sources = draw(st.sets(st.integers(0, place - 1), max_size=3)) if place else []
        edges = [(f"s{at}", draw(st.sampled_from(["yes", "else"])) if ways[at] else None) for at in sorted(sources)]
        graph[f"s{place}"] = (way, edges)
    return graph, draw(st.permutations(list(graph)))


@given(graphs())
def test_in_any_graph_each_step_is_decided_once_and_after_its_edges(engine, run, drawn):
    graph, written_order = drawn
    steps = []
    for name in written_order:
        way, edges = graph[name]
        after = [f"{source}.{handle}" if handle else source for source, handle in edges]
        steps.append(branch(name, way, "==", "yes", after=after) if way else output(name, after, **{name: 1}))

    def is_reached(name):
        edges = graph[name][1]
        return not edges or any(is_reached(source) and handle == graph[source][0] for source, handle in edges)

    done = run(flow(*steps, output(after=[], done=1)))
    rows = statuses(engine, done)
    assert done.status == "succeeded"
    assert sorted(rows) == sorted(
        [("out", "succeeded"), *((name, "succeeded" if is_reached(name) else "skipped") for name in graph)]
    )
    order = [name for name, _ in rows]
    assert all(order.index(source) < order.index(name) for name in graph for source, _ in graph[name][1])
