"""The parts of an HTTP request."""

import json
from typing import Any
from urllib.parse import quote, unquote

from builder.dify.runtime.values import as_text, fail, need_object


def marked(text: str) -> str:
    """A value that is put into an address, encoded, between two NULs."""
    return "\0" + (quote(text, safe="") if text.strip(".") else text.replace(".", "%2E")) + "\0"


def address(text: str, query: str, is_path: bool) -> str:
    """A value that begins an address is taken as it is."""
    text = text.strip()
    if text.startswith("\0") and not is_path:
        start, _, rest = text[1:].partition("\0")
        text = unquote(start).strip() + rest
    text = text.replace("\0", "").partition("#")[0]
    text = "/" + text.lstrip("/") if is_path else text
    return text + ("&" if "?" in text else "?") + query if query else text


def query_of(fields: Any) -> str:
    """A list repeats its name, and a null is left out."""
    listed = {name: value if isinstance(value, list) else [value] for name, value in need_object(fields).items()}
    pairs = [(name, as_text(item)) for name, items in listed.items() for item in items if item is not None]
    return "&".join([quote(name, safe="") + "=" + quote(text, safe="") for name, text in pairs])


def one_line(text: str) -> str:
    return text if "".join(text.splitlines()) == text else fail("A header cannot hold a line break.")


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def accepted(status: int, others: list[int]) -> int:
    return status if 200 <= status < 300 or status in others else fail(f"The request was answered with {status}.")
