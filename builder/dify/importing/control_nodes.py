"""Imports the end, answer, if-else, aggregator, assigner, iteration and loop nodes."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from pydantic import Field

from builder.dify.importing.conditions import VariableCondition, condition, joined
from builder.dify.importing.context import MappedNode, NodeReader
from builder.dify.importing.expressions import (
    NameAllocator,
    ValueExpression,
    empty_of,
    literal,
    member,
    tag,
    to_literal,
    type_name,
    typed,
)
from builder.dify.importing.graph import CannotRun, Predecessors
from builder.dify.importing.schema import Count, DifySchema, Joiner, Selector, Text, VariableBinding
from builder.dify.vocabulary import ITEM_ERRORS, inverted
from contract import limits
from contract.shape import Json, JsonObject
from contract.workflow.base import FAILED
from contract.workflow.conditions import Comparison, Condition
from contract.workflow.control_steps import (
    OTHERWISE,
    AnswerStep,
    BranchStep,
    Case,
    MergeStep,
    OutputStep,
    VariablesStep,
)
from contract.workflow.data_steps import ComputeStep
from contract.workflow.steps import ForEachStep, LoopStep, Step

ARITHMETIC = ("+=", "-=", "*=", "/=")
SLICES = {"remove-first": "[1:]", "remove-last": "[:-1]"}
CONSTANT_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", dict: "object"}
BodyMapper: TypeAlias = Callable[[NodeReader, dict[str, ValueExpression]], tuple[list[Step], Predecessors]]
"""Maps a container's children, which may read the given values. Returns their steps and what has run by their end."""

LEFT = "<left>"  # the key of the loop variable that says whether a loop-end was reached


class EndNode(DifySchema):
    outputs: list[VariableBinding] = []


class AnswerNode(DifySchema):
    answer: Text = ""


class IfCase(DifySchema):
    case_id: Text = "true"
    logical_operator: Joiner = "and"
    conditions: list[VariableCondition] = []


class IfElseNode(IfCase):
    cases: list[IfCase] | None = None


class AggregatorGroup(DifySchema):
    group_name: Text = ""
    output_type: Text = ""
    variables: list[Selector] = []


class AggregatorGroups(DifySchema):
    group_enabled: bool = False
    groups: list[AggregatorGroup] = []


class AggregatorNode(AggregatorGroup):
    advanced_settings: AggregatorGroups = Field(default_factory=AggregatorGroups)


def empty_step(id: str) -> ComputeStep:
    return ComputeStep(id=id, values={})


def end(reader: NodeReader) -> MappedNode:
    values = reader.bound(reader.settings(EndNode).outputs, for_code=False)
    return MappedNode(
        [OutputStep(id=reader.id, values=values, lenient=reader.lenient) if values else empty_step(reader.id)]
    )


def answer(reader: NodeReader) -> MappedNode:
    text = reader.text(reader.settings(AnswerNode).answer, "as_markdown")
    step = AnswerStep(id=reader.id, text=text, lenient=reader.lenient)
    return MappedNode([step], {"answer": reader.own("answer", "string"), "files": ValueExpression("[]", "array[file]")})


def if_else(reader: NodeReader) -> MappedNode:
    settings = reader.settings(IfElseNode)
    alternatives = [settings] if settings.cases is None else settings.cases
    words, ways, cases = NameAllocator((OTHERWISE, FAILED)), {"false": OTHERWISE}, []
    for number, each in enumerate(alternatives, 1):
        is_word = each.case_id.isidentifier() and each.case_id not in ("true", "false")
        name = words.new(each.case_id if is_word else "then" if len(alternatives) == 1 else f"case_{number}")
        ways.setdefault(each.case_id, name)
        cases.append(Case(name=name, when=condition(reader, each.conditions, each.logical_operator)))
    case = member(reader.id, "case")
    outputs = {
        "result": ValueExpression(f"{case} != '{OTHERWISE}'", "boolean", nullable=False),
        "selected_case_id": ValueExpression(f"{to_literal({name: id for id, name in ways.items()})}[{case}]", "string"),
    }
    return MappedNode([BranchStep(id=reader.id, cases=cases)], outputs, ways)


def aggregator(reader: NodeReader) -> MappedNode:
    settings = reader.settings(AggregatorNode)
    if not (settings.advanced_settings.group_enabled and settings.advanced_settings.groups):
        step, source = _merge(reader, reader.id, settings)
        return MappedNode([step], {"output": source})
    mapped = MappedNode([])
    for group in settings.advanced_settings.groups:
        step, source = _merge(reader, reader.helper_id(group.group_name.lower()) if mapped.steps else reader.id, group)
        mapped.steps.append(step)
        mapped.outputs[f"{group.group_name}.output"] = source
        whole = source.guarded(f"{{'output': {source.expression} }}", "none")
        mapped.outputs[group.group_name] = ValueExpression(whole, "object", nullable=not source.sure)
    return mapped


def _merge(reader: NodeReader, id: str, group: AggregatorGroup) -> tuple[MergeStep, ValueExpression]:
    sources = [source for selector in group.variables if (source := reader.find(selector))]
    values: list[Json] = [source.template for source in sources]
    before = reader.before
    views = [
        NodeReader(reader.state, reader.node, Predecessors(before.upstream, before.taken | route))
        for route in before.routes
    ]
    sure = all(any((one := view.find(each)) and one.sure for each in group.variables) for view in views or [reader])
    types = {source.type for source in sources}
    type = types.pop() if len(types) == 1 else "" if sources else type_name(group.output_type)
    nullable = not sources or any(source.nullable for source in sources)
    step = MergeStep(id=id, values=values or [None], lenient=True)
    return step, ValueExpression(member(id, "value"), type, nullable, sure)


class AssignerItem(DifySchema):
    variable_selector: Selector = []
    operation: Text = "over-write"
    input_type: Text = "variable"
    value: Json = None


class AssignerNode(DifySchema):
    items: list[AssignerItem] | None = None
    assigned_variable_selector: Selector = []
    input_variable_selector: Selector = []
    write_mode: Text = "over-write"


def assigner(reader: NodeReader) -> MappedNode:
    settings = reader.settings(AssignerNode)
    is_old = settings.items is None
    only = AssignerItem(
        variable_selector=settings.assigned_variable_selector,
        operation=settings.write_mode,
        value=list(settings.input_variable_selector),
    )
    sets: list[JsonObject] = [{}]
    types = set()
    for item in [only] if settings.items is None else settings.items:
        owner, name = [*item.variable_selector, "", ""][:2]
        target = reader.state.loop_variables.get(owner, {}).get(name) or reader.find(item.variable_selector)
        if target is None or not target.expression.startswith("vars.") or len(item.variable_selector) > 2:
            raise CannotRun(f"It sets {'.'.join(item.variable_selector) or 'nothing'}, which is not a variable.")
        name = target.expression.removeprefix("vars.")
        if name in sets[-1]:
            sets.append({})
        types.add(target.type)
        sets[-1][name] = _new_value(reader, target, item, is_old)
    # Only a lenient step tells 2.0 from 2, but it would not fail on a missing value.
    lenient = "number" in types and all(source.sure for source in reader.required)
    steps: list[Step] = [
        VariablesStep(id=reader.helper_id("then") if at else reader.id, set=each, lenient=lenient)
        for at, each in enumerate(sets)
    ]
    return MappedNode(steps)


def _new_value(reader: NodeReader, target: ValueExpression, item: AssignerItem, is_old: bool) -> Json:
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
                return tag(f"{old} {operation[0]} {to_literal(constant)}")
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


class IterationNode(DifySchema):
    iterator_selector: Selector = []
    output_selector: Selector = []
    error_handle_mode: Text = "terminated"
    flatten_output: bool = True


class LoopVariable(DifySchema):
    label: Text
    var_type: Text = "string"
    value_type: Text = "constant"
    value: Json = None


class LoopNode(DifySchema):
    loop_count: Count = 10
    break_conditions: list[VariableCondition] = []
    logical_operator: Joiner = "and"
    loop_variables: list[LoopVariable] = []


def iteration(reader: NodeReader, body: BodyMapper) -> MappedNode:
    settings = reader.settings(IterationNode)
    items = reader.needed(settings.iterator_selector)
    own = {"item": reader.own("item", items.item_type, nullable=True), "index": reader.own("index", "number")}
    steps, end = body(reader, own)
    result = NodeReader(reader.state, reader.node, end).find(settings.output_selector)
    type = result.type if result else ""
    flatten = settings.flatten_output and (not type or type.startswith("array"))
    step = ForEachStep(
        id=reader.id,
        items=tag(f"{items.operand} or []") if items.nullable else items.template,
        steps=steps,
        collect=result.or_null if result else None,
        flatten=flatten,
        on_item_error=inverted(ITEM_ERRORS).get(settings.error_handle_mode, "stop"),
    )
    gathered = "array[any]" if not type else type if flatten else "array[any]" if "[" in type else f"array[{type}]"
    return MappedNode([step], {"output": reader.own("results", gathered)})


def loop(reader: NodeReader, body: BodyMapper) -> MappedNode:
    settings, state = reader.settings(LoopNode), reader.state
    loop_variables = state.loop_variables[reader.node.id] = {}
    first: JsonObject = {}
    for each in settings.loop_variables:
        type = type_name(each.var_type)
        value = literal(empty_of(type) if each.value is None else typed(each.value, type))
        nullable = False
        if each.value_type == "variable" and isinstance(each.value, list):
            source = reader.needed(list(map(str, each.value)))
            value, nullable = source.template, source.nullable
        loop_variables[each.label] = replace(state.declare(each.label, type, empty_of(type)), nullable=nullable)
        first[_name(loop_variables[each.label])] = value
    steps, end = body(reader, dict(loop_variables))

    stops: list[Condition] = []
    if left := loop_variables.pop(LEFT, None):
        first[_name(left)] = False
        stops.append(Comparison(left=left.template, op="==", right=True))
    if settings.break_conditions:
        stops.append(
            condition(NodeReader(state, reader.node, end), settings.break_conditions, settings.logical_operator)
        )
    if settings.loop_count > limits.LOOP_ROUNDS:
        reader.remark(f"It stops after {limits.LOOP_ROUNDS:,} rounds, which is the limit.")
    step = LoopStep(
        id=reader.id,
        steps=steps,
        until=joined(stops, "or") if stops else None,
        max_rounds=min(max(int(settings.loop_count), 1), limits.LOOP_ROUNDS),
        test_first=bool(settings.break_conditions),
        at_limit="stop" if stops else "fail",
    )
    mapped = MappedNode(
        [VariablesStep(id=reader.helper_id("begin"), set=first), step] if first else [step], dict(loop_variables)
    )
    if loop_variables and reader.node.id not in state.graph.never_skipped:
        # Dify's loop variables vanish when the loop is skipped. Ours do not, so they are copied to a step's outputs.
        values: JsonObject = {_name(source): source.template for source in loop_variables.values()}
        mapped.steps.append(last := ComputeStep(id=reader.helper_id("result"), values=values))
        mapped.outputs = {
            label: replace(one, expression=member(last.id, _name(one))) for label, one in loop_variables.items()
        }
    rounds = f"{member(reader.id, 'rounds')} or none"
    mapped.outputs["loop_round"] = ValueExpression(rounds, "number", sure=not step.test_first, blank_is_missing=True)
    return mapped


def loop_end(reader: NodeReader) -> MappedNode:
    """Sets a flag that ends the loop. The current round still finishes, as in Dify."""
    state = reader.state
    owner = next((id for id in reversed(state.inside) if id in state.loop_variables), None)
    if owner is None:
        raise CannotRun("It ends a loop, but it is not inside one.")
    if LEFT not in state.loop_variables[owner]:
        state.loop_variables[owner][LEFT] = state.declare(f"{state.ids[owner]}_done", "boolean", False)
    return MappedNode([VariablesStep(id=reader.id, set={_name(state.loop_variables[owner][LEFT]): True})])


def _name(variable: ValueExpression) -> str:
    return variable.expression.removeprefix("vars.")
