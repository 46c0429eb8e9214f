"""Adds text to the reply of a chat."""

from builder.engine.context import render_field
from builder.engine.language.expressions import Scope
from contract.shape import JsonObject
from contract.workflow.control_steps import ANSWER, AnswerStep


def run(step: AnswerStep, scope: Scope) -> JsonObject:
    return {ANSWER: render_field(step.text, "text", scope)}
