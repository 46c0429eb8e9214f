"""The values that a goal spells out: numbers, addresses and quoted texts."""

import re
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from pydantic import Field

from contract.shape import Shape

ValueKind: TypeAlias = Literal["number", "text", "address"]
Constant: TypeAlias = int | float | str

_VALUE = re.compile(
    r"""(?P<address>https?://[^\s"'“”`]*[^\s"'“”`.,;:!?)]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+)"""
    r"""|(?<!\w)(?:"(?!https?:)[^"\n]+"|“[^“”\n]+”|'(?!https?:)[^'\n]+'|‘[^‘’\n]+’)(?!\w)"""
    r"|(?<![\w.])(?<!\d[-:/,])(?P<number>-?(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d{0,14}|0)(?:\.\d{1,12})?)"
    r"(?!\w|[-:/.,]\d)"  # a part of a date, a time or a code is no number
)


class GoalValue(NamedTuple):
    kind: ValueKind
    start: int
    end: int
    value: Constant


class Parameter(Shape):
    """A constant that a skill's goal names and its steps hold. It is an optional input, with this value as default."""

    name: str
    type: ValueKind
    value: Constant
    said: str = Field(description="As the goal spells it.")
    start: int = Field(description="Where the goal does.")
    percent: bool = Field(default=False, description="The goal says 15% where the steps hold 0.15.")


def values_in(text: str) -> list[GoalValue]:
    return [_said(found) for found in _VALUE.finditer(text)]


def _said(found: re.Match[str]) -> GoalValue:
    if digits := (found["number"] or "").replace(",", ""):
        return GoalValue("number", *found.span(), float(digits) if "." in digits else int(digits))
    return (
        GoalValue("address", *found.span(), found[0])
        if found["address"]
        else GoalValue("text", *found.span(), found[0][1:-1])
    )


def phrase(text: str) -> re.Pattern[str]:
    """Finds these whole words, in any case."""
    return re.compile(rf"(?<!\w){re.escape(text)}(?!\w)", re.IGNORECASE)


def hundredth(number: Constant) -> float:
    return float(Decimal(str(number)) / 100)
