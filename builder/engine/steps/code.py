"""Runs Python code in the sandbox, and checks its outputs against the declared names and types."""

from datetime import datetime
from functools import partial

from builder.engine.context import StepContext, evaluate_fields
from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import render
from builder.engine.language.values import describe
from builder.engine.modes import mode_of
from builder.engine.result import Result
from builder.files.sizes import check_value_size
from contract.shape import Json, JsonObject
from contract.wording import nearest
from contract.workflow.data_steps import CodeStep
from contract.workflow.settings import parse_python

TYPES: dict[str, tuple[type, ...]] = {"text": (str,), "number": (int, float), "boolean": (bool,), "object": (dict,)}
FOR_BATCH = """
def main(batch, each=main):
    def attempt(inputs):
        try:
            return each(**inputs)
        except Exception:
            return None
    return {"results": [attempt(inputs) for inputs in batch]}"""


def run(step: CodeStep, context: StepContext) -> Result:
    inputs = evaluate_fields(step.inputs, "inputs", context.scope)
    check_value_size(inputs)
    batched = step.model_copy(update={"code": step.code + FOR_BATCH, "outputs": ["results"], "types": {}})
    call, call_batch = (partial(_call, each, context) for each in (step, batched))
    return context.new_items.probe(context, {**step.inputs, "": step.definitions}, inputs, call, call_batch)


def _call(step: CodeStep, context: StepContext, inputs: JsonObject) -> JsonObject:
    now = datetime.fromisoformat(str(context.scope["now"]))
    returned = context.services.sandbox.call_main(step.code, inputs, now, _definitions(step, context))

    declared = ", ".join(step.outputs) or "none"
    if not isinstance(returned, dict):
        message = f"main must return a dict of the outputs ({declared}), but it returned {returned!r:.60}."
        raise StepError("code_error", message, field="code")
    extra = [name for name in returned if name not in step.outputs]
    for name in step.outputs:
        if name not in returned:
            close = nearest(name, extra)
            message = f"main did not return '{name}'." + (f" It returned '{close}'." if close else "")
            raise StepError("code_error", message, field="outputs", name=name, nearest=close)
    if extra:
        message = f"main returned '{extra[0]}', which is not among the step's outputs ({declared})."
        raise StepError("code_error", message, field="outputs", name=extra[0])
    types = {name: type for name, type in step.types.items() if type not in mode_of(step).unchecked_types}
    return {name: _as_declared(name, value, types.get(name)) for name, value in returned.items()}


def _as_declared(name: str, value: Json, wanted: str | None) -> Json:
    if wanted is None or value is None:
        return value
    if isinstance(value, list) and wanted.startswith("list of ") and not (wanted == "list of number" and None in value):
        return [_as_declared(f"{name}[{at}]", item, wanted.removeprefix("list of ")) for at, item in enumerate(value)]
    if wanted == "number" and isinstance(value, bool):
        return int(value)
    if not isinstance(value, TYPES.get(wanted, ())):
        message = f"main returned {describe(value)} for '{name}', whose type is {wanted}."
        raise StepError("wrong_type", message, field="types")
    return value


def _definitions(step: CodeStep, context: StepContext) -> str:
    """Renders the definitions. They must parse by themselves, or an open quote could swallow the step's own code."""
    if not step.definitions:
        return ""
    with in_field("definitions"):
        text = render(step.definitions, context.scope).replace("\r\n", "\n") + "\n"
        try:
            parse_python(text)
        except SyntaxError as error:
            place = f"Line {error.lineno}: " if error.lineno else ""
            raise StepError("code_error", f"{place}The definitions are not valid Python: {error.msg}.") from error
    return text
