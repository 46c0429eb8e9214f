"""Prints, reads, looks into and adds up values, and implements a template's tags and literals."""

import json
import re
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from typing import Any, NoReturn

CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫]|USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"


def fail(message: str) -> NoReturn:
    raise ValueError(message)


def wrong_type(wanted: str, value: Any) -> NoReturn:
    raise ValueError(f"Expected {wanted}, but got {json.dumps(value, ensure_ascii=False)[:60]}.")


def tidy(value: Any) -> Any:
    """Removes floating-point error: 0.30000000000000004 becomes 0.3, and 2.0 becomes 2."""
    if not isinstance(value, float):
        return value
    if not value.is_integer() and f"{value:.12g}" == f"{value:.15g}":
        value = float(f"{value:.12g}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def tidy_all(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: tidy_all(item) for key, item in value.items()}
    return [tidy_all(item) for item in value] if isinstance(value, list) else tidy(value)


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    text = json.dumps(tidy_all(value), ensure_ascii=False)
    return format(Decimal(text), "f") if isinstance(value, float) else text


def as_number(value: Any) -> Any:
    """Returns a number, or the number that a text spells, or None."""
    if not isinstance(value, str):
        return value if type(value) in (int, float) else None
    if not re.fullmatch(r"\s*[+-]?([0-9]{1,300}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,2})?\s*", value):
        return None
    number = float(value) if re.search("[.eE]", value) else int(value)
    return int(number) if number == int(number) and abs(number) < 2**53 else number


def need_number(value: Any) -> Any:
    number = as_number(value)
    return wrong_type("a number", value) if number is None else number


def need_whole(value: Any) -> int:
    number = need_number(value)
    return int(number) if number == int(number) else wrong_type("a whole number", value)


def need_text(value: Any) -> str:
    return wrong_type("text", value) if isinstance(value, (list, dict)) else as_text(value)


def need_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else wrong_type("a list", value)


def need_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else wrong_type("an object", value)


def is_empty(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


def filled(values: list[Any]) -> list[Any]:
    return [value for value in values if (value.strip() if isinstance(value, str) else value is not None)]


def read_json(text: str) -> Any:
    value = json.loads(text.removeprefix("\ufeff"))
    json.dumps(value, allow_nan=False)
    return value


# Looking up


class Undefined:
    def __init__(self, key: Any) -> None:
        self.key = key


def find(value: Any, *keys: Any) -> Any:
    for key in keys:
        if isinstance(value, dict) and as_text(key) in value:
            value = value[as_text(key)]
        elif isinstance(value, (list, str)) and type(key) is int and -len(value) <= key < len(value):
            value = value[key]
        else:
            return value if isinstance(value, Undefined) else Undefined(key)
    return value


def known(value: Any) -> Any:
    return fail(f"There is no field or item {value.key!r}.") if isinstance(value, Undefined) else value


def or_null(value: Any) -> Any:
    return None if isinstance(value, Undefined) else value


def cut(value: Any, *bounds: Any) -> Any:
    start, stop, step = [None if bound is None else need_whole(bound) for bound in bounds]
    return None if value is None else (value if isinstance(value, list) else need_text(value))[start:stop:step]


# Arithmetic, in decimal so that money adds up


def exact(value: Any) -> Decimal:
    return Decimal(repr(tidy(need_number(value))))


def inexact(number: Decimal) -> Any:
    return int(number) if number == number.to_integral_value() and number.adjusted() < 30 else tidy(float(number))


def total(values: list[Any]) -> Any:
    context, result = Context(prec=40), Decimal(0)
    for value in filled(values):
        result = context.add(result, exact(value))
    return inexact(result)


def calculate(left: Any, op: str, right: Any) -> Any:
    if op == "+" and type(left) is type(right) and isinstance(left, (list, str)):
        if as_number(left) is not None and as_number(right) is not None:
            fail(f"{left!r} + {right!r} could add or join.")
        return left + right
    context, a, b = Context(prec=40, Emax=300), exact(left), exact(right)
    if op in ("+", "-"):
        return inexact(context.add(a, b) if op == "+" else context.subtract(a, b))
    if op == "*":
        return inexact(context.multiply(a, b))
    if (not a and b < 0) if op == "**" else not b:
        fail(f"Cannot divide {a} by zero.")
    if op in ("/", "**"):
        return inexact(context.divide(a, b) if op == "/" else context.power(a, b))
    times = context.divide(a, b).to_integral_value(ROUND_FLOOR)
    return inexact(times if op == "//" else context.subtract(a, context.multiply(b, times)))


def null_kept(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda value, *given, **named: None if value is None else function(value, *given, **named)


def or_false(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except ValueError:
        return False


def make_object(*pairs: tuple[Any, Any]) -> dict[str, Any]:
    return {need_text(key): value for key, value in pairs}


def make_range(*bounds: Any) -> list[int]:
    return list(range(*[need_whole(bound) for bound in bounds]))


def loop_items(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, dict) else need_list(value)


def loop_at(items: list[Any], at: int) -> dict[str, Any]:
    """Returns what a template reads as `loop`."""
    left = len(items) - at
    fields = {"index": at + 1, "index0": at, "revindex": left, "revindex0": left - 1, "length": len(items)}
    near = {"previtem": items[at - 1] if at else None, "nextitem": items[at + 1] if left > 1 else None}
    return {**fields, **near, "first": at == 0, "last": left == 1}


def json_or(text: Any, otherwise: Any) -> Any:
    try:
        return read_json(text) if isinstance(text, str) else otherwise
    except ValueError:
        return otherwise


def list_input(given: Any, default: Any) -> Any:
    """Reads a list input, which arrives as JSON text because Dify has no such type."""
    return default if given is None or given == "" else need_list(json_or(given, given))


def any_input(given: Any, default: Any) -> Any:
    if given is None:
        return default
    return json_or(given, given) if isinstance(given, str) and given.lstrip()[:1] in ("[", "{") else given


def number_readings(text: str) -> dict[str, Any]:
    """Returns the value of text such as 1,234.50, 1.234,5 € or (12), for each decimal mark that fits."""
    text = "".join([chr(ord(each) - 0xFEE0) if "！" <= each <= "９" else each for each in text])  # full-width digits
    text = re.sub("[−–]", "-", " ".join(text.replace("’", "'").split()))
    text = re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", text)
    text = re.sub(rf"^([+-]?) ?(?:{CURRENCY}) ?| ?(?:{CURRENCY})$", r"\1", text)
    readings = {}
    for mark, group in (".,", ",."):
        whole = rf"[1-9]\d{{0,2}}(?:(?:[{group}]\d{{3}})+|(?:[' ]\d{{3}})+)|\d*"
        whole += r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
        if re.fullmatch(rf"[+-]?(?:{whole})(?:[{mark}]\d+)?(?:[eE][+-]\d+)?", text):
            readings[mark] = as_number(re.sub(f"[{group}' ]", "", text).replace(",", "."))
    return {mark: number for mark, number in (readings or {".": as_number(text)}).items() if number is not None}


def do_number(value: Any, decimal: str | None = None) -> Any:
    if not isinstance(value, str):
        return None if value is None else inexact(exact(value))
    if is_empty(value):
        return None
    readings = number_readings(value)
    if decimal is None and "." in readings and (as_number(value) is not None or re.search(r"(?<![A-Z])\$|£", value)):
        decimal = "."
    found = {number for mark, number in readings.items() if decimal in (None, mark)}
    if len(found) > 1:
        fail(f"{value!r} could be {min(found)} or {max(found)}. Name the decimal mark.")
    return found.pop() if found else wrong_type("a number", value)


def do_float(value: Any, default: Any = None) -> Any:
    try:
        found = int(value) if isinstance(value, bool) else do_number(value)
    except ValueError:
        if default is None:
            raise
        return default
    return default if found is None else found


def rounded(value: Any, places: Any, method: str) -> Decimal:
    rounding = {"common": ROUND_HALF_UP, "ceil": ROUND_CEILING, "floor": ROUND_FLOOR}[method]
    number = exact(value).quantize(Decimal(1).scaleb(-need_whole(places)), rounding, Context(prec=400))
    return number or abs(number)  # never -0.00


def do_round(value: Any, precision: int = 0, method: str = "common") -> Any:
    return inexact(rounded(value, precision, method))


def do_fixed(value: Any, places: int = 2, thousands: str = "", decimal: str = ".") -> str:
    parts = format(rounded(value, places, "common"), ",f").split(".")
    return decimal.join([part.replace(",", thousands) for part in parts])
