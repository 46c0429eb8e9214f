"""Converts values to and from text, in the same way for CSV cells, templates and JSON."""

import json
from collections.abc import Iterable
from decimal import Decimal

from builder.files.sizes import check_value_size
from contract.errors import BadInput
from contract.files import file_label, is_file, labelled
from contract.limits import JSON_GROUPS, VALUE_NESTING
from contract.shape import Json, nests_deeper

EXACT_DIGITS = 15  # A float holds this many digits without loss.


def clean_float(number: float) -> int | float:
    """Removes rounding error: 0.30000000000000004 becomes 0.3 and 2.0 becomes 2, but a third keeps every digit."""
    if not number.is_integer():
        short = f"{number:.12g}"
        if short == f"{number:.15g}":
            number = float(short)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def as_text(value: Json) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        text = repr(clean_float(value))
        return format(Decimal(text), "f") if "e" in text else text
    if is_file(value):
        return file_label(value)
    check_value_size(value)
    return json.dumps(_clean_floats(labelled(value)), ensure_ascii=False)


def write_json(value: Json, indent: int | None = None) -> str:
    check_value_size(value)
    return json.dumps(_clean_floats(value), ensure_ascii=False, indent=indent)


def compact_json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _clean_floats(value: Json) -> Json:
    if isinstance(value, float):
        return clean_float(value)
    if isinstance(value, dict):
        return {key: _clean_floats(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_clean_floats(item) for item in value]
    return value


def check_json_size(text: str, source: str = "The JSON") -> None:
    """Limits the number of lists and objects, since each takes about thirty times its text's size in memory."""
    if len(text) > JSON_GROUPS and text.count("[") + text.count("{") > JSON_GROUPS:
        raise BadInput(f"{source} has more than the limit of {JSON_GROUPS:,} lists and objects.")


def read_json(text: str) -> Json:
    check_json_size(text)
    too_deep = BadInput(f"The JSON is nested more than {VALUE_NESTING} levels deep.")
    try:
        value: Json = json.loads(text.removeprefix("\ufeff"), parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise BadInput(f"The JSON is broken at line {error.lineno}, column {error.colno}: {cause}.") from None
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise BadInput("The JSON holds a number with too many digits.") from None
    if nests_deeper(value, VALUE_NESTING):
        raise too_deep
    return value


def members(held: list[Json] | dict[str, Json]) -> Iterable[Json]:
    return held.values() if isinstance(held, dict) else held


def _finite(text: str) -> float:
    number = float(text)
    if number - number != 0:
        raise BadInput(f"The JSON holds {text[:40]}, which is not a usable number.")
    return number


def quoted(value: Json) -> str:
    """Formats a shortened value for use in a message."""
    text = as_text(value)
    text = (text if len(text) <= 60 else f"{text[:57]}...").replace("\n", "\\n").replace("\t", "\\t")
    return f"'{text}'" if isinstance(value, str) else text
