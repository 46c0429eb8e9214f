"""What cannot run here says so."""

from builder.engine.context import StepContext
from builder.engine.errors import StepError
from builder.engine.result import Result
from contract.workflow.control_steps import PlaceholderStep


def run(step: PlaceholderStep, context: StepContext) -> Result:
    raise StepError("unavailable", f"{step.was} cannot run here: {step.reason}")
