"""An export's CSV reader and table operations against the engine's, on seeded tables."""

import random

import pytest

from builder.dify.runtime.tables import inferred_cells, read_table
from builder.engine.errors import StepError
from builder.engine.steps import parse
from contract.workflow.data_steps import ParseStep
from tests.support.exports import FAILS, check_code, outcome
from tests.support.flows import flow, output, step

DECLARED = {"Amount": "number", "day": "date", "paid": "boolean"}
NAMES = ["Ann", " Bob ", '"Lee, ""B""\nJr"', "E\u0301va", "李"]
AMOUNTS = [["1", "2.5", "-3"], ['"1,200.50"', "$3"], ["(12)", "1 200", "4.125"], ['"1,200"', "7"]]
ODD_AMOUNTS = [['"1,5"', "1.234"], ["007", "x"], ["1.10", "1.1"], ["1.200", "950"], ["€3", "$4"], ["5-", '"1,00,000"']]
DAYS = [["2026-01-31", ""], ["31/01/2026", "14/02/2026"], ["5 May 2026", "2026-03-01T09:30:00Z"]]
ODD_DAYS = [["03/04/2026", "31/01/26"], ["46023"], ["1.2.3", "10.0.0.1"]]
ABOVE = [["Report"], ["Report", "", "", ""], ["# by day"], ["Sales", "2026"], ["sep=;"], ["```"]]
AMONG = [
    ["Total", "3"], ["Subtotal", "1", "", ""], ["Ann total", "2", "", ""], ["Summe", "2.5", "", ""], ["", "3", "", ""],
    ["", "EUR", "", ""], ["name", "amount", "day", "paid"], ["item", "price"], ["Source: sales"], ["---"] * 4, [],
    ['"open', "1"], ["a", "1", "", "", "more"], ["Bob", "n/a"], ['="007"', "1"],
]  # fmt: skip


def tables(count, untidy):
    dice = random.Random(7)
    for _ in range(count):
        amounts, days = dice.choice(AMOUNTS + ODD_AMOUNTS * untidy), dice.choice(DAYS + ODD_DAYS * untidy)
        rows = [list(map(dice.choice, (NAMES, amounts, days, ["yes", "no", ""]))) for _ in range(dice.randint(2, 5))]
        lines = [["name", dice.choice([" amount", "version"][: 1 + untidy]), "day", "paid"], *rows]
        if untidy:
            lines.insert(dice.choice([1, 2, len(lines), len(lines)]), dice.choice(AMONG + [[]] * 5))
            lines = dice.choice([lines, lines, lines[1:], [dice.choice(ABOVE), *lines]])
        separator = dice.choice([",", ", ", *[";", "\t", "|"] * untidy])
        yield {"text": dice.choice(["", "\ufeff"]) + dice.choice(["\n", "\r\n"]).join(map(separator.join, lines))}


def check_parse(sandbox, settings, cases, may_fail=False):
    written = step("parse", "s", text="{{ inputs.it.text }}", **settings)

    def work_out(case):
        try:
            return parse.run(ParseStep(**written), {"inputs": {"it": case}})["data"]
        except StepError:
            return FAILS

    check_code(sandbox, written, "data", cases, work_out, lambda case: may_fail)


SETTINGS = [{}, {"columns": DECLARED}, {"other_columns": "text"}, {"date_order": "day_first"}, {"header_row": 1}]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_plain_table_is_read_as_the_engine_reads_it(sandbox, settings):
    check_parse(sandbox, settings, list(tables(30, untidy=False)))


@pytest.mark.parametrize("settings", [*SETTINGS, {"decimal_mark": ","}, {"total_rows": "drop"}], ids=str)
def test_an_untidy_table_is_read_alike_or_not_at_all(sandbox, settings):
    check_parse(sandbox, settings, list(tables(90, untidy=True)), may_fail=True)


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({}, "item;amount\nnut;1,5\nbolt;1.200,25"),
        ({}, "item\tamount\nnut\t2\nbolt\t3\nTotal\t5\n"),
        ({"total_rows": "keep"}, "item,amount\nnut,2\nbolt,3\nTotal,5"),
        ({"columns": {"amount": "number"}}, "Report\n\nitem,amount\nnut,2"),
        ({"header_row": 3}, "Report, 2026\n\nitem,n\nnut,2"),
        ({"header_row": 0}, "ann@example.com,1\nbob@example.com"),
        ({"header_row": 0, "columns": {"item": "text", "n": "number"}}, "nut,1\nbolt,2"),
        ({"separator": "tab", "encoding": "windows-1250", "sheet": "May"}, "a, b\tc\n1, 2\t3"),
        ({"separator": ":"}, "a:b\nx:3"),
        ({"decimal_mark": ","}, "item,amount\nnut,1.200"),
        ({"date_order": "month_first"}, "item,day\nnut,03/04/2026"),
        ({}, "zip,a,a,\n02134,1,2,\n10115,3,4,"),
    ],
)
def test_each_setting_means_what_it_does_in_the_engine(sandbox, settings, text):
    check_parse(sandbox, settings, [{"text": text}])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("item,amount\nnut,2\nbolt,3\nTotal,6", "may be a total"),
        ("item,amount\nnut,2\nSubtotal,2\nbolt,3", "may be a total"),
        ("item,amount\nnut,2\nbolt,3\n,5", "may be a total"),
        ("Who to invite\ncontact\nann@example.com", "Set `header_row`"),
        ("A-17\nA-18", "Set `header_row`"),
        ("item;amount\nnut;1.200", "Set `decimal_mark`"),
        ("version,users\n1.10,5", "Declare its type"),
    ],
)
def test_a_doubt_fails_and_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(text, {}, inferred_cells)


KEY, OTHER = "{{ row.k }}", "{{ inputs.it.other }}"
JOIN = {"op": "join", "other": OTHER, "key": KEY, "other_key": KEY}
FUNCTIONS = ("sum", "count", "count_distinct", "average", "min", "max", "first", "list")


@pytest.mark.parametrize(
    "operation",
    [
        *(JOIN | {"keep": keep, "matches": "all"} for keep in ("all", "matched", "unmatched", "both")),
        JOIN,
        JOIN | {"matches": "first", "keep": "both", "ignore_case": True},
        {"op": "append", "other": OTHER},
        {"op": "dedupe"},
        {"op": "dedupe", "by": [KEY]},
        {"op": "dedupe", "by": [KEY, "{{ row.n }}"], "keep": "last", "ignore_case": True},
        {"op": "sort", "by": [{"value": KEY}, {"value": "{{ row.n }}", "descending": True}]},
        {"op": "group", "by": {"k": KEY}, "aggregates": {fn: {"fn": fn, "of": "{{ row.n }}"} for fn in FUNCTIONS}},
        {"op": "group", "aggregates": {"rows": {"fn": "count"}, "all": {"fn": "list"}}},
    ],
    ids=lambda operation: operation["op"],
)
def test_each_operation_gives_what_the_engine_gives(app, sandbox, operation):
    dice, cases = random.Random(7), []
    times = ["2026-03-01T09:30:00+01:00", "2026-03-01T08:30:00Z", "2026-03-01T09:00:00Z", None]
    for keys in [["a", "A", "É", "E\u0301", "z", "", " ", None], [1, "1", 2, "10", None], times] * 4:
        rows, other = (
            [{"k": dice.choice(keys), name: dice.choice([1, 2.5, "3", None])} for _ in range(dice.randint(0, 6))]
            for name in ("n", dice.choice("nNm"))
        )
        cases.append({"rows": rows, "other": other})
    written = step("table", "s", rows="{{ inputs.it.rows }}", operations=[operation])
    workflow = flow(written, output(rows="{{ s.rows }}"), inputs={"it": {"type": "object"}})
    check_code(
        sandbox, written, "rows", cases, lambda case: outcome(app, workflow, {"it": case})["outputs"].get("rows", FAILS)
    )
