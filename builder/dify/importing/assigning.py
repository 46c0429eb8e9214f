"""The variable assigner, in both its versions."""

from builder.dify.importing.draft import Mapped
from builder.dify.importing.reader import Reader
from builder.dify.importing.report import CannotRun
from builder.dify.importing.shape import Part, Selector, Text
from builder.dify.importing.values import Source, empty_of, literal, spelt, tag, typed
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import VariablesStep
from contract.workflow.steps import Step

ARITHMETIC = ("+=", "-=", "*=", "/=")
SLICES = {"remove-first": "[1:]", "remove-last": "[:-1]"}
CONSTANT_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", dict: "object"}


class Item(Part):
    variable_selector: Selector = []
    operation: Text = "over-write"
    input_type: Text = "variable"
    value: Json = None


class Assigner(Part):
    items: list[Item] | None = None
    assigned_variable_selector: Selector = []
    input_variable_selector: Selector = []
    write_mode: Text = "over-write"


def assigner(reader: Reader) -> Mapped:
    settings = reader.settings(Assigner)
    is_old = settings.items is None
    only = Item(
        variable_selector=settings.assigned_variable_selector,
        operation=settings.write_mode,
        value=list(settings.input_variable_selector),
    )
    sets: list[JsonObject] = [{}]
    types = set()
    for item in [only] if settings.items is None else settings.items:
        owner, name = [*item.variable_selector, "", ""][:2]
        target = reader.draft.carried.get(owner, {}).get(name) or reader.find(item.variable_selector)
        if target is None or not target.expression.startswith("vars.") or len(item.variable_selector) > 2:
            raise CannotRun(f"It sets {'.'.join(item.variable_selector) or 'nothing'}, which is not a variable.")
        name = target.expression.removeprefix("vars.")
        if name in sets[-1]:
            sets.append({})
        types.add(target.type)
        sets[-1][name] = _new_value(reader, target, item, is_old)
    # Only a lenient step tells 2.0 from 2, but it would not fail on a value that is missing.
    lenient = "number" in types and all(source.sure for source in reader.required)
    steps: list[Step] = [
        VariablesStep(id=reader.helper_id("then") if at else reader.id, set=each, lenient=lenient)
        for at, each in enumerate(sets)
    ]
    return Mapped(steps)


def _new_value(reader: Reader, target: Source, item: Item, is_old: bool) -> Json:
    operation, old = item.operation, target.expression
    is_list = target.type.startswith("array")
    if operation == "clear":
        return empty_of(target.type)
    if operation in SLICES and is_list:
        return tag(old + SLICES[operation])
    if item.input_type != "variable":
        constant = typed(item.value, "object") if target.type == "object" else item.value
        if CONSTANT_TYPES.get(type(constant)) == target.type:
            if operation in ("set", "over-write"):
                return literal(constant)
            if operation in ARITHMETIC and target.type == "number":
                return tag(f"{old} {operation[0]} {spelt(constant)}")
    elif isinstance(item.value, list) and (
        operation == "over-write" or (operation in ("append", "extend") and is_list)
    ):
        source = reader.needed(list(map(str, item.value)))
        wanted = target.item_type if operation == "append" else target.type
        if is_old or source.type == wanted or not (source.type and wanted) or "array[any]" in (source.type, wanted):
            new = {"append": f"{old} + [{source.expression}]", "extend": f"{old} + {source.operand}"}.get(operation)
            if source.nullable and not is_old:
                return tag(f"{old} if {source.operand} is none else {new or source.operand}")
            return tag(new or source.expression)
    variable = ".".join(item.variable_selector)
    raise CannotRun(f"Dify refuses it too: '{operation}' with this value does not fit {variable}, a {target.type}.")
