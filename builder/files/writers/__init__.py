"""Makes documents and charts. Each writer is imported on first use, in a worker process."""

from importlib import import_module

from contract.errors import BadInput
from contract.limits import DOCUMENT_CELLS


def write_document(text: str, pictures: dict[str, bytes], format: str) -> bytes:
    from builder.files.writers import markdown

    if format == "md":
        return markdown.portable(text, pictures).encode()
    if format != "html" and text.count("|") - text.count("\n|") > DOCUMENT_CELLS:
        raise BadInput(f"The tables have more than the limit of {DOCUMENT_CELLS:,} cells. Use XLSX, or fewer rows.")
    return bytes(import_module(f"{__name__}.{format}").write(markdown.parse(text, pictures)))


def draw(writer: str, *arguments: object) -> bytes:
    return bytes(import_module(f"{__name__}.{writer}").draw(*arguments))
