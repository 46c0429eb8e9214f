"""What goes into a model's prompt: attachments, and the passages that a search found."""

from typing import Any


def as_data(text: str, name: str) -> str:
    """In a tag that the text does not hold, and so cannot close."""
    tag, number = "data", 0
    while f"</{tag}" in text.lower():
        number += 1
        tag = f"data-{number}"
    return f"{name}:\n<{tag}>\n{text}\n</{tag}>"


def passages(found: list[Any] | None) -> list[dict[str, Any]]:
    return [
        {"text": each["content"], "document": each["title"], "headings": [], "page": None, "source": each["title"]}
        for each in found or []
    ]


def passage_sources(found: list[Any] | None) -> list[str]:
    return [f"[{at + 1}] {each['title']}" for at, each in enumerate(found or [])]


def passages_text(found: list[Any] | None) -> str:
    texts = [f"[{at + 1}] {each['title']}\n{each['content']}" for at, each in enumerate(found or [])]
    return "\n\n".join(texts) or "No passage was found."
