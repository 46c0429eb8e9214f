"""Working a column at a time gives what working row by row gives."""

import random
from decimal import Decimal

import pytest

from builder.engine.errors import StepError
from builder.engine.language.columns import column, filter_rows
from builder.engine.language.conditions import prepare_condition
from builder.engine.language.expressions import evaluate
from builder.engine.language.values import total
from contract.workflow.conditions import AllOf, AnyOf, Comparison

POOLS = [
    [0, 1, -7, 12, 10**14, 10**30],
    [0.1, 0.2, 19.99, -4.35, 2.0, 3, 1234567.89],
    [0.1 + 0.2, 0.3, 1 / 3, 0.000125, 1e-9, 1e22, 99999999999.99, None],
    [1, True, 1.0, "1", None, 0, False],
    ["3", "2.50", "", "x", None],
    [[1], {"c": 2}, {"c": 2.0}, "c"],
]
SCOPE = {"rate": 0.19, "limits": {"most": 0.3}}


def tables():
    chance = random.Random(7)
    for _ in range(60):
        a, b = chance.choice(POOLS), chance.choice(POOLS)
        rows = [{"a": chance.choice(a), "b": chance.choice(b)} for _ in range(chance.randrange(6))]
        yield rows + [{"a": 1}] * (chance.random() < 0.1)


def outcome(work):
    try:
        return repr(list(work()))  # tells 2 from 2.0, and 1 from true
    except StepError as error:
        return error.fault.message


def row_by_row(work, rows):
    for number, row in enumerate(rows, 1):
        try:
            yield work(SCOPE | {"row": row})
        except StepError as error:
            raise StepError(error.fault.code, f"Row {number}: {error.fault.message}") from None


@pytest.mark.parametrize(
    "value",
    [
        *(f"{{{{ row.a {op} row.b }}}}" for op in ("+", "-", "*", "/", "%", "~", "or", "==")),
        "{{ row.a }}",
        "{{ row }}",
        "{{ row.a.c }}",
        "{{ row.a[0] }}",
        "{{ (row.a * row.b * (1 + rate)) | round(2) }}",
        "{{ row.b | default(0) }}",
        "{{ row.a | string }}",
        "{{ 'yes' if row.a else row.b }}",
        "{{ row.a * limits.least }}",
        "{{ row.a }} of {{ row.b }}",
        ["{{ row.a }}", {"b": "{{ row.b }}", "rate": "{{ rate }}"}],
    ],
    ids=str,
)
def test_values(value):
    for rows in tables():
        expected = outcome(lambda: row_by_row(lambda scope: evaluate(value, scope), rows))  # noqa: B023
        assert outcome(lambda: column(value, rows, SCOPE)) == expected, rows  # noqa: B023


@pytest.mark.parametrize("op", ["==", "!=", ">", "<=", "in", "empty"])
@pytest.mark.parametrize("right", [0, 1, "{{ limits.most }}", "{{ row.b }}"])
def test_conditions(op, right):
    one, other = Comparison(left="{{ row.a }}", op=op, right=right), Comparison(left="{{ row.b }}", op=">", right=1)
    for condition in (one, AllOf(all=[one, other]), AnyOf(any=[one, other])):
        for rows in tables():
            verdicts = row_by_row(prepare_condition(condition, of_cells=True), rows)
            expected = outcome(lambda: (row for row, held in zip(rows, verdicts, strict=True) if held))  # noqa: B023
            assert outcome(lambda: filter_rows(condition, rows, SCOPE)) == expected, rows  # noqa: B023


@pytest.mark.parametrize("places", [0, 2, 5, 8])
def test_sums_are_exact(places):
    chance = random.Random(places)
    amounts = [Decimal(chance.randrange(-(10**8), 10**9)).scaleb(-places) for _ in range(2000)]
    assert total(list(map(float, amounts))) == float(sum(amounts))
