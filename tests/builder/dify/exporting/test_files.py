import pytest

from builder.dify.exporting import export
from contract.errors import BadInput
from contract.files import file_value
from tests.support.exports import imported_again, nodes_of
from tests.support.flows import flow, for_each, output, step

PAPERS = {"papers": {"type": "files"}}
GIVEN = "{{ inputs.papers }}"
LETTERS = {"papers": [file_value("a.txt", b"One"), file_value("b.txt", b"Two")]}


def test_a_list_of_files_is_read_whole_or_one_by_one(app):
    each = for_each("each", GIVEN, step("document_text", "one", file="{{ each.item }}"), collect="{{ one.text }}")
    ending = output(all="{{ read.text }}", texts="{{ each.results }}")
    workflow = flow(step("document_text", "read", file=GIVEN), each, ending, inputs=PAPERS)
    assert nodes_of(workflow)["inputs"]["variables"][0]["type"] == "file-list"
    assert imported_again(app, export(workflow).text, LETTERS, None)["outputs"] == {
        "all": "One\n\nTwo",
        "texts": ["One", "Two"],
    }


def test_attached_files_are_given_to_vision_and_typed_fields_keep_their_types():
    fields = {
        "sums": {"type": "list", "items": "number"},
        "rows": {"type": "table", "columns": {"on": {"type": "date"}}},
    }
    ask = step("extract_fields", "ask", attachments=GIVEN, fields=fields)
    node = nodes_of(flow(ask, output(got="{{ ask.rows }}"), inputs=PAPERS))["ask"]
    assert node["vision"] == {"enabled": True, "configs": {"detail": "high", "variable_selector": ["inputs", "papers"]}}
    assert [one["type"] for one in node["parameters"]] == ["array[number]", "array[object]"]
    assert "'on' (date): on (as YYYY-MM-DD)" in node["parameters"][1]["description"]


@pytest.mark.parametrize(
    ("reader", "cause"),
    [
        (for_each("it", GIVEN, step("parse", "rows", text="{{ it.item }}")), "only a document extractor can open"),
        (step("agent", "it", prompt="Look.", attachments=GIVEN), "agent takes no files"),
        (step("llm", "it", prompt="Look.", attachments={"a": GIVEN, "b": GIVEN}), "only one of its `attachments`"),
        (step("classify", "it", classes={"a": "", "b": ""}, attachments={"note": "Hi"}), "can only be files"),
    ],
)
def test_what_dify_cannot_do_with_files_is_refused(reader, cause):
    with pytest.raises(BadInput, match=cause):
        export(flow(reader, output(done=True), inputs=PAPERS))
