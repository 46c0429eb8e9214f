"""Steps that steer a run, and those that give its results."""

import re
from dataclasses import replace

from builder.dify.exporting import reading
from builder.dify.exporting.conditions import native_condition, test
from builder.dify.exporting.data_nodes import bindings, code_node
from builder.dify.exporting.program import Program
from builder.dify.exporting.refusal import NoCounterpart
from builder.dify.exporting.site import Site, aggregator
from builder.dify.exporting.sources import Source, derived
from builder.dify.exporting.walking import writer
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
def branch(step: control_steps.BranchStep, site: Site) -> None:
    written = [native_condition(case.when, site) for case in step.cases]
    tests = [each for each in written if each]
    if len(tests) < len(written):  # all in one place, so that a case is tested only if those before it fail

        def choice(program: Program) -> str:
            return "".join(f"{case.name!r} if {program.condition(case.when)} else " for case in step.cases) + "'else'"

        chosen = site.computed("case", choice, "string")
        tests = [("and", [test(chosen, "is", case.name)]) for case in step.cases]
    handles = {case.name: "case false" if case.name == ELSE else case.name for case in step.cases}
    cases: list[Json] = [
        {"id": handle, "case_id": handle, "logical_operator": joiner, "conditions": numbered(parts, handle)}
        for handle, (joiner, parts) in zip(handles.values(), tests, strict=True)
    ]
    site.add({"type": "if-else", "cases": cases})
    handles[OTHERWISE] = ELSE
    site.ways = {name: [(site.id, handle)] for name, handle in handles.items()}
    names = repr({handle: name for name, handle in handles.items()}).replace("{", "{{").replace("}", "}}")
    site.gives["case"] = derived((site.id, "selected_case_id"), names + ".get({0})", "string")


def numbered(conditions: list[Json], owner: str) -> list[Json]:
    return [{"id": f"{owner}-{at}", **each} for at, each in enumerate(conditions, 1) if isinstance(each, dict)]


@writer("merge", "values")
def merge(step: control_steps.MergeStep, site: Site) -> None:
    given = step.values[:-1] if step.lenient and len(step.values) > 1 and step.values[-1] is None else step.values
    found = [site.native(reading.expression(value), "either") for value in given]
    sources = [source for source in found if source]
    is_plain = step.lenient or all(len(reading.path(reading.expression(value))) == 2 for value in given)
    hides_null = not step.lenient and any(source.is_absent_for_null for source in sources)
    if len(sources) == len(given) and is_plain and not hides_null:
        site.add(aggregator(sources))
        types = {source.type for source in sources}
        site.gives["value"] = site.output("output", types.pop() if len(types) == 1 else None)
        if len(given) < len(step.values):
            site.gives["value"] = replace(site.gives["value"], is_absent_for_null=True)
        return
    program, code = Program(site), ""
    for place, value in enumerate(step.values):
        reads = (read.path for read in references(step) if f"{read.field}.".startswith(f"values.{place}."))
        there = " and ".join(dict.fromkeys(filter(None, map(program.has, reads))))
        code += f"{program.value(value)} if {there} else " if there else program.value(value)
        if not there:
            break
    else:
        code += program.call(fail, repr("Each value reads a step that was skipped in this run."))
    types = {program.type(value) for value in step.values if value is not None}
    code_node(site, program, {"value": (code, types.pop() if len(types) == 1 else None)})


@writer("output", "values")
def output(step: control_steps.OutputStep, site: Site) -> None:
    if site.level.parent and not site.graph.workflow.lenient:
        raise NoCounterpart("Dify cannot give outputs from inside a loop")
    if (
        site.graph.workflow.chat
        and list(step.values) == [ANSWER]
        and site.prelude.type(step.values[ANSWER]) == "string"
    ):
        site.add({"type": "answer", "answer": site.text(str(step.values[ANSWER]), ANSWER, "as_markdown")})
        return
    if site.graph.workflow.chat:
        site.note("A chatflow in Dify shows only its answer, and its editor does not offer end nodes.")
    # An end node has no way out, so what follows the step follows what leads to it.
    site.edges = site.add({"type": "end", "outputs": bindings(site, step.values)}).after


@writer("answer", "text")
def answer(step: control_steps.AnswerStep, site: Site) -> None:
    site.add({"type": "answer", "answer": site.text(step.text, "text", "as_markdown"), "variables": []})
    site.gives[ANSWER] = site.output(ANSWER, "string")
    if not site.graph.workflow.chat:
        site.note("Dify's editor offers answer nodes only in a chatflow.")
    if site.level.repeats_apart:
        site.note("Of the answers inside an iteration, newer versions of Dify keep only the last item's.")


@writer("fail", "message")
def fail_step(step: control_steps.FailStep, site: Site) -> None:
    program = Program(site)
    program.give(site.id, "never", program.call(fail, f"{program.text(step.message)}.strip()"), "string")
    site.add(program.data())


@writer("placeholder", "was reason reads outputs ways settings")
def placeholder(step: control_steps.PlaceholderStep, site: Site) -> None:
    if not step.settings.get("type"):
        raise NoCounterpart("it does not hold the settings of a Dify node")
    site.add({**relinked(step.settings, site), "title": site.title})
    renamed = {name + RENAMED: name for name in OUTCOME_NAMES} if step.settings.get("error_strategy") else {}
    site.gives = {name: site.output(renamed.get(name, name)) for name in step.outputs}
    site.ways = {way: [(site.id, ELSE if way == OTHERWISE else way)] for way in step.ways}


def relinked(settings: JsonObject, site: Site) -> JsonObject:
    """Settings kept from Dify, with their references led to where the values now are."""

    def place(owner: str, name: str) -> Source:
        if owner in ("env", "conversation") and name in site.graph.workflow.variables:
            source = site.variable(name)
        elif owner in site.upstream and name in site.graph.sources[owner]:
            source = site.graph.sources[owner][name]
        else:
            return Source((site.graph.node_ids.get(owner, owner), name))
        return source if source.is_native else site.computed(name, lambda program: program.read(source), source.type)

    def in_value(value: Json) -> Json:
        match value:
            case [str(owner), str(name), *rest] if owner in ("env", "conversation", *site.graph.steps):
                return [*place(owner, name).selector, *rest]
            case list():
                return list(map(in_value, value))
            case dict():
                return {key: in_value(item) for key, item in value.items()}
            case str():
                text = _REFERENCE.sub(lambda m: f"{{{{#{'.'.join(place(m[1], m[2]).selector)}{m[3]}#}}}}", value)
                return site.with_secrets(text)
        return value

    return {key: value if key == "code" else in_value(value) for key, value in settings.items()}
