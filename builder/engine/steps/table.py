"""Operations on a list of rows. None changes the rows that it is given."""

from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import Any, TypeAlias, TypeVar

from builder.engine.context import Context, Result
from builder.engine.faults import StepError, in_field
from builder.engine.language import values
from builder.engine.language.conditions import prepare_condition
from builder.engine.language.expressions import Scope, evaluate, prepare
from builder.engine.language.values import Missing, filled, folded, identity, need_list, need_object, need_whole, within
from builder.engine.steps import only_new
from builder.files.cells import quoted
from contract.shape import Json, JsonObject
from contract.workflow.base import Value
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Aggregate, Append, Columns, Dedupe, Filter, Group, Join, Limit, OnlyNew, Sort

Rows: TypeAlias = list[Json]
T = TypeVar("T")


def run(step: TableStep, context: Context) -> Result:
    scope = context.scope
    with in_field("rows"):
        rows = need_list(evaluate(step.rows, scope))
    for index, operation in enumerate(step.operations):
        with in_field(f"operations.{index}"):
            if isinstance(operation, OnlyNew):
                column = _column(rows, scope, operation.by) if operation.by else rows
                rows = only_new.keep(rows, column, context)
            else:
                rows = _OPERATIONS[operation.op](operation, rows, scope)
    return Result({"rows": rows, "count": len(rows)})


def _for_each(rows: Rows, scope: Scope, work_out: Callable[[Scope], T]) -> list[T]:
    present: JsonObject = {}
    scope = within(scope, present)
    results: list[T] = []
    try:
        for row in rows:
            present["row"] = row
            results.append(work_out(scope))
    except StepError as error:
        error.fault = error.fault.model_copy(update={"message": f"Row {len(results) + 1}: {error.fault.message}"})
        raise
    return results


def _column(rows: Rows, scope: Scope, value: Value) -> list[Json]:
    return _for_each(rows, scope, prepare(value))


def _keys(column: list[Json], ignore_case: bool = False) -> list[Hashable]:
    return list(map(identity, map(folded, column) if ignore_case else column))


def _filter(operation: Filter, rows: Rows, scope: Scope) -> Rows:
    verdicts = _for_each(rows, scope, prepare_condition(operation.where))
    return [row for row, kept in zip(rows, verdicts, strict=True) if kept]


def _sort(operation: Sort, rows: Rows, scope: Scope) -> Rows:
    order = list(range(len(rows)))
    for key in reversed(operation.by):
        column = _column(rows, scope, key.value)
        if key.strict and all(isinstance(cell, str) for cell in column):
            order.sort(key=list(map(str, column)).__getitem__, reverse=key.descending)
        else:
            order = [order[at] for at in values.sort_order([column[at] for at in order], key.descending)]
    return [rows[at] for at in order]


def _limit(operation: Limit, rows: Rows, scope: Scope) -> Rows:
    count = need_whole(evaluate(operation.count, scope))
    if count < 0:
        raise values.wrong_type("a count of 0 or more", count)
    return rows[:count]


def _dedupe(operation: Dedupe, rows: Rows, scope: Scope) -> Rows:
    keys = _keys(_column(rows, scope, operation.by) if operation.by else rows, operation.ignore_case)
    places = list(enumerate(keys))
    kept = {key: at for at, key in (reversed(places) if operation.keep == "first" else places)}
    return [rows[at] for at in sorted(kept.values())]


_AGGREGATES: dict[str, Callable[[Sequence[Json]], Json]] = {
    "sum": values.total,
    "count": len,
    "count_distinct": lambda column: len(set(map(identity, column))),
    "average": values.average,
    "min": lambda column: values.extreme(column, largest=False),
    "max": lambda column: values.extreme(column, largest=True),
    "first": lambda column: column[0] if column else None,
    "list": list,
}


def _group(operation: Group, rows: Rows, scope: Scope) -> Rows:
    by = {name: _column(rows, scope, value) for name, value in operation.by.items()}
    members: dict[Hashable, list[int]] = {} if by else {(): list(range(len(rows)))}
    for at, key in enumerate(zip(*map(_keys, by.values()), strict=True)):
        members.setdefault(key, []).append(at)
    columns = {name: _aggregated(aggregate, rows, scope) for name, aggregate in operation.aggregates.items()}
    return [
        {name: column[places[0]] for name, column in by.items()}
        | {
            name: _AGGREGATES[operation.aggregates[name].fn](filled([column[at] for at in places]))
            for name, column in columns.items()
        }
        for places in members.values()
    ]


def _aggregated(aggregate: Aggregate, rows: Rows, scope: Scope) -> Sequence[Json]:
    if aggregate.of is not None:
        return _column(rows, scope, aggregate.of)
    return [1] * len(rows) if aggregate.fn == "count" else rows


def _join(operation: Join, rows: Rows, scope: Scope) -> Rows:
    other = need_list(evaluate(operation.other, scope))
    other_keys = _keys(_column(other, scope, operation.other_key), operation.ignore_case)
    column = _column(rows, scope, operation.key)
    keys = _keys(column, operation.ignore_case)
    index: dict[Hashable, Rows] = {}
    for key, row in zip(other_keys, other, strict=True):
        if key not in (None, ""):  # two blanks are not the same customer
            index.setdefault(key, []).append(row)
    if operation.keep == "unmatched":
        return [row for row, key in zip(rows, keys, strict=True) if key not in index]
    names, into = _names(rows), operation.into
    if into in names:
        message = f"The rows already have a column {quoted(into)}. Set `into` to another name for the match."
        raise StepError("bad_setting", message)
    if operation.matches == "first":
        index = {key: matches[:1] for key, matches in index.items()}
    elif operation.matches == "one":
        for key, cell in zip(keys, column, strict=True):
            if (count := len(index.get(key, ()))) > 1:
                raise StepError(
                    "bad_input",
                    f"The key {quoted(cell)} matches {count:,} rows of the other table. "
                    "Set `matches` to `all` for a row for each, or to `first`.",
                )
    no_match: Rows = [] if operation.keep == "matched" else [None]
    joined: Rows = [
        need_object(row) | {into: match}
        for row, key in zip(rows, keys, strict=True)
        for match in index.get(key, no_match)
    ]
    if operation.keep == "both":
        matched = index.keys() & keys
        joined += [names | {into: row} for key, row in zip(other_keys, other, strict=True) if key not in matched]
    return joined


def _names(rows: Rows) -> JsonObject:
    """A row with null in every column."""
    return dict.fromkeys(chain.from_iterable(map(need_object, rows)))


def _append(operation: Append, rows: Rows, scope: Scope) -> Rows:
    other = need_list(evaluate(operation.other, scope))
    both = rows + other
    if not all(isinstance(row, dict) for row in both):
        return both
    ours, theirs = _names(rows), _names(other)
    only_ours = {_spelling(name): name for name in ours if name not in theirs}
    for name in theirs:
        if name not in ours and (like := only_ours.get(_spelling(name))):
            message = f"One table has the column {quoted(like)} and the other {quoted(name)}. Rename one of them first."
            raise StepError("bad_input", message)
    names = ours | theirs
    return both if ours == theirs else [names | need_object(row) for row in both]


def _spelling(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").split())


def _columns(operation: Columns, rows: Rows, scope: Scope) -> Rows:
    made: list[Any] = _column(rows, scope, operation.set)
    if not operation.only:
        made = [need_object(row) | new for row, new in zip(rows, made, strict=True)]
    for name in operation.drop:
        holders = [row for row in made if name in row]
        if made and not holders and not operation.only:
            raise Missing(name, made[0]).error()
        for row in holders:
            del row[name]
    return made


_OPERATIONS: dict[str, Callable[[Any, Rows, Scope], Rows]] = {
    "filter": _filter,
    "sort": _sort,
    "limit": _limit,
    "dedupe": _dedupe,
    "group": _group,
    "join": _join,
    "append": _append,
    "columns": _columns,
}
