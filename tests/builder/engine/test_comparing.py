"""One rule for order and equality, whichever way a workflow asks."""

import random

import pytest

from builder.engine.errors import StepError
from builder.engine.language.expressions import evaluate
from builder.engine.steps import table
from contract.workflow.data_steps import TableStep

X = "{{ row.x }}"


def value(expression, **scope):
    return evaluate(f"{{{{ {expression} }}}}", scope)


def through(cells, *operations):
    step = TableStep.model_validate({"id": "t", "rows": "{{ rows }}", "operations": operations})
    return table.apply_all(step, [{"x": cell} for cell in cells], {})


def kept(cells, op, right):
    return [row["x"] for row in through(cells, {"op": "filter", "where": {"left": X, "op": op, "right": right}})]


IN_ORDER = [
    ["2026-03-10T09:00:00+01:00", "2026-03-10T08:15:00Z", "2026-03-10T03:30:00-05:00"],
    ["2026-03-10T08:00Z", "2026-03-10 08:00:00.5+0000", "2026-03-10T08:00:01Z"],
    ["2026-03-09T23:30:00-05:00", "2026-03-10", "2026-03-11T00:10:00-05:00"],
    ["20260310T090000+0100", "2026-03-10 08:10:00 +0000", "2026-03-10 08:20:00 UTC"],
    ["2026-03-10 09:00", "2026-03-10T09:30:00", "2026-03-10 10:00"],
    ["Tue, 10 Mar 2026 09:00:00 +0100", "Tue, 10 Mar 2026 08:30:00 GMT", "2026-03-10 10:00 Europe/Paris"],
    ["Jan 9, 2026", "Feb 1, 2026", "April 3rd, 2026", "3 Sept 2026", "2026-12-01"],
    ["31.01.2026", "01.02.2026", "1.3.2026"],
    ["31/12/25", "13/01/26", "14/02/26"],
    ["2026-1-5", "2026/1/12", "2026-10-01"],
    ["Dec 2025", "January 2026", "03/2026"],
    ["Q4 2025", "Q1 2026", "Q2 2026"],
    ["January", "February", "April"],
    ["Mon", "Tue", "Fri"],
    ["9:30", "10:15", "1:05 PM", "11pm"],
    ["12:15 AM", "9:30 am", "12:05 PM"],
    ["-3%", "9%", "9.5%", "12%", "25 %"],
    ["($50)", "0", "$900", "$1,200", "$1,200.50"],
    ["9,5", "99", "1.234,5", "12.000,25"],
    ["-2 kg", "1.25 kg", "1.5 kg", "5kg", "10 kg"],
    ["1h 5m", "1h 30m", "10h 0m"],
    ["4.25/5", "4.5/5", "4.75/5"],
    ["1 day", "2 days", "10 days"],
    ["1.25 stars", "1.5 stars", "10 stars"],
    ["-5", "2", 2.5, "10"],
    ["Alice", "bob", "Eric", "Éric", "Łukasz", "Mia", "Øystein", "Paul", "Straße", "Strauss", "Zoe"],
    ["Ann", "Ann Lee", "Anna"],
    ["item 2", "Item 10", "item 10b", "item 11"],
    ["1.2.3", "1.9.0", "1.10.0-rc1", "1.10.0", "v2.0"],
    ["v1.2", "v1.9", "v1.10"],
    ["9.0.0.1", "10.0.0.2", "10.0.0.10", "192.168.1.1"],
    ["2", "2a", "2b", "10", "11"],
    ["1st", "2nd", "10th"],
    ["31JAN2026", "01FEB2026", "Mon Feb  2 10:00:00 2026", "Tues, Feb 3, 2026", "01/Mar/2026:09:00:00"],
    ["Q3 FY25", "Q4'25", "1Q26", "Q2 26"],
    ["December, 2025", "Jan2026", "Feb 2026"],
    ["9:00 AM - 10:00 AM", "1 PM to 2 PM"],
    ["9:30 AM EST", "1:00 PM EST"],
    ["Milk 0.25 l", "Milk 0.5 l", "Milk 1l", "Milk 1.25l", "Milk 1.5l", "Milk 2l"],
    ["Python 3.9", "Python 3.10"],
    ["Rs. 900", "Rs. 1,200"],
    ["01HZ10ZZZZAAAAAAAAAAAAAAAA", "01HZ9AAAAAAAAAAAAAAAAAAAAA", "01HZAAAAAAAAAAAAAAAAAAAAAA"],
]


@pytest.mark.parametrize("cells", IN_ORDER, ids=str)
def test_every_way_of_ordering_agrees(cells):
    mixed = [*random.Random(1).sample(cells, len(cells)), None, ""]
    for given in (mixed, mixed[::-1]):
        assert value("xs | sort", xs=given)[:-2] == cells
        assert [row["x"] for row in through(given, {"op": "sort", "by": [{"value": X}]})][:-2] == cells
    assert value("[xs | min, xs | max]", xs=mixed) == [cells[0], cells[-1]]
    ends = {"op": "group", "aggregates": {fn: {"fn": fn, "of": X} for fn in ("min", "max")}}
    assert through(mixed, ends) == [{"min": cells[0], "max": cells[-1]}]
    for at, cell in enumerate(cells):
        assert kept([*cells, None], "<", cell) == cells[:at]
        assert value("xs | select('>=', x)", xs=cells, x=cell) == cells[at:]


def test_a_few_numbers_among_words_are_words():
    titles = ["7 Up", "1984", "Dune", "Emma", "May 5 Diaries"]
    assert value("xs | sort", xs=titles[::-1]) == titles


@pytest.mark.parametrize(
    "cells",
    [
        ["7.25", "7.5", "10", "L", "M"],
        ["$900", "$1,200", "Call", "Free", "POA"],
        ["3M", "1984", "Adams", "Zed"],
        ["3.10", "3.9", "12.99"],
        ["12.2025", "01.2026"],
        ["09-01-28", "20-00-00", "20-45-77"],
        ["4501-10-12", "4501-13-40", "4502-01-01"],
    ],
    ids=str,
)
def test_a_column_of_sizes_prices_or_codes_is_sorted(cells):
    assert value("xs | sort", xs=cells[::-1]) == cells


def test_a_word_is_not_more_than_a_figure_unless_it_bounds_the_alphabet():
    assert kept(["1984", "3M", "Adams", "Zed"], "<", "N") == ["1984", "3M", "Adams"]
    for expression in ("['100', '200', 'POA'] | max", "'POA' > '100'"):
        with pytest.raises(StepError, match="no number"):
            value(expression)


def test_a_month_or_a_year_takes_in_all_its_days():
    days = ["2025-12-31", "2026-03-31T10:00Z", "2026-04-01"]
    assert [kept(days, "<=", "2026-03"), kept(days, ">=", "2026")] == [days[:2], days[1:]]


def test_a_long_whole_number_keeps_its_digits():
    n = 10**42 + 7
    got = value("[n | string, (n + 1) ~ '', n % 97, n // 10 ** 41, 2 ** 100, n | string | int == n]", n=n)
    assert got == [str(n), str(n + 1), n % 97, 10, 2**100, True]
    assert value("[n + 1, n > 5, [n, 1] | sum, [n, 1] | sort]", n=n) == [n + 1, True, n + 1, [1, n]]
    assert evaluate("{% for each in ns %}{{ each }}{% endfor %}", {"ns": [n]}) == str(n)


def test_a_column_settles_what_one_value_leaves_open():
    assert value("['02/01/26', '01/02/26', '01/13/26'] | sort") == ["01/02/26", "01/13/26", "02/01/26"]
    assert value("['1,200', '900', '1,000.5'] | max") == "1,200"


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["01/02/26", "02/01/26"], "parse_date('%d/%m/%y')"),
        (["13/01/2026", "01/13/2026"], "day or the month"),
        (["1. März 2026", "9. Januar 2026"], "parse_date"),
        (["1 maart 2026", "9 januari 2026"], "parse_date"),
        (["1h 30m", "45m", "2h"], "units differ"),
        (["Feb 1", "Jan 9"], "parse_date"),
        (["Feb 1-3, 2026", "Jan 9-11, 2026"], "parse_date"),
        (["01.02.", "31.01."], "parse_date"),
        (["9:30 AM PST", "10:00 AM EST"], "units differ"),
        (["2026-02-30", "2026-03-01"], "cannot be read"),
        (["Feb 1, 2026", "Jan 9, 2026", "soon"], "no date"),
        (["2026-02-01", "TBD", "n/a"], "no date"),
        (["2026-03-10 09:00 EST", "2026-03-10 07:00 PST"], "zone EST"),
        (["2026-03-10T09:00", "2026-03-10T09:30Z"], "names no time zone"),
        (["10", "9", "n/a"], "no number"),
        ([10, 9.5, "-"], "no number"),
        (["9%", "25%", "none"], "no number"),
        (["10", "9", "<5"], "no number"),
        (["1,200", "900"], "decimal mark"),
        (["1,5", "1.25"], "decimal mark"),
        (["500 g", "2 kg"], "units differ"),
        (["$900K", "$1.2M"], "units differ"),
        (["$5", "€4"], "units differ"),
        (["9%", "0.5"], "units differ"),
        (["45:10", "1:02:03"], "units differ"),
        (["3.9", "3.10", "3.11"], "version"),
    ],
    ids=str,
)
def test_an_order_in_doubt_is_refused(cells, words):
    for attempt in (lambda: value("xs | max", xs=cells), lambda: through(cells, {"op": "sort", "by": [{"value": X}]})):
        with pytest.raises(StepError) as caught:
            attempt()
        assert words in caught.value.fault.message


def test_a_bare_date_takes_in_its_whole_day():
    times = ["2026-03-30T23:59:00Z", "2026-03-31T23:30:00-05:00", "2026-04-01T00:00:00"]
    assert [kept(times, op, "2026-03-31") for op in ("<", "==", ">")] == [[time] for time in times]


def test_a_time_with_no_zone_is_compared_only_where_its_zone_cannot_matter():
    assert kept(["2026-03-09T09:00", "2026-03-11T09:00"], ">", "2026-03-10T09:00Z") == ["2026-03-11T09:00"]
    with pytest.raises(StepError, match="names no time zone"):
        kept(["2026-03-10T10:00"], ">", "2026-03-10T09:00Z")


def test_a_figure_is_compared_with_a_number_only_if_it_has_no_unit():
    assert kept(["$1,200", "$900", "1.234,5"], ">", 1000) == ["$1,200", "1.234,5"]
    for cell in ("9%", "1,200", "n/a"):
        with pytest.raises(StepError):
            kept([cell], ">", 1000)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("2026-03-10T09:00:00+01:00", "2026-03-10T08:00Z", True),
        ("2026-03-10 09:00", "2026-03-10T09:00:00.000", True),
        ("2026-03-10T09:00:00+01:00", "2026-03-10T09:00:00Z", False),
        ("2026-03-10T09:00:00.123456789Z", "2026-03-10T09:00:00.123456788Z", False),
        ("Feb 1, 2026", "2026-02-01", True),
        ("01/02/2026", "02/01/2026", False),
        ("Éric", "E\u0301ric", True),
        ("Éric", "Eric", False),
        ("Paid", "paid", False),
        ("19.90", 19.9, True),
        ("$1,200", 1200, True),
        (0.1 + 0.2, 0.3, True),
        ("007", "7", False),
        ("4501-10-12", "4501.10.12", False),
        ("1.10", "1.1", False),
        (True, 1, False),
        ([1, "É"], ["1", "E\u0301"], True),
        ({"a": 1, "b": [2]}, {"b": ["2"], "a": 1.0}, True),
    ],
    ids=str,
)
def test_every_way_of_matching_agrees(a, b, same):
    count = 1 if same else 2
    assert value("[a == b, a in [b], [a, b] | unique | length]", a=a, b=b) == [same, same, count]
    assert len(through([a, b], {"op": "dedupe", "by": [X]})) == len(through([a, b], {"op": "dedupe"})) == count
    assert len(through([a, b], {"op": "group", "by": {"x": X}})) == count
    assert through([a, b], {"op": "group", "aggregates": {"n": {"fn": "count_distinct", "of": X}}}) == [{"n": count}]
    join = {"op": "join", "other": [{"x": b}], "key": X, "other_key": X, "keep": "matched"}
    assert len(through([a], join)) == len(kept([a], "==", b)) == same


def test_accents_in_two_pieces_are_found_in_text():
    assert value("['É' in x, x is startingwith('É')]", x="E\u0301ric") == [True, True]
    assert kept(["E\u0301ric"], "starts with", "Ér") == ["E\u0301ric"]


def test_ignoring_case_keeps_times_equal():
    where = {"left": X, "op": "==", "right": "2026-03-10T08:00Z", "ignore_case": True}
    assert len(through(["2026-03-10T09:00:00+01:00"], {"op": "filter", "where": where})) == 1


def test_blank_keys_are_not_duplicates():
    cells = ["a", None, "", " ", None, "a"]
    for by in ([X], [X, X], [[X, X]]):
        assert [row["x"] for row in through(cells, {"op": "dedupe", "by": by})] == cells[:-1]
    assert [row["x"] for row in through(cells, {"op": "dedupe", "by": [X], "keep": "last"})] == cells[1:]
    assert len(through(cells, {"op": "dedupe", "by": [X, "filled"]})) == 2
    assert value("rows | unique(attribute='x') | length", rows=[{"x": cell} for cell in cells]) == 5
    assert value("xs | unique", xs=cells) == ["a", None]
