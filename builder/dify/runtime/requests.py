"""Builds the parts of an HTTP request, and of a prompt to a model."""

import json
import re
from typing import Any
from urllib.parse import quote, unquote

from builder.dify.runtime.values import as_text, fail, json_or
from builder.engine.language.values import need_object


def marked(value: Any) -> str:
    """Encodes a value for a URL, and marks it with a NUL on each side."""
    text = as_text(value)
    return "\0" + (quote(text, safe="") if text.strip(".") else text.replace(".", "%2E")) + "\0"


def address(text: str, query: str, is_path: bool) -> str:
    """Builds a URL from text with marked values. A value at the very start is used unencoded."""
    text = text.strip()
    if text.startswith("\0") and not is_path:
        start, _, rest = text[1:].partition("\0")
        text = unquote(start).strip() + rest
    text = text.replace("\0", "").partition("#")[0]
    text = "/" + text.lstrip("/") if is_path else text
    return text + ("&" if "?" in text else "?") + query if query else text


def query_of(fields: Any) -> str:
    """Builds a query string. A list repeats its name, and a null is left out."""
    listed = {name: value if isinstance(value, list) else [value] for name, value in need_object(fields).items()}
    pairs = [(name, as_text(item)) for name, items in listed.items() for item in items if item is not None]
    return "&".join([quote(name, safe="") + "=" + quote(text, safe="") for name, text in pairs])


def one_line(text: str) -> str:
    return text if "".join(text.splitlines()) == text else fail("A header cannot hold a line break.")


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def marked_json(value: Any) -> str:
    return marked(json.dumps(value))


def filled_json(written: str, lenient: bool) -> str:
    """Builds JSON from text with marked values. Each stays one value, whatever it holds."""

    def values_in(token: str) -> list[Any]:
        return [json.loads(unquote(part)) if at % 2 else part for at, part in enumerate(token.split("\0"))]

    def escaped(text: str) -> str:
        """Escapes text for a JSON string, unless a workflow from Dify has done so already."""
        is_escaped = lenient and re.fullmatch(r'(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*', text)
        return text if is_escaped else json.dumps(text)[1:-1]

    def bare(token: str, before: str) -> str:
        parts = values_in(token.strip())
        value = parts[1] if parts[::2] == ["", ""] else "".join(map(as_text, parts))
        if lenient and before.rstrip()[-1:] in ("[", ",") and json_or(f"[{as_text(value)}]", None) is not None:
            return as_text(value)
        if lenient and isinstance(value, str) and re.match(r"\s*(```|[\[{])", value):
            return json.dumps(json.loads(re.sub(r"^\s*```\w*|```\s*$", "", value), strict=False))
        return json.dumps(json_or(value, value))

    text = ""
    for token in re.findall(r'"(?:[^"\\]|\\.)*"|[^\s\'",:\[\]{}][^\n",:\[\]{}]*|.', written, re.DOTALL):
        if token.startswith('"'):
            text += "".join([escaped(as_text(part)) if at % 2 else part for at, part in enumerate(values_in(token))])
        elif token in "]},":  # a loop may leave a trailing comma
            text = text.rstrip().removesuffix(",") + ("" if token == "," and text.rstrip().endswith("[") else token)
        else:
            text += bare(token, text) if "\0" in token else token
    try:
        return json_text(json.loads(text, strict=False))
    except ValueError:
        return fail("The body is not valid JSON.")


def check_text(text: str, headers: dict[str, str]) -> None:
    """Fails on an attachment. Dify keeps it as a file, and its empty text would look like an empty table."""
    if not text and ("attachment" in headers.get("content-disposition", "") or int(headers.get("content-length", 0))):
        fail("The reply is a file, of which Dify gives no text.")


def accepted(status: int, others: list[int]) -> int:
    return status if 200 <= status < 300 or status in others else fail(f"The request was answered with {status}.")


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
