"""The full-text index of a knowledge base: all that is particular to SQLite's FTS5.

Each base has a table of its own, so that its ranking does not depend on the others. A text or query arrives as a list
of words, which are matched as words whatever they spell.
"""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
HEADING_WEIGHT = 2
CANDIDATES = 4_000


def create(connection: Connection, base: int) -> None:
    connection.exec_driver_sql(f'CREATE VIRTUAL TABLE {_table(base)} USING fts5(heading, body, tokenize="{TOKENIZER}")')


def drop(connection: Connection, base: int) -> None:
    connection.exec_driver_sql(f"DROP TABLE {_table(base)}")


def add(connection: Connection, base: int, entries: Iterable[tuple[int, Sequence[str], Sequence[str]]]) -> None:
    """Each entry is a passage's id, the words of its headings, and those of its text."""
    rows = [(id, " ".join(heading), " ".join(body)) for id, heading, body in entries]
    connection.exec_driver_sql(f"INSERT INTO {_table(base)} (rowid, heading, body) VALUES (?, ?, ?)", rows)


def remove(connection: Connection, base: int, ids: Iterable[int]) -> None:
    connection.exec_driver_sql(f"DELETE FROM {_table(base)} WHERE rowid = ?", [(id,) for id in ids])


def search(connection: Connection, base: int, words: Sequence[str], limit: int) -> list[int]:
    """The ids of the passages with any of the words, the best first by BM25.

    Scoring is the costly part, so in a large base only the passages with one of the rarer words are scored.
    """
    table = _table(base)
    counting = f"SELECT count(*) FROM {table} WHERE {table} MATCH ?"
    counts = {word: connection.exec_driver_sql(counting, (_any_of([word]),)).scalar_one() for word in words}
    present = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)
    if not present:
        return []
    rarer, reached = [], 0
    for word in present:
        if reached >= limit and reached + counts[word] > CANDIDATES:
            break
        rarer.append(word)
        reached += counts[word]
    query, values = f"SELECT rowid FROM {table} WHERE {table} MATCH ?", [_any_of(present)]
    if rarer != present:  # the plus keeps SQLite from starting the search anew for each candidate
        query, values = f"{query} AND +rowid IN ({query})", [*values, _any_of(rarer)]
    ranked = f"{query} ORDER BY bm25({table}, {HEADING_WEIGHT}, 1), rowid LIMIT ?"
    return list(connection.exec_driver_sql(ranked, (*values, limit)).scalars())


def _any_of(words: Iterable[str]) -> str:
    return " OR ".join('"' + word.replace('"', '""') + '"' for word in words)


def _table(base: int) -> str:
    return f"fulltext_{base:d}"
