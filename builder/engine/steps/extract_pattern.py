"""Finds every match of a regular expression."""

from builder.engine.context import render_field
from builder.engine.errors import in_field
from builder.engine.language.expressions import Scope
from builder.engine.language.patterns import find_all
from contract.shape import JsonObject
from contract.workflow.data_steps import ExtractPatternStep


def run(step: ExtractPatternStep, scope: Scope) -> JsonObject:
    text = render_field(step.text, "text", scope)
    if "\\r" not in step.pattern:  # or `.` would take the carriage return of a Windows line, and `$` miss its end
        text = text.replace("\r\n", "\n")
    with in_field("pattern"):
        matches = find_all(text, step.pattern, step.ignore_case)
    return {"matches": matches, "first": matches[0] if matches else None, "count": len(matches)}
