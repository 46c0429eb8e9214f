"""Writes and reads all tables as one database-independent stream. docs/operating.md gives the format."""

import gzip
import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import IO, Any

from sqlalchemy import JSON, Column, Connection, DateTime, LargeBinary, MetaData, Row, Table, exc, func, select, text

from builder.store.base import now
from builder.store.database import known_schemas
from builder.store.tables import TRANSIENT, metadata
from contract.errors import BadInput

FORMAT = 1
BATCH_ROWS, BATCH_ROWS_WITH_FILES = 200, 8
HEADER_BYTES = 4_000
CORRUPTION_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error, ValueError, LookupError, TypeError, exc.StatementError)


def tables() -> list[Table]:
    """Return the tables to back up, in dependency order."""
    return [table for table in metadata.sorted_tables if table.info != TRANSIENT]


def write(connection: Connection, file: IO[bytes], key: str | None) -> int:
    """Return the number of rows written."""
    rows = 0
    with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed:

        def put(*lines: object) -> None:
            packed.write("".join(json.dumps(line, default=_encode) + "\n" for line in lines).encode())

        put({"sayflow_backup": FORMAT, "schema": known_schemas()[-1], "made_at": now(), "key": key})
        for table in tables():
            put({"table": table.name, "columns": table.c.keys()})
            for batch in _batches(connection, table):
                put(*map(list, batch))
                rows += len(batch)
        put({"rows": rows})
    return rows


class ArchiveReader:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._lines, self._name = gzip.GzipFile(fileobj=file), name
        try:
            header = json.loads(self._lines.readline(HEADER_BYTES))
            written_as, self.schema, self.key = header["sayflow_backup"], str(header["schema"]), header.get("key")
        except CORRUPTION_ERRORS:
            raise BadInput(f"{name} is not a backup of Sayflow's, or its beginning is damaged.") from None
        if written_as != FORMAT or self.schema not in known_schemas():
            raise BadInput(
                f"{name} was made by a newer Sayflow (format {written_as}, schema {self.schema}). Upgrade this one."
            )

    def load(self, connection: Connection) -> None:
        """Load the rows into an empty SQLite database at the archive's schema, which may be older than this code."""
        found = MetaData()
        found.reflect(connection)
        try:
            rows, heading = 0, json.loads(self._lines.readline())
            while "table" in heading:
                added, heading = self._load_table(connection, found.tables[heading["table"]], heading["columns"])
                rows += added
            if heading["rows"] != rows or self._lines.read(1):  # Reading to the end makes gzip verify its checksum.
                raise ValueError
        except CORRUPTION_ERRORS:
            raise BadInput(f"{self._name} is damaged or cut short. Nothing was restored.") from None

    def _load_table(self, connection: Connection, table: Table, names: list[str]) -> tuple[int, dict[str, Any]]:
        """Return the number of rows, and the line that follows them."""
        columns, rows = [table.c[name] for name in names], 0
        for column in columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=bool(column.nullable))
        batch: list[dict[str, object]] = []
        batch_size = _batch_size(table)
        while isinstance(line := json.loads(self._lines.readline()), list):
            batch.append({column.name: _decode(column, value) for column, value in zip(columns, line, strict=True)})
            rows += 1
            if len(batch) == batch_size:
                connection.execute(table.insert(), batch)
                batch = []
        if batch:
            connection.execute(table.insert(), batch)
        return rows, line


def filled(connection: Connection) -> list[str]:
    """Return the names of the tables that are not empty."""
    return [table.name for table in tables() if connection.scalar(select(select(table).exists()))]


def copy(source: Connection, target: Connection) -> int:
    rows = 0
    for table in tables():
        for batch in _batches(source, table):
            target.execute(table.insert(), [row._asdict() for row in batch])
            rows += len(batch)
        if target.dialect.name == "postgresql" and (counted := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, counted.name)
            target.execute(select(func.setval(sequence, func.max(counted))))
    if target.dialect.name == "postgresql":  # Otherwise the query planner assumes empty tables until a vacuum.
        target.execute(text(f"ANALYZE {', '.join(table.name for table in tables())}"))
    return rows


def _batches(connection: Connection, table: Table) -> Iterator[Sequence[Row[Any]]]:
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_batch_size(table))
    with connection.execute(query) as result:
        yield from result.partitions()


def _batch_size(table: Table) -> int:
    has_files = any(isinstance(column.type, LargeBinary) for column in table.c)
    return BATCH_ROWS_WITH_FILES if has_files else BATCH_ROWS


def _encode(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else b64encode(value).decode()


def _decode(column: Column[Any], value: Any) -> object:
    if value is not None and isinstance(column.type, DateTime):
        return datetime.fromisoformat(value)
    if value is not None and isinstance(column.type, LargeBinary):
        return b64decode(value)
    return value
