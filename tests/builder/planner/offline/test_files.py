import pytest

from builder.files.contents import rows_or_text
from builder.planner.samples import sample_inputs
from contract.errors import BadInput
from contract.files import file_value
from contract.planning import Brief
from contract.workflow.examples import Example
from tests.support.documents import docx, pdf, xlsx

BOOK = file_value("march.xlsx", xlsx([["March"], ["region", "amount"], ["North", 10], ["South", 30], ["North", 5]]))
LATER = file_value("april.csv", b"Region;Amount\nEast;1,5\nEast;2")
TOTALS = [{"region": "North", "total": 15}, {"region": "South", "total": 30}]
GOAL = "Total the amount per region"


def test_a_table_goal_takes_either_kind_of_file(built, outputs):
    workflow = built(GOAL, {"orders": BOOK}, {"totals": TOTALS})
    assert workflow.inputs["orders"].type == "file"
    assert outputs(workflow, orders=LATER) == {"totals": [{"region": "East", "total": 3.5}]}


@pytest.mark.parametrize(
    ("goal", "expected", "name"),
    [
        (f"{GOAL} as a spreadsheet", TOTALS, "totals.xlsx"),
        (f"{GOAL}, and give the result as an Excel file", "region,total\nNorth,15\nSouth,30\n", "totals.xlsx"),
        (GOAL, file_value("sums.xlsx", xlsx([["region", "total"], ["North", 15], ["South", 30]])), "sums.xlsx"),
        (GOAL, file_value("sums.csv", b"region,total\nNorth,15\nSouth,30"), "sums.csv"),
    ],
)
def test_the_goal_or_the_example_asks_for_a_file(built, outputs, engine, goal, expected, name):
    workflow = built(goal, {"orders": BOOK}, {"totals": expected})
    file = outputs(workflow, orders=LATER)["totals"]
    assert (file["name"], rows_or_text(file)) == (name, [{"region": "East", "total": 3.5}])
    assert engine.tester.rehearse(workflow, workflow.examples[0]).verdict == "passed"


def test_a_spreadsheet_is_given_with_no_example(built, outputs):
    assert outputs(built(f"{GOAL} as a spreadsheet"), csv=LATER)["spreadsheet"]["name"] == "spreadsheet.xlsx"


def test_dates_are_read_however_a_later_file_spells_them(built, outputs):
    workflow = built("Sort by due", {"rows": "id,due\n1,2026-02-01\n2,2026-01-31"})
    [rows] = outputs(workflow, rows="id,due\n1,01/02/2026\n2,31/01/2026").values()
    assert rows == [{"id": 2, "due": "2026-01-31"}, {"id": 1, "due": "2026-02-01"}]


def test_text_steps_read_a_documents_text(built, outputs):
    given = {"letter": file_value("a.pdf", pdf("Write to ada@example.com"))}
    workflow = built("Extract the email addresses", given, {"emails": ["ada@example.com"]})
    assert workflow.steps[0].kind == "document_text"
    assert outputs(workflow, letter=file_value("b.docx", docx("bo@example.com"))) == {"emails": ["bo@example.com"]}
    assert outputs(workflow, **sample_inputs(workflow)[0].inputs)["emails"]


@pytest.mark.parametrize(
    ("goal", "kind"),
    [
        ("Summarise the invoice", "llm"),
        ("Read the PDF and summarise it", "llm"),
        ("Extract the invoice number and total from the invoice PDF", "extract_fields"),
        ("Give me the text of this file", "compute"),
    ],
)
def test_a_document_goes_by_its_name_or_its_kind(built, goal, kind):
    reader, model, *_ = built(goal, {"invoice": file_value("a.pdf", pdf("To Ann, for four teas\nTotal, 40"))}).steps
    assert (reader.kind, model.kind, model.after) == ("document_text", kind, [reader.id])
    assert f"{reader.id}.text" in model.model_dump_json()


def test_a_blank_document_in_an_example_says_so(planner):
    with pytest.raises(BadInput, match="has no text"):
        planner.plan(Brief(goal="Count the words", examples=[Example(inputs={"a": file_value("a.pdf", pdf(""))})]))


def test_samples_for_a_file_input_are_files_that_run(built, outputs):
    workflow = built(GOAL, {"orders": BOOK}, {"totals": TOTALS})
    sample = sample_inputs(workflow)[0].inputs
    assert sample["orders"]["name"] == "sample-1.csv"
    assert outputs(workflow, **sample)["totals"]
