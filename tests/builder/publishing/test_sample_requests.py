from pathlib import Path

import pytest

from builder.files.contents import xlsx_file
from builder.publishing.sample_requests import sample_request
from contract.files import file_value
from tests.support.flows import flow, output, step
from tests.support.publishing import publish
from tests.support.systems import KEY

PDF = file_value("terms.pdf", (Path(__file__).parents[1] / "files/documents/terms.pdf").read_bytes())
ROWS = [{"id": n, "name": 'it\'s "x"'} for n in range(900)]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("file", xlsx_file("orders.xlsx", ROWS)),
        ("file", PDF),
        ("text", 'it\'s "x" $HOME\n' * 900),
        ("list", ROWS),
        ("list", [PDF, PDF]),
        ("object", {"rows": ROWS}),
        ("any", ROWS),
    ],
    ids=["workbook", "pdf", "text", "rows", "files", "object", "any"],
)
def test_the_sample_request_runs_the_live_example(app, owner, stranger, kind, value):
    workflow = flow(output(got="{{ inputs.x }}"), inputs={"x": {"type": kind}}, examples=[{"inputs": {"x": value}}])
    workflow_id = publish(app, workflow.model_dump(mode="json"))
    sample = owner.post(f"/api/workflows/{workflow_id}/sample-request")
    signed = {"Authorization": f"Bearer {app.publishing.keys.create(workflow_id)}"}
    reply = stranger.post(f"/v1/{sample.json()['path']}", json=sample.json()["body"], headers=signed)
    assert reply.json()["data"]["outputs"] == {"got": value}
    assert len(sample.text) < 4500 or kind in ("any", "list")


def test_with_no_example_the_inputs_are_made_up_within_their_bounds(app):
    inputs = {"file": {"type": "file"}, "size": {"options": ["S", "M"]}, "code": {"max_length": 2}}
    read = step("parse", "read", text="{{ inputs.file }}", format="csv", columns={"id": "text", "amount": "number"})
    workflow = flow(read, output(rows="{{ read.data }}"), inputs=inputs)
    run = app.engine.start(workflow, sample_request(workflow, None).body["inputs"])
    assert app.dispatcher.dispatch(run, wait=True).status == "succeeded"


def test_a_chat_begins_as_its_example_does_and_no_key_is_shown(app):
    example = {"earlier": [{"inputs": {"message": "Hi", "name": "Ada", "api_key": KEY}}], "inputs": {"message": "More"}}
    inputs = {"message": {}, "name": {}, "api_key": {"required": False}}
    workflow = flow(step("answer", "say", text="Hi"), chat={}, inputs=inputs, examples=[example])
    sample = sample_request(app.engine.without_keys(workflow), None)
    assert (sample.path, sample.body) == ("chat-messages", {"query": "Hi", "inputs": {"name": "Ada"}, "user": "me"})
