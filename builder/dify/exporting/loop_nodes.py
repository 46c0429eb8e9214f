"""Exports `for_each` and `loop` steps as Dify's iteration and loop nodes."""

from dataclasses import replace

from builder.dify.exporting import variables
from builder.dify.exporting.code_node import SCALARS, ValueRef, constant, derived
from builder.dify.exporting.conditions import native_condition, test
from builder.dify.exporting.context import ExportContext, ExportLevel
from builder.dify.exporting.control_nodes import numbered
from builder.dify.exporting.graph import DifyNode, VariableWrite
from builder.dify.exporting.steps import write_steps, writer
from builder.dify.runtime.values import fail, or_false
from builder.dify.vocabulary import ITEM_ERRORS, SOURCE
from contract.shape import Json, JsonObject
from contract.workflow.base import split_edge
from contract.workflow.references import references
from contract.workflow.steps import ForEachStep, LoopStep, walk

MOST_ROUNDS = 100  # the limit in Dify's editor


@writer("for_each", "items collect steps flatten on_item_error")
def for_each(step: ForEachStep, ctx: ExportContext) -> None:
    items = ctx.list_selector(step.items)
    item_type = items.type[6:-1] if items.type and items.type.startswith("array[") else None
    names = {"item": ctx.output("item", item_type), "index": ctx.output("index", "number")}
    node = ctx.add({"type": "iteration", "iterator_selector": list(items.selector), "is_parallel": False})
    changed = [name for name in variables.set_in(step.steps) if name not in ctx.level.assignable]
    for name in changed:
        ctx.graph.writes[name].append(VariableWrite("", None, within=step.id))
    end = _body(step, ctx, node, replace(ctx.level, in_iteration=True), names)
    result = end.selector(step.collect, "result")
    end.flush_prelude()
    for name in changed:
        ctx.graph.writes[name].append(VariableWrite(step.id, None))
    type = f"array[{result.type}]" if result.type in (*SCALARS, "object") else None
    node.data |= {
        "output_selector": list(result.selector),
        "output_type": type or (result.type if step.flatten else None) or "array[object]",
        "flatten_output": step.flatten,
        "error_handle_mode": ITEM_ERRORS[step.on_item_error],
        "parallel_nums": 10,
    }
    ctx.outputs["results"] = ctx.output("output", type if step.on_item_error != "keep_null" else None)


@writer("loop", "until max_rounds steps test_first at_limit")
def loop(step: LoopStep, ctx: ExportContext) -> None:
    declared: list[Json] = []

    def declare(name: str, first: ValueRef) -> ValueRef:
        variable = variables.holder(ctx.id, name, first.type)
        entry: JsonObject = {"id": f"{ctx.id}-{name}", "label": name, "var_type": variables.stored_type(variable)}
        if first.constant:
            entry |= {"value_type": "constant", "value": variables.stored(variable, first.constant[0])}
        else:
            is_ready = first.is_native and first.type
            given = first if is_ready else variables.computed_for(variable, ctx, ctx.prelude.read(first))
            entry |= {"value_type": "variable", "value": list(given.selector)}
        declared.append(entry)
        return variable

    own = {
        name: declare(name, ctx.variable(name))
        for name in variables.set_in(step.steps)
        if name not in ctx.level.assignable
    }
    fails_at_limit = step.until is not None and step.at_limit == "fail"
    is_counted = fails_at_limit or any(
        read.path[0] == step.id and read.path[1:2] != ("rounds",)
        for inner in walk([step])
        for read in references(inner)
    )
    index = declare(_unused("index", own), constant(0)) if is_counted else None
    level = replace(ctx.level, assignable=ctx.level.assignable | own)
    # Dify also tests its conditions before the first round, and never fails at its limit.
    may_be_native = step.until and step.test_first and not is_counted
    until = (
        native_condition(step.until, ExportContext(ctx.graph, step, level, step.after))
        if step.until and may_be_native
        else None
    )
    done = declare(_unused("done", own), _done_at_first(step, ctx)) if step.until and not until else None

    node = ctx.add({"type": "loop", "loop_count": step.max_rounds, "loop_variables": declared})
    end = _body(step, ctx, node, level, {"index": index} if index else {})
    changes: list[Json] = [variables.assignment(index, "+=", 1)] if index else []
    if done and step.until:
        script, otherwise = end.prelude, "0"
        if index and fails_at_limit:
            failure = script.call(fail, repr(f"The condition to stop was not met in {step.max_rounds} rounds."))
            otherwise = f"{failure} if {script.read(index)} + 1 == {step.max_rounds} else 0"
        verdict = variables.computed_for(done, end, f"1 if {script.condition(step.until)} else {otherwise}")
        changes.append(variables.assignment(done, "over-write", verdict))
        until = "and", [test(done, "=", "1")]
    if changes:
        end.add(variables.assigner(changes), "round")
    joiner, conditions = until or ("and", [])
    node.data |= {"logical_operator": joiner, "break_conditions": numbered(conditions, ctx.id)}
    for name, variable in own.items():
        ctx.graph.writes[name].append(VariableWrite(step.id, variable))
    rounds = derived((ctx.id, "loop_round"), "{0} or 0", "number")
    ctx.outputs["rounds"] = replace(rounds, is_absent_for_null=step.test_first)
    if step.max_rounds > MOST_ROUNDS:
        ctx.note(f"Dify's editor allows a loop {MOST_ROUNDS} rounds, unless LOOP_NODE_MAX_COUNT is raised.")


def _unused(preferred: str, taken: dict[str, ValueRef]) -> str:
    return _unused(f"{preferred}_", taken) if preferred in taken else preferred


def _done_at_first(step: LoopStep, ctx: ExportContext) -> ValueRef:
    if not (until := step.until) or not step.test_first:
        return constant(0)
    return ValueRef(type="number", derive=lambda p: f"1 if {p.call(or_false, f'lambda: {p.condition(until)}')} else 0")


def _body(
    step: ForEachStep | LoopStep, ctx: ExportContext, node: DifyNode, level: ExportLevel, names: dict[str, ValueRef]
) -> ExportContext:
    """Writes the body, and returns a context for the nodes that follow all of it."""
    graph, kind = ctx.graph, node.data["type"]
    start = DifyNode(
        graph.ids.fresh(f"{ctx.id}start"), {"type": f"{kind}-start", "title": "", "desc": ""}, [], ctx.id, ""
    )
    graph.nodes.append(start)
    node.data["start_node_id"] = start.id
    if ctx.level.parent:
        ctx.note("Dify's editor does not put one loop inside another, though its engine runs them.")
    graph.note("Dify stops a run after 500 nodes, counting those of every round, unless its limit is raised.")
    inside = replace(level, start=start.id, parent=ctx.id, owner=step.id, names=level.names | {step.id: names})
    write_steps(graph, step.steps, inside)
    followed = {split_edge(edge) for inner in step.steps for edge in inner.after}
    ways = [(inner.id, handle) for inner in step.steps for handle in inner.exits()]
    last = [f"{id}.{handle}" for id, handle in ways if (id, handle) not in followed]
    end = ExportContext(graph, step, inside, last, key=f"{step.id}.end")
    end.edges = list(dict.fromkeys(end.edges)) or [(start.id, SOURCE)]
    return end
