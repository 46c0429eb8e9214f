"""The workflow's variables. One that no step sets is an environment variable, and in a chat the rest are the
conversation's. Elsewhere Dify has only a loop's variables, so outside a loop each new value is a node's output."""

from dataclasses import replace

from jinja2 import nodes

from builder.dify.exporting import reading
from builder.dify.exporting.data_nodes import code_node
from builder.dify.exporting.graph import Graph, Write
from builder.dify.exporting.program import Program
from builder.dify.exporting.site import Site
from builder.dify.exporting.sources import BOX, SCALARS, Source, constant, local_source, type_of
from builder.dify.exporting.walking import writer
from contract.keys import MARK
from contract.shape import Json, JsonObject
from contract.workflow.base import split_edge
from contract.workflow.control_steps import VariablesStep
from contract.workflow.steps import Step, walk


def set_in(steps: list[Step]) -> list[str]:
    return list(dict.fromkeys(name for step in walk(steps) if isinstance(step, VariablesStep) for name in step.set))


def declare(graph: Graph) -> dict[str, Source]:
    """Returns the conversation's variables."""
    changing, held = set_in(graph.workflow.steps), {}
    for name, value in graph.workflow.variables.items():
        source = constant(value)
        if name in changing and graph.workflow.chat:
            held[name] = source = holder("conversation", name, source.type)
            graph.conversation[name] = {"value_type": stored_type(source), "value": stored(source, value)}
        elif name not in changing and isinstance(value, str) and MARK.search(value):
            graph.environment[name] = {"value_type": "secret", "value": ""}
            graph.note(f"Fill in the secret environment variable {name}, which is left blank.")
            source = Source(("env", name), "string")
        elif name not in changing and source.type in ("string", "number"):
            graph.environment[name] = {"value_type": source.type, "value": value}
            source = Source(("env", name), source.type)
        graph.writes[name] = [Write("", source)]
    return held


def holder(owner: str, name: str, type: str | None) -> Source:
    """A variable of Dify's has one type, so one whose type is not known is kept inside an object."""
    return Source((owner, name), type) if type else Source((owner, name, BOX))


def stored_type(variable: Source) -> str:
    return variable.type or "object"


def stored(variable: Source, value: Json) -> Json:
    return value if variable.type else {BOX: value}


def assignment(target: Source, operation: str, value: Source | Json) -> JsonObject:
    return {
        "variable_selector": list(target.selector[:2]),
        "operation": operation,
        "input_type": "variable" if isinstance(value, Source) else "constant",
        "value": list(value.selector) if isinstance(value, Source) else value,
    }


def assigner(items: list[Json]) -> JsonObject:
    return {"type": "assigner", "version": "2", "items": items}


def computed_for(target: Source, site: Site, code: str) -> Source:
    """A selector for what is to be stored in a variable."""
    found = site.computed(target.selector[1], lambda _: code, target.type)
    return found if target.type else replace(found, selector=found.selector[:2])


@writer("variables", "set")
def variables(step: VariablesStep, site: Site) -> None:
    held = site.level.held
    if any(name in held for name in step.set) and site.level.repeats_apart:
        site.note("In newer versions of Dify, a variable set inside an iteration is not seen after that item.")
    plain = [_item(name, value, site) if name in held else None for name, value in step.set.items()]
    if plain and None not in plain:
        site.add(assigner(list(plain)))
        return
    if not held.keys() & step.set.keys() and all(map(reading.is_constant, step.set.values())) and _leads_all(site):
        for name, value in step.set.items():
            site.graph.writes[name].append(Write(step.id, constant(value)))
        return
    is_held = bool(held.keys() & step.set.keys())
    program, outputs = site.prelude if is_held else Program(site), {}
    for name, value in step.set.items():
        local, type = outputs[name] = program.let(name, program.value(value)), program.type(value)
        program.own["vars", name] = local_source(local, type)
    if is_held:
        site.add(assigner([_overwrite(held[name], site, *outputs[name]) for name in step.set if name in held]))
    else:
        code_node(site, program, outputs)
        for name in step.set:
            site.graph.writes[name].append(Write(step.id, site.gives.pop(name)))


def _leads_all(site: Site) -> bool:
    """Whether nothing can follow this step without its having run, so that no node need show that it did."""
    if site.level.parent:  # the end of a body follows everything in it
        return not site.step.after
    edges = {id: {split_edge(edge)[0] for edge in step.after} for id, step in site.graph.steps.items()}
    following = {site.step.id}
    while more := {id for id, sources in edges.items() if sources & following} - following:
        following |= more
    return all(edges[id] <= following for id in following - {site.step.id})


def _overwrite(target: Source, site: Site, code: str, type: str | None) -> JsonObject:
    if target.type and not site.graph.workflow.lenient:
        site.note("A variable in Dify keeps the type of its first value, and is left as it is when given null.")
    return assignment(target, "over-write", computed_for(target, site, code))


def _item(name: str, value: Json, site: Site) -> JsonObject | None:
    """The change as one of the assigner's own operations, if it is one."""
    target, node = site.level.held[name], reading.expression(value)
    if reading.is_constant(value):
        if value == [] and str(target.type).startswith("array"):
            return assignment(target, "clear", None)
        fits = target.type is None or (target.type in (*SCALARS, "object") and target.type == type_of(value))
        return assignment(target, "set", stored(target, value)) if fits else None
    guarded = None
    match node:
        case nodes.CondExpr(test=nodes.Test(name="none", node=tested), expr1=kept) if reading.path(kept) == (
            "vars",
            name,
        ):
            node, guarded = node.expr2, tested  # Dify leaves a variable as it is when given null
    operation, operand = "over-write", node
    if isinstance(node, nodes.BinExpr) and reading.path(node.left) == ("vars", name):
        match node.right:
            case nodes.Const(value=int() | float() as number) if target.type == "number":
                # Only a lenient step has Dify's arithmetic for fractions.
                is_whole = isinstance(number, int) and node.operator in ("+", "-", "*")
                if is_whole or (site.lenient and node.operator in ("+", "-", "*", "/")):
                    return assignment(target, f"{node.operator}=", number)
            case nodes.List(items=[item]) if node.operator == "+":
                operation, operand = "append", item
            case _ if node.operator == "+" and str(target.type).startswith("array"):
                operation, operand = "extend", node.right
    source = site.native(operand, "fails")
    if not (source and source.type and target.type) or guarded not in (None, operand):
        return None
    fits = target.type == (f"array[{source.type}]" if operation == "append" else source.type)
    if fits and not site.graph.workflow.lenient:
        site.note("A variable in Dify keeps the type of its first value, and is left as it is when given null.")
    return assignment(target, operation, source) if fits else None
