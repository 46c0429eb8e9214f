"""Indexes and searches a knowledge base's passages. Texts and queries are lists of words, with no query syntax."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import islice
from math import log
from typing import TypeAlias

from sqlalchemy import Connection, text

CANDIDATES = 4_000
RANKED_WORDS = 64  # A long query is ranked by its rarest words.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
HEADING_WEIGHT = 2

Entry: TypeAlias = tuple[int, Sequence[str], Sequence[str]]
"""A passage's id, the words of its headings, and those of its text."""


BATCH = 500
SATURATION, LENGTH_EFFECT, LEAST_RARITY = 1.2, 0.75, 1e-6  # These are FTS5's BM25 constants.

_ADD = text("INSERT INTO fulltext VALUES (:passage, :base, :length, CAST(:stems AS jsonb))")
_COUNT = text("SELECT count(*) FROM fulltext WHERE base = :base AND stems ? :stem")
_SIZE = text("SELECT count(*), CAST(avg(length) AS float) FROM fulltext WHERE base = :base")
_RANK = text(f"""
    SELECT passage FROM fulltext WHERE base = :base AND stems ?| CAST(:rarer AS text[])
    ORDER BY (
        SELECT sum(rarity * hits / (hits + {SATURATION} * (1 - {LENGTH_EFFECT} + {LENGTH_EFFECT} * length / :mean)))
        FROM unnest(CAST(:stems AS text[]), CAST(:rarities AS float[])) AS asked (stem, rarity),
            CAST(stems ->> stem AS float) AS hits
    ) DESC, passage LIMIT :limit
""")


class SqliteIndex:
    """Keeps an FTS5 table for each base, so that one base's ranking does not depend on the others."""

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
        if len(rarer) < len(counts):  # The plus stops SQLite from repeating the search for each candidate.
            query, values = f"{query} AND +rowid IN ({query})", [*values, _any_of(rarer)]
        ranked = f"{query} ORDER BY bm25({self._table}, {HEADING_WEIGHT}, 1), rowid LIMIT ?"
        return list(self._run(ranked, (*values, limit)).scalars())


def _any_of(words: Iterable[str]) -> str:
    return " OR ".join('"' + word.replace('"', '""') + '"' for word in words)


class PostgresIndex:
    """Finds and ranks as FTS5 does, so that moving between databases changes no result.

    PostgreSQL's own search has different stems and no BM25. So an in-memory SQLite does the stemming, and a row for
    each passage counts its stems. All bases share one table, whose rows are deleted with their passages.
    """

    def __init__(self, connection: Connection, base: int) -> None:
        self._connection, self._base = connection, base

    def create(self) -> None: ...

    def drop(self) -> None: ...

    def remove(self, ids: Iterable[int]) -> None: ...

    def add(self, entries: Iterable[Entry]) -> None:
        entries = iter(entries)
        while batch := list(islice(entries, BATCH)):
            stems, rows = _stems({word for _, heading, body in batch for word in (*heading, *body)}), []
            for id, heading, body in batch:
                hits = Counter(stems[word] for word in [*heading] * HEADING_WEIGHT + [*body])
                length = len(heading) + len(body)
                rows.append({"passage": id, "base": self._base, "length": length, "stems": json.dumps(hits)})
            self._connection.execute(_ADD, rows)

    def counts(self, words: Sequence[str]) -> dict[str, int]:
        stems = _stems(words)
        return {word: self._connection.scalar(_COUNT, {"base": self._base, "stem": stems[word]}) for word in words}

    def ranked(self, counts: Mapping[str, int], rarer: Sequence[str], limit: int) -> list[int]:
        stems = _stems(counts)
        size, mean = self._connection.execute(_SIZE, {"base": self._base}).one()
        asked = {
            "stems": [stems[word] for word in counts],
            "rarities": [max(log((size - count + 0.5) / (count + 0.5)), LEAST_RARITY) for count in counts.values()],
            "rarer": [stems[word] for word in rarer],
        }
        return list(self._connection.scalars(_RANK, {**asked, "base": self._base, "mean": mean, "limit": limit}))


def _stems(words: Iterable[str]) -> dict[str, str]:
    listed = list(words)
    with closing(sqlite3.connect(":memory:")) as memory:
        memory.text_factory = lambda stem: stem.decode(errors="replace")  # The stemmer may cut a character in half.
        memory.execute(f'CREATE VIRTUAL TABLE words USING fts5(word, tokenize="{TOKENIZER}")')
        memory.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        memory.executemany("INSERT INTO words (rowid, word) VALUES (?, ?)", enumerate(listed))
        found = dict(memory.execute("SELECT doc, group_concat(term, ' ') FROM stems GROUP BY doc"))
    return {word: found.get(at) or word for at, word in enumerate(listed)}


def index(connection: Connection, base: int) -> SqliteIndex | PostgresIndex:
    return (SqliteIndex if connection.dialect.name == "sqlite" else PostgresIndex)(connection, base)


def search(connection: Connection, base: int, words: Sequence[str], limit: int) -> list[int]:
    """Return the ids of the passages that have any of the words, ranked by BM25.

    Scoring is the costly part, so in a large base only the passages with one of the rarer words are scored.
    """
    searched = index(connection, base)
    counts = searched.counts(words)
    rarest = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)[:RANKED_WORDS]
    present = {word: counts[word] for word in rarest}
    rarer, reached = [], 0
    for word, count in present.items():
        if reached >= limit and reached + count > CANDIDATES:
            break
        rarer.append(word)
        reached += count
    return searched.ranked(present, rarer, limit) if present else []
