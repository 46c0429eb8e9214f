"""Finds and renames the names that a step's templates read."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from contract.shape import Json, Shape, without_defaults
from contract.workflow.steps import Step
from contract.workflow.templates import KEYWORDS, is_template, read_template

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
TAG = re.compile(rf"""\{{\{{(?:{_STRING}|[^'"])*?\}}\}}|\{{%(?:{_STRING}|[^'"])*?%\}}""", re.DOTALL)
_WORD = r"[^\W\d]\w*"
_KEY = re.compile(rf"\.(?P<word>{_WORD})|\[\s*(?P<string>{_STRING})\s*\]")
_TOKEN = re.compile(
    rf"(?P<filter>(?:\||\bis(?:\s+not)?\s)\s*{_WORD}|{_WORD}\s*=(?!=))"  # neither a filter nor an argument is a name
    rf"|(?P<root>{_WORD}|[)\]])(?P<keys>(?:\.{_WORD}|\[\s*(?:{_STRING})\s*\])*)"
    rf"|{_STRING}"
)
_COLUMN_ARGUMENT = re.compile(rf"(\battribute\s*=\s*|\b(?:selectattr|rejectattr|groupby)\(\s*)({_STRING})")


@dataclass(frozen=True)
class Reference:
    field: str
    """Where the template is, as in `operations.0.where.left`."""
    path: tuple[str, ...]


def parts(value: object, field: str) -> Iterator[tuple[str, object]]:
    """A value and all that is inside it, each with its field path."""
    yield field, value
    if isinstance(value, Shape):
        value = vars(value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from parts(item, f"{field}.{key}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from parts(item, f"{field}.{index}")


def scalars(value: object) -> list[str | float]:
    """The texts and numbers inside a value."""
    return [part for _, part in parts(value, "") if isinstance(part, str | int | float) and not isinstance(part, bool)]


def templated_parts(step: Step) -> Iterator[tuple[str, object]]:
    for name in step.template_fields():
        yield from parts(getattr(step, name), name)


def templates(step: Step) -> list[tuple[str, str]]:
    """The step's own templates, not its body's, each with its field path."""
    return [(field, part) for field, part in templated_parts(step) if isinstance(part, str) and is_template(part)]


def references(step: Step) -> list[Reference]:
    """Every name that the step's own templates read, apart from those that they set themselves."""
    return [Reference(field, path) for field, text in templates(step) for path in read_template(text).paths]


def rewritten(step: Step, change: Callable[[Json], Json]) -> Step:
    """The step, with a change made to each field that can hold templates."""
    fields, templated = without_defaults(step), step.template_fields()
    return type(step).model_validate(fields | {name: change(fields[name]) for name in templated if name in fields})


def rename(step: Step, old: str, new: str, *, under: str | None = None) -> Step:
    """Rewrites one name wherever the step's templates read it; text around them stays as it is.

    With `under`, only where it directly follows that name; with an empty `under`, only where it starts a path.
    """

    def in_token(token: re.Match[str]) -> str:
        root = token["root"]
        if root is None:
            return token[0]
        text = new if root == old and not under and new.isidentifier() and old not in KEYWORDS else root
        parent = root
        for key in _KEY.finditer(token["keys"]):
            name = key["word"] or key["string"][1:-1]
            is_method = key.end() == len(token["keys"]) and token.string.startswith("(", token.end())
            if name == old and under in (None, parent) and not is_method:
                text += f".{new}" if key["word"] and new.isidentifier() else f"[{_quoted(new)}]"
            else:
                text += key[0]
            parent = name
        return text

    def in_tag(tag: re.Match[str]) -> str:
        text = _TOKEN.sub(in_token, tag[0])
        if under is not None:
            return text
        return _COLUMN_ARGUMENT.sub(lambda found: found[1] + _quoted(new) if found[2][1:-1] == old else found[0], text)

    def in_value(value: Json) -> Json:
        if isinstance(value, dict):
            return {key: in_value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [in_value(item) for item in value]
        return TAG.sub(in_tag, value) if isinstance(value, str) and read_template(value).paths else value

    return rewritten(step, in_value)


def reading(step: Step, old: str, new: str) -> Step:
    """The step, with its templates reading one expression where they read another."""
    pattern = re.compile(rf"(?<![\w.]){re.escape(old)}(?!\w)")
    return rewritten(step, lambda value: json.loads(pattern.sub(lambda _: json.dumps(new)[1:-1], json.dumps(value))))


def _quoted(name: str) -> str:
    return f"'{name}'" if name.isprintable() and not {"'", "\\"} & set(name) else json.dumps(name, ensure_ascii=False)
