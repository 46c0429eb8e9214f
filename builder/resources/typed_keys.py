"""Moves the keys that were typed into steps and examples to secrets, and leaves their marks.

A step gets the value back when it runs, so the workflow works as before.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from secrets import token_hex
from typing import NamedTuple, TypeVar

from builder.resources.redaction import Path, replaced, with_texts
from builder.resources.secrets import Secrets
from contract.files import BYTES
from contract.keys import ASSIGNED, IN_QUERY, MARK, MOVED, SCHEME, SECRET_NAME, WORDS, could_be_data, keys_in, mark
from contract.workflow.references import TAG
from contract.workflow.templates import is_template

T = TypeVar("T")
SENT = {"headers", "query", "body", "arguments", "parameters", "variables", "set", "inputs"}
BLANK = re.compile(r"<.*>|your[_ -].*|bearer|basic", re.IGNORECASE)
NO_KEY = re.compile(r"page|next|cursor|sync|continuation|idempotency", re.IGNORECASE)
VAGUE = ("key", "appid")
KEY_HEADER = re.compile(r"(?:auth|authentication|[_-]key)$", re.IGNORECASE)
URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/@{}<>$]+)@")
CODE = ("code", "definitions", "statement")
LITERAL = re.compile(r"""(?s:("{3}|'{3}).*?\1)|(["'])(?:\\.|(?!\2).)*+\2|#.*""")
MOST_IN_EXAMPLES = 20  # more are the data that the workflow is about, such as a log's lines


class Found(NamedTuple):
    key: str
    label: str
    span: tuple[int, int]


def with_keys_moved(value: T, secrets: Secrets) -> tuple[T, list[str]]:
    """A workflow, or anything that holds steps or examples; and the names of the secrets."""
    keys = _keys(value, secrets)
    names = {key: _name_of(key, secrets) or _store(key, label, secrets) for key, label in keys.items()}
    return _marked(value, names), list(names.values())


def with_keys_hidden(value: T, searched: Sequence[object], secrets: Secrets) -> T:
    """Without the keys of the `searched` parts. Nothing is stored."""
    keys = {key: label for part in searched for key, label in _keys(part, secrets).items()}
    return _marked(value, {key: _name_of(key, secrets) or MOVED + label for key, label in keys.items()})


def holds_keys(value: object) -> bool:
    return bool(_keys(value, None))


def _keys(value: object, secrets: Secrets | None) -> dict[str, str]:
    """Each with a word for its name."""
    saved = [key for key in secrets.redactor().values.values() if not could_be_data(key)] if secrets else []
    in_steps: dict[str, str] = {}
    in_examples: dict[str, str] = {}

    def search(text: str, path: Path) -> str:
        keys = in_examples if "examples" in path else in_steps
        if path[-1:] != (BYTES,) and (len(text) >= 8 or keys is in_steps):
            for key, label, _ in _in_text(text, path):
                keys.setdefault(key, re.sub(r"[^a-z0-9]+", "-", label.lower()).strip("-")[-30:] or "key")
            in_steps.update({key: "key" for key in saved if key in text and key not in in_steps})
        return text

    with_texts(value, search)
    return in_steps if len(in_examples) > MOST_IN_EXAMPLES else in_examples | in_steps


def _in_text(text: str, path: Path) -> Iterator[Found]:
    """In a step a name is enough to give a key away. An example is data, so there it must look like one too."""
    name = next((part for part in reversed(path) if part != "default"), "")
    is_data = "examples" in path
    if whole := _whole(text, name, path):
        yield whole
    elif len(text) >= 8 and name != "pattern" and (keys := keys_in(text)):
        names = "" if is_data else LITERAL.sub(" ", text if name in CODE else " ".join(TAG.findall(text)))
        for key in keys:
            if not (
                key in names or (is_data and could_be_data(key)) or (name == "url" and WORDS.fullmatch(key))
            ):  # as in `token = base64.b64encode(...)`
                yield Found(key, "key", (text.find(key), text.find(key) + len(key)))
    if not is_data and name in ("url", "body"):
        for found in ASSIGNED.finditer(text):
            if not (NO_KEY.search(text[: found.start()][-12:]) or BLANK.fullmatch(found[1])):
                yield Found(found[1], "key", found.span(1))
        for found in URL_PASSWORD.finditer(text):
            yield Found(found[1], "password", found.span(1))
        for found in IN_QUERY.finditer(text):
            if not (found[1].lower() in VAGUE or NO_KEY.search(found[1]) or BLANK.fullmatch(found[2])):
                yield Found(found[2], found[1], found.span(2))


def _whole(text: str, name: str, path: Path) -> Found | None:
    """A setting that is a key, perhaps after a word such as Bearer."""
    is_header = path[-2:-1] == ("headers",) and "examples" not in path
    if not _names_a_key(name, is_header):
        return None
    scheme = SCHEME.match(text.lstrip())
    key = text.strip()[scheme.end() if scheme else 0 :]
    if not key or is_template(text) or MARK.search(text) or BLANK.fullmatch(key):
        return None
    is_random = len(key) >= 16 and any(map(str.isdigit, key)) and not WORDS.fullmatch(key)
    if name.lower() in VAGUE and not is_header:
        is_key = is_random and "examples" not in path and path[-2:-1] in (("query",), ("variables",))
    else:
        is_key = is_random or ("examples" not in path and not SENT.isdisjoint(path[:-1]))
    if is_key and (is_header or not re.search(r"\s", key)):
        return Found(key, name, (text.rfind(key), text.rfind(key) + len(key)))
    return None


@lru_cache(maxsize=1024)
def _names_a_key(name: str, is_header: bool) -> bool:
    return bool(SECRET_NAME.fullmatch(name) or (is_header and KEY_HEADER.search(name))) and not NO_KEY.search(name)


def _marked(value: T, names: dict[str, str]) -> T:
    """One that could be data is replaced only where it was found."""
    anywhere = {key: mark(name) for key, name in names.items() if not could_be_data(key)}

    def change(text: str, path: Path) -> str:
        if path[-1:] == (BYTES,) or not any(key in text for key in names):
            return text
        text = replaced(text, anywhere)
        weak = {found.span: found.key for found in _in_text(text, path) if found.key in names}
        done = len(text)
        for (start, end), key in sorted(weak.items(), reverse=True):
            if end <= done:
                text, done = text[:start] + mark(names[key]) + text[end:], start
        return text

    return with_texts(value, change) if names else value


def _name_of(key: str, secrets: Secrets) -> str | None:
    saved = secrets.redactor().values
    return next((name for name in sorted(saved) if name.startswith(MOVED) and saved[name] == key), None)


def _store(key: str, label: str, secrets: Secrets) -> str:
    """The name cannot be guessed, so a file from elsewhere cannot ask for it."""
    name = f"{MOVED}{label}-{token_hex(5)}"
    secrets.set(name, key)
    return name
