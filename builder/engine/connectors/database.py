"""Runs SQL on a user's database. A read-only transaction keeps a read from changing anything."""

import re
import sqlite3
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from math import ceil, isfinite
from pathlib import Path
from time import monotonic

from sqlalchemy import Connection, Engine, NullPool, create_engine, inspect, make_url
from sqlalchemy.engine import Inspector
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from builder.engine.connectors.sql_parameters import bind
from builder.engine.errors import StepError, UnconfirmedRequest
from builder.extras import install_command
from builder.resources.connections import ResolvedConnection
from builder.resources.databases import sqlite_file
from contract import limits
from contract.connections import SqlConnection
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.connector_steps import SqlStep

TEST_SECONDS = 20
LOCK_SECONDS = 5
READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
}
TIMED_DRIVERS = ("psycopg", "psycopg2", "pymysql", "mysqldb")
PACKAGES = {  # of the drivers whose package has another name
    "psycopg": "psycopg[binary]",
    "psycopg2": "psycopg2-binary",
    "mysqldb": "mysqlclient",
    "mysqlconnector": "mysql-connector-python",
    "mariadbconnector": "mariadb",
}
CONFLICTS = ("40001", "40P01", "55P03")  # with another transaction; PostgreSQL has undone this one
# Some other pragmas affect the whole process. SQLite's full-text and R-tree tables need the last two.
HARMLESS_PRAGMAS = ("table_info", "table_xinfo", "read_uncommitted", "data_version", "page_size")


def tables(opened: ResolvedConnection[SqlConnection], own_database: Path) -> dict[str, list[str]]:
    with _connected(opened, own_database, changes=opened.settings.allow_changes, seconds=TEST_SECONDS) as connection:
        found = inspect(connection)
        names = [*found.get_table_names(), *found.get_view_names()]
        return {name: _columns(found, name) for name in names}


def _columns(found: Inspector, table: str) -> list[str]:
    """Returns no columns for a stale view or a table that needs an extension, so that the other tables stay usable."""
    try:
        return [column["name"] for column in found.get_columns(table)]
    except SQLAlchemyError as error:
        if getattr(error, "connection_invalidated", False):
            raise
        return []


def execute(
    opened: ResolvedConnection[SqlConnection], own_database: Path, step: SqlStep, values: JsonObject, seconds: float
) -> JsonObject:
    with _connected(opened, own_database, changes=step.changes, seconds=seconds) as connection:
        # SQLite takes only one statement by itself. Elsewhere a second one could end the read-only transaction.
        if connection.dialect.name != "sqlite" and ";" in step.statement.strip().rstrip(";"):
            message = "A step runs one statement. If the ; is part of a text, give that text as a parameter."
            raise StepError("bad_setting", message, field="statement")
        # Otherwise most drivers fetch every row before the limit is looked at.
        streams = not step.changes and step.statement.lstrip().lower().startswith(("select", "with"))
        clause = bind(connection, step.statement, values)
        result = connection.execute(clause, execution_options={"stream_results": streams})
        rows: list[Json] = []
        if returns_rows := result.returns_rows:
            columns = list(result.keys())
            if repeated := next((name for name in columns if columns.count(name) > 1), None):
                raise StepError(
                    "bad_setting", f"Two columns are named {repeated}. Rename one with AS.", field="statement"
                )
            may_round = [_is_quotient(step.statement, name, at, result.cursor) for at, name in enumerate(columns)]
            fetched = result.fetchmany(step.max_rows + 1)
            rows = [dict(zip(columns, map(_json, row, may_round), strict=True)) for row in fetched]
        count = len(rows) if returns_rows else max(result.rowcount, 0)
        result.close()
        if len(rows) > step.max_rows:
            message = f"There are more than {step.max_rows:,} rows. Narrow the statement, or raise max_rows."
            raise StepError("limit", message, field="max_rows")
        if step.changes:
            try:
                connection.commit()
            except DBAPIError as error:
                if error.connection_invalidated:
                    raise UnconfirmedRequest("unreachable", f"{opened.name} did not confirm the change.") from None
                raise
        return {"rows": rows, "count": count}


@contextmanager
def _connected(
    opened: ResolvedConnection[SqlConnection], own_database: Path, *, changes: bool, seconds: float
) -> Iterator[Connection]:
    """Opens a transaction, which is rolled back unless the caller commits it."""
    deadline = monotonic() + seconds
    try:
        connection = _engine(opened, own_database, changes, seconds).connect()
    except ImportError:
        driver = make_url(opened.settings.url).get_driver_name()
        message = f"The driver for {opened.name} is not installed. Run: {install_command(PACKAGES.get(driver, driver))}"
        raise StepError("unavailable", message) from None
    except BadInput as error:
        raise StepError("unavailable", str(error)) from None
    except SQLAlchemyError as error:
        raise StepError("unreachable", f"{opened.name} cannot be opened: {_cause(error)}") from None
    try:
        with connection:
            _begin(connection, changes, seconds)
            yield connection
    except (SQLAlchemyError, OverflowError) as error:
        cause = f"{opened.name} answered: {_cause(error)}"
        if monotonic() >= deadline:
            raise StepError("timeout", f"The statement did not end within {seconds:g} seconds.") from None
        is_conflict = (
            getattr(getattr(error, "orig", None), "sqlstate", "") in CONFLICTS or "database is locked" in cause
        )
        if is_conflict or getattr(error, "connection_invalidated", False):
            raise StepError("unreachable", cause) from None
        if not changes and ("readonly" in cause or "read-only" in cause.lower().replace("read only", "read-only")):
            cause += " A step that changes the database needs `changes: true`, and a connection that allows it."
        raise StepError("bad_setting", cause, field="statement") from None


def _engine(opened: ResolvedConnection[SqlConnection], own_database: Path, changes: bool, seconds: float) -> Engine:
    url = make_url(opened.settings.url)
    if url.get_backend_name() == "sqlite":
        file = sqlite_file(url, own_database)  # checked again, since the file may have been replaced by a link
        return create_engine("sqlite://", creator=lambda: _sqlite(file, changes, seconds), poolclass=NullPool)
    if not changes and url.get_backend_name() not in READ_ONLY:
        raise BadInput(
            f"Sayflow cannot make a {url.get_backend_name()} database read-only. "
            "Allow changes on the connection, and give its steps `changes: true`."
        )
    options = {"connect_timeout": ceil(seconds)} if url.get_driver_name() in TIMED_DRIVERS else {}
    return create_engine(url.set(password=opened.secret or None), poolclass=NullPool, connect_args=options)


def _sqlite(file: Path, changes: bool, seconds: float) -> sqlite3.Connection:
    deadline = monotonic() + seconds
    address = f"{file.as_uri()}?mode={'rw' if changes else 'ro'}"
    connection = sqlite3.connect(address, min(seconds, LOCK_SECONDS), uri=True, isolation_level=None)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.REPLY_BYTES)
    connection.set_progress_handler(lambda: monotonic() >= deadline, 10_000)
    connection.set_authorizer(_authorise)
    return connection


def _authorise(action: int, name: str | None, *_: object) -> int:
    """Denies ATTACH and VACUUM INTO, which would reach other files, and most pragmas."""
    is_risky_pragma = action == sqlite3.SQLITE_PRAGMA and str(name).lower() not in HARMLESS_PRAGMAS
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH or is_risky_pragma else sqlite3.SQLITE_OK


def _begin(connection: Connection, changes: bool, seconds: float) -> None:
    dialect = connection.dialect.name
    if dialect == "sqlite":
        connection.exec_driver_sql("BEGIN")
    elif not changes:
        connection.exec_driver_sql(READ_ONLY[dialect])
    if dialect == "postgresql":
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {ceil(seconds * 1000)}")
        # Sayflow's database is recognised by its contents, since a server can have many names.
        if connection.exec_driver_sql("SELECT 1 FROM pg_proc WHERE proname = 'sayflow_append_only'").first():
            raise StepError("unavailable", "That is Sayflow's own database, which no workflow may open.")


def _cause(error: Exception) -> str:
    return " ".join(str(getattr(error, "orig", None) or error).split()).rstrip(".") + "."


def _is_quotient(statement: str, column: str, index: int, cursor: object) -> bool:
    """Whether a column may hold an average or another quotient, which the database has rounded already."""
    described = getattr(cursor, "pgresult", None)
    is_stored = described is not None and described.ftable(index)
    is_total = column in ("sum", "min", "max") or re.search(
        rf'\b(sum|min|max)\s*\([^()/]*\)\s*(as\s+)?"?{re.escape(column)}\b', statement, re.IGNORECASE
    )
    return not (is_stored or is_total) and bool(re.search(r"(?i)\b(avg|stddev\w*|var\w+|sqrt)\s*\(|/", statement))


def _json(value: object, may_round: bool = False) -> Json:
    """A decimal that a float would change is given as text. A quotient is rounded instead, if it keeps its cents."""
    match value:
        case None | bool() | int() | str():
            return value
        case Decimal() if value.is_finite() and value == value.to_integral_value():
            return int(value)
        case Decimal() if value.is_finite() and Decimal(str(float(value))) != value:
            return float(value) if may_round and value.adjusted() <= 12 else format(value, "f")
        case float() | Decimal():
            return float(value) if isfinite(value) else None
        case date() | time():
            return value.isoformat()
        case bytes() | memoryview():
            return b64encode(value).decode()
        case list() | tuple():
            return [_json(item, may_round) for item in value]
        case dict():
            return {str(key): _json(item) for key, item in value.items()}
    return str(value)
