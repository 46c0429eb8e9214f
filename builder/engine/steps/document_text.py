"""Extracts the text of a document, or of several."""

from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import find, wrong_type
from contract.errors import BadInput, Unavailable
from contract.files import NAME, file_bytes, is_file
from contract.shape import Json, JsonObject
from contract.workflow.data_steps import DocumentTextStep


def run(step: DocumentTextStep, scope: Scope) -> JsonObject:
    with in_field("file"):
        given = evaluate(step.file, scope)
        if not isinstance(given, list):
            text, sections = _read(given)
            return {"text": text, "sections": [*sections]}
        texts: list[str] = []
        named: list[Json] = []
        for file in given:
            text, sections = _read(file)
            name = find(file, NAME)
            texts.append(f"# {name}\n\n{text}")
            named += [{**section, "file": name} for section in sections]
        return {"text": "\n\n".join(texts), "sections": named}


def _read(file: Json) -> tuple[str, list[JsonObject]]:
    from builder.files.documents.scans import read_with_ocr
    from builder.files.plain_text import whole_text

    if not is_file(file):
        raise wrong_type("a file", file)
    try:
        sections = read_with_ocr(file_bytes(file), file[NAME])
    except BadInput as error:
        raise StepError("bad_input", str(error)) from None
    except Unavailable as error:
        raise StepError("unavailable", str(error)) from None
    return whole_text(sections), [
        {"text": each.text, "headings": list(each.headings), "page": each.page} for each in sections
    ]
