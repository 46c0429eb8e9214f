"""Exports steps in running order, each by the writer for its kind, and adds their retries and error handling."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import Any, TypeAlias, TypeVar

from builder.dify.exporting.code_node import BOX, CodeNode, NotExportable, ValueRef, constant, type_of
from builder.dify.exporting.context import ExportContext, ExportLevel
from builder.dify.exporting.graph import DifyGraph, DifyNode
from builder.dify.vocabulary import FAIL_BRANCH
from contract.shape import Json
from contract.workflow.base import FAILED, Fallback, Retry, split_edge
from contract.workflow.steps import Step

Writer: TypeAlias = Callable[[Any, ExportContext], None]
W = TypeVar("W", bound=Writer)

EVERY_STEP = "id kind title after retry on_error lenient idempotent"  # Dify retries whether or not that is safe

WRITERS: dict[str, tuple[Writer, str]] = {}
DEFAULTED_TYPES = ("string", "number", "object", "array[string]", "array[number]", "array[object]")
OFFERED_FOR = ("llm", "code", "http-request", "tool", "agent")


def writer(kind: str, fields: str) -> Callable[[W], W]:
    """Registers the writer for a kind of step, with the fields that it exports. Any other field in use is refused."""

    def register(function: W) -> W:
        WRITERS[kind] = function, fields
        return function

    return register


def write_steps(graph: DifyGraph, steps: Sequence[Step], level: ExportLevel) -> None:
    order = TopologicalSorter({step.id: [split_edge(edge)[0] for edge in step.after] for step in steps})
    for step in (graph.steps[id] for id in order.static_order()):
        ctx, who = ExportContext(graph, step, level, step.after), f"Step '{step.id}' ({step.kind})"
        try:
            if step.kind not in WRITERS:
                raise NotExportable("Dify has no node like it")
            write, fields = WRITERS[step.kind]
            graph.check_supported(step, f"{EVERY_STEP} {fields}", who)
            write(step, ctx)
            handle_failures(step, ctx)
        except NotExportable as error:
            graph.refusals.append(f"{who}: {error}.")
            ctx.outputs = {}
        graph.sources[step.id] = ctx.outputs
        graph.exits |= {(step.id, handle): ways for handle, ways in ({"": ctx.edges} | ctx.ways).items()}


def handle_failures(step: Step, ctx: ExportContext) -> None:
    own = next((node for node in ctx.nodes if node.id == ctx.id), None)
    if own and step.retry and step.retry.attempts > 1:
        _retry(step.retry, own, ctx)
    if step.on_error == "stop":
        return
    guarded = [node for node in ctx.nodes if node is own or (step.on_error == "branch" and node.data["type"] == "code")]
    if own and own.data["type"] not in OFFERED_FOR:
        ctx.note("Dify's editor does not show an error strategy on this kind of node.")
    errors = [ValueRef((node.id, "error_message"), "string") for node in guarded]

    def error(script: CodeNode) -> str:
        return " or ".join(map(script.read, errors)) or "None"

    if isinstance(step.on_error, Fallback):
        defaults: list[Json] = []
        for name, source in ctx.outputs.items():
            ctx.outputs[name] = _defaulted(
                source, step.on_error.default.get(name), ctx, defaults, ValueRef(derive=error)
            )
        if own:
            own.data |= {"error_strategy": "default-value", "default_value": defaults}
        if any(node is not own and node.data["type"] == "code" for node in ctx.nodes):
            ctx.note("In Dify, a failure while working out its settings stops the run, and its default is not used.")
    else:
        for node in guarded:
            node.data["error_strategy"] = FAIL_BRANCH
        ctx.ways[FAILED] = [(node.id, FAIL_BRANCH) for node in guarded]
    ctx.outputs["error"] = ValueRef(type="string", derive=error)
    if len(errors) == 1:
        ctx.outputs["error"] = replace(errors[0], is_absent_for_null=True)
    ctx.outputs["succeeded"] = ValueRef(type="boolean", derive=lambda script: f"({error(script)}) is None")


def _retry(retry: Retry, node: DifyNode, ctx: ExportContext) -> None:
    ctx.graph.check_supported(retry, "attempts delay backoff within", f"The retry of step '{ctx.step.id}'")
    interval = round(retry.delay * 1000)
    node.data["retry_config"] = {"retry_enabled": True, "max_retries": retry.attempts - 1, "retry_interval": interval}
    ctx.note("Dify retries after any failure, even of a write that may have arrived, and always waits the same time.")


def _defaulted(source: ValueRef, value: Json, ctx: ExportContext, defaults: list[Json], error: ValueRef) -> ValueRef:
    """Adds an output's default. Dify has none for null, booleans or computed values, so their readers apply those."""
    is_own = source.is_native and source.selector[0] == ctx.id
    given = {BOX: value} if source.selector[2:] == (BOX,) else value
    type = source.type if given == [] else type_of(given)
    agreed = source.type if value is None or source.type == type_of(value) else None
    if is_own and type in DEFAULTED_TYPES and source.selector[2:] in ((), (BOX,)):
        written = json.dumps(given, ensure_ascii=False) if isinstance(given, list | dict) else given
        defaults.append({"key": source.selector[1], "type": type, "value": written})
        return source if given == [] else replace(source, type=agreed)

    def code(script: CodeNode) -> str:
        return f"{script.read(source)} if {script.read(error)} is None else {script.read(constant(value))}"

    return ValueRef(source.selector, agreed, code, is_absent_for_null=True)
