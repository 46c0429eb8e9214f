"""Exports the workflow's variables.

One that no step sets becomes an environment variable, and in a chat the others become conversation variables. Elsewhere
Dify has only loop variables, so outside a loop each new value is a node's output.
"""

from dataclasses import replace

from jinja2 import nodes

from builder.dify.exporting import syntax
from builder.dify.exporting.code_node import BOX, SCALARS, CodeNode, ValueRef, constant, local_source, type_of
from builder.dify.exporting.context import ExportContext
from builder.dify.exporting.data_nodes import add_code_node
from builder.dify.exporting.graph import DifyGraph, VariableWrite
from builder.dify.exporting.steps import writer
from contract.key_detection import MARK
from contract.shape import Json, JsonObject
from contract.workflow.base import split_edge
from contract.workflow.control_steps import VariablesStep
from contract.workflow.steps import Step, walk


def set_in(steps: list[Step]) -> list[str]:
    return list(dict.fromkeys(name for step in walk(steps) if isinstance(step, VariablesStep) for name in step.set))


def declare(graph: DifyGraph) -> dict[str, ValueRef]:
    """Declares every variable, and returns those of the conversation."""
    changing, assignable = set_in(graph.workflow.steps), {}
    for name, value in graph.workflow.variables.items():
        source = constant(value)
        if name in changing and graph.workflow.chat:
            assignable[name] = source = holder("conversation", name, source.type)
            graph.conversation[name] = {"value_type": stored_type(source), "value": stored(source, value)}
        elif name not in changing and isinstance(value, str) and MARK.search(value):
            graph.environment[name] = {"value_type": "secret", "value": ""}
            graph.note(f"Fill in the secret environment variable {name}, which is left blank.")
            source = ValueRef(("env", name), "string")
        elif name not in changing and source.type in ("string", "number"):
            graph.environment[name] = {"value_type": source.type, "value": value}
            source = ValueRef(("env", name), source.type)
        graph.writes[name] = [VariableWrite("", source)]
    return assignable


def holder(owner: str, name: str, type: str | None) -> ValueRef:
    """Returns where a variable is stored. Dify fixes its type, so one of unknown type is wrapped in an object."""
    return ValueRef((owner, name), type) if type else ValueRef((owner, name, BOX))


def stored_type(variable: ValueRef) -> str:
    return variable.type or "object"


def stored(variable: ValueRef, value: Json) -> Json:
    return value if variable.type else {BOX: value}


def assignment(target: ValueRef, operation: str, value: ValueRef | Json) -> JsonObject:
    return {
        "variable_selector": list(target.selector[:2]),
        "operation": operation,
        "input_type": "variable" if isinstance(value, ValueRef) else "constant",
        "value": list(value.selector) if isinstance(value, ValueRef) else value,
    }


def assigner(items: list[Json]) -> JsonObject:
    return {"type": "assigner", "version": "2", "items": items}


def computed_for(target: ValueRef, ctx: ExportContext, code: str) -> ValueRef:
    """Returns a selector for a computed value that will be stored in `target`."""
    found = ctx.computed(target.selector[1], lambda _: code, target.type)
    return found if target.type else replace(found, selector=found.selector[:2])


@writer("variables", "set")
def variables(step: VariablesStep, ctx: ExportContext) -> None:
    assignable = ctx.level.assignable
    if any(name in assignable for name in step.set) and ctx.level.in_iteration:
        ctx.note("In newer versions of Dify, a variable set inside an iteration is not seen after that item.")
    plain = [_item(name, value, ctx) if name in assignable else None for name, value in step.set.items()]
    if plain and None not in plain:
        ctx.add(assigner(list(plain)))
        return
    if (
        not assignable.keys() & step.set.keys()
        and all(map(syntax.is_constant, step.set.values()))
        and _precedes_all(ctx)
    ):
        for name, value in step.set.items():
            ctx.graph.writes[name].append(VariableWrite(step.id, constant(value)))
        return
    is_held = bool(assignable.keys() & step.set.keys())
    script, outputs = ctx.prelude if is_held else CodeNode(ctx), {}
    for name, value in step.set.items():
        local, type = outputs[name] = script.let(name, script.value(value)), script.type(value)
        script.own["vars", name] = local_source(local, type)
    if is_held:
        ctx.add(
            assigner([_overwrite(assignable[name], ctx, *outputs[name]) for name in step.set if name in assignable])
        )
    else:
        add_code_node(ctx, script, outputs)
        for name in step.set:
            ctx.graph.writes[name].append(VariableWrite(step.id, ctx.outputs.pop(name)))


def _precedes_all(ctx: ExportContext) -> bool:
    """Returns whether every later step depends on this one, in which case it needs no node of its own."""
    if ctx.level.parent:  # the end of a body follows everything in it
        return not ctx.step.after
    edges = {id: {split_edge(edge)[0] for edge in step.after} for id, step in ctx.graph.steps.items()}
    following = {ctx.step.id}
    while more := {id for id, sources in edges.items() if sources & following} - following:
        following |= more
    return all(edges[id] <= following for id in following - {ctx.step.id})


def _overwrite(target: ValueRef, ctx: ExportContext, code: str, type: str | None) -> JsonObject:
    if target.type and not ctx.graph.workflow.lenient:
        ctx.note("A variable in Dify keeps the type of its first value, and is left as it is when given null.")
    return assignment(target, "over-write", computed_for(target, ctx, code))


def _item(name: str, value: Json, ctx: ExportContext) -> JsonObject | None:
    """Returns the change as one of the assigner's own operations, or None if there is no such operation."""
    target, node = ctx.level.assignable[name], syntax.expression(value)
    if syntax.is_constant(value):
        if value == [] and str(target.type).startswith("array"):
            return assignment(target, "clear", None)
        fits = target.type is None or (target.type in (*SCALARS, "object") and target.type == type_of(value))
        return assignment(target, "set", stored(target, value)) if fits else None
    guarded = None
    match node:
        case nodes.CondExpr(test=nodes.Test(name="none", node=tested), expr1=kept) if syntax.path(kept) == (
            "vars",
            name,
        ):
            node, guarded = node.expr2, tested  # Dify leaves a variable as it is when given null
    operation, operand = "over-write", node
    if isinstance(node, nodes.BinExpr) and syntax.path(node.left) == ("vars", name):
        match node.right:
            case nodes.Const(value=int() | float() as number) if target.type == "number":
                # Only a lenient step has Dify's arithmetic for fractions.
                is_whole = isinstance(number, int) and node.operator in ("+", "-", "*")
                if is_whole or (ctx.lenient and node.operator in ("+", "-", "*", "/")):
                    return assignment(target, f"{node.operator}=", number)
            case nodes.List(items=[item]) if node.operator == "+":
                operation, operand = "append", item
            case _ if node.operator == "+" and str(target.type).startswith("array"):
                operation, operand = "extend", node.right
    source = ctx.native(operand, "fails")
    if not (source and source.type and target.type) or guarded not in (None, operand):
        return None
    fits = target.type == (f"array[{source.type}]" if operation == "append" else source.type)
    if fits and not ctx.graph.workflow.lenient:
        ctx.note("A variable in Dify keeps the type of its first value, and is left as it is when given null.")
    return assignment(target, operation, source) if fits else None
