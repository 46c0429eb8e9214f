"""Opens PostgreSQL connections outside the store's pool, for leases, jobs and messages.

They take no write lock and do not wait for the disk, because what they write can be rebuilt from the stored rows.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from sqlalchemy import Connection, create_engine, exc

from builder.store.postgres import TIMEOUTS, parameters
from contract.errors import Unavailable


def options(url: str) -> dict[str, Any]:
    return TIMEOUTS | parameters(url) | {"fallback_application_name": "sayflow"}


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
        """Borrow the single connection. Other threads wait until the block ends."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError, psycopg.Error) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise Unavailable(f"The database cannot be used: {cause}.") from error

    def close(self) -> None:
        self._engine.dispose()
