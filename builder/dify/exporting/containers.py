"""Steps with a body: Dify's iteration and loop."""

from dataclasses import replace

from builder.dify.exporting import variables
from builder.dify.exporting.conditions import native_condition, test
from builder.dify.exporting.control_nodes import numbered
from builder.dify.exporting.graph import Node, Write
from builder.dify.exporting.site import Level, Site
from builder.dify.exporting.sources import SCALARS, Source, constant, derived
from builder.dify.exporting.walking import write_steps, writer
from builder.dify.runtime.templates import or_false
from builder.dify.runtime.values import fail
from builder.dify.vocabulary import ITEM_ERRORS, SOURCE
from contract.shape import Json, JsonObject
from contract.workflow.base import split_edge
from contract.workflow.references import references
from contract.workflow.steps import ForEachStep, LoopStep, walk

MOST_ROUNDS = 100  # in Dify's editor


@writer("for_each", "items collect steps flatten on_item_error")
def for_each(step: ForEachStep, site: Site) -> None:
    items = site.list_selector(step.items)
    item_type = items.type[6:-1] if items.type and items.type.startswith("array[") else None
    names = {"item": site.output("item", item_type), "index": site.output("index", "number")}
    node = site.add({"type": "iteration", "iterator_selector": list(items.selector), "is_parallel": False})
    changed = [name for name in variables.set_in(step.steps) if name not in site.level.held]
    for name in changed:
        site.graph.writes[name].append(Write("", None, within=step.id))
    end = _body(step, site, node, replace(site.level, repeats_apart=True), names)
    result = end.selector(step.collect, "result")
    end.settle()
    for name in changed:
        site.graph.writes[name].append(Write(step.id, None))
    type = f"array[{result.type}]" if result.type in (*SCALARS, "object") else None
    node.data |= {
        "output_selector": list(result.selector),
        "output_type": type or (result.type if step.flatten else None) or "array[object]",
        "flatten_output": step.flatten,
        "error_handle_mode": ITEM_ERRORS[step.on_item_error],
        "parallel_nums": 10,
    }
    site.gives["results"] = site.output("output", type if step.on_item_error != "keep_null" else None)


@writer("loop", "until max_rounds steps test_first at_limit")
def loop(step: LoopStep, site: Site) -> None:
    declared: list[Json] = []

    def declare(name: str, first: Source) -> Source:
        variable = variables.holder(site.id, name, first.type)
        entry: JsonObject = {"id": f"{site.id}-{name}", "label": name, "var_type": variables.stored_type(variable)}
        if first.constant:
            entry |= {"value_type": "constant", "value": variables.stored(variable, first.constant[0])}
        else:
            is_ready = first.is_native and first.type
            given = first if is_ready else variables.computed_for(variable, site, site.prelude.read(first))
            entry |= {"value_type": "variable", "value": list(given.selector)}
        declared.append(entry)
        return variable

    own = {
        name: declare(name, site.variable(name)) for name in variables.set_in(step.steps) if name not in site.level.held
    }
    fails_at_limit = step.until is not None and step.at_limit == "fail"
    is_counted = fails_at_limit or any(
        read.path[0] == step.id and read.path[1:2] != ("rounds",)
        for inner in walk([step])
        for read in references(inner)
    )
    index = declare(_unused("index", own), constant(0)) if is_counted else None
    level = replace(site.level, held=site.level.held | own)
    # Dify tests its own conditions before the first round too, and only ever stops at its limit.
    may_be_native = step.until and step.test_first and not is_counted
    until = (
        native_condition(step.until, Site(site.graph, step, level, step.after))
        if step.until and may_be_native
        else None
    )
    done = declare(_unused("done", own), _done_at_first(step, site)) if step.until and not until else None

    node = site.add({"type": "loop", "loop_count": step.max_rounds, "loop_variables": declared})
    end = _body(step, site, node, level, {"index": index} if index else {})
    changes: list[Json] = [variables.assignment(index, "+=", 1)] if index else []
    if done and step.until:
        program, otherwise = end.prelude, "0"
        if index and fails_at_limit:
            failure = program.call(fail, repr(f"The condition to stop was not met in {step.max_rounds} rounds."))
            otherwise = f"{failure} if {program.read(index)} + 1 == {step.max_rounds} else 0"
        verdict = variables.computed_for(done, end, f"1 if {program.condition(step.until)} else {otherwise}")
        changes.append(variables.assignment(done, "over-write", verdict))
        until = "and", [test(done, "=", "1")]
    if changes:
        end.add(variables.assigner(changes), "round")
    joiner, conditions = until or ("and", [])
    node.data |= {"logical_operator": joiner, "break_conditions": numbered(conditions, site.id)}
    for name, variable in own.items():
        site.graph.writes[name].append(Write(step.id, variable))
    rounds = derived((site.id, "loop_round"), "{0} or 0", "number")
    site.gives["rounds"] = replace(rounds, is_absent_for_null=step.test_first)
    if step.max_rounds > MOST_ROUNDS:
        site.note(f"Dify's editor allows a loop {MOST_ROUNDS} rounds, unless LOOP_NODE_MAX_COUNT is raised.")


def _unused(wish: str, taken: dict[str, Source]) -> str:
    return _unused(f"{wish}_", taken) if wish in taken else wish


def _done_at_first(step: LoopStep, site: Site) -> Source:
    if not (until := step.until) or not step.test_first:
        return constant(0)
    return Source(type="number", derive=lambda p: f"1 if {p.call(or_false, f'lambda: {p.condition(until)}')} else 0")


def _body(step: ForEachStep | LoopStep, site: Site, node: Node, level: Level, names: dict[str, Source]) -> Site:
    """Writes the body, and returns the place that comes after all of it."""
    graph, kind = site.graph, node.data["type"]
    start = Node(
        graph.ids.fresh(f"{site.id}start"), {"type": f"{kind}-start", "title": "", "desc": ""}, [], site.id, ""
    )
    graph.nodes.append(start)
    node.data["start_node_id"] = start.id
    if site.level.parent:
        site.note("Dify's editor does not put one loop inside another, though its engine runs them.")
    graph.note("Dify stops a run after 500 nodes, counting those of every round, unless its limit is raised.")
    inside = replace(level, start=start.id, parent=site.id, owner=step.id, names=level.names | {step.id: names})
    write_steps(graph, step.steps, inside)
    followed = {split_edge(edge) for inner in step.steps for edge in inner.after}
    ways = [(inner.id, handle) for inner in step.steps for handle in inner.exits()]
    last = [f"{id}.{handle}" for id, handle in ways if (id, handle) not in followed]
    end = Site(graph, step, inside, last, key=f"{step.id}.end")
    end.edges = list(dict.fromkeys(end.edges)) or [(start.id, SOURCE)]
    return end
