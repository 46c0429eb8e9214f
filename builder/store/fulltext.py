"""The full-text index of a knowledge base. A text or query is a list of words, matched as words whatever they spell."""

from collections.abc import Sequence

from sqlalchemy import Connection

from builder.store.fulltext_postgres import PostgresIndex
from builder.store.fulltext_sqlite import SqliteIndex

CANDIDATES = 4_000
RANKED_WORDS = 64  # of a long query, the rarest


def index(connection: Connection, base: int) -> SqliteIndex | PostgresIndex:
    return (SqliteIndex if connection.dialect.name == "sqlite" else PostgresIndex)(connection, base)


def search(connection: Connection, base: int, words: Sequence[str], limit: int) -> list[int]:
    """The ids of the passages with any of the words, the best first by BM25.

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
