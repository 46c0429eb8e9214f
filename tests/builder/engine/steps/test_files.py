import csv
import io

import pytest
from openpyxl import load_workbook

from builder.files.workflows import dump_workflow, load_workflow
from builder.planner.model import render
from contract.errors import BadInput
from contract.files import file_bytes, file_value
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from tests.support.documents import pdf, xlsx

BOOK = file_value("orders.xlsx", xlsx([["zip", "amount"], ["02134", 1.234]], Old=[["zip", "amount"], ["9", 2]]))
ROWS = [{"zip": "02134", "amount": 1.234}]
RISKY = ["=1+1", "+1+1", "-x", "@SUM(A1)", " =1", "{=A1}", "https://example.com", "<r><t>x</t></r>", "a;=1", "007"]


def through(kind, gives, type="file", **settings):
    output = {"id": "result", "kind": "output", "after": ["work"], "values": {"got": f"{{{{ work.{gives} }}}}"}}
    steps = [{"id": "work", "kind": kind, **settings}, output]
    return Workflow.model_validate({"inputs": {"given": {"type": type}}, "steps": steps})


def parsing(type="file", **settings):
    return through("parse", "data", type, text="{{ inputs.given }}", **settings)


def writing(format):
    return through("format", "file", "list", data="{{ inputs.given }}", format=format, file_name="report")


@pytest.mark.parametrize("type", ["file", "text", "any"])
@pytest.mark.parametrize("given", [BOOK, file_value("a.csv", "zip,amount\n02134,1.234".encode("utf-16"))])
def test_a_table_is_read_from_either_kind_of_file(run, given, type):
    assert run(parsing(type), given=given).outputs == {"got": ROWS}


def test_pasted_text_stands_in_for_a_file_but_a_name_does_not(run):
    assert run(parsing(), given="zip,amount\n02134,1.234").outputs == {"got": ROWS}
    for given, cause in [("orders.xlsx", "not its name"), (7, "must be a file"), (BOOK | {"$base64": "!"}, "damaged")]:
        with pytest.raises(BadInput, match=cause):
            run(parsing(), given=given)


def test_a_sheet_is_chosen_by_name(run):
    assert run(parsing(sheet="old"), given=BOOK).outputs == {"got": [{"zip": 9, "amount": 2}]}
    assert "no sheet 'Olds'. Did you mean 'Old'?" in run(parsing(sheet="Olds"), given=BOOK).fault.message
    assert "is a PDF, not a table" in run(parsing(), given=file_value("a.pdf", pdf("Hi"))).fault.message


def test_markup_is_parsed_from_a_file(run):
    page = file_value("a.html", "<p>é</p>".encode("cp1252"))
    assert run(parsing(format="html", selector="p"), given=page).outputs == {"got": [{"text": "é"}]}


def test_a_document_gives_its_text_to_a_step_and_to_a_template(run):
    letter = file_value("a.pdf", pdf("One", "Two"))
    reading = through("document_text", "sections", file="{{ inputs.given }}")
    assert run(reading, given=letter).outputs["got"][1] == {"text": "Two", "headings": [], "page": 2}
    assert "has no text" in run(reading, given=file_value("a.pdf", pdf(""))).fault.message
    prompt = through("template", "text", text="{{ inputs.given.name }}: {{ inputs.given }}")
    assert run(prompt, given=letter).outputs == {"got": "a.pdf: One\n\nTwo"}


def test_a_phone_number_or_a_signed_figure_is_written_as_it_is(run):
    cells = ["+4915112345678", "+1 (555) 123-4567", "-12.50", "+5%"]
    text = run(writing("csv"), given=[{"a": cell} for cell in cells]).outputs["got"]["$text"]
    assert text.splitlines()[1:] == cells


def test_text_stays_text_in_a_workbook(run):
    rows = [{"=h": text, "n": -2, "card": 4111111111111111} for text in RISKY]
    file = run(writing("xlsx"), given=rows).outputs["got"]
    cells = list(load_workbook(io.BytesIO(file_bytes(file))).active)
    assert file["name"] == "report.xlsx"
    assert [(row[0].value, row[0].data_type) for row in cells] == [(text, "s") for text in ["=h", *RISKY]]
    assert [cell.value for cell in cells[1][1:]] == [-2, "4111111111111111"]
    assert run(writing("xlsx"), given=rows).outputs["got"] == file


@pytest.mark.parametrize("separator", ",;")
def test_text_stays_text_in_a_csv_file(run, separator):
    text = run(writing("csv"), given=[{"=h": text, "n": 2} for text in RISKY]).outputs["got"]["$text"]
    cells = [cell for row in csv.reader(text.removeprefix("\ufeff").splitlines(), delimiter=separator) for cell in row]
    assert len(cells) > len(RISKY)
    assert [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))] == []


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("expected", "difference"),
    [
        ([{"a": "=x", "b": 1.5, "c": None, "d": True}], None),
        ([{"a": {"$contains": "x"}, "b": {"$near": [1, 1]}, "c": {"$present": False}, "d": True}], None),
        (file_value("other.xlsx", xlsx([["a", "b", "c", "d"], ["x", 1.5, None, True]])), "of got, a should be"),
        (file_value("other.csv", b"a;b;c;d\n=x;1,5;;true"), None),
        ({"$contains": "1.5"}, None),
        ([{"a": "=x", "b": 2, "c": None, "d": True}], "In row 1 of got, b should be 2, but is 1.5."),
        ([], "got should have 0 items, but has 1."),
        (7, 'got should be 7, but is "[file report.'),
    ],
)
def test_an_example_states_what_a_file_holds(engine, format, expected, difference):
    example = Example(inputs={"given": [{"a": "=x", "b": 1.5, "c": None, "d": True}]}, expect={"got": expected})
    result = engine.tester.rehearse(writing(format), example)
    assert result.verdict == ("failed" if difference else "passed")
    assert not difference or difference in result.fault.message


@pytest.mark.parametrize("format", ["csv", "xlsx", "json"])
def test_a_file_that_a_run_gave_holds_as_its_example(engine, run, format):
    ran = run(writing(format), given=[{"a": "=x", "b": "$5", "c": "1.50", "d": None}])
    assert engine.tester.rehearse(writing(format), Example(inputs=ran.inputs, expect=ran.outputs)).verdict == "passed"


def test_a_workflow_file_carries_its_file_examples(engine):
    workflow = parsing().model_copy(update={"examples": [Example(inputs={"given": BOOK}, expect={"got": ROWS})]})
    copy = load_workflow(dump_workflow(workflow), "copy")
    assert copy.hash() == workflow.hash()
    assert engine.tester.rehearse(copy, copy.examples[0]).verdict == "passed"


def test_a_step_record_and_a_prompt_hold_no_base64(engine, run):
    record = engine.detail(run(parsing(), given=BOOK).run_id).steps[0]
    assert record.inputs["inputs.given"].startswith("[file orders.xlsx, ")
    shown = render.examples("Examples", [Example(inputs={"given": BOOK})])
    assert "02134,1.234" in shown
    assert BOOK["$base64"][:20] not in shown


def test_a_test_shows_what_was_guessed_of_a_step_and_of_an_input(engine):
    titled = file_value("a.csv", b"Sales\nitem,qty\nA,1")
    for workflow, step in [
        (parsing(), "work"),
        (through("table", "rows", "list", rows="{{ inputs.given }}", operations=[]), ""),
    ]:
        workflow = workflow.model_copy(update={"examples": [Example(inputs={"given": titled})]})
        [note] = engine.test(workflow, key="k").results[0].notes
        assert (note.step, note.text) == (step, "Line 1 is above the header, and was left out: 'Sales'.")


def test_a_setting_reaches_a_file_that_is_given_for_a_text_input(run):
    file = file_value("a.csv", "city\nMuğla".encode("cp1254"))
    assert run(parsing("text", encoding="windows-1254"), given=file).outputs == {"got": [{"city": "Muğla"}]}


@pytest.mark.parametrize("given", [file_value("a.txt", b"Order: A\r\nOrder: B\r\n"), "Order: A\r\nOrder: B\r\n"])
def test_a_pattern_takes_no_carriage_return_from_a_windows_line(run, given):
    finding = through("extract_pattern", "matches", "any", text="{{ inputs.given }}", pattern="Order: (.+)")
    assert run(finding, given=given).outputs == {"got": ["A", "B"]}


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "filter", "where": {"left": "{{ row.s }}", "op": "!=", "right": "paid"}},
        {"op": "group", "by": {"s": "{{ row.s }}"}},
    ],
)
def test_texts_that_only_look_alike_are_noted(run, operation):
    workflow = through("table", "rows", "list", rows="{{ inputs.given }}", operations=[operation])
    assert run(workflow, given=[{"s": "paid"}, {"s": "open"}]).notes == []
    [note] = run(workflow, given=[{"s": "paid"}, {"s": "PAID."}]).notes
    assert note.text == "'PAID.' and 'paid' look alike, but were taken as different."


def test_spaces_around_a_cell_mean_nothing_in_rows_that_came_as_json(run):
    paid = {"op": "filter", "where": {"left": "{{ row.s }}", "op": "!=", "right": "refunded"}}
    counted = {"op": "group", "by": {"s": "{{ row.s }}"}, "aggregates": {"n": {"fn": "count"}}}
    workflow = through("table", "rows", "list", rows="{{ inputs.given }}", operations=[paid, counted])
    done = run(workflow, given=[{"s": " paid"}, {"s": "refunded "}, {"s": "paid"}])
    assert (done.outputs, done.notes) == ({"got": [{"s": "paid", "n": 2}]}, [])
