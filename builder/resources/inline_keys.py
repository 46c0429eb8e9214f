"""Finds keys that were typed into steps and examples, moves them to secrets, and leaves `[secret NAME]` marks.

A step gets the value back when it runs, so the workflow works as before.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from secrets import token_hex
from typing import NamedTuple, TypeVar

from builder.resources.redaction import Path, Redactor, map_strings, replace_strings
from builder.resources.secrets import Secrets
from contract.files import BYTES
from contract.key_detection import MARK, MOVED, SCHEME, SECRET_NAME, WORDS, could_be_data, keys_in, mark, moved_secrets
from contract.models import SecretInfo
from contract.workflow.definition import Workflow
from contract.workflow.references import TAG
from contract.workflow.templates import is_template

T = TypeVar("T")
SENT_FIELDS = {"headers", "query", "body", "arguments", "parameters", "variables", "set", "inputs"}
PLACEHOLDER = re.compile(
    r"<.*>|your[_ -].*|bearer|basic|true|false|yes|no|none|null|[01]|fetch|no-check", re.IGNORECASE
)
NOT_A_KEY = re.compile(
    r"(?:page|pagination|next|cursor|sync|skip|delta|continuation|idempotency)[_-]?(?:token|key)$"
    r"|(?:partition|cache|public|object|file|sheet|row|record|order|project|dedup)[_-]key$",
    re.IGNORECASE,
)
AMBIGUOUS_NAME = re.compile(
    r"(?:.*[_-])?(?:key|auth|pass|sig|signature)|appid", re.IGNORECASE
)  # These need a random value.
KEY_HEADER = re.compile(r"(?:auth|authentication|^x-key|(?:admin|client|functions|license|master)-key)$", re.IGNORECASE)
LOGIN_COOKIE = re.compile(r"id\b|sess|auth|token|key|pass|pwd|pin\b|secret|login|access|srf", re.IGNORECASE)
ANY_TOKEN = re.compile(r"(?!.*(?:access|auth|api|bearer|bot|refresh|secret|private|verif)).*token", re.IGNORECASE)
TOKEN_NAME = re.compile(r"[A-Za-z]{1,12}|0x[0-9A-Fa-f]{40}")  # Such a "token" is a cryptocurrency or a plain word.
RANDOM = re.compile(r"(?<![\w-])(?=[\w-]*\d)[\w-]{16,}", re.ASCII)
FILE_NAME = re.compile(r".*\.[a-z]{2,4}")
FIELDS = re.compile(  # This finds fields in a query, a form, XML or JSON that is written as text.
    r"""(?:^|[?&])([\w.-]{1,60})=([^&#\s{}<>"']+)(?=[&#]|$)|<([\w:]{1,60})>([^\s<{}]+)</"""
    r"""|\b([\w-]{1,60})\\?["']?\s*[:=]\s*\\?["'](?:Bearer |Basic )?([^\s"'\\{}]+)\\?["']"""
)
URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/@{}<>$]+)@")
CODE = ("code", "definitions", "statement")
LITERAL = re.compile(r"""(?s:("{3}|'{3}).*?\1)|(["'])(?:\\.|(?!\2).)*+\2|#.*""")
MAX_IN_EXAMPLES = 20  # More keys than this are the workflow's data, such as lines of a log.


class KeyMatch(NamedTuple):
    key: str
    label: str
    span: tuple[int, int]


def move_keys(value: T, secrets: Secrets, known: Mapping[str, str] = {}) -> tuple[T, list[str]]:
    """Moves the keys in any value with steps or examples to secrets. Returns the value and the secrets' names."""
    names = {key: known.get(key, name) for key, name in names_for([value], secrets).items()}
    for key, name in names.items():
        if not secrets.has(name):
            secrets.set(name, key)
    return marked(value, names), list(names.values())


def remove_new_secrets(workflow: Workflow, secrets: Secrets, before: Iterable[SecretInfo]) -> str:
    """Undoes `move_keys` for a workflow that was not stored. Returns a sentence to add to the refusal, if it did."""
    new = moved_secrets(workflow.model_dump_json()) - {secret.name for secret in before}
    for name in (stored := sorted(filter(secrets.has, new))):
        secrets.remove(name)
    return " The secrets made from its keys were removed again." if stored else ""


def names_for(searched: Iterable[object], secrets: Secrets) -> dict[str, str]:
    """Maps each key to its secret's name. New names are random, so that a foreign file cannot refer to them."""
    keys = _keys(searched, secrets)
    return {key: _name_of(key, secrets) or f"{MOVED}{label}-{token_hex(5)}" for key, label in keys.items()}


def hide_keys(value: T, searched: Sequence[object], secrets: Secrets) -> T:
    """Replaces the keys found in `searched` with marks, without storing any secret."""
    keys = _keys(searched, secrets)
    return marked(value, {key: _name_of(key, secrets) or MOVED + label for key, label in keys.items()})


def holds_keys(value: object) -> bool:
    return bool(_keys([value], None))


def in_examples(value: object) -> list[str]:
    """Lists the keys in examples, even if there are more than MAX_IN_EXAMPLES."""
    return list(_search(value, None)[1])


def _keys(searched: Iterable[object], secrets: Secrets | None) -> dict[str, str]:
    keys: dict[str, str] = {}
    for in_steps, in_examples in (_search(part, secrets) for part in searched):
        keys |= in_steps if len(in_examples) > MAX_IN_EXAMPLES else in_examples | in_steps
    return keys


def _search(value: object, secrets: Secrets | None) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the keys in steps and the keys in examples, each with a label for its secret's name."""
    saved = [key for key in secrets.redactor().values.values() if not could_be_data(key)] if secrets else []
    in_steps: dict[str, str] = {}
    in_examples: dict[str, str] = {}

    def search(text: str, path: Path) -> str:
        keys = in_examples if "examples" in path else in_steps
        if path[-1:] != (BYTES,) and (len(text) >= 8 or keys is in_steps):
            for key, label, _ in _keys_in_text(text, path):
                keys.setdefault(key, re.sub(r"[^a-z0-9]+", "-", label.lower()).strip("-")[-30:] or "key")
            in_steps.update({key: "key" for key in saved if key in text and key not in in_steps})
        return text

    map_strings(value, search)
    return in_steps, in_examples


def _keys_in_text(text: str, path: Path) -> Iterator[KeyMatch]:
    """Finds the keys in a text. In a step the field's name is enough, but in an example it must look like a key."""
    name = next((part for part in reversed(path) if part != "default"), "")
    is_data = "examples" in path
    if whole := _whole_value_key(text, name, path):
        yield whole
    elif len(text) >= 8 and name != "pattern" and (keys := keys_in(text) + _keys_in_header(text, name, path)):
        names = "" if is_data else LITERAL.sub(" ", text if name in CODE else " ".join(TAG.findall(text)))
        for key in keys:
            # A name in code, as in `token = base64.b64encode(...)`, is not a key.
            if not (key in names or (is_data and could_be_data(key)) or (name == "url" and WORDS.fullmatch(key))):
                start = text.find(key) if could_be_data(key) else 0  # Other keys are replaced everywhere.
                yield KeyMatch(key, "key", (start, start + len(key)))
    if not is_data and name in ("url", "body"):
        for found in URL_PASSWORD.finditer(text):
            yield KeyMatch(found[1], "password", found.span(1))
        for found in FIELDS.finditer(text):
            at = found.lastindex or 0
            field = found[at - 1].rpartition(":")[2]
            if _whole_value_key(found[at], field, ("query" if name == "url" else name, field)):
                yield KeyMatch(found[at], field, found.span(at))


def _keys_in_header(text: str, name: str, path: Path) -> list[str]:
    """Finds keys in a header that holds more than its key, such as several cookies or a template."""
    if path[-2:-1] != ("headers",) or not _is_named_a_key(name, is_header=True):
        return []
    return [key for key in RANDOM.findall(MARK.sub(" ", text)) if not WORDS.fullmatch(key)]


def _whole_value_key(text: str, name: str, path: Path) -> KeyMatch | None:
    """Matches a field whose whole value is a key, perhaps after a scheme such as Bearer."""
    is_data, within = "examples" in path, path[-2] if path[1:] else ""
    is_header = within == "headers" and not is_data
    is_named = _is_named_a_key(name, is_header)
    if not (is_named or _may_name_a_key(name, within == "query")):
        return None
    scheme = SCHEME.match(text.lstrip())
    key = text.strip()[scheme.end() if scheme else 0 :]
    if not key or is_template(text) or MARK.search(text) or PLACEHOLDER.fullmatch(key):
        return None
    is_random = len(key) >= 16 and any(map(str.isdigit, key)) and not WORDS.fullmatch(key)
    are_preferences = name.lower() == "cookie" and all(map(_is_a_preference, key.strip(";").split(";")))
    if are_preferences or (not is_header and ANY_TOKEN.fullmatch(name) and TOKEN_NAME.fullmatch(key)):
        is_key = False
    elif is_named:
        is_key = is_random or (not is_data and not SENT_FIELDS.isdisjoint(path[:-1]))
    elif is_data:  # In rows of data, such a field is an id.
        is_key = is_random and within == "inputs" and name.lower() != "key"
    elif name.lower() == "key" and within not in ("query", "variables", "headers"):
        is_key = is_random and key.lower() != key != key.upper() and not FILE_NAME.fullmatch(key)
    else:
        is_key = is_random and not FILE_NAME.fullmatch(key)
    if is_key and (is_header or not re.search(r"\s", key)):
        return KeyMatch(key, name, (text.rfind(key), text.rfind(key) + len(key)))
    return None


def _is_a_preference(cookie: str) -> bool:
    """Checks for a harmless cookie, such as `lang=en`."""
    name, is_pair, value = cookie.partition("=")
    return bool(is_pair) and could_be_data(value) and not LOGIN_COOKIE.search(name)


@lru_cache(maxsize=1024)
def _is_named_a_key(name: str, is_header: bool) -> bool:
    is_named = SECRET_NAME.fullmatch(name) or (is_header and KEY_HEADER.search(name))
    return bool(is_named) and name.lower() not in ("key", "appid") and not NOT_A_KEY.search(name)


@lru_cache(maxsize=1024)
def _may_name_a_key(name: str, is_query: bool) -> bool:
    return bool(AMBIGUOUS_NAME.fullmatch(name) or (is_query and name == "code")) and not NOT_A_KEY.search(name)


def marked(value: T, names: dict[str, str]) -> T:
    """Replaces keys with marks. A key that looks like data is replaced only where it was found, and in requests."""
    in_requests = Redactor({name: key for key, name in names.items()}).for_errors
    anywhere = {key: mark(name) for key, name in names.items() if not could_be_data(key)}

    def change(text: str, path: Path) -> str:
        if path[-1:] == (BYTES,) or not any(key in text for key in names):
            return text
        text = replace_strings(text, anywhere)
        if "examples" in path and ("calls" in path or path[-2:] == ("replies", "")):
            (text,) = in_requests({path[-1]: text}).values()
        weak = {found.span: found.key for found in _keys_in_text(text, path) if found.key in names}
        done = len(text)
        for (start, end), key in sorted(weak.items(), reverse=True):
            if end <= done:
                text, done = text[:start] + mark(names[key]) + text[end:], start
        return text

    return map_strings(value, change) if names else value


def _name_of(key: str, secrets: Secrets) -> str | None:
    saved = secrets.redactor().values
    return next((name for name in sorted(saved) if name.startswith(MOVED) and saved[name] == key), None)
