"""Renders a template with placeholders for its values, so that parsing it cannot take a value for syntax."""

import re
from dataclasses import dataclass, field

from builder.engine.language.expressions import Scope, render
from builder.engine.language.values import text_of
from contract.shape import Json

PLACEHOLDER = re.compile("\ufdd0([0-9]+)\ufdd1")  # noncharacters, which Unicode reserves for internal use


@dataclass
class Placeholders:
    values: list[Json] = field(default_factory=list)

    def render(self, template: str, scope: Scope) -> str:
        return render(template, scope, escape=self.add)

    def add(self, value: Json) -> str:
        self.values.append(value)
        return f"\ufdd0{len(self.values) - 1}\ufdd1"

    def text(self, part: str) -> str:
        return PLACEHOLDER.sub(lambda found: text_of(self.values[int(found[1])]), part)

    def value(self, part: str) -> Json:
        """A part that is one placeholder keeps its value's type."""
        found = PLACEHOLDER.fullmatch(part)
        return self.values[int(found[1])] if found else self.text(part)
