from builder.engine.faults import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import Missing, find_name
from builder.engine.program import within
from contract.shape import JsonObject
from contract.workflow.base import OUTCOME_NAMES
from contract.workflow.control_steps import MergeStep
from contract.workflow.references import references


def run(step: MergeStep, scope: Scope) -> JsonObject:
    absent = [reference for reference in references(step) if _is_absent(reference.path, scope, step.lenient)]
    for place, value in enumerate(step.values):
        if not within(absent, f"values.{place}"):
            with in_field(f"values.{place}"):
                return {"value": evaluate(value, scope)}
    if step.lenient:
        return {}
    message = "Each value reads a step that was skipped in this run. Add a last value to fall back on."
    raise StepError("unknown_name", message, field="values")


def _is_absent(path: tuple[str, ...], scope: Scope, lenient: bool) -> bool:
    """Its step was skipped, or left by `failed` and so gave only its outcome. If lenient, whatever is missing."""
    if lenient:
        no_error = path[1:] == ("error",) and find_name(scope, path[0], "succeeded") is True
        return no_error or isinstance(find_name(scope, *path), Missing)
    if path[0] not in scope:
        return True
    given = scope[path[0]]
    return isinstance(given, dict) and tuple(given) == OUTCOME_NAMES and not {*path[1:2]} <= given.keys()
