import pytest

from builder.templates import GALLERY, gallery
from contract.workflow.validate import validate


@pytest.mark.parametrize("name", gallery())
def test_every_example_passes_offline_and_every_step_is_reached(app, name):
    workflow = gallery()[name]
    assert validate(workflow) == []
    report = app.engine.test(workflow, key=name, offline=True)
    assert [(result.fault, result.doubt) for result in report.results if result.verdict != "passed"] == []
    assert (report.verdict, report.unreached) == ("passed", [])


def test_no_file_hides_another():
    assert len(gallery()) == len(list(GALLERY.iterdir())) > 0


def test_a_demo_with_no_assertions_does_not_claim_that_they_held(app):
    demo = gallery()["requirement-to-demo"]
    replies = {**demo.examples[0].replies, "write_assertions": {"python": "CHECKS = {}"}}
    example = demo.examples[0].model_copy(update={"replies": replies})
    assert app.engine.tester.rehearse(demo, example).actual["all_held"] is False
