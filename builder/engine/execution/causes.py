"""Keeps the cause of a handled failure from a visitor, since it may name a host or quote a provider."""

from collections import ChainMap

from builder.engine.program import Program, StepNode
from contract.shape import Json, JsonObject
from contract.workflow.problems import NO_CAUSE
from contract.workflow.steps import ForEachStep


def without_causes(names: ChainMap[str, Json], reader: StepNode, program: Program) -> ChainMap[str, Json]:
    """A step whose results cannot reach the outputs, such as a mail to the owner, reads them in full."""
    if reader.step.id not in program.leading_to_outputs:
        return names
    hidden: JsonObject = {}
    for source in {reference.path[0] for reference in reader.references} & program.reaching_outside:
        if isinstance(given := names.get(source), dict):
            hidden[source] = given | _hidden(given, isinstance(program.steps[source], ForEachStep))
    return names.new_child(hidden)


def _hidden(given: JsonObject, has_items: bool) -> JsonObject:
    hidden: JsonObject = {}
    if given.get("succeeded") is False:
        hidden["error"] = NO_CAUSE
    if given.get("check") == "no_verdict":
        hidden["check_note"] = NO_CAUSE
    if has_items and isinstance(errors := given.get("errors"), list):
        hidden["errors"] = [NO_CAUSE for _ in errors]
    return hidden
