"""What the table reader works out for itself is noted, and what it cannot work out it asks, by the setting's name."""

import pytest

from contract.errors import BadInput
from tests.support.tables import notes_on, read_table


def cells(content, columns=None, **settings):
    return [list(row.values()) for row in read_table(content, columns, **settings)]


@pytest.mark.parametrize(
    ("text", "settings", "rows"),
    [
        ("ann@example.com\nbob@example.com", {"header_row": 0}, [["ann@example.com"], ["bob@example.com"]]),
        ("https://a.example\nhttps://b.example", {"header_row": 0}, [["https://a.example"], ["https://b.example"]]),
        ("ann@example.com", {"header_row": 0}, [["ann@example.com"]]),
        ("4\n5\n6", {"header_row": 0}, [[4], [5], [6]]),
        ("Ann,5\nBob,6", {"header_row": 0}, [["Ann", 5], ["Bob", 6]]),
        ("Ann,2026-01-02\nBob,2026-01-03", {"header_row": 0}, [["Ann", "2026-01-02"], ["Bob", "2026-01-03"]]),
        ("Ann,paid\nBob,open\nCy,paid", {"header_row": 0}, [["Ann", "paid"], ["Bob", "open"], ["Cy", "paid"]]),
        ("A-17\nA-18\nA-20", {"header_row": 0}, [["A-17"], ["A-18"], ["A-20"]]),
        ("shop,5\nAnn,6", {"header_row": 1}, [["Ann", 6]]),
        ("k,l,m\nWer,Breite,Höhe\nAnn,1,2\nBob,3,4", {"header_row": 2}, [["Ann", 1, 2], ["Bob", 3, 4]]),
        ("Q1,Q2\nHow old?,How tall?\n{id1},{id2}\n31,170\n40,181", {"data_row": 4}, [[31, 170], [40, 181]]),
        ("Name, Vorname;Betrag, EUR\nLee, Ann;12,50", {"separator": ";"}, [["Lee, Ann", 12.5]]),
        ("brand,n\nA,2\nB,2\nTotal,4\nC,3", {"total_rows": "keep"}, [["A", 2], ["B", 2], ["Total", 4], ["C", 3]]),
        ("tea;price, net\nGreen;1,50", {"separator": ";"}, [["Green", 1.5]]),
        ("a;b\n1.234;x", {"decimal_mark": ","}, [[1234, "x"]]),
        ("a;b\n1,234;x", {"decimal_mark": ","}, [[1.234, "x"]]),
        ("a\tb\n1.234\tx", {"decimal_mark": "."}, [[1.234, "x"]]),
        ("a,b\n1.200,x\n950,y", {"decimal_mark": ","}, [[1200, "x"], [950, "y"]]),
        ("brand,litres\nShell,1\nEsso,2\nTotal,4", {"total_rows": "keep"}, [["Shell", 1], ["Esso", 2], ["Total", 4]]),
        ("a,b,n\nx,y,1\nx,z,2\nTotal,,9", {"total_rows": "drop"}, [["x", "y", 1], ["x", "z", 2]]),
        ("a,n\nN,1\nN Total,9\nS,2", {"total_rows": "drop"}, [["N", 1], ["S", 2]]),
    ],
)
def test_two_readings_fail_and_name_the_setting_that_decides(text, settings, rows):
    with pytest.raises(BadInput, match=f"`{next(iter(settings))}`"):
        read_table(text)
    assert cells(text, **settings) == rows


def test_a_row_is_not_dropped_for_the_total_of_a_table_beside_it():
    with pytest.raises(BadInput, match=r"Line 4 .*`total_rows`"):
        read_table("who,n,group,sum\nAnn,5,a,1\nBob,7,b,2\nCy,4,Grand Total,3\nDi,6,,")


def test_the_order_of_day_and_month_is_a_setting():
    text = "due,n\n01/02/2026,1"
    with pytest.raises(BadInput, match="`date_order`"):
        read_table(text, {"due": "date"})
    assert cells(text, {"due": "date"}, date_order="day_first") == [["2026-02-01", 1]]
    assert cells(text, date_order="month_first") == [["2026-01-02", 1]]
    with pytest.raises(BadInput, match="another order than `date_order` says"):
        read_table("due\n31/01/2026", {"due": "date"}, date_order="month_first")


def test_with_no_header_the_declared_columns_name_the_cells():
    assert read_table("Ann,007", {"name": "text", "n": "number"}, header_row=0) == [{"name": "Ann", "n": 7}]
    assert read_table("Ann,007", {"column_2": "number"}, header_row=0) == [{"column_1": "Ann", "column_2": 7}]


def test_a_stated_encoding_is_used():
    assert cells("name\nMuğla".encode("cp1254"), encoding="windows-1254") == [["Muğla"]]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Sales\na,b\nx,1", "Line 1 is above the header, and was left out: 'Sales'."),
        ("a,b\nx,1\ny,2\nTotal,3", "Line 4 is a total, and was left out: 'Total, 3'."),
        ("name,b\n,kg\nx,1", "Line 2 holds units, and was left out: 'kg'."),
        ("name,b\nx,1\nname,b\ny,2", "Line 3 repeats the header, and was left out: 'name, b'."),
        ("a,b\nx,1\n# made today", "Line 3 is a remark below the table, and was left out: '# made today'."),
        ("a;b\nx;1", "Its cells were taken to be separated by semicolons."),
        ('a,b\nx,"1,5"', "Its numbers were read with a decimal comma."),
        ('a,b\nx,"1,500"', "In column 'b', '1,500' was read as 1500."),
        ("Ann,London\nBob,Paris", "Line 1 was taken for the header: 'Ann, London'."),
        ("order date\n46053", "The numbers in column 'order date' were read as a spreadsheet's dates."),
    ],
)
def test_a_guess_is_noted(text, note):
    assert notes_on(text) == [note]


def test_a_clean_file_has_no_notes():
    assert notes_on("region,amount,status\nNorth,10.5,paid\nSouth,3,open\n") == notes_on("name,city\nAnn,Oslo") == []


@pytest.mark.parametrize(
    "rows",
    [
        "N,a,10\nN,b,20\nN Total,,30\nS,c,40\nS Total,,40\nGrand Total,,70",
        "N,a,10\nN,b,20\nN,Subtotal,30\nS,c,40\nS,Subtotal,40",
        "N,a,10\nN,b,20\nTotal for N,,30\nS,c,40\nTotal for S,,40",
        "N,a,10\nN,b,20\n,Total,30\nS,c,40\n,Total,40\n,Total,70",
        "Total,,70\nN,a,10\nN,b,20\nS,c,40",
        "N Total,,30\nN,a,10\nN,b,20\nS Total,,40\nS,c,40",
        "N,a,10\nN,b,20\nS,c,40\n,,70",
        "N,a,10\nN,b,20\nS,c,40\nAll,,70",
        "N,a,10\nN,b,20\n*,N,30\nS,c,40\n*,S,40\n**,,70",
        "N,a,10\nN,b,20\nS,c,40\n\nRecord count:,,3\nGenerated on,2026-01-15",
        "N,a,10\nN,b,20\nS,c,40\nTotal sales,,70\nAverage,,23.33",
        "N,a,10\nN,b,20\nS,c,40\nTotal,3 orders,70",
        "N,a,10\nN,b,20\nS,c,40\n\nGesamtergebnis,,70\nExported on 2026-01-01",
        "N,a,10\nN,b,20\nS,c,40\n合计,,70",
    ],
)
@pytest.mark.parametrize("other_columns", ["infer", "text"])
def test_totals_are_not_data(rows, other_columns):
    read = read_table(f"region,shop,amount\n{rows}", {"amount": "number"}, other_columns=other_columns)
    assert [row["amount"] for row in read] == [10, 20, 40]


@pytest.mark.parametrize(
    "text",
    [
        "shop,n\nAnn,30\nTotal Fitness,30\nBob,5",
        "brand,fuel,n\nShell,gas,1\nEsso,gas,2\nTotal,gas,4",
        "brand,n\nShell,1\nTotal,4\nEsso,2",
        "item,qty,price\nSoap,1,2.5\nGel,1,4\nColgate Total,2,3.2",
        "film,year\nAlien,1979\nHeat,1995\nTotal Recall,1990",
        "id,who,grade,n\n1,Ann,Good,4\n2,Bob,Poor,2\n3,Cy,Average,3",
        "task,owner\nShip,Ann\nTest,Bob\nBug: crash on save,",
        "who,n\nAnn,10\nBob,20\nCy,30",
        "who,grade,n\nAnn,good,10\nBob,average,20\nCy,good,30",
        "who,mail,n\nAnn,a,1\nBob,b,2\nCy",
    ],
)
def test_a_row_that_only_resembles_a_total_or_a_remark_is_data(text):
    assert len(read_table(text)) == 3


@pytest.mark.parametrize(
    "header",
    [
        "city,hotel,,meals,\n,manager,staff,manager,staff",
        "city,hotel,hotel,meals,meals\ncity,manager,staff,manager,staff",
        ",hotel,,meals,\ncity,manager,staff,manager,staff",
        "Allowances\n\ncity,hotel,,meals,\n,manager,staff,manager,staff",
    ],
)
def test_a_header_of_two_rows_is_one(header):
    names = ["city", "hotel manager", "hotel staff", "meals manager", "meals staff"]
    assert read_table(f"{header}\nLeeds,4,3,2,1\nYork,8,7,6,5")[0] == dict(
        zip(names, ["Leeds", 4, 3, 2, 1], strict=True)
    )


@pytest.mark.parametrize(
    "header", ["size,36,38,40", "region,2024,2025,2026", "region,2026-01-01,2026-02-01,2026-03-01", "who,Q1,Q2,Q3"]
)
def test_figures_can_be_headings(header):
    assert list(read_table(f"{header}\nx,5,1,3\ny,2,2,9")[0]) == header.split(",")


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("ip", ["192.168.100.101", "192.168.100.102"]),
        ("gateway", ["192.168.100.101", "172.116.200.254"]),
        ("version", ["1.10", "2.0"]),
        ("AppVersion", ["1.9", "1.20"]),
        ("python", ["3.9", "3.10"]),
        ("course", ["CAD100", "CAD200"]),
        ("ios", ["1.10", "1.1"]),
        ("part", ["1.100.200", "2.300.400"]),
        ("zip", ["100 200", "114 550"]),
        ("phone", ["4.91511E+12", "12"]),
        ("account no", ["1.200", "1.250"]),
    ],
)
@pytest.mark.parametrize("separator", ",\t")
def test_codes_versions_and_addresses_stay_text(name, texts, separator):
    rows = read_table("\n".join(f"{cell}{separator}{n}" for n, cell in zip(["n", 1, 2], [name, *texts], strict=True)))
    assert [row[name] for row in rows] == texts


@pytest.mark.parametrize(
    "text",
    [
        ",amount\nx,1\ny,2",
        "# Account: Acme, Inc\n# ----\nitem,amount\nx,1\ny,2",
        '"Account:";"DE1"\n\n"Balance:";"1,50 EUR"\n\n"item";"amount";"note"\n"x";"1,00";""\n"y";"2,00";"a"',
        "Acme Ltd,,Printed today\nitem,amount,note\nx,1,a\ny,2,b",
        "Here it is:\n\n| item | amount |\n|:-|--:|\n| x | 1 |\n| y | 2 |\n",
        "item,amount\n----,------\nx,1\ny,2\n\n(2 rows affected)",
    ],
)
def test_the_header_is_found_among_what_programs_put_around_it(text):
    assert [row["amount"] for row in read_table(text)] == [1, 2]


def test_quotes_that_are_not_doubled_stay_in_the_cell():
    assert cells('title,n\n"Heroes" (live),1\n"Say \\"hi\\", Bob",2') == [['"Heroes" (live)', 1], ['Say "hi", Bob', 2]]


def test_a_header_row_past_the_end_is_no_empty_table():
    with pytest.raises(BadInput, match="ends before"):
        read_table("a,b\n1,2", header_row=9)


def test_figures_that_resemble_codes_are_numbers():
    assert cells("id;Umsatz;price\n7;1.100.200;1,5\n8;2.300;1,50") == [[7, 1100200, 1.5], [8, 2300, 1.5]]


def test_a_second_table_is_known_without_an_empty_line():
    for second in ("item,price\nTea,7", "amount,name\n7,Cy"):
        with pytest.raises(BadInput, match="Line 4 looks like the header of a second table"):
            read_table(f"name,amount\nAnn,5\nBob,6\n{second}")


@pytest.mark.parametrize(("text", "words"), [('[{"a": 1}]', "is JSON"), ("<?xml version='1.0'?><a/>", "HTML or XML")])
def test_what_is_no_table_is_named(text, words):
    with pytest.raises(BadInput, match=words):
        read_table(text)


def test_many_headings_over_short_rows_are_refused():
    with pytest.raises(BadInput, match="far fewer cells"):
        read_table(",".join(f"c{n}" for n in range(400)) + "\n" + "1,2\n" * 50_000)
