"""The full-text index on PostgreSQL, which finds and ranks as FTS5 does, so that moving changes no answer.

PostgreSQL's own search has other stems and no BM25. So SQLite, in memory, gives the stems, and a row for each passage
counts them. The row goes when its passage does.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import islice
from math import log

from sqlalchemy import Connection, text

from builder.store.fulltext_sqlite import HEADING_WEIGHT, TOKENIZER, Entry

BATCH = 500
SATURATION, LENGTH_EFFECT, LEAST_RARITY = 1.2, 0.75, 1e-6  # FTS5's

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


class PostgresIndex:
    def __init__(self, connection: Connection, base: int) -> None:
        self._connection, self._base = connection, base

    def create(self) -> None:
        """One table serves every base."""

    def drop(self) -> None:
        pass

    def remove(self, ids: Iterable[int]) -> None:
        pass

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
        memory.text_factory = lambda stem: stem.decode(errors="replace")  # the stemmer cuts bytes, not characters
        memory.execute(f'CREATE VIRTUAL TABLE words USING fts5(word, tokenize="{TOKENIZER}")')
        memory.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        memory.executemany("INSERT INTO words (rowid, word) VALUES (?, ?)", enumerate(listed))
        found = dict(memory.execute("SELECT doc, group_concat(term, ' ') FROM stems GROUP BY doc"))
    return {word: found.get(at) or word for at, word in enumerate(listed)}
