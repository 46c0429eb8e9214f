"""Exports the steps that control a run and those that deliver its results."""

import re
from dataclasses import replace

from builder.dify.exporting import syntax
from builder.dify.exporting.code_node import CodeNode, NotExportable, ValueRef, derived
from builder.dify.exporting.conditions import native_condition, test
from builder.dify.exporting.context import ExportContext, aggregator
from builder.dify.exporting.data_nodes import add_code_node, bindings
from builder.dify.exporting.steps import writer
from builder.dify.runtime.values import fail
from builder.dify.vocabulary import RENAMED
from contract.shape import Json, JsonObject
from contract.workflow import control_steps
from contract.workflow.base import OUTCOME_NAMES
from contract.workflow.control_steps import ANSWER, OTHERWISE
from contract.workflow.references import references

ELSE = "false"

_REFERENCE = re.compile(r"\{\{#(\w+)\.(\w+)([\w.]*)#\}\}")


@writer("branch", "cases")
def branch(step: control_steps.BranchStep, ctx: ExportContext) -> None:
    written = [native_condition(case.when, ctx) for case in step.cases]
    tests = [each for each in written if each]
    if len(tests) < len(written):  # one code node, so that a case is tested only if the earlier ones fail

        def choice(script: CodeNode) -> str:
            return "".join(f"{case.name!r} if {script.condition(case.when)} else " for case in step.cases) + "'else'"

        chosen = ctx.computed("case", choice, "string")
        tests = [("and", [test(chosen, "is", case.name)]) for case in step.cases]
    handles = {case.name: "case false" if case.name == ELSE else case.name for case in step.cases}
    cases: list[Json] = [
        {"id": handle, "case_id": handle, "logical_operator": joiner, "conditions": numbered(parts, handle)}
        for handle, (joiner, parts) in zip(handles.values(), tests, strict=True)
    ]
    ctx.add({"type": "if-else", "cases": cases})
    handles[OTHERWISE] = ELSE
    ctx.ways = {name: [(ctx.id, handle)] for name, handle in handles.items()}
    names = repr({handle: name for name, handle in handles.items()}).replace("{", "{{").replace("}", "}}")
    ctx.outputs["case"] = derived((ctx.id, "selected_case_id"), names + ".get({0})", "string")


def numbered(conditions: list[Json], owner: str) -> list[Json]:
    return [{"id": f"{owner}-{at}", **each} for at, each in enumerate(conditions, 1) if isinstance(each, dict)]


@writer("merge", "values")
def merge(step: control_steps.MergeStep, ctx: ExportContext) -> None:
    given = step.values[:-1] if step.lenient and len(step.values) > 1 and step.values[-1] is None else step.values
    found = [ctx.native(syntax.expression(value), "either") for value in given]
    sources = [source for source in found if source]
    is_plain = step.lenient or all(len(syntax.path(syntax.expression(value))) == 2 for value in given)
    hides_null = not step.lenient and any(source.is_absent_for_null for source in sources)
    if len(sources) == len(given) and is_plain and not hides_null:
        ctx.add(aggregator(sources))
        types = {source.type for source in sources}
        ctx.outputs["value"] = ctx.output("output", types.pop() if len(types) == 1 else None)
        if len(given) < len(step.values):
            ctx.outputs["value"] = replace(ctx.outputs["value"], is_absent_for_null=True)
        return
    script, code = CodeNode(ctx), ""
    for place, value in enumerate(step.values):
        reads = (read.path for read in references(step) if f"{read.field}.".startswith(f"values.{place}."))
        there = " and ".join(dict.fromkeys(filter(None, map(script.has, reads))))
        code += f"{script.value(value)} if {there} else " if there else script.value(value)
        if not there:
            break
    else:
        code += script.call(fail, repr("Each value reads a step that was skipped in this run."))
    types = {script.type(value) for value in step.values if value is not None}
    add_code_node(ctx, script, {"value": (code, types.pop() if len(types) == 1 else None)})


@writer("output", "values")
def output(step: control_steps.OutputStep, ctx: ExportContext) -> None:
    if ctx.level.parent and not ctx.graph.workflow.lenient:
        raise NotExportable("Dify cannot give outputs from inside a loop")
    if ctx.graph.workflow.chat and list(step.values) == [ANSWER] and ctx.prelude.type(step.values[ANSWER]) == "string":
        ctx.add({"type": "answer", "answer": ctx.text(str(step.values[ANSWER]), ANSWER, "as_markdown")})
        return
    if ctx.graph.workflow.chat:
        ctx.note("A chatflow in Dify shows only its answer, and its editor does not offer end nodes.")
    # An end node has no outgoing edges, so later steps attach to the nodes before it.
    ctx.edges = ctx.add({"type": "end", "outputs": bindings(ctx, step.values)}).after


@writer("answer", "text")
def answer(step: control_steps.AnswerStep, ctx: ExportContext) -> None:
    ctx.add({"type": "answer", "answer": ctx.text(step.text, "text", "as_markdown"), "variables": []})
    ctx.outputs[ANSWER] = ctx.output(ANSWER, "string")
    if not ctx.graph.workflow.chat:
        ctx.note("Dify's editor offers answer nodes only in a chatflow.")
    if ctx.level.in_iteration:
        ctx.note("Of the answers inside an iteration, newer versions of Dify keep only the last item's.")


@writer("fail", "message")
def fail_step(step: control_steps.FailStep, ctx: ExportContext) -> None:
    script = CodeNode(ctx)
    script.give(ctx.id, "never", script.call(fail, f"{script.text(step.message)}.strip()"), "string")
    ctx.add(script.data())


@writer("placeholder", "was reason reads outputs ways settings")
def placeholder(step: control_steps.PlaceholderStep, ctx: ExportContext) -> None:
    if not step.settings.get("type"):
        raise NotExportable("it does not hold the settings of a Dify node")
    ctx.add({**with_updated_references(step.settings, ctx), "title": ctx.title})
    renamed = {name + RENAMED: name for name in OUTCOME_NAMES} if step.settings.get("error_strategy") else {}
    ctx.outputs = {name: ctx.output(renamed.get(name, name)) for name in step.outputs}
    ctx.ways = {way: [(ctx.id, ELSE if way == OTHERWISE else way)] for way in step.ways}


def with_updated_references(settings: JsonObject, ctx: ExportContext) -> JsonObject:
    """Returns settings kept from Dify, with their references updated to the new nodes."""

    def place(owner: str, name: str) -> ValueRef:
        if owner in ("env", "conversation") and name in ctx.graph.workflow.variables:
            source = ctx.variable(name)
        elif owner in ctx.upstream and name in ctx.graph.sources[owner]:
            source = ctx.graph.sources[owner][name]
        else:
            return ValueRef((ctx.graph.node_ids.get(owner, owner), name))
        return source if source.is_native else ctx.computed(name, lambda script: script.read(source), source.type)

    def in_value(value: Json) -> Json:
        match value:
            case [str(owner), str(name), *rest] if owner in ("env", "conversation", *ctx.graph.steps):
                return [*place(owner, name).selector, *rest]
            case list():
                return list(map(in_value, value))
            case dict():
                return {key: in_value(item) for key, item in value.items()}
            case str():
                text = _REFERENCE.sub(lambda m: f"{{{{#{'.'.join(place(m[1], m[2]).selector)}{m[3]}#}}}}", value)
                return ctx.with_secrets(text)
        return value

    return {key: value if key == "code" else in_value(value) for key, value in settings.items()}
