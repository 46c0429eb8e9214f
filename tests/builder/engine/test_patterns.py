import pytest

from builder.engine.errors import StepError
from builder.engine.language import patterns
from contract import limits


@pytest.mark.parametrize(
    "use", [patterns.matches, patterns.find_all, lambda text, pattern: patterns.replace(text, pattern, "")]
)
@pytest.mark.parametrize("pattern", [r"(a|aa)+$", r"(\w+\s?)+$"])
def test_a_pattern_that_backtracks_without_end_times_out(use, pattern, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.05)
    with pytest.raises(StepError) as caught:
        use("a" * 20_000 + "!", pattern)
    assert caught.value.fault.code == "timeout"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [(r"\w\d", ["a1"]), (r"\w(\d)", ["1"]), (r"(\w)(\d)", [["a", "1"]]), (r"(?P<x>\w)(\d)", [{"x": "a"}])],
)
def test_groups_shape_a_match(pattern, expected):
    assert patterns.find_all("a1", pattern) == expected
