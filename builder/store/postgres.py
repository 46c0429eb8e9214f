"""Connects to PostgreSQL, serialises its writes, and makes its types behave like SQLite's."""

import re
from threading import Lock, Semaphore
from time import monotonic
from typing import Any
from zlib import crc32

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Column, Connection, Integer, PoolProxiedConnection, QueuePool, create_engine, event, exc
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler, PGTypeCompiler
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg, PGDialect_psycopg
from sqlalchemy.exc import OperationalError

from contract.errors import BadInput, Unavailable

CONNECTIONS = 16
WRITERS = 8  # This is below CONNECTIONS, so that blocked writers leave some connections for readers.
IDLE_WRITER_SECONDS = 10
IDLE_READER_SECONDS = 300
LOCK_TRY_SECONDS = 2
GLOBAL_LOCK, KEY_LOCK = 0x5AF0, 0x5AF1  # These are classes of advisory lock.
TIMEOUTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
# The idle timeout misses a client that froze halfway through sending or receiving a statement.
END_IDLE_WRITERS = f"""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND wait_event_type = 'Client'
    AND state_change < clock_timestamp() - interval '1 second' * %s
    AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted AND classid = {GLOBAL_LOCK})
"""


def parameters(url: str) -> dict[str, Any]:
    """Parse the URL. libpq's error is never shown, because it quotes the password."""
    try:
        given: dict[str, Any] = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        given = {}
    is_misparsed = "@" in given.get("host", "") + given.get("dbname", "") or re.search(r"[^\d,]", given.get("port", ""))
    if not given or is_misparsed:
        raise BadInput(
            "SAYFLOW_DATABASE_URL cannot be read. Write postgresql://user:password@host:port/name, "
            "with %40 for an @ in the password, %2F for a /, %25 for a % and %20 for a space."
        )
    return given


class Postgres:
    def __init__(self, url: str, wait_seconds: float) -> None:
        given = parameters(url)
        address = ":".join(given[key] for key in ("host", "port") if key in given)
        self.name = f"postgresql://{address}/{given.get('dbname', '')}"
        own = {"autocommit": True, "client_encoding": "utf8", "fallback_application_name": "sayflow"}
        self.engine = create_engine(
            "postgresql+sayflow://",
            connect_args=TIMEOUTS | given | own,
            poolclass=_FairPool,
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_timeout=wait_seconds,
            pool_use_lifo=True,
            use_native_hstore=False,
        )
        event.listen(self.engine, "connect", _configure)
        self.concurrent_writers = Semaphore(WRITERS)
        self._wait_seconds = wait_seconds

    def begin_read(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def begin_write(self, connection: Connection, only: str) -> None:
        """Take the write lock. READ COMMITTED lets later statements see what the previous holder committed."""
        locks = f"pg_advisory_xact_lock({GLOBAL_LOCK}, 0)"
        if only:
            key = crc32(only.encode(errors="replace")) >> 1
            locks = f"pg_advisory_xact_lock_shared({GLOBAL_LOCK}, 0), pg_advisory_xact_lock({KEY_LOCK}, {key})"
        deadline = monotonic() + self._wait_seconds
        while True:
            try:
                connection.exec_driver_sql(
                    f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{LOCK_TRY_SECONDS}s'; "
                    f"SET LOCAL idle_in_transaction_session_timeout = '{IDLE_WRITER_SECONDS}s'; "
                    f"SELECT {locks}; SET LOCAL lock_timeout = '{self._wait_seconds}s'",
                    execution_options={"no_parameters": True},
                )
            except OperationalError as error:
                if not isinstance(error.orig, psycopg.errors.LockNotAvailable) or monotonic() > deadline:
                    raise
                connection.rollback()
                connection.exec_driver_sql(END_IDLE_WRITERS, (IDLE_WRITER_SECONDS,))
            else:
                return


class _FairPool(QueuePool):
    """Serves threads in order. In a plain pool, new threads overtake waiting ones, which time out during a burst."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._waiting = Lock()

    def connect(self) -> PoolProxiedConnection:
        if not self._waiting.acquire(timeout=2 * self.timeout()):
            raise exc.TimeoutError
        try:
            return super().connect()
        finally:
            self._waiting.release()


def _configure(connection: psycopg.Connection[Any], _record: object) -> None:
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        connection.close()
        raise Unavailable(f"The database's encoding is {encoding}. Make one with `createdb -E UTF8 -T template0`.")
    connection.execute(f"SET idle_in_transaction_session_timeout = '{IDLE_READER_SECONDS}s'")
    connection.adapters.register_dumper(str, _TextDumper)
    for name in ("text", "varchar"):
        connection.adapters.register_loader(name, _TextLoader)


class _TextDumper(Dumper):
    """Escapes NUL, which PostgreSQL's text cannot hold, as U+0001 and a letter. The escape preserves sort order."""

    def dump(self, obj: str) -> bytes:
        return obj.encode().replace(b"\1", b"\x01b").replace(b"\0", b"\x01a")


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        return str(data, "utf-8").replace("\x01a", "\0").replace("\x01b", "\1")


class _TypeCompiler(PGTypeCompiler):
    def visit_integer(self, type_: Any, **kw: Any) -> str:
        return "BIGINT"


class _StatementCompiler(PGCompiler_psycopg):
    def render_bind_cast(self, type_: Any, dbapi_type: Any, sqltext: str) -> str:
        """psycopg sends an integer as the narrowest type that holds it, which suits any column or function."""
        if isinstance(dbapi_type, Integer):
            return sqltext
        return str(super().render_bind_cast(type_, dbapi_type, sqltext))  # type: ignore[no-untyped-call]


class _DDLCompiler(PGDDLCompiler):
    def get_column_specification(self, column: Column[Any], **kw: Any) -> str:
        written: str = super().get_column_specification(column, **kw)  # type: ignore[no-untyped-call]
        return re.sub(
            r" (VARCHAR|TEXT)\b(\(\d+\))?", r' \1 COLLATE "C"', written.replace(" SERIAL", " BIGSERIAL"), count=1
        )


class Dialect(PGDialect_psycopg):
    """Gives every table 64-bit integers, and text of any length that sorts by code point."""

    supports_statement_cache = True
    type_compiler_cls = _TypeCompiler
    statement_compiler = _StatementCompiler
    ddl_compiler = _DDLCompiler


registry.register("postgresql.sayflow", __name__, "Dialect")
