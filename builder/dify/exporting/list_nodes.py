"""A table step that only picks from a plain list, as Dify's list operator."""

from jinja2 import nodes

from builder.dify.exporting import reading
from builder.dify.exporting.conditions import OPERATORS, flattened
from builder.dify.exporting.site import Site
from builder.dify.exporting.sources import derived
from contract.shape import Json, JsonObject
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Filter, Limit, Sort

_TESTS = {
    "array[string]": (str, ("==", "contains", "starts with", "ends with")),
    "array[number]": (int, ("==", "!=", ">", ">=", "<", "<=")),
}


def list_operator(step: TableStep, site: Site) -> bool:
    """Whether it could be written as one."""
    items = site.native(reading.expression(step.rows), "fails")
    if items is None or items.type not in _TESTS:
        return False
    left, (wanted, tests) = list(step.operations), _TESTS[items.type]
    data: JsonObject = {
        "filter_by": {"enabled": False, "conditions": []},
        "extract_by": {"enabled": False, "serial": "1"},
        "order_by": {"enabled": False, "key": "", "value": "asc"},
        "limit": {"enabled": False, "size": 10},
    }
    if left and isinstance(first := left[0], Filter):
        joiner, parts = flattened(first.where) or ("or", [])
        conditions: list[Json] = []
        for part in parts:
            is_alike = part.op in tests and type(part.right) is wanted and part.right != "" and not part.ignore_case
            if not (_is_row(part.left) and is_alike and reading.is_constant(part.right)):
                return False
            operator = "is" if (wanted, part.op) == (str, "==") else OPERATORS[part.op]
            conditions.append({"key": "", "comparison_operator": operator, "value": str(part.right)})
        if joiner == "and":
            data["filter_by"], left = {"enabled": True, "conditions": conditions}, left[1:]
    match left[:1]:
        case [Sort(by=[key])] if _is_row(key.value) and (key.strict or wanted is int):
            data["order_by"], left = (
                {"enabled": True, "key": "", "value": "desc" if key.descending else "asc"},
                left[1:],
            )
    match left[:1]:
        case [Limit(count=int(count))] if count > 0:
            data["limit"], left = {"enabled": True, "size": count}, left[1:]
    if left:
        return False
    types = {"var_type": items.type, "item_var_type": items.type[6:-1]}
    site.add({"type": "list-operator", "variable": list(items.selector), **types, **data})
    site.gives = {
        "rows": site.output("result", items.type),
        "count": derived((site.id, "result"), "len({0})", "number"),
    }
    return True


def _is_row(value: Json) -> bool:
    return reading.expression(value) == nodes.Name("row", "load")
