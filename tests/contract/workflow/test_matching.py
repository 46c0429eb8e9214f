import pytest
from hypothesis import given

from contract import limits
from contract.workflow.matching import MOST_MISMATCHES, compare
from tests.support.strategies import json_values


@pytest.mark.parametrize(
    ("expected", "good", "bad"),
    [
        (0.3, 0.1 + 0.2, 0.30001),
        (3e-7, 3.001e-7, 9e-7),
        (0, 0.1 + 0.2 - 0.3, 5e-7),
        (1, 1.0, True),
        (False, False, 0),
        (10**400, 10**400, 1.0),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 1, "b": 2, "c": None}),
        ({"a": None}, {"a": None}, {}),
        ([1, 2], [1, 2], [2, 1]),
        ({"$present": True}, 0, None),
        ({"a": {"$present": False}}, {}, {"a": 1}),
        ({"$contains": "REFUND"}, "a refund", "paid"),
        ({"$contains": "null"}, "NULL", None),
        ({"$contains": 1}, [2, 1], [12]),
        ({"$one_of": [1, "a"]}, 1.0, True),
        ({"$pattern": r"^A-\d+$"}, "A-17", "A-17b"),
        ({"$near": [1, 0.1]}, 1.1, 1.11),
        ({"$contains": "a", "$pattern": "b"}, "ab", "a"),
    ],
)
def test_what_agrees_and_what_does_not(expected, good, bad):
    assert compare(expected, good) == []
    assert compare(expected, bad)


@pytest.mark.parametrize(
    ("expected", "actual", "message"),
    [
        ([{"n": 42}], [{"n": "42"}], 'In row 1 of rows, n should be the number 42, but is the text "42".'),
        ([1, 2], [1, 3], "Item 2 of rows should be 2, but is 3."),
        ([1], [1, 2], "rows should have 1 item, but has 2."),
        ({"total": 1}, {"Total": 1}, "rows.total is missing. There is 'Total'."),
        ({"$one_of": 1}, 1, "rows cannot be checked. $one_of takes a list of the values allowed."),
        ("same\n" * 40 + "a", "same\n" * 40 + "b", "rows differs on line 41"),
    ],
)
def test_messages_are_plain(expected, actual, message):
    assert compare(expected, actual, "rows")[0].message.startswith(message)


def test_the_count_is_bounded():
    assert len(compare([0] * 10_000, [1] * 10_000)) == MOST_MISMATCHES


def test_a_runaway_pattern_times_out(monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.05)
    [mismatch] = compare({"$pattern": "^(a|aa)+$"}, "a" * 80 + "!")
    assert "took more than" in mismatch.message


@given(json_values)
def test_a_value_agrees_with_itself(value):
    assert compare(value, value) == []
