import pytest

from builder.files.formats import media_type
from builder.planner.samples import sample_inputs
from builder.planner.starters import STARTERS
from contract.files import file_bytes
from contract.planning import Brief
from tests.support.flows import flow, for_each, output, step
from tests.support.planning import with_model


@pytest.mark.parametrize("starter", STARTERS, ids=lambda starter: starter.title)
def test_samples_are_labelled_and_reach_every_step(planner, engine, starter):
    workflow = planner.plan(Brief(goal=starter.goal, examples=starter.examples)).plan.workflow
    samples = sample_inputs(workflow)
    report = engine.test(workflow.model_copy(update={"examples": samples}), key="samples")
    assert (report.verdict, report.unreached) == ("ran", [])
    assert all(sample.generated and sample.expect is None for sample in samples)


def test_sample_rows_fall_on_both_sides_of_a_filter(built, outputs):
    workflow = built("keep the orders where amount is over 100")
    csv = sample_inputs(workflow)[0].inputs["csv"]
    assert 0 < len(outputs(workflow, csv=csv)["rows"]) < csv.count("\n")


def test_samples_keep_to_an_inputs_choices_and_length(engine):
    inputs = {"tone": {"type": "text", "options": ["warm", "dry"]}, "code": {"type": "text", "max_length": 3}}
    workflow = flow(output(said="{{ inputs.tone }} {{ inputs.code }}"), inputs=inputs)
    samples = sample_inputs(workflow)
    assert [sample.inputs["tone"] for sample in samples] == ["warm", "dry"]
    assert engine.test(workflow.model_copy(update={"examples": samples}), key="samples").verdict == "ran"


def test_sample_files_are_what_the_steps_take(planner, app):
    with_model(app)  # which is not asked to hear a silent recording
    steps = [
        for_each(
            "each", "{{ inputs.calls }}", step("transcribe", "hear", file="{{ each.item }}"), collect="{{ hear.text }}"
        ),
        step("document_text", "read", file="{{ inputs.papers }}"),
        step("format", "page", format="html", data="{{ read.text }}", pictures="{{ inputs.logo }}"),
        output(heard="{{ each.results }}", page="{{ page.file }}"),
    ]
    workflow = flow(*steps, inputs={"calls": {"type": "files"}, "papers": {"type": "files"}, "logo": {"type": "file"}})
    samples = planner.sample_inputs(workflow)[:1]
    [result] = app.engine.test(workflow.model_copy(update={"examples": samples}), key="samples").results
    assert (result.fault, len(result.actual["heard"])) == (None, 2)
    kinds = [media_type(file_bytes(file)) for file in (samples[0].inputs["calls"][0], samples[0].inputs["logo"])]
    assert kinds == ["audio/mpeg", "image/png"]


def test_made_up_replies_have_the_types_of_extracted_lists_and_tables(engine):
    fields = {
        "days": {"type": "list", "items": "date"},
        "lines": {"type": "table", "columns": {"item": {}, "price": {"type": "number"}}},
    }
    dear = {"op": "filter", "where": {"left": "{{ row.price }}", "op": ">", "right": 100}}
    steps = [
        step("extract_fields", "read", text="{{ inputs.text }}", fields=fields),
        step("table", "dear", rows="{{ read.lines }}", operations=[dear]),
        output(days="{{ read.days }}", lines="{{ read.lines }}", dear="{{ dear.count }}"),
    ]
    workflow = flow(*steps, inputs=["text"])
    report = engine.test(workflow.model_copy(update={"examples": sample_inputs(workflow)}), key="samples")
    got = report.results[0].actual
    assert 0 < got["dear"] < len(got["lines"]) and got["days"][0].startswith("2025-")


@pytest.mark.parametrize("type", ["file", "list"])
def test_sample_rows_have_the_columns_that_a_chart_draws(engine, type):
    reads = [step("parse", "read", text="{{ inputs.sales }}")] * (type == "file")
    chart = step("chart", "draw", rows="{{ read.data }}" if reads else "{{ inputs.sales }}", x="month", y=["a", "b"])
    workflow = flow(*reads, chart, output(file="{{ draw.file }}"), inputs={"sales": {"type": type}})
    assert engine.test(workflow.model_copy(update={"examples": sample_inputs(workflow)[:1]}), key="s").verdict == "ran"
