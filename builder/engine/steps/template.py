"""A text, filled in."""

from builder.engine.context import StepContext
from builder.engine.errors import in_field
from builder.engine.language.expressions import evaluate
from builder.engine.modes import mode_of
from builder.engine.result import Result
from builder.files.sizes import check_value_size
from contract.shape import JsonObject
from contract.workflow.data_steps import TemplateStep


def run(step: TemplateStep, context: StepContext) -> Result:
    scope = context.scope
    names: JsonObject = {}
    for name, value in step.names.items():
        with in_field(f"names.{name}"):
            names[name] = evaluate(value, scope)
    check_value_size(names)
    with in_field("text"):
        text = mode_of(step).render_template(step.text, names, scope, context.world.sandbox)
    return Result({"text": text})
