"""Replaces secret values with their names in replies, errors and log records."""

import html
import logging
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from json import dumps
from typing import TypeAlias, TypeVar, cast
from urllib.parse import quote, quote_plus, unquote

from pydantic import BaseModel, ValidationError

from contract.errors import BadInput
from contract.files import BYTES
from contract.key_detection import could_be_data, mark

T = TypeVar("T")
Path: TypeAlias = tuple[str, ...]
SHORTEST = 8
# This matches what separates a name from its value in JSON, a header or a query.
ASSIGNS = r"""\\?["']?\s?[:=]\s?\[?\\?["']?"""
PART = re.compile(r"(?:^|[\s;])(?:[\w.-]+=(?!=))?([^\s;]{16,})")  # One cookie, or the token after a scheme.
BEFORE_URL_PASSWORD = r"://[^\s/:@]{0,80}:(?=[^/@]{1,80}@)"
ANY_LABEL = (
    rf"(?:key|token|secret|password|pwd|credentials?|authorization)(?: provided| is)?(?:{ASSIGNS}| [\"']?)"
    rf"|bearer |{BEFORE_URL_PASSWORD}"
)


class Redactor:
    """Replaces each secret in a string, JSON value or pydantic object with `[secret NAME]`.

    A secret that looks like data, such as `postgres`, is replaced only after the pattern `label`. Replacing it
    elsewhere would corrupt the data and reveal the password.
    """

    def __init__(self, values: Mapping[str, str] = {}, label: str = "") -> None:
        self.values, self._label = values, label
        self._marks: dict[str, str] = {}
        self._labelled: dict[str, str] = {}
        for name, value in values.items():
            if not could_be_data(value):
                self._marks |= dict.fromkeys(encodings(value).values(), mark(name))
            elif value and label:
                self._labelled |= dict.fromkeys(encodings(value).values(), mark(name))

    @cached_property
    def for_errors(self) -> "Redactor":
        """A stricter redactor, since an error may quote a password after any word that names one."""
        return Redactor(self.values, "|".join(filter(None, (self._label, ANY_LABEL))))

    def __call__(self, value: T) -> T:
        return map_strings(value, self.text) if self._marks or self._labelled else value

    def text(self, text: str, path: Path) -> str:
        if path[-1:] == (BYTES,):  # A mark inside a file's base64 would damage it.
            with suppress(ValueError):
                data = b64decode(text)
                if not (b"\0" in data or data.startswith(b"%PDF-")):  # Only a text file survives an edit.
                    text = b64encode(self.text(data.decode("latin-1"), ()).encode("latin-1")).decode()
            return text
        if any(form in text for form in self._marks):
            text = replace_strings(text, self._marks)
        for form, name in self._labelled.items():
            if form in text:  # The field's name may be the label.
                field = path[-1] if path else ""
                pattern = rf"((?i:{self._label})){re.escape(form)}(?![\w-])"
                text = re.sub(pattern, rf"\g<1>{name}", f"{field}: {text}").removeprefix(f"{field}: ")
        return text


def replace_strings(value: T, replacements: Mapping[str, str]) -> T:
    """Applies the replacements to every string in the value, in one pass and longest first."""

    def change(text: str) -> str:
        found = sorted((old for old in replacements if old in text), key=len, reverse=True)
        return re.sub("|".join(map(re.escape, found)), lambda old: replacements[old[0]], text) if found else text

    return map_strings(value, lambda text, path: text if path[-1:] == (BYTES,) else change(text))


def map_strings(value: T, change: Callable[[str, Path], str], path: Path = ()) -> T:
    """Applies `change` to every string in a JSON value or pydantic object, along with the path of field names to it."""
    if isinstance(value, str):
        return cast(T, change(value, path))
    if isinstance(value, dict):
        fields = value.items()
        return cast(T, {change(k, (*path, "")): map_strings(item, change, (*path, k)) for k, item in fields})
    if isinstance(value, list):
        return cast(T, [map_strings(item, change, path) for item in value])
    if not isinstance(value, BaseModel):
        return value
    changed = {name: new for name, old in value if (new := map_strings(old, change, (*path, name))) != old}
    if not changed:
        return value
    given = {name: old for name, old in value if name in value.model_fields_set}
    try:
        return type(value).model_validate(given | changed)
    except ValidationError:
        raise BadInput(
            f"The value of a secret stands where it cannot be hidden ({', '.join(changed)}). Take it out."
        ) from None


def encodings(value: str) -> dict[str, str]:
    """Returns the value as it appears in JSON, URLs, HTML, tracebacks, hex and base64. The key "" maps to itself."""
    data, in_json, in_url = value.encode(), dumps(value)[1:-1], quote(value, safe="")
    forms = {
        "json": in_json,
        "json-slash": in_json.replace("/", r"\/"),
        "json-utf8": dumps(value, ensure_ascii=False)[1:-1],
        "url": in_url,
        "url-path": quote(value),
        "url-form": quote_plus(value),
        "url-lower": re.sub("%..", lambda code: code[0].lower(), in_url),
        "url-twice": quote(in_url),
        "url-decoded": unquote(value),
        "html": html.escape(value),
        "python": repr(value)[1:-1],
        "hex": data.hex(),
        "hex-upper": data.hex().upper(),
        "base64": b64encode(data).decode(),
    }
    if len(last := value.rpartition("/")[2]) >= 16 and not could_be_data(last):
        forms["file-name"] = last  # A downloaded file is named after the end of its URL.
    forms |= {f"part-{at}": part for at, part in enumerate(PART.findall(value)) if not could_be_data(part)}
    for at in range(3):  # Inside longer text, such as `user:password`, the value may start at any of three offsets.
        forms[f"base64-{at}"] = b64encode(bytes(at) + data)[(0, 2, 3)[at] : (at + len(data)) * 4 // 3].decode()
    for name in [name for name in forms if name.startswith("base64")]:
        forms[f"url-{name}"] = forms[name].replace("+", "-").replace("/", "_")
    return {name: form for name, form in forms.items() if form and form != value} | {"": value}


_log_filters: list[Callable[[str], str]] = []
_make_record = logging.getLogRecordFactory()


def redact_logs(redact: Callable[[str], str]) -> Callable[[], None]:
    """Passes every log record of the process through `redact`, until the returned function is called."""
    _log_filters.append(redact)
    logging.setLogRecordFactory(_redacted_record)
    return lambda: _log_filters.remove(redact) if redact in _log_filters else None


def _redacted_record(*arguments: object, **options: object) -> logging.LogRecord:
    record = _make_record(*arguments, **options)
    try:
        message = record.getMessage()
    except (TypeError, ValueError):  # A faulty log call must not fail its caller.
        message = f"{record.msg} {record.args}"
    trace = logging.Formatter().formatException(record.exc_info) if record.exc_info else ""
    for redact in list(_log_filters):
        if (clean := redact(message)) != message:
            record.msg, record.args, message = clean, None, clean
        if (clean := redact(trace)) != trace:
            record.exc_text, record.exc_info, trace = clean, None, clean
    return record
