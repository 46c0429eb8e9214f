"""Defines equality and order for conditions, filters and table operations.

`equal` and `ordered` compare two values. `keys` and `ranks` handle a whole column, and work on its distinct values.
"""

import operator
import re
from collections.abc import Callable, Collection, Hashable, Sequence
from datetime import UTC, timedelta
from types import NoneType
from typing import Any
from unicodedata import normalize

from builder.engine.errors import StepError
from builder.engine.language import text_order
from builder.engine.language.values import (
    NUMBERS,
    as_number,
    clean,
    describe,
    filled,
    folded,
    is_empty,
    need_text,
    tidied,
)
from builder.files.dates import ParsedDate, iso_date
from builder.files.notes import note
from builder.files.sizes import check_value_size
from builder.files.values import as_text, quoted
from contract.shape import Json

ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
WIDEST_OFFSET = timedelta(hours=14)
MOST_COMPARED = 10_000  # the most distinct texts in a column that are checked for lookalikes

_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_YEAR_OR_MONTH = re.compile(r"(19|20)[0-9]{2}(-(0[1-9]|1[0-2]))?")
_NANOSECONDS = re.compile(r"[.,][0-9]{6}([0-9]*[1-9])")


# Two values


def equal(left: Json, right: Json) -> bool:
    """Compares by value: "42" equals 42, but "007" is not "7", and true is not 1."""
    if isinstance(left, str):
        if isinstance(right, str):
            return left == right or _same_text(left, right)
        left, right = right, left
    if isinstance(left, bool):
        return left is (_TRUTHS.get(right.strip().lower()) if isinstance(right, str) else right)
    if isinstance(left, int | float):
        number = text_order.amount(right) if isinstance(right, str) else as_number(right)
        return number is not None and (left == number or clean(left) == clean(number))
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(item, right[key]) for key, item in left.items())
    return left is None and right is None


def _same_text(left: str, right: str) -> bool:
    is_same_time = _as_dates(left, operator.eq, right)
    if is_same_time is None:
        return composed(left) == composed(right)
    return is_same_time and _nanoseconds(left) == _nanoseconds(right)


def ordered(left: Json, op: str, right: Json) -> bool:
    test, a, b = ORDERINGS[op], as_number(left), as_number(right)
    if a is not None and b is not None:
        return test(clean(a), clean(b))
    if isinstance(left, str) and isinstance(right, str):
        if (answer := _as_dates(left, test, right)) is not None:
            return answer
        period, date = sorted((left, right), key=len)
        if _YEAR_OR_MONTH.fullmatch(period) and iso_date(date) and date[4] == "-":
            return test(left[: len(period)], right[: len(period)])
    elif not all(type(side) in (str, *NUMBERS) and text_order.is_figure(as_text(side)) for side in (left, right)):
        raise StepError("wrong_type", f"Cannot compare {describe(left)} with {describe(right)} using {op}.")
    sides: list[Any] = [left, right]
    by_alphabet = isinstance(right, str) and len(right) == 1 and right.isalpha()  # as in name < 'N'
    rank: Any = text_order.ranks(list(dict.fromkeys(sides)), ignore_case=True, may_mix=by_alphabet)
    return test(rank[left], rank[right])


def _as_dates(left: str, test: Callable[[float, float], bool], right: str) -> bool | None:
    """Compares two texts as dates, or returns None unless both are dates."""
    if not ((theirs := text_order.date_readings(right)) and (ours := text_order.date_readings(left))):
        return None
    if ours.get("day") is ours.get("month") and theirs.get("day") is theirs.get("month"):
        return test(_in_time(ours["day"], theirs["day"]), 0)
    answers = {test(_in_time(ours[order], theirs[order]), 0) for order in ours if order in theirs}
    if len(answers) > 1:
        raise text_order.day_or_month(left if len(set(ours.values())) > 1 else right)
    return answers.pop() if answers else None


def _in_time(left: ParsedDate, right: ParsedDate) -> float:
    """Returns a negative number if `left` is earlier, and 0 if neither is. A bare date covers its whole day."""
    a, b = left.at, right.at
    if not (left.has_time and right.has_time):
        return a.toordinal() - b.toordinal()
    if (a.tzinfo is None) == (b.tzinfo is None):
        return (a - b).total_seconds()
    gap = a.replace(tzinfo=a.tzinfo or UTC) - b.replace(tzinfo=b.tzinfo or UTC)
    if abs(gap) <= WIDEST_OFFSET:  # farther apart, the answer is the same in every zone
        raise text_order.zone_needed(*((a, b) if a.tzinfo is None else (b, a)))
    return gap.total_seconds()


def contains(whole: Json, part: Json) -> bool:
    if isinstance(whole, list | tuple):
        if isinstance(part, str) and part.isascii() and not text_order.date_readings(part):
            if part in whole:  # no other text can equal such a text
                return True
            is_only_text = text_order.amount(part) is None and part.strip().lower() not in _TRUTHS
            whole = [] if is_only_text else [item for item in whole if not isinstance(item, str)]
        return any(equal(item, part) for item in whole)
    if whole is None or part is None:
        return False
    if isinstance(whole, dict):
        return need_text(part) in whole or composed(part) in map(composed, whole)
    return composed(part) in composed(as_text(whole))


def composed(value: Json) -> str:
    """Returns a value as text in Unicode's composed form."""
    return normalize("NFC", need_text(value))


# Columns


def keys(column: Sequence[Any], ignore_case: bool = False) -> Sequence[Hashable]:
    """Returns a key for each value, which equal values share. Blanks, and collections of blanks, have the key None."""
    kinds = set(map(type, column))
    if kinds <= {NoneType, *NUMBERS}:
        return tidied(column)
    if kinds <= {NoneType, str, *NUMBERS}:
        changed = _changed_keys(set(column) - {None}, ignore_case)
        return list(map(changed.get, column, column)) if changed else column
    check_value_size(column)
    if kinds == {list} and len(set(map(len, column))) == 1 and column[0]:
        return compound_keys([list(part) for part in zip(*column, strict=True)], ignore_case)
    if kinds == {dict} and (names := column[0].keys()) and all(row.keys() == names for row in column):
        return compound_keys([list(map(operator.itemgetter(name), column)) for name in names], ignore_case)
    return [_key(folded(value) if ignore_case else value) for value in column]


def compound_keys(columns: Sequence[Sequence[Json]], ignore_case: bool = False) -> Sequence[Hashable]:
    parts = [keys(column, ignore_case) for column in columns]
    if len(parts) == 1:
        return parts[0]
    blank = (None,) * len(parts)
    return [None if key == blank else key for key in zip(*parts, strict=True)]


def _changed_keys(distinct: set[Any], ignore_case: bool) -> dict[Hashable, Hashable]:
    """Returns the keys of those texts and numbers that are not their own key."""
    texts = [value for value in distinct if isinstance(value, str)]
    if not ignore_case:
        note_lookalikes(texts)
    dates = text_order.dates_among(texts)
    changed: dict[Hashable, Hashable] = {text: _instant(text, date) for text, date in dates.items()}
    changed |= {text: key for text in texts if text not in dates and (key := _as_word(text, ignore_case)) is not text}
    if len(texts) < len(distinct):
        changed |= {number: clean(number) for number in distinct.difference(texts)}
        known = {key for key in changed.values() if type(key) in NUMBERS}  # CSV and JSON disagree about ids
        changed |= {text: number for text in texts if (number := text_order.amount(text)) in known}
    return changed


def note_lookalikes(values: Collection[Json], among: Collection[Json] | None = None) -> None:
    """Notes texts that differ only in case, width or a full stop, since the user may have meant them to be equal."""
    if len(values) > MOST_COMPARED:
        return
    first: dict[str, str] = {}
    wanted = None if among is None else {_loosely(text) for text in among if isinstance(text, str)}
    for text in sorted({normalize("NFC", text.strip()) for text in (*values, *(among or ())) if isinstance(text, str)}):
        key = _loosely(text)
        if first.setdefault(key, text) != text and key and (wanted is None or key in wanted):
            note(f"{quoted(first[key])} and {quoted(text)} look alike, but were taken as different.")
            return


def _loosely(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().rstrip(".").split())


def _as_word(text: str, ignore_case: bool = False) -> str | None:
    return normalize("NFC", text.casefold() if ignore_case else text) if text.strip() else None


def _instant(text: str, date: ParsedDate) -> Hashable:
    return (date.at, extra) if (extra := _nanoseconds(text)) else date.at


def _nanoseconds(text: str) -> str | None:
    """Returns the digits beyond microseconds, which a datetime cannot hold."""
    return found[1] if (found := _NANOSECONDS.search(text)) else None


def _key(value: Json) -> Hashable:
    if isinstance(value, dict | list | tuple):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        pairs = frozenset((name, _key(part)) for name, part in parts)
        return pairs if any(key is not None for _, key in pairs) else None
    if value is None or isinstance(value, bool):
        return value
    text = as_text(value)
    return _instant(text, date) if (date := iso_date(text)) else _as_word(text)


def distinct_places(found: Sequence[Hashable], keep_blanks: bool, last: bool = False) -> list[int]:
    """Returns the first or last index of each key. With `keep_blanks`, blanks are not duplicates of each other."""
    places = range(len(found))
    kept = dict(zip(found, places, strict=True) if last else zip(reversed(found), reversed(places), strict=True))
    if keep_blanks and None in kept:
        return sorted({*kept.values(), *(at for at, key in enumerate(found) if key is None)})
    return sorted(kept.values())


def ranks(column: Sequence[Any], ignore_case: bool = True, may_mix: bool = True) -> Sequence[Any]:
    """Returns a number for each value that sorts in the same order, and None for a blank."""
    kinds = set(map(type, column)) - {NoneType}
    if all(issubclass(kind, int | float) and kind is not bool for kind in kinds):
        return tidied(column)
    if kinds == {bool}:
        return column
    if kinds <= {str, *NUMBERS}:
        distinct = [value for value in dict.fromkeys(column) if not is_empty(value)]
        return list(map(text_order.ranks(distinct, ignore_case, may_mix and kinds == {str}).get, column))
    odd = next(value for value in column if not isinstance(value, str | NoneType) and as_number(value) is None)
    other = next((value for value in filled(column) if type(value) is not type(odd)), odd)
    if isinstance(other, bool) and isinstance(odd, bool):
        return [value if isinstance(value, bool) else None for value in column]
    raise StepError("wrong_type", f"Cannot put {describe(odd)} and {describe(other)} in order.")


def in_order(places: Sequence[int], rank: Sequence[Any], descending: bool = False) -> list[int]:
    """Sorts indexes by their ranks. Ties keep their order, and blanks always go last."""
    blank = []
    if None in rank:
        blank = [at for at in places if rank[at] is None]
        places = [at for at in places if rank[at] is not None]
    return sorted(places, key=rank.__getitem__, reverse=descending) + blank


def extreme_place(column: Sequence[Json], largest: bool) -> int | None:
    rank = ranks(column, may_mix=False)
    best = (max if largest else min)((each for each in rank if each is not None), default=None)
    return None if best is None else rank.index(best)
