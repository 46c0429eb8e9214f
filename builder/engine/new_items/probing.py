"""Finds which rows a result was made from, for code and for templates that cannot be traced.

It runs the code again with some rows changed. A row that does not affect the result was not used.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import zip_longest
from time import monotonic
from typing import TypeAlias, cast

from builder.engine.errors import StepError
from builder.engine.new_items.row_matcher import RowMatcher
from builder.engine.origins import ItemIds, ValueOrigin, of_object, uncertain, union
from contract.shape import Json, JsonObject

RowSet: TypeAlias = frozenset[ItemIds]  # each row is identified by its items

SAMPLED_ROWS = 32
MOST_PROBES = 500
SAMPLING_SECONDS = 10
BISECTION_SECONDS = 60
LARGE_CHANGE = 1_000_003  # no average hides it, and it changes the last digit too
NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d")
CALENDAR_CYCLE = 28  # years after which the dates fall on the same weekdays


def probe(
    outputs: JsonObject, inputs: JsonObject, origin: ValueOrigin, call: Callable[[JsonObject], JsonObject]
) -> ValueOrigin:
    """Returns the origin of the outputs, given that of the inputs. `call` must have no side effects."""
    given = list(leaves(inputs, origin))
    rows = [
        (row, part)
        for value, of in given
        if isinstance(value, list) and isinstance(of.parts, list)
        for row, part in zip(value, of.parts, strict=False)
        if part.items
    ]
    matcher, order = RowMatcher(rows), list(dict.fromkeys(part.items for _, part in rows))

    @cache
    def rerun(changed: RowSet, direction: int) -> JsonObject | None:
        with suppress(StepError):
            return call(cast(JsonObject, _with_changes(inputs, origin, changed, direction)))
        return None

    @cache
    def random_words(name: str) -> set[int]:
        """Returns the indexes of the words, such as a UUID, that differ between runs on the same rows."""
        runs = [outputs, *(rerun(frozenset(), direction) or {} for direction in (1, 0, -1))]
        columns = zip_longest(*(_words(run.get(name)) for run in runs))
        return {at for at, words in enumerate(columns) if len(set(words)) > 1}

    def is_same(name: str, again: JsonObject | None) -> bool:
        if again is None or again[name] == outputs[name] or not random_words(name):
            return again is not None and again[name] == outputs[name]
        pairs = zip_longest(_words(again[name]), _words(outputs[name]))
        return all(new == old or at in random_words(name) for at, (new, old) in enumerate(pairs))

    def is_unused(name: str, changed: RowSet) -> bool:
        """A row that lost a ranking wins it if changed one way, so both are tried. If either fails, it is removed."""
        if any(is_same(name, rerun(changed, direction)) for direction in (1, -1)):
            return True
        has_failed = None in (rerun(changed, 1), rerun(changed, -1))
        return has_failed and len(changed) == 1 and is_same(name, rerun(changed, 0))

    used: dict[str, ValueOrigin] = {}
    for name, value in outputs.items():
        found = matcher.items_in(value)
        unquoted = frozenset(row for row in order if not row <= found)
        if matcher.items_in(value, reliably=True) and (not unquoted or is_same(name, rerun(unquoted, 0))):
            used[name] = ValueOrigin(found)
        else:
            used[name] = _search(order, frozenset(order) - unquoted, partial(is_unused, name), len(_words(value)))

    # An output that no row's cells affect, such as a count, goes with the other outputs.
    otherwise = union(used.values())
    if not otherwise.items:
        otherwise = uncertain(origin) if any(map(random_words, outputs)) else ValueOrigin(origin.items)
    unlisted = union(of for _, of in given if of.parts is None)
    origins = {name: union([used[name] if used[name].items else otherwise, unlisted]) for name in outputs}
    return of_object({name: matcher.by_element(outputs[name], origins[name]) for name in outputs})


def _search(rows: list[ItemIds], quoted: RowSet, is_unused: Callable[[RowSet], bool], words: int) -> ValueOrigin:
    """Returns the rows that affect one output: those that it quotes, else all, else those found by bisection."""
    everything = _origin(rows)
    if is_unused(frozenset(rows) - quoted):  # a short result may still quote a row by chance
        return _origin([row for row in quoted if len(quoted) > SAMPLED_ROWS or not is_unused(frozenset({row}))])

    last, deadline = len(rows) - 1, monotonic() + SAMPLING_SECONDS
    sample = dict.fromkeys(rows[last * at // (SAMPLED_ROWS - 1)] for at in reversed(range(SAMPLED_ROWS)))
    affect = [not is_unused(frozenset({row})) for at, row in enumerate(sample) if at < 4 or monotonic() < deadline]
    # Too many rows to bisect, and too few words to hold them one by one: it is a total of those that pass a filter.
    is_total = sum(affect) > 2 and sum(affect) / len(affect) * len(rows) > max(words, SAMPLED_ROWS)
    if all(affect) or is_total:
        return everything

    used, groups, deadline = [], [rows], monotonic() + BISECTION_SECONDS
    for _ in range(MOST_PROBES):
        if monotonic() > deadline:
            break
        if not is_unused(frozenset(group := groups.pop())):
            if half := len(group) // 2:
                groups += [group[:half], group[half:]]
            else:
                used += group
        if not groups:
            return _origin(used)
    return uncertain(everything)


def _words(value: Json) -> list[str]:
    return re.findall(r"[\w.-]+", json.dumps(value))


def _origin(rows: list[ItemIds]) -> ValueOrigin:
    return ValueOrigin(frozenset().union(*rows))


def leaves(value: Json, origin: ValueOrigin) -> Iterator[tuple[Json, ValueOrigin]]:
    """Yields the values within nested objects, with their origins."""
    if isinstance(value, dict) and isinstance(origin.parts, dict):
        for name, part in origin.parts.items():
            yield from leaves(value.get(name), part)
    else:
        yield value, origin


def _with_changes(value: Json, origin: ValueOrigin, changed: RowSet, direction: int) -> Json:
    """Moves the cells of those rows up (1) or down (-1), or removes the rows (0)."""
    if isinstance(value, dict) and isinstance(origin.parts, dict):
        return {name: _with_changes(part, origin.field(name), changed, direction) for name, part in value.items()}
    if isinstance(value, list) and isinstance(origin.parts, list):
        rows = [(row, of.items in changed) for row, of in zip(value, origin.elements(len(value)), strict=True)]
        return [_moved(row, direction) if moves else row for row, moves in rows if direction or not moves]
    return value


def _moved(value: Json, direction: int) -> Json:
    """Returns a value of the same form that sorts far after this one, or far before it."""
    match value:
        case dict():
            return {name: _moved(part, direction) for name, part in value.items()}
        case list():
            return [_moved(part, direction) for part in value]
        case bool() | None:
            return None if value is None else direction > 0
        case str() if NUMBER.fullmatch(value):
            return str((float(value) if "." in value else int(value)) + direction * LARGE_CHANGE)
        case str() if ISO_DATE.match(value):
            return f"{int(value[:4]) + direction * CALENDAR_CYCLE}{value[4:]}"
        case str():
            return re.sub(r"[^\W_]", lambda match: _last_or_first(match[0], direction), value) or "x"
    return value + direction * LARGE_CHANGE


def _last_or_first(character: str, direction: int) -> str:
    """Returns a different digit or letter, from the end of the alphabet or from its start."""
    choices = (("98", "zy") if direction > 0 else ("01", "AB"))[not character.isdigit()]
    return choices[character.lower() == choices[0].lower()]
