import pytest

from builder.progress import ProgressMonitor
from tests.support.model_server import PROTOCOLS
from tests.support.thinking import CLASSES, asking, ran, record

pytestmark = pytest.mark.small_model


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_llm_step_streams(app, small_model, protocol):
    app.models.save("small", small_model.form(protocol))
    pieces = []
    run = ran(app, asking(), ProgressMonitor(delta=pieces.append), text="What is the capital of France?")
    assert "Paris" in run.outputs["got"]["text"]
    assert len(pieces) > 2 and "".join(pieces).strip() == run.outputs["got"]["text"].strip()
    assert record(app, run).input_tokens and record(app, run).output_tokens


def test_classify_chooses_the_right_class(app, small_model):
    app.models.save("small", small_model.form())
    run = ran(app, asking("classify", classes=CLASSES), text="You charged me twice.")
    assert run.outputs["got"]["label"] == "billing"


def test_extract_fields_reads_typed_values(app, small_model):
    app.models.save("small", small_model.form())
    fields = {"name": {"type": "text"}, "age": {"type": "number"}}
    got = ran(app, asking("extract_fields", fields=fields), text="Ada is 36 years old.").outputs["got"]
    assert (got["name"], got["age"]) == ("Ada", 36)
