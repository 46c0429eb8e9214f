"""Iteration and loop, whose bodies are graphs of their own."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from builder.dify.importing.conditions import VariableTest, condition, joined
from builder.dify.importing.draft import Mapped
from builder.dify.importing.graph import Before
from builder.dify.importing.reader import Reader
from builder.dify.importing.report import CannotRun
from builder.dify.importing.shape import Count, Joiner, Part, Selector, Text
from builder.dify.importing.values import Source, empty_of, literal, member, tag, type_name, typed
from builder.dify.vocabulary import ITEM_ERRORS, turned
from contract import limits
from contract.shape import Json, JsonObject
from contract.workflow.conditions import Comparison, Condition
from contract.workflow.control_steps import VariablesStep
from contract.workflow.data_steps import ComputeStep
from contract.workflow.steps import ForEachStep, LoopStep, Step

Body: TypeAlias = Callable[[Reader, dict[str, Source]], tuple[list[Step], Before]]
"""Maps a container's children, which can also read these names of it. Gives what is known at their end."""

LEFT = "<left>"  # among a loop's variables: whether a loop-end was reached


class Iteration(Part):
    iterator_selector: Selector = []
    output_selector: Selector = []
    error_handle_mode: Text = "terminated"
    flatten_output: bool = True


class LoopVariable(Part):
    label: Text
    var_type: Text = "string"
    value_type: Text = "constant"
    value: Json = None


class Loop(Part):
    loop_count: Count = 10
    break_conditions: list[VariableTest] = []
    logical_operator: Joiner = "and"
    loop_variables: list[LoopVariable] = []


def iteration(reader: Reader, body: Body) -> Mapped:
    settings = reader.settings(Iteration)
    items = reader.needed(settings.iterator_selector)
    own = {"item": reader.own("item", items.item_type, nullable=True), "index": reader.own("index", "number")}
    steps, end = body(reader, own)
    result = Reader(reader.draft, reader.node, end).find(settings.output_selector)
    type = result.type if result else ""
    flatten = settings.flatten_output and (not type or type.startswith("array"))
    step = ForEachStep(
        id=reader.id,
        items=tag(f"{items.operand} or []") if items.nullable else items.template,
        steps=steps,
        collect=result.or_null if result else None,
        flatten=flatten,
        on_item_error=turned(ITEM_ERRORS).get(settings.error_handle_mode, "stop"),
    )
    gathered = "array[any]" if not type else type if flatten else "array[any]" if "[" in type else f"array[{type}]"
    return Mapped([step], {"output": reader.own("results", gathered)})


def loop(reader: Reader, body: Body) -> Mapped:
    settings, draft = reader.settings(Loop), reader.draft
    carried = draft.carried[reader.node.id] = {}
    first: JsonObject = {}
    for each in settings.loop_variables:
        type = type_name(each.var_type)
        value = literal(empty_of(type) if each.value is None else typed(each.value, type))
        nullable = False
        if each.value_type == "variable" and isinstance(each.value, list):
            source = reader.needed(list(map(str, each.value)))
            value, nullable = source.template, source.nullable
        carried[each.label] = replace(draft.declare(each.label, type, empty_of(type)), nullable=nullable)
        first[_name(carried[each.label])] = value
    steps, end = body(reader, dict(carried))

    stops: list[Condition] = []
    if left := carried.pop(LEFT, None):
        first[_name(left)] = False
        stops.append(Comparison(left=left.template, op="==", right=True))
    if settings.break_conditions:
        stops.append(condition(Reader(draft, reader.node, end), settings.break_conditions, settings.logical_operator))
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
    mapped = Mapped([VariablesStep(id=reader.helper_id("begin"), set=first), step] if first else [step], dict(carried))
    if carried and reader.node.id not in draft.layout.never_skipped:
        # Variables outlive a loop that is skipped. The outputs of a step do not, which is what Dify's readers expect.
        values: JsonObject = {_name(source): source.template for source in carried.values()}
        mapped.steps.append(last := ComputeStep(id=reader.helper_id("result"), values=values))
        mapped.gives = {label: replace(one, expression=member(last.id, _name(one))) for label, one in carried.items()}
    rounds = f"{member(reader.id, 'rounds')} or none"
    mapped.gives["loop_round"] = Source(rounds, "number", sure=not step.test_first, blank_is_missing=True)
    return mapped


def loop_end(reader: Reader) -> Mapped:
    """The round goes on to its end, as in Dify, so a flag is enough."""
    draft = reader.draft
    owner = next((id for id in reversed(draft.inside) if id in draft.carried), None)
    if owner is None:
        raise CannotRun("It ends a loop, but it is not inside one.")
    if LEFT not in draft.carried[owner]:
        draft.carried[owner][LEFT] = draft.declare(f"{draft.ids[owner]}_done", "boolean", False)
    return Mapped([VariablesStep(id=reader.id, set={_name(draft.carried[owner][LEFT]): True})])


def _name(variable: Source) -> str:
    return variable.expression.removeprefix("vars.")
