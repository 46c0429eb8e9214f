"""Reads YAML or JSON into JSON values, within limits, and finds the line of a path.

Values are built from the parser's events, so no tag runs anything and a limit stops the reading at once.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn, TypeAlias

import yaml

from builder.files.text import check_size
from builder.files.values import check_json_size
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject, nests_deeper

ValuePath: TypeAlias = tuple[str | int, ...]

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
MAX_DEPTH = limits.VALUE_NESTING + 2 * limits.BODY_NESTING  # A value may sit inside the innermost loop body.
MAX_ALIAS_EXPANSION = 2 * limits.MB  # Aliases may expand to this many characters.

_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,3999})(?P<fraction>(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
_BARE_TEMPLATE = re.compile(r"""^(?:[^'"]*[-:,\[])?\s*\{[{%]""")
_MEANT_AS_JSON = re.compile(r'\s*(?://.*\s*)*+(?:\[\s*)?\{\s*"')
_TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep, which is the limit"
_QUOTE_IT = """a value that starts with {{ needs quotes around it, as in "{{ inputs.name }}"."""


def plain_value(text: str) -> Json:
    """Interprets an unquoted scalar. Only JSON's spellings are converted, so no, 02134 and 12:30 stay text."""
    if text in _WORDS:
        return _WORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    if not number["fraction"]:
        return int(text)
    return float(text) if math.isfinite(float(text)) else text


def load(text: str, source: str) -> Json:
    check_size(len(text), source)
    check_json_size(text, source)
    text = _strip_fence(text)
    try:
        return _load_json(text)
    except json.JSONDecodeError as error:
        if _MEANT_AS_JSON.match(text):  # YAML would silently accept a mistake such as None or 1,250.
            cause = error.msg.removesuffix(" at").lower()
            if text.startswith(("//", "/*"), error.pos):
                cause = "it cannot hold a comment"
            elif re.match(r",?\s*[\]}]", text[error.pos :]) and text[: error.pos + 1].rstrip("]}").rstrip()[-1:] == ",":
                cause = "remove the comma after the last item"
            place = f"line {error.lineno}, column {error.colno}"
            raise BadInput(f"{source}, {place}: this is not valid JSON: {cause}.") from None
    except (ValueError, RecursionError):
        pass  # JSON is also YAML, and the YAML reader names the line of the error.
    try:
        return _YamlReader(text).document()
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.problem_mark, error.context_mark) if mark]
        lines = text.splitlines()
        problem, line = f"{error.problem}.", marks[0].line
        if error.context_mark and error.context_mark.line != line:
            problem = f"{error.problem}, {error.context} that starts on line {error.context_mark.line + 1}."
        written = "".join(lines[line : line + 1])
        if "nesting depth" in problem:  # libyaml looks ahead, so it can reach its own limit first.
            problem = _TOO_DEEP + "."
        elif _BARE_TEMPLATE.match(written):
            problem = _QUOTE_IT
        elif re.match(" *\t", written) and not isinstance(error, _UnsupportedYaml):
            problem = "it is indented with a tab. Use spaces."
        elif odd := re.search(r"^ *\xa0|^[^:]*:\xa0", "\n".join(lines[max(0, line - 1) : line + 1]), re.MULTILINE):
            line = max(0, line - 1) + odd.string.count("\n", 0, odd.end())
            problem = "it has a no-break space, as text copied from a web page does. Use a plain space."
        raise BadInput(f"{source}, line {line + 1}: {problem}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(0, text.find(chr(max(0, error.character)))))
        raise BadInput(f"{source}, line {line + 1}: there is a character that is not text.") from None
    except UnicodeError:
        raise BadInput(f"{source} has a character that is not text.") from None


def line_of(text: str, place: ValuePath) -> int | None:
    """Returns the line of a path in a valid text, or else that of its nearest ancestor."""
    reader = _YamlReader(_strip_fence(text), wanted=place)
    try:
        reader.document()
    except yaml.YAMLError:  # A few JSON documents are not valid YAML.
        return None
    return reader.line


def format_path(place: Sequence[str | int]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).removeprefix(".")


def _strip_fence(text: str) -> str:
    """Removes a surrounding Markdown fence, keeping the line numbers."""
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("```") and text.rstrip().endswith("\n```"):
        return re.sub(r"```\w*", "", text.rstrip().removesuffix("```"), count=1)
    return text


def _load_json(text: str) -> Json:
    def without_repeats(pairs: list[tuple[str, Json]]) -> JsonObject:
        if len(mapping := dict(pairs)) < len(pairs):
            raise ValueError("repeated key")
        return mapping

    value: Json = json.loads(text, object_pairs_hook=without_repeats)
    json.dumps(value, allow_nan=False, ensure_ascii=False).encode()  # This refuses NaN and lone surrogates.
    if nests_deeper(value, MAX_DEPTH):
        raise ValueError("too deep")
    return value


class _UnsupportedYaml(yaml.MarkedYAMLError):
    pass


class _YamlReader:
    def __init__(self, text: str, wanted: ValuePath | None = None) -> None:
        self.events: Iterator[Any] = yaml.parse(text, Loader=LOADER)
        self.anchors: dict[str, tuple[Json, int, int]] = {}  # Each value is kept with its size and depth.
        self.aliases = self.repeated = self.size = self.deepest = 0
        self.wanted = wanted
        self.line: int | None = None

    def document(self) -> Json:
        documents: list[Json] = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (value := self._value(event, ())) is not None:
                if documents:
                    self._refuse(event, (), "a second document starts here, but a file holds one")
                documents.append(value)
        return documents[0] if documents else None

    def _refuse(self, event: Any, place: ValuePath, problem: str) -> NoReturn:
        raise _UnsupportedYaml(
            problem=problem + (f" (at {format_path(place[:12])})" if place else ""), problem_mark=event.start_mark
        )

    def _note(self, event: Any, place: ValuePath) -> None:
        if self.wanted is not None and place == self.wanted[: len(place)]:
            self.line = event.start_mark.line + 1

    def _reach(self, event: Any, place: ValuePath, depth: int) -> None:
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            self._refuse(event, place, _TOO_DEEP)

    def _value(self, event: Any, place: ValuePath) -> Json:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, place)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            self._refuse(
                event, place, f"the tag {event.tag} is not supported; put quotes around text that starts with !"
            )
        size, deepest, self.deepest = self.size, self.deepest, 0
        self._reach(event, place, len(place))
        self.size += 1
        value: Json
        if isinstance(event, yaml.ScalarEvent):
            self.size += len(event.value)
            value = event.value if event.style or event.tag else plain_value(event.value)
        else:
            value = self._list(place) if isinstance(event, yaml.SequenceStartEvent) else self._mapping(place)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.size - size, self.deepest - len(place))
        self.deepest = max(self.deepest, deepest)
        return value

    def _alias(self, event: Any, place: ValuePath) -> Json:
        if event.anchor not in self.anchors:
            self._refuse(event, place, f"*{event.anchor} refers to nothing; put quotes around text that starts with *")
        value, size, depth = self.anchors[event.anchor]
        self.aliases += 1
        self.size += size
        self.repeated += size
        if self.aliases > limits.YAML_ALIASES:
            self._refuse(event, place, f"there are more than {limits.YAML_ALIASES} aliases, which is the limit")
        if self.repeated > MAX_ALIAS_EXPANSION:
            self._refuse(
                event, place, f"aliases repeat more than {MAX_ALIAS_EXPANSION // limits.MB} MB, which is the limit"
            )
        self._reach(event, place, len(place) + depth)
        return value

    def _list(self, place: ValuePath) -> list[Json]:
        items: list[Json] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            inner = (*place, len(items))
            self._note(event, inner)
            items.append(self._value(event, inner))
        return items

    def _mapping(self, place: ValuePath) -> JsonObject:
        mapping: JsonObject = {}
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                self._refuse(key, place, "a key must be text")
            if key.value == "<<" and not key.style:
                self._refuse(key, place, "merging with << is not supported; write the keys out")
            if key.value in mapping:
                self._refuse(key, place, f"the key '{key.value}' is there twice")
            inner = (*place, key.value)
            self.size += len(key.value)
            self._note(key, inner)
            mapping[key.value] = self._value(next(self.events), inner)
        return mapping
