"""A table step that only picks from a list of texts, numbers or files, as Dify's list operator."""

from jinja2 import nodes

from builder.dify.exporting import reading
from builder.dify.exporting.conditions import flattened, is_plain_text
from builder.dify.exporting.site import Site
from builder.dify.exporting.sources import derived
from builder.dify.vocabulary import ON_NUMBERS, ON_OTHERS
from contract.shape import Json, JsonObject
from contract.workflow.conditions import Comparison
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Filter, Limit, Sort

_ON_TEXT = {op: word for op, word in ON_OTHERS.items() if not op.endswith(("in", "empty"))}


def list_operator(step: TableStep, site: Site) -> bool:
    """Whether it could be written as one."""
    rows, position = _rows(reading.expression(step.rows))
    items, left = site.native(rows, "fails"), list(step.operations)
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
    site.add({"type": "list-operator", "variable": list(items.selector), **types, **data})
    site.gives = {
        "rows": site.output("result", items.type),
        "count": derived((site.id, "result"), "len({0} or [])", "number"),
        "rows|first": site.output("first_record", item),
        "rows|last": site.output("last_record", item),
    }
    return True


def _rows(node: nodes.Node | None) -> tuple[nodes.Node | None, int]:
    """The list, and the position of the one item that is taken from it, if one is."""
    match node:
        case nodes.Or(left=items, right=nodes.List(items=[])):
            return items, 0
        case nodes.CondExpr(expr1=nodes.List(items=[nodes.Getitem(node=items, arg=nodes.Const(value=int(at)))])):
            if node.test == items and node.expr2 == nodes.List([]):
                return items, at + 1
    return node, 0


def _key(value: Json, item: str) -> str | None:
    row = nodes.Name("row", "load")
    match reading.expression(value):
        case nodes.Getattr(node=nodes.Filter(name="file_info", node=subject), attr=key) if subject == row:
            return key
        case node:
            return "" if node == row and item != "file" else None


def _test(part: Comparison, item: str) -> JsonObject | None:
    key, right = _key(part.left, item), part.right
    if key is None or part.ignore_case or not reading.is_constant(right) or "{{#" in str(right):
        return None
    if key and part.op in ("in", "not in") and isinstance(right, list):
        return {"key": key, "comparison_operator": part.op, "value": right}
    is_number = item == "number" or key == "size"
    operator = (ON_NUMBERS if is_number else _ON_TEXT).get(part.op)
    is_text = is_plain_text(right) or (isinstance(right, str) and right != "" and (part.strict or item == "file"))
    fits = type(right) in (int, float) if is_number else is_text
    return {"key": key, "comparison_operator": operator, "value": str(right)} if operator and fits else None
