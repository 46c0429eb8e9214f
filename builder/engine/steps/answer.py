"""A piece of the reply."""

from builder.engine.errors import in_field
from builder.engine.language.expressions import Scope, render
from contract.shape import JsonObject
from contract.workflow.control_steps import ANSWER, AnswerStep


def run(step: AnswerStep, scope: Scope) -> JsonObject:
    with in_field("text"):
        return {ANSWER: render(step.text, scope)}
