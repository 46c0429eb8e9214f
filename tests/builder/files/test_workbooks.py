import io
import zipfile
from pathlib import Path

import pytest
from xlsxwriter import Workbook

from builder.files import contents
from contract.errors import BadInput
from tests.support.documents import xlsx
from tests.support.tables import notes_on, read_table

SAVED = Path(__file__).parent / "workbooks"  # one workbook, which LibreOffice saved again in each format
TABLE = [["item", "qty"], ["A", 2], ["B", 3]]
ROWS = [{"item": "A", "qty": 2}, {"item": "B", "qty": 3}]


def written(rows, change=lambda book, sheet: None):
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate(rows):
            sheet.write_row(line, 0, row)
        change(book, sheet)
    return file.getvalue()


def strict(data):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            part = old.read(name).decode()
            for usual in ("spreadsheetml/2006/main", "officeDocument/2006/relationships"):
                other = usual.replace("2006/", "")
                part = part.replace(f"schemas.openxmlformats.org/{usual}", f"purl.oclc.org/ooxml/{other}")
            new.writestr(name, part)
    return file.getvalue()


@pytest.mark.parametrize("ending", ["xls", "ods"])
def test_a_sheet_too_large_for_its_leading_zeros_to_be_found_is_refused(monkeypatch, ending):
    monkeypatch.setattr("builder.files.tables.sheet_details.SHOWN_CELLS", 2)
    with pytest.raises(BadInput, match=r"leading zeros.*XLSX"):
        read_table((SAVED / f"orders.{ending}").read_bytes())


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods", "strict"])
def test_a_workbook_reads_the_same_in_each_format(ending):
    data = (SAVED / f"orders.{ending.replace('strict', 'xlsx')}").read_bytes()
    same = {"day": "2026-01-31", "at": "2026-07-02T08:00:00", "hours": "36:00:00"}
    assert read_table(strict(data) if ending == "strict" else data) == [
        {"region": "Zürich", "n": 1, "zip": "02134", **same, "amount": 1234.5},
        {"region": "Zürich", "n": 2, "zip": "10001", **same, "amount": 1.234},
        {"region": "South", "n": 3, "zip": "00501", **same, "amount": -7},
    ]
    assert notes_on(data)[0] == "The sheet 'Orders' of saved was read, and not 'Notes'."


@pytest.mark.parametrize(
    ("value", "shown_as", "read"),
    [
        (46205, 31, "2026-07-02"),
        (46205, 57, "2026-07-02"),
        (46205.999999, "yyyy-mm-dd hh:mm", "2026-07-03"),
        (0.333333, "hh:mm", "08:00:00"),
        (0.125, "0%", 0.125),
        (551234567, "000\\-000\\-0000", "055-123-4567"),
        (True, "General", "true"),
    ],
)
def test_a_cell_is_its_value(value, shown_as, read):
    book = written(
        [["id", "x"], [1]], lambda book, sheet: sheet.write(1, 1, value, book.add_format({"num_format": shown_as}))
    )
    assert read_table(book) == [{"id": 1, "x": read}]


def test_a_number_cell_is_beyond_doubt_among_typed_ones():
    assert read_table(xlsx([["a", "b"], ["x", 1.234], ["y", "1,50"]]), decimal_mark=",")[0]["b"] == 1.234


def test_a_formula_with_no_result_is_refused():
    with pytest.raises(BadInput, match=r"Cell B2 .* never worked out"):
        read_table(xlsx([["a", "b"], [1, "=A2*2"]]))
    with pytest.raises(BadInput, match=r"Cell B2 .* never worked out"):
        read_table(written([["a", "b"], [1, "=A2*2"], [2, "=A3*2"]]))
    assert read_table(xlsx(TABLE, Summary=[["sum"], ["=1+1"]])) == ROWS

    def results(_, sheet):
        sheet.write_formula("B2", "=A2*2", None, 0)
        sheet.write_formula("B3", "=A3*2", None, 4)

    assert [row["b"] for row in read_table(written([["a", "b"], [0], [2]], results))] == [0, 4]


def test_a_merged_cell_speaks_for_each_of_its_rows():
    rows = [["region", "area", "n"], [None, None, 1], [None, None, 2]]
    book = written(rows, lambda _, sheet: sheet.merge_range("A2:B3", "North"))
    assert [row["region"] for row in read_table(book)] == ["North", "North"]


def test_the_table_is_found_behind_a_sheet_of_notes_or_a_hidden_one():
    assert read_table(xlsx([["Exported", "today"], ["by", "me"]], Data=TABLE), {"qty": "number"}) == ROWS
    assert read_table(xlsx([["Exported today"]], Data=TABLE)) == ROWS

    assert read_table(xlsx([["email"], ["a@example.com"]], Codes=TABLE)) == [{"email": "a@example.com"}]

    def hide(sheet):
        sheet.sheet_state, sheet.parent.active = "hidden", 1

    assert read_table(xlsx([["x", "y"], [1, 2]], hide, Data=TABLE)) == ROWS


def test_one_of_several_sheets_of_the_same_table_is_not_passed_off_as_all():
    book = xlsx([["item", "qty"], ["Z", 9]], February=TABLE)
    with pytest.raises(BadInput, match=r"have the same columns. Set `sheet`"):
        read_table(book)
    assert read_table(book, sheet="february") == ROWS


def test_one_far_cell_cannot_take_the_memory():
    with pytest.raises(BadInput, match=r"more than (the limit of 400 MB|20,000,000 cells)"):
        contents.read_table(xlsx([["a"]], lambda sheet: sheet.cell(5000, 16_000, "x")))
