"""Fails with the reason why an imported step cannot run here."""

from builder.engine.context import StepContext
from builder.engine.errors import StepError
from builder.engine.result import Result
from contract.workflow.control_steps import PlaceholderStep


def run(step: PlaceholderStep, context: StepContext) -> Result:
    raise StepError("unavailable", f"{step.was} cannot run here: {step.reason}")
