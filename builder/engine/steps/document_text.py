"""Extracts the text of a document."""

from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import wrong_type
from builder.files.isolation import isolated
from contract.errors import BadInput
from contract.files import NAME, file_bytes, is_file
from contract.shape import JsonObject
from contract.workflow.data_steps import DocumentTextStep


def run(step: DocumentTextStep, scope: Scope) -> JsonObject:
    from builder.files.documents import read_document
    from builder.files.plain_text import whole_text

    with in_field("file"):
        file = evaluate(step.file, scope)
        if not is_file(file):
            raise wrong_type("a file", file)
        try:
            sections = isolated(read_document, file_bytes(file), file[NAME])
        except BadInput as error:
            raise StepError("bad_input", str(error)) from None
    return {
        "text": whole_text(sections),
        "sections": [{"text": each.text, "headings": list(each.headings), "page": each.page} for each in sections],
    }
