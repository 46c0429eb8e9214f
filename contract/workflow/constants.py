"""Finds given constants in steps, and replaces them with inputs or with other values."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from contract.goal_values import Constant, Parameter, phrase, values_in
from contract.shape import Json, JsonObject, Shape, without_defaults
from contract.workflow.conditions import Comparison
from contract.workflow.data_steps import CodeStep
from contract.workflow.definition import Workflow
from contract.workflow.references import TAG, scalars, templated_parts
from contract.workflow.steps import BodyStep, Step, walk
from contract.workflow.templates import is_template

_NAMING = ("id", "kind", "after", "outputs")  # of a step
_STRUCTURE = ("op", "fn", "name", "keep", "into", "drop")  # of its parts, where no template is read
_TOKEN = re.compile(  # of Python, or of a template's tag
    r'''(?P<comment>\#.*)|(?P<string>[a-zA-Z]{0,2}(?:"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\''''
    r"""|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'))"""
    r"|\.?[^\W\d]\w*|(?P<number>(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?!\w))|\w+"
)
_COMPARED_BEFORE = re.compile(r"(?:[<>]=?|[=!]=|\bin\s*[\[({][^\])}]*)\s*$")
_COMPARED_AFTER = re.compile(r"\s*(?:[<>]|[=!]=|(?:not\s+)?in\b)")
_NO_NAME_FITS = re.compile(r"(?:\bcase\s[^:\n]*|[\w\])]\[\s*|\.get\(\s*)$")  # a pattern, an index or a column
_CONTEXT = 80


def compared_texts(workflow: Workflow) -> Iterator[str]:
    for step in walk(workflow.steps):
        sources = [step.code] if isinstance(step, CodeStep) else []
        for _, part in templated_parts(step):
            if isinstance(part, Comparison):
                sides = scalars([part.left, part.right])
                yield from (side for side in sides if isinstance(side, str) and not is_template(side))
            elif isinstance(part, str):
                sources += TAG.findall(part)
        tokens = (token for source in sources for token in _TOKEN.finditer(source))
        yield from (text for token in tokens if isinstance(text := _literal(token), str) and _is_compared(token))


class Rewriting:
    """Replaces each constant with its new value in `values`, or if there is none, with the input of its name."""

    def __init__(
        self, workflow: Workflow, parameters: Sequence[Parameter], values: Mapping[str, Constant] | None = None
    ) -> None:
        self._parameters, self._values = parameters, values
        self._by_value = {parameter.value: parameter for parameter in parameters}
        self._in_code: dict[str, None] = {}
        self.places: dict[str, list[bool]] = defaultdict(list)
        """By parameter, for each place that holds it, whether it is compared there."""
        self.stuck: set[str] = set()
        """Those that also stand where nothing can take their place, such as in a pattern."""
        self._fixed([workflow.variables, [spec.default for spec in workflow.inputs.values()]])
        self.steps: list[Json] = [self._step(step) for step in workflow.steps]

    def retold(self, text: str) -> str:
        """A title or comment, with the new values."""
        new = {p.said.strip("\"'“”‘’").lower(): self._spelt(p) for p in self._parameters if self._values}
        pattern = "|".join(rf"(?<![\w.]){re.escape(old)}(?!\w|\.\d)" for old in sorted(new, key=len, reverse=True))
        return re.sub(pattern, lambda found: new.get(found[0].lower(), found[0]), text, flags=re.I) if new else text

    def _spelt(self, parameter: Parameter) -> str:
        value = (self._values or {})[parameter.name]
        return f"{float(value) * 100:g}" if parameter.percent else str(value)

    def _step(self, step: Step) -> JsonObject:
        fields = without_defaults(step)
        for name in fields:
            if name == "title":
                fields[name] = self.retold(step.title)
            elif name == "steps" and isinstance(step, BodyStep):
                fields[name] = [self._step(inner) for inner in step.steps]
            elif name in step.template_fields() and name != "definitions":
                fields[name] = self._value(getattr(step, name))
            elif name not in (*_NAMING, "code"):
                self._fixed(fields[name])
        if isinstance(step, CodeStep):
            self._in_code = {}
            fields["code"] = _TOKEN.sub(lambda token: self._token(token, in_code=True), step.code)
            lines = [f"{name.upper()} = {{{{ inputs.{name} | tojson }}}}\n" for name in self._in_code]
            fields["definitions"] = "".join(lines) + step.definitions
        return fields

    def _value(self, value: object, compared: bool = False) -> Json:
        if isinstance(value, Comparison) and value.op == "matches":
            self._fixed(value.right)
        if isinstance(value, Shape):
            return {
                name: written if name in _STRUCTURE else self._value(vars(value)[name], isinstance(value, Comparison))
                for name, written in without_defaults(value).items()
            }
        if isinstance(value, dict):
            self._fixed(list(value))
            return {key: self._value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, compared) for item in value]
        if isinstance(value, bool) or not isinstance(value, int | float | str):
            return value if isinstance(value, bool) else None
        if parameter := self._held(value, compared):
            return self._values[parameter.name] if self._values else f"{{{{ inputs.{parameter.name} }}}}"
        if not isinstance(value, str):
            return value
        text, at = "", 0
        for tag in TAG.finditer(value):
            text += self._prose(value[at : tag.start()]) + _TOKEN.sub(self._token, tag[0])
            at = tag.end()
        return text + self._prose(value[at:])

    def _prose(self, text: str) -> str:
        made, at = "", 0
        for said in values_in(text):
            as_written = text[said.start : said.end] == str(said.value)
            if as_written and (parameter := self._by_value.get(said.value)) and not parameter.percent:
                self._held(said.value, compared=False)
                self._fixed(text[at : said.start])
                new = self._spelt(parameter) if self._values else f"{{{{ inputs.{parameter.name} }}}}"
                made, at = made + text[at : said.start] + new, said.end
        self._fixed(text[at:])
        return made + text[at:]

    def _token(self, token: re.Match[str], in_code: bool = False) -> str:
        if token["comment"]:
            return self.retold(token[0])
        value = _literal(token)
        if value is None or _NO_NAME_FITS.search(_before(token)) or value not in self._by_value:
            if token["string"] or token[0].startswith("."):
                self._fixed(token[0])
            elif value in self._by_value or (isinstance(value, int | float) and -value in self._by_value):
                self._fixed([value, f"-{value}"])
            return token[0]
        parameter = self._by_value[value]
        self._held(value, _is_compared(token))
        if self._values:
            new = json.dumps(self._values[parameter.name], ensure_ascii=False)
            return token[0] if self._values[parameter.name] == value else f"({new})" if new[0] == "-" else new
        if in_code:
            self._in_code[parameter.name] = None
        return parameter.name.upper() if in_code else f"inputs.{parameter.name}"

    def _held(self, value: Constant, compared: bool) -> Parameter | None:
        if parameter := self._by_value.get(value):
            self.places[parameter.name].append(compared)
        return parameter

    def _fixed(self, value: object) -> None:
        for leaf in scalars(value):
            self.stuck |= {parameter.name for parameter in self._parameters if _mentions(str(leaf), parameter)}


def _mentions(text: str, parameter: Parameter) -> bool:
    if isinstance(parameter.value, str):
        return bool(phrase(parameter.value).search(text))
    numbers = re.findall(r"(?<![A-Za-z_\d.])\d+(?:\.\d+)?", f"{text} {text.replace(',', '')}")
    return abs(parameter.value) in map(float, numbers)


def _literal(token: re.Match[str]) -> Constant | None:
    """A number, or a text with no prefix and no escape."""
    if token["number"]:
        return float(token[0])
    plain = token["string"] and token[0][0] in "'\"" and "\\" not in token[0] and token[0][:3] not in ("'''", '"""')
    return token[0][1:-1] if plain else None


def _before(token: re.Match[str]) -> str:
    return token.string[max(0, token.start() - _CONTEXT) : token.start()]


def _is_compared(token: re.Match[str]) -> bool:
    return bool(_COMPARED_BEFORE.search(_before(token)) or _COMPARED_AFTER.match(token.string, token.end()))
