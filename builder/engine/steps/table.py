"""Filters, sorts, groups, joins and reshapes rows. No operation modifies the rows that it is given."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

from builder.engine.context import StepContext
from builder.engine.errors import StepError, in_field
from builder.engine.language import comparing, values
from builder.engine.language.columns import column, filter_rows, key_column
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import Missing, filled, need_list, need_object, need_whole
from builder.engine.result import Result
from builder.engine.steps import only_new
from builder.files.sizes import check_added_cells
from builder.files.values import quoted
from builder.progress import raise_if_stopped
from contract.limits import LIST_ITEMS
from contract.shape import Json, JsonObject
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Aggregate, Columns, Dedupe, Group, Join, Sort, TableOperation

Rows: TypeAlias = list[Json]


def run(step: TableStep, context: StepContext) -> Result:
    scope = context.scope
    with in_field("rows"):
        rows = need_list(evaluate(step.rows, scope))
    if only_new.applies_to(step, context):
        return only_new.run(step, rows, context, _apply)
    rows = apply_all(step, rows, scope)
    return Result({"rows": rows, "count": len(rows)})


def apply_all(step: TableStep, rows: Rows, scope: Scope) -> Rows:
    for index, operation in enumerate(step.operations):
        with in_field(f"operations.{index}"):
            rows = _apply(operation, rows, scope)
    return rows


def _apply(operation: TableOperation, rows: Rows, scope: Scope) -> Rows:
    raise_if_stopped()
    return _OPERATIONS[operation.op](operation, rows, scope)


def _sort(operation: Sort, rows: Rows, scope: Scope) -> Rows:
    order: Sequence[int] = range(len(rows))
    for key in reversed(operation.by):
        cells = column(key.value, rows, scope, tidy=False)
        is_plain_text = key.strict and all(isinstance(cell, str) for cell in cells)
        order = comparing.in_order(order, cells if is_plain_text else comparing.ranks(cells), key.descending)
    return list(map(rows.__getitem__, order))


def limit_rows(rows: Rows, count: Json) -> Rows:
    count = need_whole(count)
    if count < 0:
        raise values.wrong_type("a count of 0 or more", count)
    return rows[:count]


def _dedupe(operation: Dedupe, rows: Rows, scope: Scope) -> Rows:
    by = [key_column(value, rows, scope, tidy=False) for value in operation.by]
    keys = comparing.compound_keys(by or [key_column("{{ row }}", rows, scope, tidy=False)], operation.ignore_case)
    return [rows[at] for at in comparing.distinct_places(keys, keep_blanks=bool(by), last=operation.keep == "last")]


def _extreme_cell(cells: Sequence[Json], largest: bool) -> Json:
    at = comparing.extreme_place(cells, largest)
    return None if at is None else cells[at]


def count_distinct(cells: Sequence[Json]) -> int:
    return len(set(comparing.keys(filled(cells))))


_AGGREGATES: dict[str, Callable[[Sequence[Json]], Json]] = {
    "sum": values.total,
    "count": lambda cells: len(filled(cells)),
    "count_distinct": count_distinct,
    "average": values.average,
    "min": partial(_extreme_cell, largest=False),
    "max": partial(_extreme_cell, largest=True),
    "first": lambda cells: next(iter(filled(cells)), None),
    "list": lambda cells: list(filled(cells)),
}


def _group(operation: Group, rows: Rows, scope: Scope) -> Rows:
    by = {name: key_column(value, rows, scope) for name, value in operation.by.items()}
    keys = comparing.compound_keys(list(by.values())) if by else [None] * len(rows)
    members: dict[Hashable, list[Json]] = defaultdict(list, {} if by else {None: []})
    group_of_row = list(map(members.__getitem__, keys))
    groups: list[Any] = []
    first = 0
    for key in members:
        first = keys.index(key, first) if by else 0
        groups.append({name: cells[first] for name, cells in by.items()})
    for name, aggregate in operation.aggregates.items():
        for group_cells, cell in zip(group_of_row, _aggregated(aggregate, rows, scope), strict=True):
            group_cells.append(cell)
        for group, group_cells in zip(groups, members.values(), strict=True):
            group[name] = _AGGREGATES[aggregate.fn](group_cells)
            group_cells.clear()
    return groups


def _aggregated(aggregate: Aggregate, rows: Rows, scope: Scope) -> Sequence[Json]:
    if aggregate.of is None:
        return [1] * len(rows) if aggregate.fn == "count" else rows
    return column(aggregate.of, rows, scope, tidy=aggregate.fn in ("min", "max", "first", "list"))


def _join(operation: Join, rows: Rows, scope: Scope) -> Rows:
    other = need_list(evaluate(operation.other, scope))
    cells, other_cells = key_column(operation.key, rows, scope), key_column(operation.other_key, other, scope)
    found = comparing.keys([*cells, *other_cells], operation.ignore_case)
    return join_rows(rows, other, cells, found, operation.keep, operation.matches, operation.into)


def join_rows(
    rows: Rows, other: Rows, cells: Sequence[Json], both: Sequence[Hashable], keep: str, matches: str, into: str
) -> Rows:
    """`both` has the keys of the rows and then those of `other`. `cells` are the rows' keys as written."""
    keys, other_keys = both[: len(rows)], both[len(rows) :]
    index: dict[Hashable, Rows] = {}
    for key, row in zip(other_keys, other, strict=True):
        if key is not None:  # two blanks are not the same customer
            index.setdefault(key, []).append(row)
    if keep == "unmatched":
        return [row for row, key in zip(rows, keys, strict=True) if key not in index]
    names = _blank_row(rows)
    if into in names:
        message = f"The rows already have a column {quoted(into)}. Set `into` to another name for the match."
        raise StepError("bad_setting", message)
    if matches == "first":
        index = {key: found[:1] for key, found in index.items()}
    elif matches == "one":
        for key, cell in zip(keys, cells, strict=True):
            if (count := len(index.get(key, ()))) > 1:
                raise StepError(
                    "bad_input",
                    f"The key {quoted(cell)} matches {count:,} rows of the other table. "
                    "Set `matches` to `all` for a row for each, or to `first`.",
                )
    else:
        _check_repeats(sum(len(index[key]) - 1 for key in keys if key in index), len(names) + 1)
    no_match: Rows = [] if keep == "matched" else [None]
    joined: Rows = [
        need_object(row) | {into: match}
        for row, key in zip(rows, keys, strict=True)
        for match in index.get(key, no_match)
    ]
    if keep == "both":
        matched = index.keys() & keys
        unmatched = [row for key, row in zip(other_keys, other, strict=True) if key not in matched]
        check_added_cells(len(unmatched) * len(names))
        joined += [names | {into: row} for row in unmatched]
    return joined


def _check_repeats(added: int, width: int) -> None:
    if added > LIST_ITEMS:
        raise StepError(
            "limit",
            f"The join would add {added:,} rows, and the limit is {LIST_ITEMS:,}. Many rows on both sides have the "
            "same key: choose a key that tells them apart, or set `matches` to `first`.",
        )
    check_added_cells(added * width)


def _blank_row(rows: Rows) -> JsonObject:
    """Returns a row with null in every column."""
    return dict.fromkeys(chain.from_iterable(map(need_object, rows)))


def append_rows(rows: Rows, other: Rows) -> Rows:
    both = rows + other
    if not all(isinstance(row, dict) for row in both):
        return both
    ours, theirs = _blank_row(rows), _blank_row(other)
    only_ours = {_normalize_name(name): name for name in ours if name not in theirs}
    for name in theirs:
        if name not in ours and (like := only_ours.get(_normalize_name(name))):
            message = f"One table has the column {quoted(like)} and the other {quoted(name)}. Rename one of them first."
            raise StepError("bad_input", message)
    names = ours | theirs
    if ours == theirs:
        return both
    check_added_cells(len(both) * len(names) - sum(len(need_object(row)) for row in both))
    return [names | need_object(row) for row in both]


def _normalize_name(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").split())


def _columns(operation: Columns, rows: Rows, scope: Scope) -> Rows:
    kept = rows[0] if rows and isinstance(rows[0], dict) else {}
    check_added_cells(len(rows) * len(operation.set.keys() - kept))
    result: list[Any] = [{} for _ in rows] if operation.only else [need_object(row).copy() for row in rows]
    for name, value in operation.set.items():
        for row, cell in zip(result, column(value, rows, scope), strict=True):
            row[name] = cell
    return drop_columns(result, operation.drop, operation.only)


def drop_columns(rows: list[Any], names: list[str], may_lack: bool) -> Rows:
    """Changes the rows, which must be copies."""
    for name in names:
        holders = [row for row in rows if name in row]
        if rows and not holders and not may_lack:
            raise Missing(name, rows[0]).error()
        for row in holders:
            del row[name]
    return rows


_OPERATIONS: dict[str, Callable[[Any, Rows, Scope], Rows]] = {
    "filter": lambda operation, rows, scope: filter_rows(operation.where, rows, scope),
    "limit": lambda operation, rows, scope: limit_rows(rows, evaluate(operation.count, scope)),
    "append": lambda operation, rows, scope: append_rows(rows, need_list(evaluate(operation.other, scope))),
    "sort": _sort,
    "dedupe": _dedupe,
    "group": _group,
    "join": _join,
    "columns": _columns,
}
