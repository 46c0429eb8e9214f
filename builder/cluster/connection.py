"""A connection to PostgreSQL beside the store's own, for heartbeats, jobs and news.

It waits for no other writer and for no disk. All that it writes can be made again from the rows.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from sqlalchemy import Connection, create_engine, exc

from builder.store.postgres import NOTICING_A_DEAD_SERVER, parameters
from contract.errors import Unavailable


def options(url: str) -> dict[str, Any]:
    return NOTICING_A_DEAD_SERVER | parameters(url) | {"fallback_application_name": "sayflow"}


def connect(url: str) -> psycopg.Connection[Any]:
    connection = psycopg.connect(autocommit=True, **options(url))
    connection.execute("SET synchronous_commit = off")
    return connection


class AutocommitConnection:
    def __init__(self, url: str) -> None:
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=partial(connect, url),
            isolation_level="AUTOCOMMIT",
            pool_size=1,
            max_overflow=0,
            pool_pre_ping=True,
        )

    @contextmanager
    def open(self) -> Iterator[Connection]:
        """Each statement commits by itself. Threads take turns."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError, psycopg.Error) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise Unavailable(f"The database cannot be used: {cause}.") from error

    def close(self) -> None:
        self._engine.dispose()
