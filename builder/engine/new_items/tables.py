"""Traces new items through a table operation, row by row."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from builder.engine.language import comparing
from builder.engine.language.columns import column
from builder.engine.language.expressions import evaluate
from builder.engine.language.values import need_list, need_object
from builder.engine.origins import NONE, ValueOrigin, of_list, of_object, reordered, union, with_duplicates
from contract.shape import Json, replace
from contract.workflow.table import Aggregate, Append, Columns, Dedupe, Group, Join, TableOperation

if TYPE_CHECKING:
    from builder.engine.new_items.templates import TemplateTracer

Rows: TypeAlias = list[Json]
Apply: TypeAlias = Callable[[TableOperation, Rows], Rows]

_ADDED = "\0origin"  # a column that only this module sees


def traced(
    operation: TableOperation, rows: Rows, origins: list[ValueOrigin], apply: Apply, tracer: "TemplateTracer"
) -> tuple[Rows, list[ValueOrigin]]:
    """Applies the operation, and returns its rows with the origin of each."""
    if isinstance(operation, Group):
        return _grouped(operation, rows, origins, apply)
    after = apply(operation, rows)
    match operation:
        case Columns():
            return after, [ValueOrigin(origin.items) for origin in origins]
        case Append():
            return after, origins + tracer.elements(operation.other, after[len(rows) :])
        case Join() if operation.keep != "unmatched":
            return after, tracer.kept(origins, _joined(operation, rows, origins, apply, tracer))
        case Dedupe():
            by = [column(value, rows, tracer.scope) for value in operation.by]
            origins = with_duplicates(comparing.compound_keys(by or [rows], operation.ignore_case), origins)
            return after, reordered(rows, origins, after)
    return after, tracer.kept(origins, reordered(rows, origins, after))


def _grouped(operation: Group, rows: Rows, origins: list[ValueOrigin], apply: Apply) -> tuple[Rows, list[ValueOrigin]]:
    with_members = operation.aggregates | {_ADDED: Aggregate(fn="list")}
    groups: list[Any] = apply(replace(operation, aggregates=with_members), rows)
    members = [group.pop(_ADDED) for group in groups]
    found = iter(reordered(rows, origins, [row for each in members for row in each]))
    lists = {name for name, aggregate in operation.aggregates.items() if aggregate.fn == "list"}
    made = []
    for group, each in zip(groups, members, strict=True):
        listed = of_list([next(found) for _ in each])
        made.append(of_object({name: listed if name in lists else ValueOrigin(listed.items) for name in group}))
    return groups, made


def _joined(
    operation: Join, rows: Rows, origins: list[ValueOrigin], apply: Apply, tracer: "TemplateTracer"
) -> list[ValueOrigin]:
    other = need_list(evaluate(operation.other, tracer.scope))
    numbered = tracer.elements(operation.other, other)
    theirs = {id(row): origin for row, origin in zip(other, numbered, strict=True)}
    unknown = union(numbered)
    joined: list[Any] = apply(operation, [need_object(row) | {_ADDED: at} for at, row in enumerate(rows)])
    return [
        union(
            [
                NONE if row[_ADDED] is None else origins[row[_ADDED]],
                NONE if row[operation.into] is None else theirs.get(id(row[operation.into]), unknown),
            ]
        )
        for row in joined
    ]
