import json
from datetime import datetime

from builder.engine.context import Context, Result
from builder.engine.expressions import evaluate
from builder.engine.faults import StepError, in_field
from builder.engine.stored_values import encode
from contract.shape import JsonObject
from contract.workflow.data_steps import CodeStep
from contract.workflow.names import nearest


def run(step: CodeStep, context: Context) -> Result:
    inputs: JsonObject = {}
    for name, value in step.inputs.items():
        with in_field(f"inputs.{name}"):
            inputs[name] = evaluate(value, context.scope)
    returned = context.world.sandbox.call_main(step.code, inputs, datetime.fromisoformat(str(context.scope["now"])))

    declared = ", ".join(step.outputs) or "none"
    if not isinstance(returned, dict):
        message = f"main must return a dict of the outputs ({declared}), but it returned {returned!r:.60}."
        raise StepError("code_error", message, field="code")
    extra = [str(name) for name in returned if name not in step.outputs]
    for name in step.outputs:
        if name not in returned:
            close = nearest(name, extra)
            message = f"main did not return '{name}'." + (f" It returned '{close}'." if close else "")
            raise StepError("code_error", message, field="outputs", name=name, nearest=close)
    if extra:
        message = f"main returned '{extra[0]}', which is not among the step's outputs ({declared})."
        raise StepError("code_error", message, field="outputs", name=extra[0])
    with in_field("code"):
        return Result(json.loads(encode(returned)))  # tuples become lists now, as they would on resuming
