"""What values mean: how they compare, add up and are looked into. Expressions and conditions share these rules."""

import operator
import re
from collections import ChainMap
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal, DecimalException
from typing import Any, TypeAlias, cast

from builder.engine.faults import StepError
from builder.files.cells import as_text, quoted, tidy
from builder.files.contents import text_in
from builder.files.numbers import Number, plain_number
from contract.errors import BadInput
from contract.files import NAME, file_bytes, is_file
from contract.limits import LIST_ITEMS, TEXT_CHARACTERS
from contract.shape import Json
from contract.workflow.names import hint, nearest

Scope: TypeAlias = Mapping[str, Json]

ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
EXACT = Context(prec=40, Emax=300)
_LOCAL_DATE = re.compile(r"[0-9]{1,2}([-./])[0-9]{1,2}\1(19|20)[0-9]{2}($|,? [0-9]{1,2}:)")
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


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
    """What a look-up gives in place of a value. Only `default` and `is defined` ever see one."""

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
    """What lies at a path inside a value, or Missing. Only data is read, never a Python attribute."""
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
    """A scope with more names in front of it. Neither is copied."""
    return ChainMap(names, cast(dict[str, Json], scope))


def known(value: Any) -> Any:
    if isinstance(value, Missing):
        raise value.error()
    return value


# Kinds


def as_number(value: object) -> Number | None:
    """A number, or the number that a text spells."""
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


def need_text(value: Json) -> str:
    """Text, a file's text, or a single value as it would be shown."""
    is_single = not isinstance(value, list | dict | tuple) or is_file(value)
    if not is_single:
        raise wrong_type("text", value)
    return text_of(value)


def text_of(value: Json) -> str:
    """Any value as text. A file gives what it holds, which is what a prompt or a message means by it."""
    if not is_file(value):
        return as_text(value)
    try:
        return text_in(file_bytes(value), value[NAME])
    except BadInput as error:
        raise StepError("bad_input", str(error)) from None


def is_empty(value: Json) -> bool:
    return not value.strip() if isinstance(value, str) else value is None or value in ([], {})


# Comparing


def equal(left: Json, right: Json) -> bool:
    """Equality by value: "42" equals 42, but "007" is not "7", and true is not 1."""
    if isinstance(left, str):
        if isinstance(right, str):
            return left == right
        left, right = right, left
    if isinstance(left, bool):
        return left is (_TRUTHS.get(right.strip().lower()) if isinstance(right, str) else right)
    if isinstance(left, int | float):
        number = as_number(right)
        return number is not None and (left == number or _clean(left) == _clean(number))
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(item, right[key]) for key, item in left.items())
    return left is None and right is None


def ordered(left: Json, op: str, right: Json) -> bool:
    a, b = as_number(left), as_number(right)
    if a is not None and b is not None:
        return ORDERINGS[op](_clean(a), _clean(b))
    if isinstance(left, str) and isinstance(right, str):
        return ORDERINGS[op](_orderable(left), _orderable(right))
    raise StepError("wrong_type", f"Cannot compare {describe(left)} with {describe(right)} using {op}.")


def _orderable(text: str) -> str:
    if _LOCAL_DATE.match(text):
        message = f"As text, dates such as {quoted(text)} do not fall in order. Read them with parse_date first."
        raise StepError("wrong_type", message)
    return text


def contains(whole: Json, part: Json) -> bool:
    if isinstance(whole, list | tuple):
        return any(equal(item, part) for item in whole)
    if whole is None or part is None:
        return False
    return need_text(part) in (whole if isinstance(whole, dict) else as_text(whole))


def folded(value: Json) -> Json:
    """A value with the case of its text ignored."""
    if isinstance(value, str):
        return value.casefold()
    if isinstance(value, dict):
        return {key: folded(item) for key, item in value.items()}
    return [folded(item) for item in value] if isinstance(value, list | tuple) else value


def identity(value: Json) -> Hashable:
    """What makes two keys the same key. 42 and "42" are one, since CSV and JSON disagree about ids."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    return tuple(map(identity, value)) if isinstance(value, list | tuple) else as_text(value)


def sort_order(keys: Sequence[Json], descending: bool = False, ignore_case: bool = True) -> list[int]:
    """The places of the keys, in order. Ties keep their order, and blanks go last either way."""
    blank = [at for at, key in enumerate(keys) if key is None or key == ""]
    filled = {at: key for at, key in enumerate(keys) if key is not None and key != ""}
    ranks = dict(zip(filled, _ranks(list(filled.values()), ignore_case), strict=True))
    return sorted(ranks, key=ranks.__getitem__, reverse=descending) + blank


def _ranks(keys: list[Any], ignore_case: bool) -> Sequence[Any]:
    if all(as_number(key) is not None for key in keys):
        return list(map(as_number, keys))
    if all(isinstance(key, str) for key in keys):
        return [_orderable(key.casefold() if ignore_case else key) for key in keys]
    if all(isinstance(key, bool) for key in keys):
        return keys
    odd = next(key for key in keys if as_number(key) is None)
    other = next((key for key in keys if type(key) is not type(odd)), odd)
    raise StepError("wrong_type", f"Cannot put {describe(odd)} and {describe(other)} in order.")


# Arithmetic, done in decimal so that money adds up


def exact(value: object) -> Decimal:
    return Decimal(repr(_clean(need_number(value))))


def inexact(number: Decimal) -> Number:
    if number == number.to_integral_value() and number.adjusted() < 30:
        return int(number)
    return tidy(float(number))


def _clean(number: Number) -> Number:
    return tidy(number) if isinstance(number, float) else number


def _floor_divide(a: Decimal, b: Decimal) -> Decimal:
    return EXACT.divide(a, b).to_integral_value(ROUND_FLOOR)


_ARITHMETIC: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "+": EXACT.add,
    "-": EXACT.subtract,
    "*": EXACT.multiply,
    "/": EXACT.divide,
    "//": _floor_divide,
    "%": lambda a, b: EXACT.subtract(a, EXACT.multiply(b, _floor_divide(a, b))),
    "**": EXACT.power,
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


# What a column comes to; nulls are skipped


def filled(values: Sequence[Json]) -> list[Json]:
    return [value for value in values if value is not None and value != ""]


def total(values: Sequence[Json]) -> Number:
    result = Decimal(0)
    for value in filled(values):
        result = EXACT.add(result, exact(value))
    return inexact(result)


def average(values: Sequence[Json]) -> Json:
    values = filled(values)
    return calculate(total(values), "/", len(values)) if values else None


def extreme(values: Sequence[Json], largest: bool) -> Json:
    values = filled(values)
    return values[sort_order(values, descending=largest)[0]] if values else None
