import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.files.tables.reader import MissingColumn
from builder.files.tables.writer import write_table
from contract.errors import BadInput
from tests.support.tables import read_table

ROWS = [{"name": "Ann", "zip": "02134", "amount": 1234.5}, {"name": "Bob", "zip": "10001", "amount": None}]
CLEAN = "name,zip,amount\nAnn,02134,1234.5\nBob,10001,\n"
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "spaces around cells": CLEAN.replace(",", " , ").replace("Ann", '"\u00a0Ann " '),
    "forced text": CLEAN.replace("02134", '="02134"'),
    "end-of-file mark": CLEAN + "\x1a",
    "html": "<table><tr><th>name<th>zip<th>amount<tr><td>Ann<td>02134<td>1,234.50<tr><td>Bob<td>10001<td></table>",
    "psql": " name | zip | amount\n------+-----+-------\n Ann | 02134 | 1234.5\n Bob | 10001 |\n(2 rows)\n",
    "remarks below": CLEAN + "\nAll amounts are without tax,,\nSource: the shop,,\n",
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "padded": CLEAN.replace(",", ", "),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "german": "name;zip;amount\nAnn;02134;1.234,50 €\nBob;10001;",
    "french": "name;zip;amount\nAnn;02134;1\u202f234,5\nBob;10001;",
    "swiss": "name;zip;amount\nAnn;02134;CHF 1'234.50\nBob;10001;",
    "dollars": '"name","zip","amount"\n"Ann","02134","$1,234.50"\n"Bob","10001",""',
    "title": "Sales report\n" + CLEAN,
    "padded title": "Sales report,,\nExported,2026-01-01,\n,,\n" + CLEAN,
    "title with a comma": "Sales, by customer\n\n" + CLEAN.replace(",", ";"),
    "title in every column": "Sales report,First quarter,Draft\n" + CLEAN,
    "merged title": "Report,Report,Report\n" + CLEAN,
    "two files joined": CLEAN.replace("Bob", "name,zip,amount\nBob"),
    "two files joined, with a gap": CLEAN.replace("Bob", "\nname,zip,amount\nBob"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "ragged": "name,zip,amount\nAnn,02134,1234.5,,\nBob,10001",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces in the header": CLEAN.replace("name,zip", " name ,zip "),
    "fenced": f"```csv\n{CLEAN}```\n",
    "full-width digits": CLEAN.replace("1234.5", "１２３４．５"),
    "total": CLEAN + "Total,,1234.50",
    "markdown": "| name | zip | amount |\n| --- | --- | ---: |\n| Ann | 02134 | 1234.5 |\n| Bob | 10001 | |",
}


@pytest.mark.parametrize("columns", [{}, {"name": "text", "amount": "number"}], ids=["inferred", "declared"])
@pytest.mark.parametrize("text", SAVED.values(), ids=list(SAVED))
def test_a_table_reads_the_same_however_it_was_saved(text, columns):
    assert read_table(text, columns) == ROWS


def test_declared_columns_give_their_spelling_and_type():
    columns = {"unit price": "number", "ID": "text", "paid": "boolean"}
    assert read_table("UNIT  Price ,id,Paid\n007,12,Yes", columns) == [{"unit price": 7, "ID": "12", "paid": True}]


@pytest.mark.parametrize(
    "cell", ["007", "4111111111111111", "+4915112345678", "612 345 678", "12E3", "1.2.3", "10%", "NaN", "1_000", "١٢"]
)
def test_what_only_looks_like_a_number_stays_text(cell):
    assert read_table(f"a,b\n{cell},1\n5,2") == [{"a": cell, "b": 1}, {"a": "5", "b": 2}]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("a,b\n1.234,1", [1.234]),
        ('a,b\n"1,234",1', [1234]),
        ("a;b\n1.234;x\n2,5;y", [1234, 2.5]),
        ("a;b\n1.234;2,5", [1234]),
        ("a;b\n0.125;x", [0.125]),
        ("a\n1,5\n2,5", [1.5, 2.5]),
        ('a,b\n(12.50),1\n−3,1\n-$4,1\n5-,1\n1.2E+03,1\n"1,23,456",1', [-12.5, -3, -4, -5, 1200, 123456]),
        ("a\nSmith, Ann\nLee, Bo\nRay, Cy", ["Smith, Ann", "Lee, Bo", "Ray, Cy"]),
        ('a,b\n"x\r\n""y"", z",1\n5" nail,2', ['x\n"y", z', '5" nail']),
    ],
)
def test_cells(text, amounts):
    assert [row["a"] for row in read_table(text)] == amounts


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a;b\n5;x\n1.234;y", "Line 3, column 'a': '1.234' could be 1234 or 1.234. Set `decimal_mark`"),
        ("a;b\n1.5;x\n2,5;y", "Line 3, column 'a': '2,5' has another decimal mark than '1.5'"),
        ("a,b\n$1,x\n€2,y", "Line 3, column 'a': '€2' is not in $"),
        ('b,a\n"x\ny",1\nz,n/a', "Line 4, column 'a': 'n/a' is not a number"),
        ("a,b\n1,x\n2,y,z\n3,x", "Line 3 has more cells"),
        ('a,b\n1,"x\n2,y\n3,"z"', "Line 2 opens a quote"),
        ("a,a\n1,2", "more than once"),
    ],
)
def test_a_doubt_names_the_line_and_the_value(text, words):
    with pytest.raises(BadInput) as caught:
        read_table(text, {"a": "number"})
    assert words in str(caught.value)


def test_a_missing_column_suggests_the_nearest():
    with pytest.raises(MissingColumn) as caught:
        read_table(CLEAN, {"amuont": "number"})
    assert (caught.value.name, caught.value.nearest) == ("amuont", "amount")


def test_without_inference_cells_stay_text():
    assert read_table("a,b,c\n1.50,, x ", other_columns="text") == [{"a": "1.50", "b": "", "c": "x"}]


def test_unnamed_and_repeated_columns_are_kept():
    assert read_table(",a,a\n1,2,3") == [{"column_1": 1, "a": 2, "a_3": 3}]


def test_years_can_be_headings_under_a_title():
    assert read_table("Report\nregion,2024,2025\nN,1,2") == [{"region": "N", "2024": 1, "2025": 2}]


def test_a_header_is_not_taken_for_a_title_because_rows_overflow():
    with pytest.raises(BadInput, match="Line 2 has more cells"):
        read_table("name,mail,note\nAnn,a,well,hi,you\nBo,b,oh,hi,there")


@pytest.mark.parametrize(
    ("second", "line"),
    [("city,people\nOslo,7", 5), ("Returns\nname,amount\nAnn,7", 6), ("code,city\n12,Oslo", 5)],
)
def test_a_second_table_is_refused_by_its_line(second, line):
    with pytest.raises(BadInput, match=f"Line {line} looks like the header of a second table"):
        read_table(f"name,amount\nAnn,5\nBob,6\n\n{second}")


@pytest.mark.parametrize(
    "text",
    [
        "who,spent\nAnn,pending\nBob,5\nCy,6",
        "who,spent\nAnn,5\n\nBob,n/a\nCy,6",
        "who,spent\nAnn,5\n\nBob,pending\n\nCy,6",
        'who,spent\n"Ann\nLee",5\nBob,pending\nCy,6',
    ],
)
def test_a_word_among_numbers_is_not_taken_for_a_header(text):
    assert [list(row) for row in read_table(text)] == [["who", "spent"]] * 3


def test_no_rows():
    assert read_table("") == read_table("a,b\n", {"a": "number"}) == []
    assert write_table([], ["a", "b"]) == "a,b"


def test_writing():
    rows = [{"a": 0.1 + 0.2, "b": 'say "hi"'}, {"a": 2.0, "b": None, "c": True}]
    assert write_table(rows) == 'a,b,c\n0.3,"say ""hi""",\n2,,true'


CELLS = st.text('ab1 ,;"\t|\n.é', max_size=8).map(str.strip)


@given(st.lists(st.fixed_dictionaries({"id": st.just("x"), "a": CELLS, "b": CELLS}), min_size=1, max_size=6))
def test_what_is_written_reads_back(rows):
    assert read_table(write_table(rows), other_columns="text") == rows
