"""Extracts the text of a document, or of several."""

from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import need_file
from contract.errors import BadInput, Unavailable
from contract.files import NAME, file_bytes
from contract.shape import Json, JsonObject
from contract.workflow.data_steps import DocumentTextStep


def run(step: DocumentTextStep, scope: Scope) -> JsonObject:
    with in_field("file"):
        given = evaluate(step.file, scope)
        if not isinstance(given, list):
            text, sections = _read(need_file(given))
            return {"text": text, "sections": [*sections]}
        texts: list[str] = []
        named: list[Json] = []
        for file in map(need_file, given):
            text, sections = _read(file)
            texts.append(f"# {file[NAME]}\n\n{text}")
            named += [{**section, "file": file[NAME]} for section in sections]
        return {"text": "\n\n".join(texts), "sections": named}


def _read(file: dict[str, str]) -> tuple[str, list[JsonObject]]:
    from builder.files.documents.scans import read_with_ocr
    from builder.files.plain_text import whole_text

    try:
        sections = read_with_ocr(file_bytes(file), file[NAME])
    except BadInput as error:
        raise StepError("bad_input", str(error)) from None
    except Unavailable as error:
        raise StepError("unavailable", str(error)) from None
    return whole_text(sections), [
        {"text": each.text, "headings": list(each.headings), "page": each.page} for each in sections
    ]
