"""Compares and orders numbers, ISO times and words. It fails on other dates and figures, so as not to misjudge them."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from builder.dify.runtime.values import as_text, fail
from builder.engine.language.comparing import composed
from builder.engine.language.text_order import alphabetical_key
from builder.engine.language.values import as_number, clean, filled, folded, is_empty
from builder.files.numbers import CURRENCY

ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
}
ISO = r"(?i)\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-]\d\d:?\d\d)?)?"
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.?"
DATE = rf"(?i)\s*(\w+,? )?(\d+[-/.年]\d+[-/.月]\d|(\d+\w*( of |\W)?)?{MONTH}(\W+\d|\d{{4}})).*"
FIGURE = rf"[-+−( ]*({CURRENCY})?[-+ ]*[\d.,'’\s]*\d[-) ]*({CURRENCY})?\s*"


def instants(texts: Sequence[str]) -> dict[str, datetime]:
    """Parses those texts that are ISO dates or times."""
    isos = [text for text in texts if re.fullmatch(ISO, text)]
    found = {text: datetime.fromisoformat(text.upper().replace("Z", "+00:00")) for text in isos}
    if len({at.tzinfo is None for at in found.values()}) > 1:
        fail(f"Only some of these times name their zone: {list(found)[:5]}.")
    return found


def keys(values: list[Any], ignore_case: bool = False) -> list[Any]:
    """Returns a key for each value, which equal values share. A blank has the key None."""
    values = list(map(folded, values)) if ignore_case else values
    if any(isinstance(value, (list, dict)) for value in values):
        held: list[Any] = [
            v if isinstance(v, dict) else dict(enumerate(v)) if isinstance(v, list) else {None: v} for v in values
        ]
        parts = {name: keys([each.get(name) for each in held]) for name in {name for each in held for name in each}}
        pairs = [[(name, parts[name][at]) for name in each] for at, each in enumerate(held)]
        return [frozenset(each) if any(key is not None for _, key in each) else None for each in pairs]
    texts = list({value for value in values if isinstance(value, str)})
    numbers = {clean(value) for value in values if type(value) in (int, float)}
    dates, times = [text.lower() for text in texts if re.fullmatch(DATE, text)], instants(texts)
    forms = {re.sub("[a-z]+", "a", re.sub(r"\d\d?", "9", text)) for text in dates}
    meant = {re.sub(r"\b0|(?<=[a-z]{3})[a-z]+", "", text) for text in dates}
    if len(dates) > len(times) and (len(forms) > 1 or len(meant) < len(dates)):
        fail(f"Dates that are written in several ways cannot be compared: {dates[:5]}. Read them with parse_date.")
    found: dict[str, Any] = {}
    for text in texts:
        if numbers and as_number(text) is None and re.fullmatch(FIGURE, text):
            fail(f"{text!r} cannot be compared with a number. Read it with the filter number.")
        found[text] = as_number(text) if clean(as_number(text)) in numbers else times.get(text) or composed(text)
    return [
        None if is_empty(v) else found[v] if isinstance(v, str) else (v,) if isinstance(v, bool) else clean(v)
        for v in values
    ]


def by_day(left: Any, right: Any) -> list[Any]:
    """Drops the time from both sides if one is a bare date, which covers its whole day."""
    are_dates = all(isinstance(side, str) and re.fullmatch(ISO, side) for side in (left, right))
    return [left[:10], right[:10]] if are_dates and 10 in (len(left), len(right)) else [left, right]


def equal(left: Any, right: Any) -> bool:
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return set(left) == set(right) and all(equal(left[key], right[key]) for key in left)
    for truth, word in ((left, right), (right, left)):
        if isinstance(truth, bool) and isinstance(word, str):
            return word.strip().lower() in (("true", "yes") if truth else ("false", "no"))
    a, b = keys(by_day(left, right))
    return bool(left == right if a is None else a == b)


def sort_keys(values: Sequence[Any], ignore_case: bool = True) -> Sequence[Any]:
    numbers = [clean(as_number(value)) for value in values]
    if None not in numbers or all(isinstance(value, bool) for value in values):
        return values if None in numbers else numbers
    if not all(isinstance(value, str) for value in values):
        fail(f"Cannot put values of several kinds in order: {values[:5]}.")

    def all_like(pattern: str) -> bool:
        return all(re.fullmatch(pattern, value, re.IGNORECASE) for value in values)

    if all_like(ISO):
        times = instants(values)
        return [times[value] for value in values]
    if (
        all_like(r"\d{4}-\d\d|[0-9a-f-]{32,}|[0-7][0-9a-z]{25}")
        or all_like(r"\d\d:\d\d")
        or all_like(r"\d\d(:\d\d){2}")
    ):
        return [value.lower() for value in values]
    are_names = all_like(MONTH) or all_like("(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?")
    for value in values:
        is_figure = re.fullmatch(rf"\W*({CURRENCY}|[vVQH](?=\d+\W))?\W*\d+(\W\d.*|\W*\w{{0,7}}\W*)", value)
        if are_names or re.fullmatch(DATE, value) or (is_figure and not re.fullmatch(r"\d{4}-[QW]\d+", value)):
            fail(f"{value!r} cannot be put in order as text. Read it with parse_date or number.")
    return [alphabetical_key(value.casefold() if ignore_case else value) for value in values]


def ranks(column: list[Any], ignore_case: bool = True, may_mix: bool = True) -> list[Any]:
    """Returns a sort key for each value, and None for a blank."""
    found = iter(sort_keys(filled(column), ignore_case))
    return [next(found) if filled([value]) else None for value in column]


def in_order(places: Sequence[int], rank: list[Any], descending: bool = False) -> list[int]:
    ranked = sorted([at for at in places if rank[at] is not None], key=lambda at: rank[at], reverse=descending)
    return ranked + [at for at in places if rank[at] is None]


def ordered(left: Any, op: str, right: Any) -> bool:
    if isinstance(left, str) and as_number(left) is not None and re.fullmatch(r"[^\W\d_]", as_text(right)):
        return op.startswith("<")  # figures come before the alphabet
    a, b = fail("True and false have no order.") if isinstance(left, bool) else sort_keys(by_day(left, right))
    return ORDERINGS[op](a, b)


def contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, list):
        return any(equal(item, part) for item in whole)
    if whole is None or part is None:
        return False
    return composed(part) in (list(map(composed, whole)) if isinstance(whole, dict) else composed(as_text(whole)))
