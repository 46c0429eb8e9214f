"""Exports a table step as Dify's list operator where it fits, and otherwise as a code node."""

from jinja2 import nodes

from builder.dify.exporting import syntax
from builder.dify.exporting.code_node import CodeNode, NotExportable, derived
from builder.dify.exporting.conditions import flattened, is_plain_text
from builder.dify.exporting.context import ExportContext
from builder.dify.exporting.data_nodes import add_code_node
from builder.dify.exporting.steps import writer
from builder.dify.runtime import tables
from builder.dify.vocabulary import ON_NUMBERS, ON_OTHERS
from builder.engine.language import comparing, values
from builder.engine.language.filters import FILTERS
from builder.engine.steps.table import append_rows, count_distinct, drop_columns, join_rows, limit_rows
from contract.shape import Json, JsonObject
from contract.workflow.conditions import Comparison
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
_ON_TEXT = {op: word for op, word in ON_OTHERS.items() if not op.endswith(("in", "empty"))}


@writer("table", "rows operations")
def table(step: TableStep, ctx: ExportContext) -> None:
    if list_operator(step, ctx):
        return
    script = CodeNode(ctx)
    script.line(f"rows = {script.call(values.need_list, script.value(step.rows))}")
    for operation in step.operations:
        script.line(f"rows = {_operation(operation, script)}")
        ctx.graph.check_supported(operation, f"op {_SETTINGS[operation.op]}", f"An operation of step '{step.id}'")
    add_code_node(ctx, script, {"rows": ("rows", None), "count": ("len(rows)", "number")})


def _operation(operation: TableOperation, script: CodeNode) -> str:
    call = script.call

    def of_row(value: Json) -> str:
        return script.of_row(lambda: script.value(value))

    def key_of(value: Json, ignore_case: bool = False) -> str:
        def key() -> str:
            cell = call(values.unpadded, script.value(value))
            return call(values.folded, cell) if ignore_case else cell

        return script.of_row(key)

    def aggregate(each: Aggregate) -> str:
        of = of_row(each.of if each.of is not None else 1 if each.fn == "count" else "{{ row }}")
        return f"({_combining(each.fn, script)}, {of})"

    match operation:
        case Filter(where=where):
            return f"list(filter({script.of_row(lambda: script.condition(where, of_cells=True))}, rows))"
        case Sort():
            rows = "rows"
            for key in reversed(operation.by):
                rows = call(tables.sort_rows, rows, of_row(key.value), repr(key.descending), repr(key.strict))
            return rows
        case Limit():
            return call(limit_rows, "rows", script.value(operation.count))
        case Dedupe():
            by = key_of(operation.by or "{{ row }}", operation.ignore_case)
            return call(tables.dedupe_rows, "rows", by, repr(bool(operation.by)), repr(operation.keep))
        case Group():
            by = ", ".join(f"{name!r}: {key_of(value)}" for name, value in operation.by.items())
            sums = ", ".join(f"{name!r}: {aggregate(each)}" for name, each in operation.aggregates.items())
            return call(tables.group_rows, "rows", f"{{{by}}}", f"{{{sums}}}")
        case Join():
            other = script.let("other", call(values.need_list, script.value(operation.other)))
            cells = script.let("cells", f"list(map({key_of(operation.key)}, rows))")
            keys = call(
                comparing.keys, f"[*{cells}, *map({key_of(operation.other_key)}, {other})]", repr(operation.ignore_case)
            )
            return call(
                join_rows, "rows", other, cells, keys, *map(repr, (operation.keep, operation.matches, operation.into))
            )
        case Append():
            return call(append_rows, "rows", call(values.need_list, script.value(operation.other)))
        case Columns(only=only, drop=drop):
            kept = "{}" if only else call(values.need_object, "row")
            made = f"list(map({script.of_row(lambda: f'{kept} | {script.value(operation.set)}')}, rows))"
            return call(drop_columns, made, repr(drop), repr(only)) if drop else made
    raise NotExportable("Dify keeps nothing between runs, so it cannot tell which rows are new")


def _combining(name: str, script: CodeNode) -> str:
    if name in ("count", "list"):
        return "len" if name == "count" else "list"
    return script.helper(count_distinct if name == "count_distinct" else FILTERS[name].function)


def list_operator(step: TableStep, ctx: ExportContext) -> bool:
    """Writes the step as a list operator, and returns whether that was possible."""
    rows, position = _rows(syntax.expression(step.rows))
    items, left = ctx.native(rows, "fails"), list(step.operations)
    if items is None or items.type not in ("array[string]", "array[number]", "array[file]"):
        return False
    item = items.type[6:-1]
    data: JsonObject = {
        "filter_by": {"enabled": False, "conditions": []},
        "extract_by": {"enabled": position > 0, "serial": str(position or 1)},
        "order_by": {"enabled": False, "key": "", "value": "asc"},
        "limit": {"enabled": False, "size": 10},
    }
    match left:
        case [Filter(where=where), *rest] if not position:
            joiner, parts = flattened(where) or ("or", [])
            tests: list[Json] = [_test(part, item) for part in parts]
            if joiner == "and" and None not in tests:
                data["filter_by"], left = {"enabled": True, "conditions": tests}, rest
    match left:
        case [Sort(by=[by]), *rest] if (key := _key(by.value, item)) is not None and (by.strict or item == "number"):
            data["order_by"], left = {"enabled": True, "key": key, "value": "desc" if by.descending else "asc"}, rest
    match left:
        case [Limit(count=int(count))] if count > 0:
            data["limit"], left = {"enabled": True, "size": count}, []
    if left:
        return False
    types = {"var_type": items.type, "item_var_type": item}
    ctx.add({"type": "list-operator", "variable": list(items.selector), **types, **data})
    ctx.outputs = {
        "rows": ctx.output("result", items.type),
        "count": derived((ctx.id, "result"), "len({0} or [])", "number"),
        "rows|first": ctx.output("first_record", item),
        "rows|last": ctx.output("last_record", item),
    }
    return True


def _rows(node: nodes.Node | None) -> tuple[nodes.Node | None, int]:
    """Returns the list, and the position of the single item taken from it (0 if all are taken)."""
    match node:
        case nodes.Or(left=items, right=nodes.List(items=[])):
            return items, 0
        case nodes.CondExpr(expr1=nodes.List(items=[nodes.Getitem(node=items, arg=nodes.Const(value=int(at)))])):
            if node.test == items and node.expr2 == nodes.List([]):
                return items, at + 1
    return node, 0


def _key(value: Json, item: str) -> str | None:
    row = nodes.Name("row", "load")
    match syntax.expression(value):
        case nodes.Getattr(node=nodes.Filter(name="file_info", node=subject), attr=key) if subject == row:
            return key
        case node:
            return "" if node == row and item != "file" else None


def _test(part: Comparison, item: str) -> JsonObject | None:
    key, right = _key(part.left, item), part.right
    if key is None or part.ignore_case or not syntax.is_constant(right) or "{{#" in str(right):
        return None
    if key and part.op in ("in", "not in") and isinstance(right, list):
        return {"key": key, "comparison_operator": part.op, "value": right}
    is_number = item == "number" or key == "size"
    operator = (ON_NUMBERS if is_number else _ON_TEXT).get(part.op)
    is_text = is_plain_text(right) or (isinstance(right, str) and right != "" and (part.strict or item == "file"))
    fits = type(right) in (int, float) if is_number else is_text
    return {"key": key, "comparison_operator": operator, "value": str(right)} if operator and fits else None
