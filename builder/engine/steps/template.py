"""A text, filled in."""

from builder.engine.expressions import Scope, render
from builder.engine.faults import in_field
from contract.shape import JsonObject
from contract.workflow.data_steps import TemplateStep


def run(step: TemplateStep, scope: Scope) -> JsonObject:
    with in_field("text"):
        return {"text": render(step.text, scope)}
