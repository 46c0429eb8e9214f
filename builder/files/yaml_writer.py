"""Writes JSON values as short YAML that reads back exactly, here and in readers of YAML 1.1."""

import re
from typing import Any

import yaml
from yaml.emitter import ScalarAnalysis

from builder.files.yaml_reader import plain_value
from contract.shape import Json

MAX_INLINE_LENGTH = 80
LONG_TEXT = 200

_ODD_BREAKS = re.compile("[\r\x85\u2028\u2029]")  # These survive only as escapes.
_SIGNIFICANT_PAIRS = (" \n", "\n ", ": ", ":\n", " #", "\n#")  # The choice of style depends on these.
_ESCAPED = re.compile(r'["\\\u2028\u2029\ufeff]|[^ -~\xa0-\ud7ff\ue000-\ufffd]')


class _Dumper(yaml.SafeDumper):
    """Extends the pure Python dumper, since libyaml's escapes emoji, cannot indent lists and may not be installed."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def choose_scalar_style(self) -> str:
        style = str(super().choose_scalar_style())
        text: str = self.event.value  # type: ignore[union-attr]
        return '"' if style == "'" and not {'"', "\\"} & set(text) else style

    # PyYAML walks a text character by character, which takes half a second for each MB. These overrides avoid that.

    def analyze_scalar(self, scalar: str) -> ScalarAnalysis:
        if len(scalar) <= LONG_TEXT:
            return super().analyze_scalar(scalar)
        pairs = [pair for pair in _SIGNIFICANT_PAIRS if pair in scalar]
        analysis = super().analyze_scalar("x".join([scalar[:4], *set(scalar), *pairs, scalar[-4:]]))
        analysis.scalar = scalar
        return analysis

    def write_plain(self, text: str, split: bool = True) -> None:
        super().write_plain(text[:1], split)
        self.stream.write(text[1:])

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        self.write_indicator(f'"{_ESCAPED.sub(_escape, text)}"', True)

    def write_literal(self, text: str) -> None:
        hints = self.determine_block_hints(text)
        self.write_indicator(f"|{hints}", True)
        self.open_ended = hints.endswith("+")
        self.write_line_break()
        indent = " " * (self.indent or 0)
        self.stream.write("\n".join([line and indent + line for line in text.removesuffix("\n").split("\n")]))
        self.write_line_break()


def _escape(found: re.Match[str]) -> str:
    if short := _Dumper.ESCAPE_REPLACEMENTS.get(found[0]):
        return f"\\{short}"
    code = ord(found[0])
    return f"\\x{code:02X}" if code <= 0xFF else f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    style = None
    if _ODD_BREAKS.search(text):
        style = '"'
    elif "\n" in text:
        style = "|"
    elif not isinstance(plain_value(text), str):
        style = "'"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _list(dumper: _Dumper, items: list[Json]) -> yaml.Node:
    scalars = not any(isinstance(item, dict | list) or (isinstance(item, str) and "\n" in item) for item in items)
    inline = scalars and sum(len(str(item)) + 2 for item in items) <= MAX_INLINE_LENGTH
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=inline)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)


def dump(value: Json) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**31)
