import pytest

from builder.files.pasted import read_pasted
from contract.errors import BadInput


@pytest.mark.parametrize(
    ("text", "read_as", "value"),
    [
        (" 12.5\n", "number", 12.5),
        ("TRUE", "boolean", True),
        ('\n[{"a": 1}]', "json", [{"a": 1}]),
        ("{}", "json", {}),
    ],
)
def test_values(text, read_as, value):
    reading = read_pasted(text.encode(), "input")
    assert (reading.read_as, reading.value, reading.text) == (read_as, value, text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "02134",
        "4111111111111111",
        "+15551234567",
        "red, green, blue",
        "Hello, world\nGoodbye, all",
        "Hi Ann,\nthanks for the order, it ships today.\nBest,\nBo",
        "Hi Ann,\nThanks,\nBo",
        "Well, that went badly.\nStill, we try again.",
        "We sold 1,200 units in March.\nIn April it was 1,350 units.",
        'He said,"wait\nand left',
        "ann@example.com\nbo@example.com",
        "[urgent] call me",
        "{name}, your order is ready",
    ],
)
def test_text_stays_text(text):
    reading = read_pasted(text.encode(), "expected")
    assert (reading.read_as, reading.value, reading.rows) == ("text", text, None)


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t"])
def test_an_input_table_stays_text_and_an_expected_one_becomes_rows(separator):
    text, rows = f"city{separator}total\nKöln{separator}12.5\n", [{"city": "Köln", "total": 12.5}]
    given, expected = read_pasted(text.encode("utf-16"), "input"), read_pasted(text.encode("cp1252"), "expected")
    assert (given.read_as, given.value, given.rows) == ("table", text, rows)
    assert (expected.read_as, expected.value) == ("table", rows)


@pytest.mark.parametrize(
    ("text", "place"), [('\n{"a": 1\n"b": 2}', "line 3, column 1"), ("{a: 1}", "line 1, column 2"), ("[1, 2", "line 1")]
)
def test_broken_json_names_the_place(text, place):
    with pytest.raises(BadInput, match=place):
        read_pasted(text.encode(), "input")
