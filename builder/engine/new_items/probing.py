"""Finds which rows a result was made from, for code and for templates that cannot be traced.

It runs the code again on each row alone, to find what its filter drops, and then with some rows changed, to find what
a limit drops. A row that does not affect the result was not used.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import combinations, zip_longest
from operator import itemgetter
from time import monotonic
from typing import Any, TypeAlias, cast

from builder.engine.errors import StepError
from builder.engine.new_items.row_matcher import RowMatcher
from builder.engine.origins import NONE, ItemIds, ValueOrigin, of_object, uncertain, union
from contract.shape import Json, JsonObject

RowSet: TypeAlias = frozenset[ItemIds]  # each row is identified by its items
Call: TypeAlias = Callable[[JsonObject], JsonObject]

SAMPLED_ROWS = 32
MOST_ROWS = 20_000  # each is tried alone
BATCH_CHARACTERS = 50_000_000
MOST_PROBES = 500
SAMPLING_SECONDS = 10
SEARCH_SECONDS = 60
LARGE_CHANGE = 1_000_003  # no average hides it, and it changes the last digit too
NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d")
CALENDAR_CYCLE = 28  # years after which the dates fall on the same weekdays


def probe(outputs: JsonObject, inputs: JsonObject, origin: ValueOrigin, call: Call, batch: Call | None) -> ValueOrigin:
    """Returns the outputs' origin. `call` must have no side effects, and `batch` makes many such calls at once."""
    given = list(leaves(inputs, origin))
    rows = [
        (row, part)
        for value, of in given
        if isinstance(value, list) and isinstance(of.parts, list)
        for row, part in zip(value, of.parts, strict=False)
        if part.items
    ]
    matcher, order = RowMatcher(rows), list(dict.fromkeys(part.items for _, part in rows))

    def attempt(changed: Json, by: Call = call) -> JsonObject | None:
        with suppress(StepError):
            return by(cast(JsonObject, changed))
        return None

    @cache
    def rerun(changed: RowSet, direction: int) -> JsonObject | None:
        return attempt(_with_changes(inputs, origin, changed, direction))

    only = _selector(inputs, origin)

    @cache
    def in_one_batch() -> dict[tuple[ItemIds | None, int], JsonObject | None]:
        """The first row is tried again at the end, which shows if the code keeps anything between calls."""
        tries = [(row, way) for row in [*order, order[0]] for way in ((1, -1, 0) if row in with_zeros else (0,))]
        if not batch or len(tries) * len(str(only(None, 0))) > BATCH_CHARACTERS:
            return {}
        results = cast(Any, attempt({"batch": [only(*each) for each in tries]}, batch) or {}).get("results")
        is_sound = results and results[-1] == attempt(only(order[0], 0))
        return dict(zip(tries, results, strict=True)) if is_sound else {}

    @cache
    def alone(row: ItemIds | None, direction: int = 0) -> JsonObject | None:
        """Runs the code on one row, or none. A direction moves its zeros."""
        known = in_one_batch().get((row, direction))
        return known if isinstance(known, dict) and known.keys() == outputs.keys() else attempt(only(row, direction))

    @cache
    def random_words(name: str) -> set[int]:
        """Returns the indexes of the words, such as a UUID, that differ between runs on the same rows."""
        runs = [outputs, *(rerun(frozenset(), direction) or {} for direction in (1, 0, -1))]
        columns = zip_longest(*(_words(run.get(name)) for run in runs))
        return {at for at, words in enumerate(columns) if len(set(words)) > 1}

    def is_same(name: str, again: JsonObject | None, first: JsonObject | None = outputs) -> bool:
        if again is None or first is None:
            return again is first
        if again[name] == first[name] or not random_words(name):
            return again[name] == first[name]
        pairs = zip_longest(_words(again[name]), _words(first[name]))
        return all(new == old or at in random_words(name) for at, (new, old) in enumerate(pairs))

    def is_unused(name: str, changed: RowSet) -> bool:
        """A row that lost a ranking wins it if changed one way, so both are tried. If either fails, it is removed."""
        if any(is_same(name, rerun(changed, direction)) for direction in (1, -1)):
            return True
        has_failed = None in (rerun(changed, 1), rerun(changed, -1))
        return has_failed and len(changed) == 1 and is_same(name, rerun(changed, 0))

    def is_filtered_out(name: str, row: ItemIds) -> bool:
        """Alone it gives what no rows give, and not just because it adds zero to a total."""
        if not is_same(name, alone(row), alone(None)):
            return False
        results = [alone(None), alone(row, 1), alone(row, -1)] if row in with_zeros else []
        return not results or any(is_same(name, *pair) for pair in combinations(results, 2))

    def passing(name: str) -> list[ItemIds] | None:
        """Returns the rows that the code's own filter lets through, or None if there are too many to try."""
        deadline = monotonic() + SEARCH_SECONDS
        left_out = frozenset(row for row in order if monotonic() < deadline and is_filtered_out(name, row))
        if monotonic() >= deadline:
            return None
        is_filter = is_same(name, rerun(left_out, 0))  # not so for code that needs several rows, as a variance does
        return [row for row in order if not (is_filter and row in left_out)]

    def is_aggregate(name: str, of: list[ItemIds]) -> bool:
        """If all rows are repeated, a total grows in step and an average stays. Unlike a pick, both feel one row."""
        tries = [(of, 2), (of, 3), (of[:1], len(of) + 2), (of[-1:], len(of) + 2), (of, 1)]
        runs = [_words((rerun(frozenset(some), times) or {}).get(name)) for some, times in tries]
        words = list(zip_longest(_words(outputs[name]), *runs))
        is_steady = all(None not in each and (len(set(each[:3])) == 1 or _grows_in_step(each[:3])) for each in words)
        return is_steady and any(len(set(repeated)) > 1 and moved != repeated[0] for *repeated, moved in words)

    def quoted_by_chance(name: str, quoted: RowSet, rest: RowSet) -> list[ItemIds]:
        """Returns the rows that only seem quoted, as the id 2026 does by another row's date."""
        inside = union(ValueOrigin(matcher.items_in(row) - of.items) for row, of in rows if of.items in quoted).items
        doubtful = [row for row in quoted if row <= inside]
        if len(doubtful) * len(quoted) > MOST_PROBES**2:
            return [row for row in doubtful if is_filtered_out(name, row)]
        return [row for row in doubtful if is_same(name, rerun(rest | {row}, 0))]

    def used_by(name: str) -> tuple[ValueOrigin, ValueOrigin]:
        """Returns the rows whose cells make an output, and the rows that it could have been made from."""
        found = matcher.items_in(outputs[name])
        quoted = frozenset(row for row in order if row <= found)
        if matcher.items_in(outputs[name], reliably=True) and not (len(quoted) == 1 and is_aggregate(name, order)):
            unquoted = frozenset(order) - quoted
            if not unquoted or is_same(name, rerun(unquoted, 0)):
                return ValueOrigin(found - _origin(quoted_by_chance(name, quoted, unquoted)).items), NONE
        if len(order) > MOST_ROWS or (passed := passing(name)) is None:
            return uncertain(origin), NONE
        if is_aggregate(name, passed):
            return _origin(passed), NONE
        telling = [row for row in passed if not is_same(name, alone(row), alone(None))] or passed  # zeros tell nothing
        used = _search(telling, quoted & set(telling), _extremes(rows, set(telling)), partial(is_unused, name))
        is_whole = used == _origin(telling) and not is_unused(name, frozenset(passed).difference(telling))
        return _origin(passed) if is_whole else used, _origin(passed)

    with_zeros = {part.items for row, part in rows if _moved_zeros(row, 1) != row}
    used = {name: used_by(name) for name in outputs}
    # An output that no row's cells affect, such as a count, goes with the other outputs, or else with what it counts.
    otherwise = union(by_cells for by_cells, _ in used.values())
    if not otherwise.items:
        is_random = any(map(random_words, outputs))
        otherwise = uncertain(origin) if is_random else union(counted for _, counted in used.values())
    unlisted = union(of for _, of in given if of.parts is None)
    origins = {
        name: union([by_cells if by_cells.items else otherwise, unlisted]) for name, (by_cells, _) in used.items()
    }
    return of_object({name: matcher.by_element(outputs[name], origins[name]) for name in outputs})


def _search(
    rows: list[ItemIds], quoted: RowSet, extremes: list[ItemIds], is_unused: Callable[[RowSet], bool]
) -> ValueOrigin:
    """Returns the rows that affect one output: those that it quotes, else all, else those found by bisection."""
    if is_unused(frozenset(rows) - quoted):  # a short result may still quote a row by chance
        return _origin([row for row in quoted if len(quoted) > SAMPLED_ROWS or not is_unused(frozenset({row}))])

    # A limit drops the rows at one end of some order, so the ends are tried first.
    last, deadline = len(rows) - 1, monotonic() + SAMPLING_SECONDS
    ends = dict.fromkeys([rows[-1], rows[0], *extremes])
    sample = ends | dict.fromkeys(rows[last * at // SAMPLED_ROWS] for at in range(SAMPLED_ROWS))
    if not any(is_unused(frozenset({row})) for row in sample if row in ends or monotonic() < deadline):
        return _origin(rows)

    # The unused rows stay changed, or each of several tied rows would seem unused because another takes its place.
    used, unused, groups, deadline = [], frozenset[ItemIds](), [rows], monotonic() + SEARCH_SECONDS
    for _ in range(MOST_PROBES):
        if monotonic() > deadline:
            break
        if is_unused(unused.union(group := groups.pop())):
            unused = unused.union(group)
        elif half := len(group) // 2:
            groups += [group[:half], group[half:]]
        else:
            used += group
        if not groups:
            return _origin(used)
    return uncertain(_origin(rows))


def _extremes(rows: list[tuple[Json, ValueOrigin]], among: set[ItemIds]) -> list[ItemIds]:
    """Returns the rows with the least and the greatest value of each column."""
    columns: dict[tuple[str, bool], list[tuple[Any, ItemIds]]] = defaultdict(list)
    for row, of in rows:
        for name, cell in row.items() if isinstance(row, dict) else [("", row)]:
            if of.items in among and isinstance(cell, str | int | float):
                columns[name, isinstance(cell, str)].append((cell, of.items))
    return [end(cells, key=itemgetter(0))[1] for cells in columns.values() for end in (min, max)]


def _grows_in_step(words: tuple[str, ...]) -> bool:
    shares = [float(word) / times for times, word in enumerate(words, 1) if NUMBER.fullmatch(word)]
    return len(shares) == len(words) and max(shares) - min(shares) < 0.01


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
    """Moves the cells of those rows up (1) or down (-1), or else repeats each row that many times."""
    if isinstance(value, dict) and isinstance(origin.parts, dict):
        return {name: _with_changes(part, origin.field(name), changed, direction) for name, part in value.items()}
    if isinstance(value, list) and isinstance(origin.parts, list):
        rows = [(row, of.items in changed) for row, of in zip(value, origin.elements(len(value)), strict=True)]
        if direction in (1, -1):
            return [_moved(row, direction) if moves else row for row, moves in rows]
        return [row for row, repeats in rows for _ in range(direction if repeats else 1)]
    return value


def _selector(value: Json, origin: ValueOrigin) -> Callable[[ItemIds | None, int], Json]:
    """Returns a function that gives the value with just one of its rows, and with the zeros of that row moved."""
    if isinstance(value, dict) and isinstance(origin.parts, dict):
        parts = {name: _selector(part, origin.field(name)) for name, part in value.items()}
        return lambda row, direction: {name: select(row, direction) for name, select in parts.items()}
    if isinstance(value, list) and isinstance(origin.parts, list):
        by_row: dict[ItemIds | None, list[Json]] = defaultdict(list)
        for each, of in zip(value, origin.elements(len(value)), strict=True):
            by_row[of.items].append(each)
        return lambda row, direction: [*by_row[NONE.items], *(_moved_zeros(each, direction) for each in by_row[row])]
    return lambda row, direction: value


def _moved_zeros(row: Json, direction: int) -> Json:
    if isinstance(row, dict):
        return {name: _moved_zeros(cell, direction) for name, cell in row.items()}
    return direction * LARGE_CHANGE if row == 0 and row is not False else row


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
