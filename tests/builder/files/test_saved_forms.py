"""One table, one workflow and one file of examples, each saved in many ways that must all read the same."""

import csv
import io
import json
import unicodedata
from datetime import date
from pathlib import Path

import pytest

from builder.engine.language.filters.dates import do_add_days
from builder.files.pasted import read_upload
from builder.files.text import decode
from builder.files.workflows import load_examples, load_workflow
from contract.errors import BadInput
from contract.workflow.matching import compare
from tests.support.documents import xlsx
from tests.support.tables import read_table

HEADER = ["zip", "name", "date", "amount"]
ANN, BOB = ["02134", "Zoë", date(2026, 1, 31), 1234.5], ["10001", "Bob", date(2026, 2, 3), -7.25]
ROWS = [
    {"zip": "02134", "name": "Zoë", "date": "2026-01-31", "amount": 1234.5},
    {"zip": "10001", "name": "Bob", "date": "2026-02-03", "amount": -7.25},
]
DECLARED = {"zip": "text", "name": "text", "date": "date", "amount": "number"}


def with_column(at, first, second):
    return [HEADER, [*ANN[:at], first, *ANN[at + 1 :]], [*BOB[:at], second, *BOB[at + 1 :]]]


LAYOUTS = {
    "clean": [HEADER, ANN, BOB],
    "title": [["Orders of March"], HEADER, ANN, BOB],
    "notes above": [["Report", "Orders"], ["Exported", "2026-03-01"], [], HEADER, ANN, BOB],
    "empty rows": [[], HEADER, [], ANN, [None, " "], BOB, []],
    "moved right": [[None, None, *row] for row in (HEADER, ANN, BOB)],
    "stray spaces": [[f" {name} " for name in HEADER], ANN, BOB],
    "units": [HEADER, [None, "-", "yyyy-mm-dd", "EUR"], ANN, BOB],
    "units in brackets": [HEADER, [None, None, None, "(net, in €)"], ANN, BOB],
    "a sign for units": [HEADER, [None, None, None, "$"], ANN, BOB],
    "total": [HEADER, ANN, BOB, ["Total", None, None, 1227.25]],
    "accents apart": with_column(1, unicodedata.normalize("NFD", "Zoë"), "Bob"),
    "dates as text": with_column(2, "2026-01-31", "2026-02-03"),
    "date serials": with_column(2, 46053, 46056),
    "decimal commas": with_column(3, "1.234,50", "-7,25"),
    "accounting": with_column(3, "$1,234.50", "($7.25)"),
}
ONLY_IF_DECLARED = {
    "header in capitals": [[name.upper() for name in HEADER], ANN, BOB],
    "day first": with_column(2, "31/01/2026", "03/02/2026"),
    "month first": with_column(2, "1/31/26", "2/3/26"),
    "dots": with_column(2, "31.01.2026", "03.02.2026"),
    "month names": with_column(2, "Jan 31, 2026", "3rd February 2026"),
}


def as_csv(separator, encoding, line_end):
    def save(rows):
        file = io.StringIO()
        csv.writer(file, delimiter=separator, lineterminator=line_end).writerows(rows)
        return file.getvalue().encode(encoding)

    return save


SAVERS = {
    "csv": as_csv(",", "utf-8", "\n"),
    "excel csv": as_csv(";", "utf-8-sig", "\r\n"),
    "unicode text": as_csv("\t", "utf-16", "\r\n"),
    "xlsx": xlsx,
}


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize("layout", LAYOUTS | ONLY_IF_DECLARED)
def test_a_table_reads_the_same(layout, saver):
    data = SAVERS[saver]((LAYOUTS | ONLY_IF_DECLARED)[layout])
    assert read_table(data, DECLARED) == ROWS
    assert layout in ONLY_IF_DECLARED or read_table(data) == ROWS


@pytest.mark.parametrize("saver", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("cells", "rows"),
    [
        (["Guest list", "Name", "Ann", "Bob"], [{"Name": "Ann"}, {"Name": "Bob"}]),
        (["Parcels of March", None, "weight", 4, 5], [{"weight": 4}, {"weight": 5}]),
        (["Who to invite", "contact", "a@example.com"], [{"contact": "a@example.com"}]),
        (["Full name", None, "Ann", "Bob"], [{"Full name": "Ann"}, {"Full name": "Bob"}]),
        (["net weight", "n/a", 4], [{"net weight": "n/a"}, {"net weight": "4"}]),
        (["fruit", "apple", "date", "fig"], [{"fruit": "apple"}, {"fruit": "date"}, {"fruit": "fig"}]),
        (["sales to date", 46053], [{"sales to date": 46053}]),
        (["update", 46053], [{"update": 46053}]),
        (["created_at", 46053.5], [{"created_at": "2026-01-31T12:00:00"}]),
    ],
)
def test_a_list_of_one_column(cells, rows, saver):
    assert read_table(SAVERS[saver]([[cell] for cell in cells])) == rows


def test_a_row_that_only_mentions_a_unit_is_data():
    assert len(read_table("item,unit,amount\nrice,kg,\nmilk,l,2")) == len(read_table("size,n\nm,1\nl,2")) == 2


def test_a_date_filter_reads_a_serial():
    assert do_add_days(46053, 1) == "2026-02-01"


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (("01/02/2026", "03/04/2026"), "Line 2, column 'date': '01/02/2026' could be 2026-01-02 or 2026-02-01"),
        (("31/01/2026", "01/31/2026"), "Line 3.*in another order"),
        (("2026-01-31", "soon"), "Line 3.*'soon' is not a date"),
    ],
)
def test_a_doubtful_date_is_named(dates, cause):
    with pytest.raises(BadInput, match=cause):
        read_table(xlsx(with_column(2, *dates)), DECLARED)


def test_an_uploaded_workbook_stays_a_file_beside_its_rows():
    reading = read_upload(xlsx(LAYOUTS["title"]), "a.xlsx", "input")
    assert (reading.read_as, reading.value["name"], reading.rows) == ("file", "a.xlsx", ROWS)


TEXT_FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-be"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "fenced": lambda text: f"```\n{text}\n```".encode(),
}
WORKFLOW = (Path(__file__).parents[3] / "examples/sales-by-region.yaml").read_text("utf-8")
EXAMPLES = json.dumps([{"inputs": {"who": "Zoë"}, "expect": {"n": 1.5}}], ensure_ascii=False, indent=1)


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_workflows_and_examples_read_the_same(form):
    assert load_workflow(decode(TEXT_FORMS[form](WORKFLOW), "a"), "a") == load_workflow(WORKFLOW, "a")
    [example] = load_examples(decode(TEXT_FORMS[form](EXAMPLES), "a"), "a")
    assert (example.inputs, example.expect) == ({"who": "Zoë"}, {"n": 1.5})


def test_an_expectation_holds_however_its_accents_are_stored():
    assert compare(unicodedata.normalize("NFD", "Zürich"), "Zürich") == []


@pytest.mark.parametrize(
    ("text", "cause"), [(EXAMPLES[:-2] + ",\n]", "remove the comma"), (f"// mine\n{EXAMPLES}", "cannot hold a comment")]
)
def test_a_slip_in_json_is_named(text, cause):
    with pytest.raises(BadInput, match=cause):
        load_examples(text, "a")
