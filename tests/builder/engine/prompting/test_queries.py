"""Model steps in tests: pinned, really asked, or simulated."""

import json
from pathlib import Path

import pytest

from builder.files.workflows import load_workflow
from builder.llm.interface import ProviderError
from contract.workflow.examples import Example
from tests.support.flows import flow, for_each, output, step
from tests.support.thinking import CLASSES, asking, connect, ran, report_on, routing

TAGS = {"type": "array", "items": {"type": "string"}}
KINDS = [
    ("llm", {}, "A summary.", {"text": "A summary."}),
    ("llm", {"json_schema": TAGS}, ["a", "b"], {"json": ["a", "b"]}),
    ("classify", {"classes": CLASSES}, "bug report", {"label": "bug report"}),
    ("extract_fields", {"fields": {"text": {}, "n": {"type": "number"}}}, {"text": "x", "n": None}, {"n": None}),
]
BILLING = {"expect": {"team": "finance"}}


@pytest.mark.parametrize(("kind", "fields", "pin", "gives"), KINDS)
def test_a_pinned_reply_is_used_and_no_model_is_asked(app, kind, fields, pin, gives):
    provider = connect(app)
    report = report_on(app, asking(kind, [{"replies": {"ask": pin}}], **fields))
    assert (report.verdict, report.pinned, provider.requests) == ("ran", ["ask"], [])
    assert gives.items() <= report.results[0].actual["got"].items()


@pytest.mark.parametrize(("kind", "fields", "pin", "gives"), KINDS)
def test_a_real_run_becomes_an_example_that_gives_the_same_with_no_model(app, kind, fields, pin, gives):
    connect(app, {"label": pin} if kind == "classify" else pin if isinstance(pin, str) else json.dumps(pin))
    run = ran(app, asking(kind, **fields))
    example = app.engine.tester.as_example(run.run_id).model_copy(update={"expect": run.outputs})
    assert example.replies == {"ask": pin}
    assert report_on(app, asking(kind, [example], **fields), offline=True).verdict == "passed"


@pytest.mark.parametrize(("kind", "fields", "pin", "gives"), KINDS)
def test_with_no_model_the_reply_is_simulated_and_nothing_passes(app, kind, fields, pin, gives):
    report = report_on(app, asking(kind, [{"expect": {"got": {"$present": True}}}], **fields))
    (result,) = report.results
    assert (report.verdict, report.simulated) == ("unknown", ["ask"])
    assert "Connect a model" in result.doubt and gives.keys() <= result.actual["got"].keys()


@pytest.mark.parametrize(("expected", "verdict"), [(1, "unknown"), (2, "failed")])
def test_an_output_that_no_model_touches_can_fail_a_simulated_test_but_not_pass_it(app, expected, verdict):
    workflow = flow(step("llm", "ask", prompt="Hi"), output(n=1), examples=[{"expect": {"n": expected}}])
    assert report_on(app, workflow).verdict == verdict


def test_a_simulated_value_has_the_shape_of_its_schema_and_says_what_it_is(app):
    item = {"properties": {"say": {"type": "string"}, "mood": {"enum": ["up"]}, "n": {"type": ["null", "integer"]}}}
    schema = {"type": "array", "items": {"$ref": "#/$defs/item"}, "$defs": {"item": item}}
    got = report_on(app, asking(examples=[{}], json_schema=schema)).results[0].actual["got"]
    assert got["json"] == [{"say": "[Simulated: no model was asked for ask]", "mood": "up", "n": 1}]


def test_a_pin_that_the_step_could_never_give_is_a_fault_of_the_example(app):
    fault = report_on(app, routing({"replies": {"route": "sales"}})).results[0].fault
    assert fault.code == "bad_input" and "pinned for route" in fault.message


def test_a_connected_model_is_asked_but_not_offline_nor_in_a_rehearsal(app):
    provider, workflow = connect(app, {"label": "billing"}), routing(BILLING)
    assert "not offline" in report_on(app, workflow, offline=True).results[0].doubt
    assert app.engine.tester.rehearse(workflow, Example(**BILLING)).verdict == "unknown"
    assert provider.requests == []
    report = report_on(app, workflow)
    assert (report.verdict, report.simulated, report.pinned) == ("passed", [], [])


def test_an_outage_in_a_test_is_not_simulated_away(app):
    connect(app, ProviderError("is down."))
    report = report_on(app, routing(BILLING))
    assert (report.verdict, report.results[0].fault.code) == ("failed", "unavailable")


def test_made_up_replies_walk_each_branch_as_simulated_and_give_way_to_a_model(app):
    workflow = routing(*({"generated": True, "replies": {"route": label}} for label in [*CLASSES, "since renamed"]))
    report = report_on(app, workflow)
    assert (report.verdict, report.simulated, report.pinned, report.unreached) == ("unknown", ["route"], [], [])
    connect(app, then={"label": "billing"})
    report = report_on(app, workflow)
    assert (report.verdict, report.simulated, report.unreached) == ("ran", [], ["to_makers"])


def shouting(*examples):
    inner = for_each("word", "{{ line.item }}", step("llm", "ask", prompt="{{ word.item }}"), collect="{{ ask.text }}")
    outer = for_each("line", [["a", "b"], [], ["c"]], inner, collect="{{ word.results }}")
    return flow(outer, output(all="{{ line.results }}"), examples=list(examples))


@pytest.mark.parametrize(
    ("pin", "expected"),
    [
        ([["x", "y"], None, ["z"]], [["x", "y"], [], ["z"]]),
        ("x", [["x", "x"], [], ["x"]]),
        ([[None, "y"]], [["A", "y"], [], ["C"]]),
    ],
)
def test_in_a_body_a_list_pins_one_reply_for_each_item(app, pin, expected):
    connect(app, then=lambda request: request.text.upper())
    assert report_on(app, shouting({"replies": {"ask": pin}})).results[0].actual["all"] == expected


def test_replies_in_a_body_are_pinned_by_item(app):
    connect(app, then=lambda request: request.text.upper())
    assert app.engine.tester.as_example(ran(app, shouting()).run_id).replies == {"ask": [["A", "B"], None, ["C"]]}


def test_the_manuals_example_passes(app):
    page = (Path(__file__).parents[4] / "docs" / "models.md").read_text("utf-8")
    workflow = load_workflow(page.split("```yaml\n")[1].split("```")[0], "the manual")
    assert report_on(app, workflow, offline=True).verdict == "passed"
