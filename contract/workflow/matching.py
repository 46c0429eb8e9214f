"""Compares what an example expects with what a run gave."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import TypeGuard
from unicodedata import normalize

from contract.files import is_file, labelled
from contract.shape import Json, JsonObject
from contract.wording import hint, nearest
from contract.workflow.patterns import compile_pattern, search_seconds
from contract.workflow.problems import Mismatch

MATCHERS = ("$present", "$contains", "$one_of", "$pattern", "$near")
TOLERANCE = Fraction(1, 1_000_000)
MOST_MISMATCHES = 20
LONGEST_SHOWN = 80


def is_matcher(value: Json) -> bool:
    """Whether this is an object of matchers only, all of which must hold."""
    return isinstance(value, dict) and bool(value) and all(key in MATCHERS for key in value)


def compare(expected: Json, actual: Json, path: str = "") -> list[Mismatch]:
    """The first differences, with paths such as `rows[0].total`; none if they agree."""
    return list(islice(_differences(expected, actual, path), MOST_MISMATCHES))


def matcher_problem(name: str, argument: Json) -> str | None:
    """Why this matcher cannot be used, if it cannot."""
    match name, argument:
        case ("$present", bool()) | ("$contains", _) | ("$one_of", [_, *_]):
            return None
        case "$near", [target, tolerance] if _is_number(target) and _is_number(tolerance) and tolerance >= 0:
            return None
        case "$pattern", str(pattern):
            return pattern_problem(pattern)
        case "$present", _:
            return "$present takes true or false."
        case "$one_of", _:
            return "$one_of takes a list of the values allowed."
        case "$near", _:
            return "$near takes a number and how far off it may be, as in [10, 0.5]."
        case "$pattern", _:
            return "$pattern takes a regular expression, as text."
    return f"There is no matcher '{name}'.{hint(name, MATCHERS)}"


def pattern_problem(pattern: str) -> str | None:
    import regex

    try:
        compile_pattern(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        return f"The pattern is not a valid regular expression: {error}."
    return None


def _differences(expected: Json, actual: Json, path: str) -> Iterator[Mismatch]:
    if isinstance(expected, dict) and is_matcher(expected):
        for name, argument in expected.items():
            if complaint := _complaint(name, argument, actual):
                yield _mismatch(path, expected, actual, complaint)
    elif is_file(expected) or is_file(actual):
        if expected != actual:
            yield _mismatch(path, expected, actual, f"should be {_show(expected)}, but is {_show(actual)}.")
    elif isinstance(expected, dict) and isinstance(actual, dict):
        yield from _object_differences(expected, actual, path)
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            wanted = f"{len(expected)} item{'' if len(expected) == 1 else 's'}"
            yield _mismatch(path, expected, actual, f"should have {wanted}, but has {len(actual)}.")
        for index, (wanted_item, item) in enumerate(zip(expected, actual, strict=False)):
            yield from _differences(wanted_item, item, f"{path}[{index}]")
    elif not _same(expected, actual):
        yield _mismatch(path, expected, actual, _contrast(expected, actual))


def _object_differences(expected: JsonObject, actual: JsonObject, path: str) -> Iterator[Mismatch]:
    prefix = f"{path}." if path else ""
    extra = [key for key in actual if key not in expected]
    for key, wanted in expected.items():
        if key in actual:
            yield from _differences(wanted, actual[key], prefix + key)
        elif wanted != {"$present": False}:
            close = nearest(key, extra)
            yield _mismatch(prefix + key, wanted, None, "is missing." + (f" There is '{close}'." if close else ""))
    for key in extra:
        yield _mismatch(prefix + key, None, actual[key], f"was not expected, but is {_show(actual[key])}.")


def _complaint(name: str, argument: Json, actual: Json) -> str | None:
    if problem := matcher_problem(name, argument):
        return f"cannot be checked. {problem}"
    match name, argument:
        case "$present", _:
            holds, wish = (actual not in (None, "")) == argument, "have a value" if argument else "have no value"
        case "$one_of", list(options):
            holds, wish = any(_agrees(option, actual) for option in options), f"be one of {_show(options)}"
        case "$near", [int(target) | float(target), int(tolerance) | float(tolerance)]:
            holds = _is_number(actual) and _distance(target, actual) <= Fraction(repr(tolerance))
            wish = f"be within {tolerance} of {target}"
        case "$pattern", str(pattern):
            seconds = search_seconds(text := _text(actual))
            try:
                holds = actual is not None and bool(compile_pattern(pattern).search(text, timeout=seconds))
            except TimeoutError:
                return f"cannot be checked. The pattern took more than {seconds} seconds."
            wish = f"match the pattern {pattern}"
        case _:
            holds, wish = _contains(actual, argument), f"contain {_show(argument)}"
    return None if holds else f"should {wish}, but is {_show(actual)}."


def _contains(whole: Json, part: Json) -> bool:
    if isinstance(whole, dict):
        whole = list(whole.values())
    if isinstance(whole, list):
        return any(_agrees(part, item) or (isinstance(part, str) and _contains(item, part)) for item in whole)
    return whole is not None and _text(part).casefold() in _text(whole).casefold()


def _agrees(expected: Json, actual: Json) -> bool:
    return next(_differences(expected, actual, ""), None) is None


def _is_number(value: Json) -> TypeGuard[int | float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and value - value == 0  # finite


def _distance(a: float, b: float) -> Fraction:
    """Between the numbers as they are written, so that neither float dust nor a huge integer decides."""
    return abs(Fraction(repr(a)) - Fraction(repr(b)))


def _same(expected: Json, actual: Json) -> bool:
    if _is_number(expected) and _is_number(actual):
        share = _distance(expected, 0) / 100 or TOLERANCE / 1000  # or any two tiny numbers would agree
        return expected == actual or _distance(expected, actual) <= min(TOLERANCE, share)
    if isinstance(expected, str) and isinstance(actual, str):  # an accent can be stored in two ways that look alike
        return normalize("NFC", expected) == normalize("NFC", actual)
    return isinstance(expected, bool) == isinstance(actual, bool) and expected == actual


def _contrast(expected: Json, actual: Json) -> str:
    if isinstance(expected, str) and isinstance(actual, str) and max(len(expected), len(actual)) > LONGEST_SHOWN:
        pairs = enumerate(zip(expected, actual, strict=False))
        place = next((index for index, (a, b) in pairs if a != b), min(len(expected), len(actual)))
        start, line = max(0, place - LONGEST_SHOWN // 4), expected.count("\n", 0, place) + 1
        return f"differs on line {line}: it should read {_show(expected[start:])}, but reads {_show(actual[start:])}."
    if _sort(expected) == _sort(actual):
        return f"should be {_show(expected)}, but is {_show(actual)}."
    return f"should be {_sort(expected)}{_show(expected)}, but is {_sort(actual)}{_show(actual)}."


def _sort(value: Json) -> str:
    names = {str: "the text ", int: "the number ", float: "the number ", list: "the list ", dict: "the object "}
    return names.get(type(value), "")


def _text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _show(value: Json) -> str:
    text = "empty (null)" if value is None else json.dumps(labelled(value), ensure_ascii=False)
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}…"


def _mismatch(path: str, expected: Json, actual: Json, complaint: str) -> Mismatch:
    return Mismatch(path=path, expected=expected, actual=actual, message=f"{_place(path)} {complaint}")


def _place(path: str) -> str:
    """A cell or an item of a list as people count: `totals[0].region` is in row 1. Deeper paths stay as they are."""
    if not (found := re.fullmatch(r"([^\[]+)\[(\d+)\](?:\.([^\[]+))?", path)):
        return path or "The value"
    name, number, column = found[1], int(found[2]) + 1, found[3]
    return f"In row {number} of {name}, {column}" if column else f"Item {number} of {name}"
