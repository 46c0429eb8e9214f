"""Makes documents and charts. Each writer is imported on first use, in a worker process."""

from importlib import import_module


def write_document(text: str, pictures: dict[str, bytes], format: str) -> bytes:
    from builder.files.writers import markdown

    if format == "md":
        return markdown.portable(text, pictures).encode()
    return bytes(import_module(f"{__name__}.{format}").write(markdown.parse(text, pictures)))


def draw(writer: str, *arguments: object) -> bytes:
    return bytes(import_module(f"{__name__}.{writer}").draw(*arguments))
