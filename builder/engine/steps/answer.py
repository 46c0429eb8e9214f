"""Adds text and files to the reply of a chat."""

from builder.engine.errors import in_field
from builder.engine.language.expressions import Scope, render
from builder.engine.language.values import text_of
from builder.files.values import as_text
from contract.files import is_file
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import ANSWER, ANSWER_FILES, AnswerStep


def run(step: AnswerStep, scope: Scope) -> JsonObject:
    files: list[Json] = []

    def insert(value: Json) -> str:
        """A file leaves its label in the text, which is all that the history holds of it."""
        items = value if isinstance(value, list) else [value]
        if step.lenient or not (items and all(map(is_file, items))):
            return text_of(value)
        files.extend(item for item in items if item not in files)
        return " ".join(map(as_text, items))

    with in_field("text"):
        text = render(step.text, scope, escape=insert)
    return {ANSWER: text, ANSWER_FILES: files} if files else {ANSWER: text}
