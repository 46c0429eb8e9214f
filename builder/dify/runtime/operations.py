"""Implements the operations of a table step. Each template is passed in as a function of the row."""

from collections.abc import Callable
from typing import Any, TypeAlias

from builder.dify.runtime.comparing import distinct_places, keys, sort_order
from builder.dify.runtime.values import fail, filled, need_list, need_object, need_whole, wrong_type

OfRow: TypeAlias = Callable[[Any], Any]


def sort_rows(rows: list[Any], key: OfRow, descending: bool, strict: bool) -> list[Any]:
    values = [key(row) for row in rows]
    if strict and all(isinstance(value, str) for value in values):
        return sorted(rows, key=key, reverse=descending)
    return [rows[at] for at in sort_order(values, descending)]


def limit_rows(rows: list[Any], count: Any) -> list[Any]:
    return rows[: need_whole(count)] if need_whole(count) >= 0 else wrong_type("a count of 0 or more", count)


def dedupe_rows(rows: list[Any], key: OfRow, keep_blanks: bool, keep: str) -> list[Any]:
    return [rows[at] for at in distinct_places([key(row) for row in rows], keep_blanks, keep == "last")]


def count_distinct(values: list[Any]) -> int:
    return len(set(keys(values)))


def group_rows(rows: list[Any], by: dict[str, OfRow], aggregates: dict[str, tuple[Any, OfRow]]) -> list[Any]:
    groups: dict[Any, list[Any]] = {} if by else {None: []}
    for at, key in enumerate(keys([[of(row) for of in by.values()] for row in rows])):
        groups.setdefault(key, []).append(rows[at])
    return [
        {
            **{name: of(group[0]) for name, of in by.items()},
            **{name: combine(filled([of(row) for row in group])) for name, (combine, of) in aggregates.items()},
        }
        for group in groups.values()
    ]


def null_row(rows: list[Any]) -> dict[str, Any]:
    return {name: None for row in rows for name in need_object(row)}


def join_rows(rows: list[Any], other: Any, key: OfRow, other_key: OfRow, keep: str, matches: str, into: str) -> Any:
    both = keys([*map(key, rows), *map(other_key, need_list(other))])
    ours, theirs = list(zip(both, rows, strict=False)), list(zip(both[len(rows) :], other, strict=True))
    index: dict[Any, list[Any]] = {}
    for each, row in theirs:
        if each is not None:
            index.setdefault(each, []).append(row)
    if keep == "unmatched":
        return [row for each, row in ours if each not in index]
    blank, joined = null_row(rows), []
    if into in blank:
        fail(f"The rows already have a column {into!r}.")
    for each, row in ours:
        found = index.get(each, [] if keep == "matched" else [None])
        if matches == "one" and len(found) > 1:
            fail(f"The key {key(row)!r} matches {len(found)} rows of the other table.")
        joined += [{**row, into: match} for match in (found if matches == "all" else found[:1])]
    matched = {each for each, _ in ours if each in index}
    return joined + [{**blank, into: row} for each, row in theirs if keep == "both" and each not in matched]


def append_rows(rows: list[Any], other: Any) -> list[Any]:
    both = rows + need_list(other)
    if not all(isinstance(row, dict) for row in both):
        return both
    ours, theirs = null_row(rows), null_row(other)
    spelt = {name: "".join(name.casefold().replace("_", " ").split()) for name in null_row(both)}
    for name in ours:
        for like in theirs:
            if spelt[name] == spelt[like] and name not in theirs and like not in ours:
                fail(f"One table has the column {name!r} and the other {like!r}. Rename one of them first.")
    return both if ours == theirs else [{**ours, **theirs, **row} for row in both]


def set_columns(rows: list[Any], new: OfRow, only: bool, drop: list[str]) -> list[Any]:
    made = [new(row) if only else {**need_object(row), **new(row)} for row in rows]
    for name in drop:
        if made and not only and not any(name in row for row in made):
            fail(f"There is no column {name!r}.")
    return [{name: cell for name, cell in row.items() if name not in drop} for row in made]
