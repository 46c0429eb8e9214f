"""Handles files in examples: the planner works on their contents, and adds the steps that read them."""

from collections.abc import Sequence
from contextlib import suppress

from builder.files.contents import file_text, is_table, rows_or_text
from builder.files.formats import format_of
from builder.files.plain_text import whole_text
from builder.planner.offline.partial_plan import INPUTS, Term, member, type_of
from builder.planner.offline.words import identifier
from contract.errors import BadInput
from contract.files import NAME, file_bytes, is_file
from contract.shape import Json, replace
from contract.workflow.data_steps import DocumentTextStep
from contract.workflow.examples import Example
from contract.workflow.references import references
from contract.workflow.steps import Step, walk

DOCUMENT_WORDS = ("pdf file", "pdf", "document", "word document", "word file", "file")


def document_reader(name: str, given: Sequence[Json]) -> DocumentTextStep | None:
    """Returns the step that reads a file input. A table needs none, since `parse` reads it."""
    if not any(is_file(value) and not is_table(value) for value in given):
        return None
    file = f"{{{{ {member(INPUTS, name)} }}}}"
    return DocumentTextStep(id=identifier(f"{name} as text"), title=f"Read the {name.replace('_', ' ')}", file=file)


def input_term(name: str, given: Sequence[Json], reader: DocumentTextStep | None) -> Term:
    samples = tuple(_text(value) if is_file(value) else value for value in given)
    if reader is None:
        return Term(name, member(INPUTS, name), type_of(samples), samples=samples)
    aliases = tuple(alias for word in DOCUMENT_WORDS for alias in (word, f"{name} {word}"))
    return Term(name, f"{reader.id}.text", "text", samples=samples, aliases=aliases)


def is_document(term: Term) -> bool:
    return DOCUMENT_WORDS[0] in term.aliases


def _text(file: dict[str, str]) -> str:
    from builder.files.documents.scans import read_with_ocr

    try:
        data, name = file_bytes(file), file[NAME]
        return whole_text(read_with_ocr(data, name)) if format_of(data, name) in ("pdf", "picture") else file_text(file)
    except BadInput as error:
        raise BadInput(f"The example cannot be used. {error}") from None


def with_readers(steps: list[Step], readers: Sequence[DocumentTextStep]) -> list[Step]:
    """Puts the document readers whose text is used before the steps."""
    read = {reference.path[0] for step in walk(steps) for reference in references(step)}
    used: list[Step] = [reader for reader in readers if reader.id in read]
    first = {"after": [reader.id for reader in used]}
    return used + [step.model_copy(update=first) if used and not step.after else step for step in steps]


def expecting_contents(example: Example) -> Example:
    """Replaces each file that the example expects with its rows or text."""
    expect = dict(example.expect or {})
    for name, value in expect.items():
        with suppress(BadInput):
            expect[name] = rows_or_text(value) if is_file(value) else value
    return replace(example, expect=expect) if expect else example
