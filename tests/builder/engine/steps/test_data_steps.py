import copy

import pytest

from builder.engine.errors import StepError
from builder.engine.steps import compute, extract_pattern, format, parse, table
from contract.workflow.data_steps import ComputeStep, ExtractPatternStep, FormatStep, ParseStep, TableStep
from tests.support.flows import flow, output, step

ORDERS = [
    {"id": 1, "who": "ann", "region": "N", "amount": 0.1},
    {"id": 2, "who": "Bob", "region": "S", "amount": None},
    {"id": 3, "who": "Ann", "region": "N", "amount": 0.2},
    {"id": 4, "who": None, "region": "S", "amount": 7},
]


def fault(module, step, **scope):
    with pytest.raises(StepError) as caught:
        table.apply_all(step, scope["orders"], scope) if module is table else module.run(step, scope)
    return caught.value.fault


def table_step(*operations):
    return TableStep.model_validate({"id": "t", "rows": "{{ orders }}", "operations": operations})


def rows_after(*operations, **scope):
    scope = {"orders": ORDERS} | scope
    before = copy.deepcopy(scope)
    rows = table.apply_all(table_step(*operations), scope["orders"], scope)
    assert scope == before
    return rows


def test_computed_values_read_the_ones_before_them():
    step = ComputeStep(id="c", values={"net": "{{ gross / 1.2 }}", "vat": "{{ gross - c.net }}"})
    assert compute.run(step, {"gross": 1.32}) == {"net": 1.1, "vat": 0.22}


def test_a_fault_names_its_field():
    assert fault(compute, ComputeStep(id="c", values={"a": "{{ c.b }}", "b": 1})).field == "values.a"
    assert fault(extract_pattern, ExtractPatternStep(id="e", text="", pattern="(")).field == "pattern"


def test_a_template_always_gives_text(run):
    workflow = flow(step("template", "t", text="{{ 3.0 }}"), output(text="{{ t.text }}"))
    assert run(workflow).outputs == {"text": "3"}


def test_parse_names_a_missing_column_and_a_bad_cell():
    step = ParseStep(id="p", text="{{ text }}", columns={"amount": "number"})
    missing = fault(parse, step, text="id,Amounts\n1,2")
    assert (missing.code, missing.name, missing.nearest) == ("unknown_name", "amount", "Amounts")
    bad = fault(parse, step, text="id,amount\n\n1,lots")
    assert bad.code == "bad_input"
    assert bad.message.startswith("Line 3, column 'amount': 'lots'")


def test_parse_reads_json_as_text_or_already_read():
    step = ParseStep(id="p", text="{{ text }}", format="json")
    assert parse.run(step, {"text": "[1]"}) == parse.run(step, {"text": [1]}) == {"data": [1]}
    for text in ("[1,", "NaN", "1e999", "[" * 99 + "]" * 99, "[" * 99_999):
        assert fault(parse, step, text=text).code == "bad_input"


def test_format_writes_csv_and_json():
    scope = {"rows": [{"a": 0.1 + 0.2, "b": "x,y"}]}
    assert format.run(FormatStep(id="f", data="{{ rows }}", columns=["b", "a"]), scope) == {"text": 'b,a\n"x,y",0.3'}
    assert format.run(FormatStep(id="f", data="{{ rows }}", format="json"), scope)["text"] == '[{"a": 0.3, "b": "x,y"}]'
    assert fault(format, FormatStep(id="f", data="{{ rows }}", columns=["B"]), **scope).nearest == "b"


def test_extract_pattern():
    step = ExtractPatternStep(id="e", text="{{ text }}", pattern=r"ord-(\d+)", ignore_case=True)
    assert extract_pattern.run(step, {"text": "ORD-01, ord-2"}) == {"matches": ["01", "2"], "first": "01", "count": 2}
    assert extract_pattern.run(step, {"text": None}) == {"matches": [], "first": None, "count": 0}


@pytest.mark.parametrize(
    ("operation", "ids"),
    [
        ({"op": "filter", "where": {"left": "{{ row.amount }}", "op": "<", "right": "1"}}, [1, 3]),
        ({"op": "sort", "by": [{"value": "{{ row.amount }}", "descending": True}]}, [4, 3, 1, 2]),
        ({"op": "sort", "by": [{"value": "{{ row.who }}", "descending": True}]}, [2, 1, 3, 4]),
        ({"op": "sort", "by": [{"value": "{{ row.region }}"}, {"value": "{{ -row.id }}"}]}, [3, 1, 4, 2]),
        ({"op": "limit", "count": "{{ 1 + 1 }}"}, [1, 2]),
        ({"op": "dedupe"}, [1, 2, 3, 4]),
        ({"op": "dedupe", "by": ["{{ row.who }}"]}, [1, 2, 3, 4]),
        ({"op": "dedupe", "by": ["{{ row.who }}"], "ignore_case": True}, [1, 2, 4]),
        ({"op": "dedupe", "by": ["{{ row.region }}"], "keep": "last"}, [3, 4]),
    ],
)
def test_choosing_and_ordering_rows(operation, ids):
    assert [row["id"] for row in rows_after(operation)] == ids


def test_groups_skip_nulls():
    functions = ("sum", "count", "count_distinct", "average", "min", "max", "first", "list")
    aggregates = {fn: {"fn": fn, "of": "{{ row.amount }}"} for fn in functions} | {"rows": {"fn": "count"}}
    north, south = rows_after({"op": "group", "by": {"region": "{{ row.region }}"}, "aggregates": aggregates})
    assert list(north.values()) == ["N", 0.3, 2, 2, 0.15, 0.1, 0.2, 0.1, [0.1, 0.2], 2]
    assert list(south.values()) == ["S", 7, 1, 1, 7, 7, 7, 7, [7], 2]


def test_no_rows_still_have_a_total():
    group = {"op": "group", "aggregates": {"total": {"fn": "sum", "of": "{{ row.amount }}"}}}
    assert rows_after(group, orders=[]) == [{"total": 0}]


def test_a_join_takes_the_first_match_and_never_matches_blanks():
    people = [{"name": "ANN", "n": 1}, {"name": "ann", "n": 2}, {"name": None, "n": 3}]
    join = {"op": "join", "other": people, "key": "{{ row.who }}", "other_key": "{{ row.name }}", "ignore_case": True}
    join |= {"matches": "first"}
    assert [row["match"] for row in rows_after(join)] == [people[0], None, people[0], None]
    assert [row["id"] for row in rows_after(join | {"keep": "matched"})] == [1, 3]
    assert rows_after(join | {"keep": "unmatched"}) == [ORDERS[1], ORDERS[3]]


PAID = [{"id": 1, "sum": 11}, {"id": 9, "sum": 5}, {"id": 1, "sum": 89}, {"id": None, "sum": 7}, {"id": 9, "sum": 6}]
PAYMENTS = {"op": "join", "other": PAID, "key": "{{ row.id }}", "other_key": "{{ row.id }}"}


def test_a_join_fails_only_for_a_repeated_key_that_is_looked_up():
    message = fault(table, table_step(PAYMENTS), orders=ORDERS).message
    assert message.startswith("The key 1 matches 2 rows of the other table. Set `matches`")
    assert len(rows_after(PAYMENTS, orders=ORDERS[1:])) == len(rows_after(PAYMENTS | {"keep": "unmatched"})) == 3


def test_a_full_outer_join_loses_no_row_of_either_table():
    rows = rows_after(PAYMENTS | {"matches": "all", "keep": "both"}, orders=ORDERS[:2])
    pairs = [(row["id"], row["match"] and row["match"]["sum"]) for row in rows]
    assert pairs == [(1, 11), (1, 89), (2, None), (None, 5), (None, 7), (None, 6)]


def test_a_join_overwrites_no_column():
    assert "already have a column 'who'" in fault(table, table_step(PAYMENTS | {"into": "who"}), orders=ORDERS).message


def test_appended_tables_share_their_columns():
    append = {"op": "append", "other": [{"b": 3, "c": 4}]}
    assert rows_after(append, orders=[{"a": 1, "b": 2}]) == [{"a": 1, "b": 2, "c": None}, {"a": None, "b": 3, "c": 4}]
    assert rows_after(append, orders=[]) == append["other"]
    assert "column 'B' and the other 'b'" in fault(table, table_step(append), orders=[{"B": 1}]).message


def test_a_join_matches_a_number_with_its_text():
    join = {"op": "join", "other": ["2"], "key": "{{ row.id }}", "other_key": "{{ row }}", "keep": "matched"}
    assert [row["id"] for row in rows_after(join)] == [2]


def test_columns_are_set_picked_and_dropped():
    columns = {"op": "columns", "set": {"name": "{{ row.who | upper }}"}}
    assert rows_after(columns | {"drop": ["who", "region"]})[0] == {"id": 1, "amount": 0.1, "name": "ANN"}
    assert rows_after(columns | {"only": True})[0] == {"name": "ANN"}
    assert fault(table, table_step(columns | {"drop": ["regoin"]}), orders=ORDERS).nearest == "region"


def test_a_fault_names_its_row_and_operation():
    found = fault(table, table_step({"op": "columns", "set": {"x": "{{ row.amount * 2 }}"}}), orders=ORDERS)
    assert (found.field, found.message) == ("operations.0", "Row 2: Expected a number, but got an empty value.")
