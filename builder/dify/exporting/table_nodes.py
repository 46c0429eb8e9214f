"""The table step, as a line of code for each operation."""

from collections.abc import Callable

from builder.dify.exporting.data_nodes import code_node
from builder.dify.exporting.list_nodes import list_operator
from builder.dify.exporting.program import Program
from builder.dify.exporting.refusal import NoCounterpart
from builder.dify.exporting.site import Site
from builder.dify.exporting.walking import writer
from builder.dify.runtime import comparing, lists, operations, values
from contract.shape import Json
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Aggregate, Append, Columns, Dedupe, Filter, Group, Join, Limit, Sort, TableOperation

_SETTINGS = {
    "filter": "where",
    "sort": "by",
    "limit": "count",
    "dedupe": "by ignore_case keep",
    "group": "by aggregates",
    "join": "other key other_key keep matches into ignore_case",
    "append": "other",
    "columns": "set only drop",
}


@writer("table", "rows operations")
def table(step: TableStep, site: Site) -> None:
    if list_operator(step, site):
        return
    program = Program(site)
    program.line(f"rows = {program.call(values.need_list, program.value(step.rows))}")
    for operation in step.operations:
        program.line(f"rows = {_operation(operation, program)}")
        site.graph.account(operation, f"op {_SETTINGS[operation.op]}", f"An operation of step '{step.id}'")
    code_node(site, program, {"rows": ("rows", None), "count": ("len(rows)", "number")})


def _operation(operation: TableOperation, program: Program) -> str:
    call = program.call

    def of_row(value: Json) -> str:
        return program.of_row(lambda: program.value(value))

    def key_of(value: Json, ignore_case: bool = False) -> str:
        def key() -> str:
            cell = call(comparing.unpadded, program.value(value))
            return call(comparing.folded, cell) if ignore_case else cell

        return program.of_row(key)

    def aggregate(each: Aggregate) -> str:
        of = of_row(each.of if each.of is not None else 1 if each.fn == "count" else "{{ row }}")
        return f"({_combining(each.fn, program)}, {of})"

    match operation:
        case Filter(where=where):
            return f"list(filter({program.of_row(lambda: program.condition(where, of_cells=True))}, rows))"
        case Sort():
            rows = "rows"
            for key in reversed(operation.by):
                rows = call(operations.sort_rows, rows, of_row(key.value), repr(key.descending), repr(key.strict))
            return rows
        case Limit():
            return call(operations.limit_rows, "rows", program.value(operation.count))
        case Dedupe():
            by = key_of(operation.by or "{{ row }}", operation.ignore_case)
            return call(operations.dedupe_rows, "rows", by, repr(bool(operation.by)), repr(operation.keep))
        case Group():
            by = ", ".join(f"{name!r}: {key_of(value)}" for name, value in operation.by.items())
            sums = ", ".join(f"{name!r}: {aggregate(each)}" for name, each in operation.aggregates.items())
            return call(operations.group_rows, "rows", f"{{{by}}}", f"{{{sums}}}")
        case Join():
            keys = (key_of(key, operation.ignore_case) for key in (operation.key, operation.other_key))
            settings = map(repr, (operation.keep, operation.matches, operation.into))
            return call(operations.join_rows, "rows", program.value(operation.other), *keys, *settings)
        case Append():
            return call(operations.append_rows, "rows", program.value(operation.other))
        case Columns():
            return call(
                operations.set_columns, "rows", of_row(operation.set), repr(operation.only), repr(operation.drop)
            )
    raise NoCounterpart("Dify keeps nothing between runs, so it cannot tell which rows are new")


def _combining(name: str, program: Program) -> str:
    if name in ("count", "list"):
        return "len" if name == "count" else "list"
    functions: dict[str, Callable[..., object]] = {
        "sum": values.total,
        "count_distinct": operations.count_distinct,
        "average": lists.do_average,
        "min": lists.do_min,
        "max": lists.do_max,
        "first": lists.do_first,
    }
    return program.helper(functions[name])
