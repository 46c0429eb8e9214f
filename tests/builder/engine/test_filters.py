import pytest

from builder.engine.errors import StepError
from builder.engine.language.expressions import evaluate
from builder.engine.language.filters import FILTERS, TESTS

SCOPE = {"rows": [{"id": "b", "n": 10}, {"id": "a", "n": None}, {"id": "C", "n": "9"}]}
CASES = {
    "[2.5 | round, -2.5 | round, 1.005 | round(2), 1250 | round(-2), none | round]": [3, -3, 1.01, 1300, None],
    "[1.21 | ceil(1), (0.1 * 3 * 10) | ceil, -1.5 | floor, -2 | abs]": [1.3, 3, -2, 2],
    "[2.675 | fixed, -0.001 | fixed, 1234.5 | fixed(2, '.', ',')]": ["2.68", "0.00", "1.234,50"],
    "['$1,200.50', '-1.234,56', '(3)', ' ', '$1,200'] | map('number')": [1200.5, -1234.56, -3, None, 1200],
    "['1.234' | number(','), '7.9' | int, 'x' | int(0), true | int, '2.5' | float]": [1234, 7, 0, 1, 2.5],
    "[rows | sum('n'), rows | average('n'), [] | sum, [none] | average, [] | max]": [19, 9.5, 0, None, None],
    "[rows | column('n') | min, (rows | max(attribute='n')).id]": ["9", "b"],
    "['a', 'A', 'a', 1, true] | unique": ["a", "A", 1, True],
    "['a', 'A'] | unique(ignore_case=true)": ["a"],
    "rows | sort(attribute='n') | column('id')": ["C", "b", "a"],
    "rows | column('id') | sort(reverse=true)": ["C", "b", "a"],
    "rows | to_object('id', 'n')": {"b": 10, "a": None, "C": "9"},
    "rows | selectattr('n') | rejectattr('n', '>', 9) | map(attribute='id')": ["C"],
    "[[0, 1, 2] | select('odd'), [0, 1] | reject, rows | selectattr('x', 'defined')]": [[1], [0], []],
    "[0.30000000000000004, none, true] | join('|')": "0.3||true",
    "[[] | first, 'ab' | last, 'ab' | reverse, 'ab' | list, none | length]": [None, "b", "ba", ["a", "b"], 0],
    "[[1, 2, 3] | batch(2), [[1], [2, 3]] | flatten, ['a', 'b'] | index('b')]": [[[1, 2], [3]], [1, 2, 3], 1],
    "[{'a': 1} | merge({'b': 2}) | keys, {'a': 1} | values, {'a': 1}.get('b', 0)]": [["a", "b"], [1], 0],
    "[none | default('x'), '' | default('x'), '' | default('x', true)]": ["x", "", "x"],
    "[' a  b ' | squeeze, ' a  b ' | words, ' a  b ' | wordcount, none | trim | lower]": ["a b", ["a", "b"], 2, None],
    "['a,b,c' | split(',', 1), '' | split(','), 'a\\nb' | lines]": [["a", "b,c"], [], ["a", "b"]],
    "['it\\'s ÉTÉ' | title, 7 | zfill(3), 'abcdefg' | truncate(5), '-' | repeat(2)]": [
        "It's Été",
        "007",
        "ab...",
        "--",
    ],
    "['Crème Ærø ß' | strip_accents, ' Déjà vu_2!' | slug]": ["Creme AEro ss", "deja-vu-2"],
    "'%02d:%.2f %s%%' | format(5, 2.675, true)": "05:2.68 true%",
    "'a\\nb' | indent(2)": "a\n  b",
    "['a/b c&' | urlencode, {'q': 'é', 'n': 1} | urlencode, '<' | escape]": ["a%2Fb%20c%26", "q=%C3%A9&n=1", "&lt;"],
    "[{'é': 1.0} | to_json, '[1]' | from_json]": ['{"é": 1}', [1]],
    r"['a1 B2' | regex_find_all('[a-z](\d)', true), 'a' | regex_find('\d'), 'a1' | regex_test('\d')]": [
        ["1", "2"],
        None,
        True,
    ],
    "['31.01.2026', 'March 3rd, 2026', '13/01/2026 9:05', '1/13/2026', ''] | map('parse_date')": [
        "2026-01-31",
        "2026-03-03",
        "2026-01-13T09:05:00",
        "2026-01-13",
        None,
    ],
    "'Tue, 03 Mar 2026 10:00:00 GMT' | parse_date": "2026-03-03T10:00:00+00:00",
    "'01/02/2026' | parse_date('%d/%m/%Y') | format_date('%-d %B %Y')": "1 February 2026",
    "['2024-02-28' | add_days(2), '2026-01-31' | add_months(1)]": ["2024-03-01", "2026-02-28"],
    "'2026-01-01' | add_hours(25.5) | add_minutes(-30)": "2026-01-02T01:00:00",
    "'2026-01-02' | add_working_days(2, ['2026-01-05'])": "2026-01-07",
    "['2026-03-01T23:00' | days_between('2026-02-27'), '22:00' | hours_between('6:30') % 24]": [-2, 8.5],
    "['2026-03-01' | weekday, '2026-03-01' | weekday_number]": ["Sunday", 7],
    "'2026-03-01T20:00:00Z' | time_zone('UTC+5:30')": "2026-03-02T01:30:00+05:30",
    "'2026-07-01 12:00' | time_zone('UTC', assume='Europe/Berlin')": "2026-07-01T10:00:00+00:00",
    "['12' is numeric, '12' is number, ' ' is empty, 'ab'.startswith('a'), 9 is divisibleby 3]": [
        True,
        False,
        True,
        True,
        True,
    ],
}


@pytest.mark.parametrize(("expression", "expected"), CASES.items(), ids=list(CASES))
def test_filter(expression, expected):
    assert evaluate(f"{{{{ {expression} }}}}", SCOPE) == expected


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("'1,234' | number", "could be 1.234 or 1234"),
        ("'soon' | int", "the text 'soon'"),
        ("[1, 'x'] | sum", "the text 'x'"),
        ("[1, 'x'] | sort", "in order"),
        ("'01/02/2026' | parse_date", "parse_date('%d/%m/%Y')"),
        ("'2026-02-30' | weekday", "Expected a date"),
        ("'2026-02-03' | time_zone('Mars/Base')", "a time zone"),
        ("'a' | regex_test('(')", "cannot be used"),
        ("'{' | from_json", "line 1, column 2"),
    ],
)
def test_a_value_in_doubt_is_refused(expression, words):
    with pytest.raises(StepError) as caught:
        evaluate(f"{{{{ {expression} }}}}", SCOPE)
    assert words in caught.value.fault.message


@pytest.mark.parametrize("registry", [FILTERS, TESTS], ids=["filters", "tests"])
def test_each_has_a_one_line_description(registry):
    assert [name for name, entry in registry.items() if not entry.description or "\n" in entry.description] == []


@pytest.mark.parametrize("name", FILTERS.listed())
def test_any_arguments_give_a_value_or_a_step_error(name):
    samples = [None, True, -3, 1e300, "", "x", "2026-01-01", [], [None, {"a": 1}, "x"], {"a": [1]}]
    outcomes = set()
    for call in (name, f"{name}(b)", f"{name}(b, b)"):
        for a in samples:
            for b in samples:
                try:
                    outcomes.add(type(evaluate(f"{{{{ a | {call} }}}}", {"a": a, "b": b})))
                except StepError:
                    outcomes.add(StepError)
    assert outcomes <= {StepError, type(None), bool, int, float, str, list, dict}
