"""Opens and migrates the database, and provides read and write transactions."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from threading import Lock
from time import monotonic, sleep
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import Connection, Engine, exc, inspect, text

from builder.extras import POSTGRES
from builder.store import sqlite
from contract.errors import BadInput, Unavailable

if TYPE_CHECKING:
    from builder.store.postgres import Postgres

P = ParamSpec("P")
T = TypeVar("T")

FILE_NAME = "sayflow.db"
MIGRATIONS = Path(__file__).with_name("migrations")
LOCK_WAIT_SECONDS = 15
TOO_LARGE = "54000"  # PostgreSQL's error code for, say, over 2,700 bytes in an indexed column.

_migrating = Lock()  # Alembic keeps its context in a global.
_opened: "WeakValueDictionary[Engine, Database]" = WeakValueDictionary()


class CommitUnknown(Unavailable):
    """The connection broke during a commit, so the commit may or may not have happened."""


def known_schemas() -> list[str]:
    """List the schema versions, oldest first. They come from file names, because Alembic is slow to import."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


class Database:
    def __init__(self, folder: Path, url: str = "", *, schema: str = "") -> None:
        """Open SQLite in the folder, or PostgreSQL at `url`, and migrate it to `schema` or else the newest."""
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise Unavailable(f"The data folder {folder} cannot be made: {error.strerror}.") from error
        self.path = folder / FILE_NAME
        self.url, self.is_shared = url, bool(url)  # The URL may hold a password, so show `name` instead.
        self._backend = _postgres(url) if url else sqlite.Sqlite(self.path, LOCK_WAIT_SECONDS)
        self.name, self._engine = self._backend.name, self._backend.engine
        _opened[self._engine] = self
        # Writers queue here, because SQLite waits for its lock by polling, and PostgreSQL holds a connection to wait.
        self._writer = Lock()
        self._compacting = Lock()
        try:
            self._migrate(schema or known_schemas()[-1])
        except Unavailable:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Open a transaction that sees one consistent snapshot."""
        with self._transaction(self._backend.begin_read) as connection:
            yield connection

    def query(self, read: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call one of the store's functions in a transaction of its own."""
        with self.read() as connection:
            return read(connection, *args, **kwargs)

    @contextmanager
    def write(self, only: str = "") -> Iterator[Connection]:
        """Open a transaction that excludes every other write, in any process, and is on disk when the block ends.

        A write that touches `only` one thing, such as a run, may run concurrently with writes that name another.
        """
        queue = (only and self._backend.concurrent_writers) or self._writer
        while not queue.acquire(timeout=2 * LOCK_WAIT_SECONDS):
            if not self._compacting.locked():  # A large file takes long to rewrite, and that is no fault.
                raise Unavailable(f"The database {self.name} cannot be used: too many writes are waiting.")
        try:
            with self._transaction(lambda connection: self._backend.begin_write(connection, only)) as connection:
                yield connection
                self._commit(connection)
        finally:
            queue.release()

    def compact(self) -> str | None:
        """Purge deleted data from SQLite's file and its log. Return the reason if that fails."""
        if self.is_shared:
            return None
        try:
            with self._compacting, self._writer, self._engine.connect() as connection:
                connection.exec_driver_sql("VACUUM")
                deadline = monotonic() + LOCK_WAIT_SECONDS
                checkpoint = partial(connection.exec_driver_sql, "PRAGMA wal_checkpoint(TRUNCATE)")
                # SQLite waits for readers itself, but not for another process's checkpoint.
                while (is_busy := checkpoint().scalar()) and monotonic() < deadline:
                    sleep(0.1)
        except exc.DBAPIError as error:
            return str(error.orig)
        return "another program is reading them" if is_busy else None

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: Callable[[Connection], None]) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                try:
                    begin(connection)
                except exc.DBAPIError as error:
                    if not error.connection_invalidated:
                        raise
                    connection.rollback()  # The pooled connection was dead, as after a restart, so get a new one.
                    begin(connection)
                yield connection
                connection.commit()  # A rollback would make psycopg forget its prepared statements.
        except exc.IntegrityError:
            raise
        except UnicodeEncodeError as error:
            raise BadInput("That is not valid text: it holds half of a character (a lone surrogate).") from error
        except exc.TimeoutError as error:
            raise Unavailable(f"The database {self.name} cannot be used: every connection is busy.") from error
        except exc.DBAPIError as error:
            if getattr(error.orig, "sqlstate", None) == TOO_LARGE:  # Trying again would not help.
                raise BadInput("A name or a value is too long for the database to store.") from error
            if sqlite.is_read_only(error.orig, self.path):
                self._engine.dispose()  # A connection that was opened read-only would stay so.
            cause = sqlite.cause(error.orig, self.path) or str(error.orig).partition("\n")[0].rstrip(".")
            raise Unavailable(f"The database {self.name} cannot be used: {cause}.") from error

    def _commit(self, connection: Connection) -> None:
        try:
            connection.commit()
        except exc.DBAPIError as error:
            if error.connection_invalidated:
                raise CommitUnknown(
                    f"The connection to the database {self.name} broke while saving, so that may or may not be saved."
                ) from error
            raise

    def _migrate(self, wanted: str) -> None:
        known = known_schemas()
        with self.read() as connection:
            found = schema_of(connection)
        if found == wanted:
            return
        if found is not None and found not in known:
            other = "SAYFLOW_DATABASE_URL to another database" if self.is_shared else "SAYFLOW_DATA to another folder"
            raise Unavailable(
                f"{self.name} was written by a newer Sayflow (schema {found}; this one knows up to {known[-1]}). "
                f"It was left untouched. Upgrade Sayflow, or set {other}."
            )
        from alembic import command, config

        if not self.is_shared:
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        alembic = config.Config()
        alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with _migrating, self.write() as connection:  # Alembic checks again, so only one process migrates.
            alembic.attributes["connection"] = connection
            command.upgrade(alembic, wanted)


def reading_again(connection: Connection) -> AbstractContextManager[Connection]:
    """Reuse the connection, or open another if it is closed. This is safe only for rows that never change."""
    return _opened[connection.engine].read() if connection.closed else nullcontext(connection)


def schema_of(connection: Connection) -> str | None:
    stamped = inspect(connection).has_table("alembic_version")
    return connection.scalar(text("SELECT version_num FROM alembic_version")) if stamped else None


def _postgres(url: str) -> "Postgres":
    POSTGRES.require()
    from builder.store.postgres import Postgres

    return Postgres(url, LOCK_WAIT_SECONDS)
