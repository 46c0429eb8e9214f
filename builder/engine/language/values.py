"""Checks the types of values, looks up their parts, and does arithmetic on them."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal, DecimalException
from functools import reduce
from math import floor
from typing import Any, TypeAlias, cast

from builder.engine.errors import StepError, bad_input_as
from builder.files.contents import file_text
from builder.files.numbers import Number, plain_number
from builder.files.values import EXACT_DIGITS, as_text, clean_float, quoted
from contract.errors import BadInput
from contract.files import NAME, file_bytes, is_file
from contract.limits import LIST_ITEMS, TEXT_CHARACTERS
from contract.shape import Json
from contract.wording import hint, nearest

Scope: TypeAlias = Mapping[str, Json]

NUMBERS = frozenset({int, float})
EXACT = Context(prec=301, Emax=300)  # every whole number in range is exact
_ROUNDED = Context(prec=40, Emax=300)  # for results that may never end
EXACT_BELOW = 10**EXACT_DIGITS


def describe(value: object) -> str:
    if value is None:
        return "an empty value"
    if isinstance(value, bool):
        return as_text(value)
    if isinstance(value, str):
        return f"the text {quoted(value)}"
    if isinstance(value, int | float):
        return f"the number {quoted(value)}"
    if is_file(value):
        return f"the file {quoted(value[NAME])}"
    return "an object" if isinstance(value, Mapping) else "a list"


def wrong_type(wanted: str, value: object) -> StepError:
    return StepError("wrong_type", f"Expected {wanted}, but got {describe(value)}.")


def check_text_size(characters: int) -> None:
    if characters > TEXT_CHARACTERS:
        raise StepError("limit", f"The text would be longer than {TEXT_CHARACTERS:,} characters.")


def check_list_size(items: int) -> None:
    if items > LIST_ITEMS:
        raise StepError("limit", f"The list would hold more than {LIST_ITEMS:,} items.")


# Looking up


@dataclass(frozen=True, slots=True)
class Missing:
    """Stands for the result of a failed look-up. Only `default` and `is defined` accept one."""

    key: Json
    holder: Json | Scope
    is_name: bool = False

    def error(self) -> StepError:
        name = as_text(self.key)
        if not isinstance(self.holder, Mapping):
            kind = "item" if isinstance(self.key, int) else "field"
            held = f"a list of {len(self.holder)}" if isinstance(self.holder, list) else describe(self.holder)
            return StepError("unknown_name", f"There is no {kind} {quoted(self.key)} in {held}.", name=name)
        names = list(self.holder)
        message = f"Nothing is named {quoted(name)}." if self.is_name else f"There is no field {quoted(name)}."
        return StepError("unknown_name", message + hint(name, names), name=name, nearest=nearest(name, names))


def find(value: Any, *keys: Json) -> Any:
    """Returns the part of a value at a path, or Missing. It reads only data, and never a Python attribute."""
    for key in keys:
        if isinstance(value, dict):
            name = key if isinstance(key, str) else as_text(key)
            if name not in value:
                return Missing(key, value)
            value = value[name]
        elif isinstance(value, Missing):
            return value
        elif isinstance(value, list | tuple | str) and type(key) is int and -len(value) <= key < len(value):
            value = value[key]
        else:
            return Missing(key, value)
    return value


def find_name(scope: Scope, name: str, *keys: Json) -> Any:
    try:
        value = scope[name]
    except KeyError:
        return Missing(name, scope, is_name=True)
    return find(value, *keys)


def within(scope: Scope, names: dict[str, Json]) -> Scope:
    """Returns a scope with more names in front of it, without copying either."""
    return ChainMap(names, cast(dict[str, Json], scope))


def known(value: Any) -> Any:
    if isinstance(value, Missing):
        raise value.error()
    return value


# Types


def as_number(value: object) -> Number | None:
    """Returns a number, or the number that a text spells."""
    if isinstance(value, str):
        return plain_number(value)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def need_number(value: object) -> Number:
    number = as_number(value)
    if number is None:
        raise wrong_type("a number", value)
    return number


def need_whole(value: object) -> int:
    number = need_number(value)
    if number != int(number):
        raise wrong_type("a whole number", value)
    return int(number)


def need_list(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, tuple):
        return list(value)
    raise wrong_type("a list", value)


def need_object(value: object) -> dict[str, Json]:
    if not isinstance(value, dict):
        raise wrong_type("an object", value)
    return value


def need_file(value: object) -> dict[str, str]:
    if not is_file(value):
        raise wrong_type("a file", value)
    return value


def bytes_of(file: dict[str, str]) -> bytes:
    with bad_input_as("bad_input"):
        return file_bytes(file)


def need_text(value: Json) -> str:
    """Returns a single value or a file as text, and fails on a list or object."""
    is_single = not isinstance(value, list | dict | tuple) or is_file(value)
    if not is_single:
        raise wrong_type("text", value)
    return text_of(value)


def text_of(value: Json) -> str:
    """Returns any value as text. A file gives its content."""
    if not is_file(value):
        return as_text(value)
    try:
        return file_text(value)
    except BadInput as error:
        raise StepError("bad_input", str(error)) from None


def is_empty(value: Json) -> bool:
    return not value.strip() if isinstance(value, str) else value is None or value in ([], {})


def unpadded(value: Json) -> Json:
    """Strips the spaces around every text in a value."""
    if isinstance(value, dict):
        return {key: unpadded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(unpadded, value))
    return value.strip() if isinstance(value, str) else value


def folded(value: Json) -> Json:
    """Folds the case of every text in a value."""
    if isinstance(value, str):
        return value.casefold()
    if isinstance(value, dict):
        return {key: folded(item) for key, item in value.items()}
    return [folded(item) for item in value] if isinstance(value, list | tuple) else value


# Arithmetic, done in decimal so that money adds up


def exact(value: object) -> Decimal:
    return Decimal(repr(clean(need_number(value))))


def inexact(number: Decimal) -> Number:
    whole = number.to_integral_value()
    if number == whole and (number.adjusted() < 30 or whole.as_tuple().exponent == 0):  # no digit was rounded off
        return int(number)
    return clean_float(float(number))


def clean(value: Any) -> Any:
    return clean_float(value) if isinstance(value, float) else value


def _floor_divide(a: Decimal, b: Decimal) -> Decimal:
    times, rest = EXACT.divmod(a, b)
    return EXACT.subtract(times, 1) if rest and (rest < 0) != (b < 0) else times


_ARITHMETIC: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "+": lambda a, b: EXACT.add(a, b),  # exports copy these, and the sandbox cannot pass a method as a value
    "-": lambda a, b: EXACT.subtract(a, b),
    "*": lambda a, b: EXACT.multiply(a, b),
    "/": lambda a, b: _ROUNDED.divide(a, b),
    "//": _floor_divide,
    "%": lambda a, b: EXACT.subtract(a, EXACT.multiply(b, _floor_divide(a, b))),
    "**": lambda a, b: (EXACT if b == int(b) else _ROUNDED).power(a, b),
}


def calculate(left: Json, op: str, right: Json) -> Json:
    if op == "+" and isinstance(left, list) and isinstance(right, list):
        check_list_size(len(left) + len(right))
        return left + right
    if op == "+" and isinstance(left, str) and isinstance(right, str):
        if as_number(left) is None or as_number(right) is None:
            return concatenate(left, right)
        message = f"{quoted(left)} + {quoted(right)} could add or join. Use the filter number to add, or ~ to join."
        raise StepError("wrong_type", message)
    a, b = exact(left), exact(right)
    if (not b and op in ("/", "//", "%")) or (not a and op == "**" and b < 0):
        raise StepError("bad_expression", f"Cannot divide {a} by zero.")
    try:
        return inexact(_ARITHMETIC[op](a, b))
    except DecimalException:
        raise StepError("bad_expression", f"{a} {op} {b} has no usable result.") from None


def concatenate(*parts: Json) -> str:
    texts = list(map(as_text, parts))
    check_text_size(sum(map(len, texts)))
    return "".join(texts)


# Aggregates, which skip nulls


def filled(values: Sequence[Json]) -> Sequence[Json]:
    if set(map(type, values)) <= NUMBERS:
        return values
    return [value for value in values if value is not None and (not isinstance(value, str) or value.strip())]


def scaled(values: Sequence[Any]) -> tuple[Sequence[int], int] | None:
    """Returns numbers with few decimals as whole units, such as cents, and how many units make 1."""
    kinds = set(map(type, values))
    if kinds <= {int}:
        return values, 1
    for scale in (100.0, 1e6) if kinds <= NUMBERS else ():
        most = EXACT_BELOW / scale
        units = [unit for x in values if -most < x < most and (unit := floor(x * scale + 0.5)) / scale == x]
        if len(units) == len(values):
            return units, int(scale)
    return None


def tidied(values: Sequence[Any]) -> Sequence[Any]:
    """Applies `clean_float` to each float. It skips those with few decimals, which is quick to check."""
    if float not in set(map(type, values)):
        return values
    return [
        clean_float(x) if type(x) is float and not (-1e9 < x < 1e9 and floor(x * 1e6 + 0.5) / 1e6 == x and x % 1) else x
        for x in values
    ]


def total(values: Sequence[Json]) -> Number:
    if whole := scaled(values) or scaled(values := filled(values)):
        units, scale = whole
        return sum(units) if scale == 1 else inexact(EXACT.divide(sum(units), scale))
    return inexact(reduce(EXACT.add, map(exact, values), Decimal(0)))


def average(values: Sequence[Json]) -> Json:
    values = filled(values)
    return calculate(total(values), "/", len(values)) if values else None
