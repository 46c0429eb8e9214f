"""Retries, and what a step does when it fails."""

import json
from dataclasses import replace

from builder.dify.exporting.graph import Node
from builder.dify.exporting.program import Program
from builder.dify.exporting.site import Site
from builder.dify.exporting.sources import BOX, Source, constant, type_of
from builder.dify.vocabulary import FAIL_BRANCH
from contract.shape import Json
from contract.workflow.base import FAILED, Fallback, Retry
from contract.workflow.steps import Step

DEFAULTED_TYPES = ("string", "number", "object", "array[string]", "array[number]", "array[object]")
OFFERED_FOR = ("llm", "code", "http-request", "tool", "agent")


def handle_failures(step: Step, site: Site) -> None:
    own = next((node for node in site.nodes if node.id == site.id), None)
    if own and step.retry and step.retry.attempts > 1:
        _retry(step.retry, own, site)
    if step.on_error == "stop":
        return
    guarded = [
        node for node in site.nodes if node is own or (step.on_error == "branch" and node.data["type"] == "code")
    ]
    if own and own.data["type"] not in OFFERED_FOR:
        site.note("Dify's editor does not show an error strategy on this kind of node.")
    errors = [Source((node.id, "error_message"), "string") for node in guarded]

    def error(program: Program) -> str:
        return " or ".join(map(program.read, errors)) or "None"

    if isinstance(step.on_error, Fallback):
        defaults: list[Json] = []
        for name, source in site.gives.items():
            site.gives[name] = _defaulted(source, step.on_error.default.get(name), site, defaults, Source(derive=error))
        if own:
            own.data |= {"error_strategy": "default-value", "default_value": defaults}
        if any(node is not own and node.data["type"] == "code" for node in site.nodes):
            site.note("In Dify, a failure while working out its settings stops the run, and its default is not used.")
    else:
        for node in guarded:
            node.data["error_strategy"] = FAIL_BRANCH
        site.ways[FAILED] = [(node.id, FAIL_BRANCH) for node in guarded]
    site.gives["error"] = Source(type="string", derive=error)
    if len(errors) == 1:
        site.gives["error"] = replace(errors[0], is_absent_for_null=True)
    site.gives["succeeded"] = Source(type="boolean", derive=lambda program: f"({error(program)}) is None")


def _retry(retry: Retry, node: Node, site: Site) -> None:
    site.graph.account(retry, "attempts delay backoff within", f"The retry of step '{site.step.id}'")
    interval = round(retry.delay * 1000)
    node.data["retry_config"] = {"retry_enabled": True, "max_retries": retry.attempts - 1, "retry_interval": interval}
    site.note("Dify retries after any failure, even of a write that may have arrived, and always waits the same time.")


def _defaulted(source: Source, value: Json, site: Site, defaults: list[Json], error: Source) -> Source:
    """Dify has no default that is null or a boolean, or for what we derive, so whatever reads those puts them in."""
    is_own = source.is_native and source.selector[0] == site.id
    given = {BOX: value} if source.selector[2:] == (BOX,) else value
    type = source.type if given == [] else type_of(given)
    agreed = source.type if value is None or source.type == type_of(value) else None
    if is_own and type in DEFAULTED_TYPES and source.selector[2:] in ((), (BOX,)):
        written = json.dumps(given, ensure_ascii=False) if isinstance(given, list | dict) else given
        defaults.append({"key": source.selector[1], "type": type, "value": written})
        return source if given == [] else replace(source, type=agreed)

    def code(program: Program) -> str:
        return f"{program.read(source)} if {program.read(error)} is None else {program.read(constant(value))}"

    return Source(source.selector, agreed, code, is_absent_for_null=True)
