"""Reads numbers as people write them, and implements the number filters."""

import re
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from typing import Any

from builder.dify.runtime.values import as_number, exact, fail, inexact, is_empty, need_whole, wrong_type

CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫]|USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"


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


def do_int(value: Any, default: Any = None) -> Any:
    found = do_float(value, default)
    return int(found) if isinstance(found, float) else found


def rounded(value: Any, places: Any, method: str) -> Decimal:
    rounding = {"common": ROUND_HALF_UP, "ceil": ROUND_CEILING, "floor": ROUND_FLOOR}[method]
    number = exact(value).quantize(Decimal(1).scaleb(-need_whole(places)), rounding, Context(prec=400))
    return number or abs(number)  # never -0.00


def do_round(value: Any, precision: int = 0, method: str = "common") -> Any:
    return inexact(rounded(value, precision, method))


def do_ceil(value: Any, precision: int = 0) -> Any:
    return do_round(value, precision, "ceil")


def do_floor(value: Any, precision: int = 0) -> Any:
    return do_round(value, precision, "floor")


def do_fixed(value: Any, places: int = 2, thousands: str = "", decimal: str = ".") -> str:
    parts = format(rounded(value, places, "common"), ",f").split(".")
    return decimal.join([part.replace(",", thousands) for part in parts])


def do_abs(value: Any) -> Any:
    return inexact(exact(value).copy_abs())
