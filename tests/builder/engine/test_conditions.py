import pytest

from builder.engine.errors import StepError
from builder.engine.language.conditions import holds
from contract.workflow.conditions import AllOf, AnyOf, Comparison


@pytest.mark.parametrize(
    ("left", "op", "right", "expected"),
    [
        ("42", ">", 100, False),
        ("42.0", "==", 42, True),
        ("007", "==", "7", False),
        (0.1 + 0.2, "==", 0.3, True),
        (0.1 + 0.2, ">", 0.3, False),
        ("2026-01-09", "<", "2026-01-10", True),
        (None, "<", 100, False),
        (None, ">=", 100, False),
        (None, "!=", "refunded", True),
        (None, "==", 0, False),
        (True, "==", 1, False),
        ("TRUE", "==", True, True),
        ("Paid", "==", "paid", False),
        ("an Error", "contains", "error", False),
        (None, "not contains", "@", True),
        (["1", "2"], "contains", 2, True),
        (12345, "starts with", "12", True),
        (None, "ends with", "", False),
        ("ORD-1", "matches", r"^ORD-\d$", True),
        ("b", "not in", ["a", "B"], True),
        (" ", "empty", None, True),
        (0, "not empty", None, True),
    ],
)
def test_comparisons_go_by_value(left, op, right, expected):
    assert holds(Comparison(left="{{ left }}", op=op, right=right), {"left": left}) is expected


@pytest.mark.parametrize(("op", "right"), [("==", "straße"), ("in", ["Strasse"]), ("matches", "^str")])
def test_case_is_ignored_only_when_asked(op, right):
    assert holds(Comparison(left="STRASSE", op=op, right=right, ignore_case=True), {})
    assert not holds(Comparison(left="STRASSE", op=op, right=right), {})


@pytest.mark.parametrize("left", ["", "n/a", True, [1], "2026-01-01"])
def test_ordering_unlike_types_fails(left):
    with pytest.raises(StepError) as caught:
        holds(Comparison(left=left, op=">", right=100), {})
    assert caught.value.fault.code == "wrong_type"


def test_all_and_any_stop_once_the_answer_is_known():
    yes, no = Comparison(left=1, op="==", right=1), Comparison(left=1, op="==", right=2)
    broken = Comparison(left="{{ absent }}", op="empty")
    assert holds(AnyOf(any=[AllOf(all=[no, broken]), yes, broken]), {})
    with pytest.raises(StepError, match="absent"):
        holds(AllOf(all=[yes, broken]), {})
