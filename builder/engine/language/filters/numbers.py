"""Defines the filters on numbers."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal

from builder.engine.errors import StepError
from builder.engine.language.filters.registry import FILTERS
from builder.engine.language.values import as_number, exact, inexact, is_empty, need_whole, wrong_type
from builder.files.numbers import DecimalMark, Number, parse_number
from builder.files.values import quoted
from contract.shape import Json

MOST_PLACES = 30

_ROUNDINGS = {"common": ROUND_HALF_UP, "ceil": ROUND_CEILING, "floor": ROUND_FLOOR}
_WIDE = Context(prec=400)


def _rounded(value: Json, places: Json, rounding: str) -> Decimal:
    if abs(need_whole(places)) > MOST_PLACES:
        raise wrong_type(f"at most {MOST_PLACES} decimal places", places)
    rounded = exact(value).quantize(Decimal(1).scaleb(-need_whole(places)), rounding, _WIDE)
    return rounded if rounded else abs(rounded)  # never -0.00


@FILTERS.add("round", keeps_null=True)
def do_round(value: Json, precision: int = 0, method: str = "common") -> Number:
    """Round to some decimal places; a half goes away from zero."""
    if method not in _ROUNDINGS:
        raise wrong_type('"common", "ceil" or "floor"', method)
    return inexact(_rounded(value, precision, _ROUNDINGS[method]))


@FILTERS.add("ceil", keeps_null=True)
def do_ceil(value: Json, precision: int = 0) -> Number:
    """Round up."""
    return do_round(value, precision, "ceil")


@FILTERS.add("floor", keeps_null=True)
def do_floor(value: Json, precision: int = 0) -> Number:
    """Round down."""
    return do_round(value, precision, "floor")


@FILTERS.add("fixed", keeps_null=True)
def do_fixed(value: Json, places: int = 2, thousands: str = "", decimal: str = ".") -> str:
    """A number as text with exactly that many decimals, such as 12.50."""
    marks = str.maketrans({",": thousands, ".": decimal})
    return format(_rounded(value, places, ROUND_HALF_UP), ",f").translate(marks)


@FILTERS.add("abs", keeps_null=True)
def do_abs(value: Json) -> Number:
    """A number without its sign."""
    return inexact(exact(value).copy_abs())


@FILTERS.add("number")
def do_number(value: Json, decimal: DecimalMark | None = None) -> Number | None:
    """Read text such as $1,200.50 or -1.234,56 as a number; `decimal` names the mark if 1,234 is in doubt."""
    if not isinstance(value, str):
        return None if value is None else inexact(exact(value))
    if is_empty(value):
        return None
    readings, currency = parse_number(value)
    if decimal is None and "." in readings and (as_number(value) is not None or currency in ("$", "£")):
        decimal = "."
    found = {reading for mark, reading in readings.items() if decimal in (None, mark)}
    if len(found) > 1:
        message = f"{quoted(value)} could be {min(found)} or {max(found)}. Name the decimal mark, as in number('.')."
        raise StepError("wrong_type", message)
    if not found:
        raise wrong_type("a number", value)
    return found.pop()


@FILTERS.add("float")
def do_float(value: Json, default: Json = None) -> Json:
    """As `number`, but what is not a number gives `default`, if there is one."""
    try:
        found = int(value) if isinstance(value, bool) else do_number(value)
    except StepError:
        if default is None:
            raise
        return default
    return default if found is None else found


@FILTERS.add("int")
def do_int(value: Json, default: Json = None) -> Json:
    """As `float`, without the decimals; true is 1 and false is 0."""
    found = do_float(value, default)
    return int(found) if isinstance(found, float) else found
