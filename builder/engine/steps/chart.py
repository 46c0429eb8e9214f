"""Draws rows as a chart."""

from builder.engine.errors import StepError
from builder.engine.language.expressions import Scope
from contract.shape import JsonObject
from contract.workflow.data_steps import ChartStep


def run(step: ChartStep, scope: Scope) -> JsonObject:
    raise StepError("bad_input", "Sayflow cannot draw charts yet.")
