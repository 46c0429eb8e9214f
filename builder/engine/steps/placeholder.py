"""What cannot run here says so."""

from builder.engine.context import Context, Result
from builder.engine.faults import StepError
from contract.workflow.control_steps import PlaceholderStep


def run(step: PlaceholderStep, context: Context) -> Result:
    raise StepError("unavailable", f"{step.was} cannot run here: {step.reason}")
