"""Converts Dify's values, selectors and titles to template expressions and names."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from builder.files.yaml_reader import ValuePath, load
from contract.errors import BadInput
from contract.shape import Json
from contract.workflow.placeholders import BROKEN
from contract.workflow.templates import FUNCTIONS
from contract.workflow.validate import RESERVED

REFERENCE = re.compile(r"\{\{#([a-zA-Z0-9_]{1,50}(?:\.[a-zA-Z_][a-zA-Z0-9_]{0,29}){1,10}|context|histories)#\}\}")
GLOBAL_OWNERS = ("sys", "env", "conversation")
PATH = re.compile(r"[A-Za-z_]\w*(?:\.\w+|\['[^']*'\])+")
_STRING = re.compile(r''''[^']*'|"(?:[^"\\]|\\.)*+"''')
_OPENER = re.compile(r"\{[{%#]|\{\Z")  # a final brace could join what follows it
_EMPTY: dict[str, Json] = {"string": "", "number": 0, "boolean": False, "object": {}}
LONGEST = 40
WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,79}")
TAKEN_IDS = (*RESERVED, *FUNCTIONS, "chat", "sys", "env", "conversation", "context", BROKEN)


@dataclass(frozen=True)
class ValueExpression:
    """Holds the template expression that reads a value, and what is known about that value."""

    expression: str
    type: str = ""  # Dify's name for the type; empty if it is known only at run time
    nullable: bool = True
    sure: bool = True  # the value exists in every run that reads it
    blank_is_missing: bool = False  # our step gives null or 0 where Dify's node gives nothing

    @property
    def is_path(self) -> bool:
        return PATH.fullmatch(self.expression) is not None

    @property
    def operand(self) -> str:
        return self.expression if self.is_path else f"({self.expression})"

    def guarded(self, expression: str, otherwise: str) -> str:
        """Wraps an expression that reads this value, so that it gives `otherwise` when the value is missing."""
        path = PATH.search(_STRING.sub("", self.expression)) if not self.is_path else PATH.match(self.expression)
        if self.sure or not path:
            return expression
        test = f"{path[0]} | default(none)" if self.blank_is_missing else f"{path[0]} is defined"
        return f"{expression} if {test} else {otherwise}"

    @property
    def template(self) -> str:
        return tag(self.expression)

    @property
    def or_null(self) -> str:
        """Returns a template that gives null when the value is missing."""
        if self.sure:
            return self.template
        return tag(f"{self.expression} | default(none)" if self.is_path else self.guarded(self.operand, "none"))

    @property
    def item_type(self) -> str:
        return self.type[6:-1].replace("any", "") if self.type.startswith("array[") else ""


def tag(expression: str) -> str:
    return f"{{{{ {expression} }}}}"


def member(holder: str, *keys: str) -> str:
    return holder + "".join(
        f".{key}" if key.isascii() and key.isidentifier() else f"[{to_literal(key)}]" for key in keys
    )


def to_literal(value: Json) -> str:
    """Writes a constant for use inside an expression."""
    if isinstance(value, str) and value.isprintable() and not {"'", "\\"} & set(value):
        return f"'{value}'"
    if isinstance(value, list):
        return f"[{', '.join(map(to_literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_literal(key)}: {to_literal(item)}" for key, item in value.items()) + " }"
    return "none" if value is None else json.dumps(value, ensure_ascii=False)


def escaped(text: str) -> str:
    return _OPENER.sub(lambda found: tag(f"'{found[0]}'"), text)


def literal(value: Json) -> Json:
    """Escapes a constant for a setting in which templates are evaluated."""
    if isinstance(value, list):
        return list(map(literal, value))
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    return escaped(value) if isinstance(value, str) else value


def type_name(name: str) -> str:
    return {"integer": "number", "float": "number", "secret": "string", "bool": "boolean"}.get(name, name)


def empty_of(type: str) -> Json:
    return [] if type.startswith("array") else _EMPTY.get(type)


def typed(value: Json, type: str) -> Json:
    """Converts a constant to its declared type, since Dify may write any of them as text."""
    if type == "string":
        return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    try:
        return load(value, "") if value.strip() else empty_of(type)
    except BadInput:
        return value


def selectors_in(value: Json, ids: Collection[str], place: ValuePath = ()) -> Iterator[tuple[ValuePath, list[str]]]:
    """Yields everything in a node's settings that looks like a reference."""
    if isinstance(value, str):
        yield from ((place, path.split(".")) for path in REFERENCE.findall(value) if "." in path)
    elif isinstance(value, list) and is_selector(value, ids):
        yield place, list(map(str, value))
    elif isinstance(value, list | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from selectors_in(item, ids, (*place, key))


def is_selector(items: list[Json], ids: Collection[str]) -> bool:
    is_flat = len(items) > 1 and all(isinstance(item, str | int) for item in items)
    return is_flat and (str(items[0]) in ids or items[0] in GLOBAL_OWNERS)


def word_of(title: str) -> str:
    """Returns a title in snake case, or an empty text if it has no Latin word."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())
    return "_".join(words).lstrip("0123456789_")[:LONGEST].rstrip("_")


class NameAllocator:
    """Hands out each name once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def new(self, wanted: str, fallback: str = "value") -> str:
        stem = wanted if WORD.fullmatch(wanted) else word_of(wanted) or fallback
        unnumbered = re.sub(r"(?<=.)_[0-9]+$", "", stem)[:70]
        names = (stem if number == 1 else f"{unnumbered}_{number}" for number in count(1))
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name

    def for_step(self, title: str, kind: str) -> str:
        """Names a step after its title. Its kind is added if most of the title is in another script."""
        word = word_of(title)
        is_scrap = any(c.isalpha() and not word_of(c) for c in title) and not word.startswith(kind)
        if not word or word in TAKEN_IDS or word in kind.split("_"):
            return self.new(kind)
        return self.new(f"{kind}_{word}" if is_scrap else word)
