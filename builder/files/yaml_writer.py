"""Writes JSON values as short YAML that reads back exactly, here and in readers of YAML 1.1."""

import re
from typing import Any

import yaml

from builder.files.yaml_reader import plain_value
from contract.shape import Json

LONGEST_INLINE = 80

_ODD_BREAKS = re.compile("[\r\x85\u2028\u2029]")  # only an escape keeps these as they are


class _Dumper(yaml.SafeDumper):
    """Not libyaml's, which escapes emoji and cannot indent lists: a file must not depend on who saved it."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def choose_scalar_style(self) -> str:
        style = str(super().choose_scalar_style())
        text: str = self.event.value  # type: ignore[union-attr]
        return '"' if style == "'" and not {'"', "\\"} & set(text) else style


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
    inline = scalars and sum(len(str(item)) + 2 for item in items) <= LONGEST_INLINE
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=inline)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)


def dump(value: Json) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**31)
