"""The full-text index on SQLite: an FTS5 table for each base, so that its ranking does not depend on the others."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from sqlalchemy import Connection

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
HEADING_WEIGHT = 2

Entry: TypeAlias = tuple[int, Sequence[str], Sequence[str]]
"""A passage's id, the words of its headings, and those of its text."""


class SqliteIndex:
    def __init__(self, connection: Connection, base: int) -> None:
        self._run, self._table = connection.exec_driver_sql, f"fulltext_{base:d}"

    def create(self) -> None:
        self._run(f'CREATE VIRTUAL TABLE {self._table} USING fts5(heading, body, tokenize="{TOKENIZER}")')

    def drop(self) -> None:
        self._run(f"DROP TABLE {self._table}")

    def remove(self, ids: Iterable[int]) -> None:
        self._run(f"DELETE FROM {self._table} WHERE rowid = ?", [(id,) for id in ids])

    def add(self, entries: Iterable[Entry]) -> None:
        rows = [(id, " ".join(heading), " ".join(body)) for id, heading, body in entries]
        self._run(f"INSERT INTO {self._table} (rowid, heading, body) VALUES (?, ?, ?)", rows)

    def counts(self, words: Sequence[str]) -> dict[str, int]:
        counting = f"SELECT count(*) FROM {self._table} WHERE {self._table} MATCH ?"
        return {word: self._run(counting, (_any_of([word]),)).scalar_one() for word in words}

    def ranked(self, counts: Mapping[str, int], rarer: Sequence[str], limit: int) -> list[int]:
        query, values = f"SELECT rowid FROM {self._table} WHERE {self._table} MATCH ?", [_any_of(counts)]
        if len(rarer) < len(counts):  # the plus keeps SQLite from starting the search anew for each candidate
            query, values = f"{query} AND +rowid IN ({query})", [*values, _any_of(rarer)]
        ranked = f"{query} ORDER BY bm25({self._table}, {HEADING_WEIGHT}, 1), rowid LIMIT ?"
        return list(self._run(ranked, (*values, limit)).scalars())


def _any_of(words: Iterable[str]) -> str:
    return " OR ".join('"' + word.replace('"', '""') + '"' for word in words)
