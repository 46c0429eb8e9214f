"""Defines the kinds of table and column, and the helpers, that the whole store shares."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from secrets import token_hex
from typing import Any, TypeVar

from sqlalchemy import (
    Connection,
    CursorResult,
    DateTime,
    Dialect,
    Executable,
    Row,
    Select,
    String,
    Table,
    TypeDecorator,
    bindparam,
    cast,
    func,
    select,
)

from contract.shape import Shape, jsonable

S = TypeVar("S", bound=Shape)


class Conflict(Exception):
    """A version check failed, because the data changed after it was read."""


class UtcDateTime(TypeDecorator[datetime]):
    """Stores a time in UTC. SQLite keeps no time zone, so it is added on reading."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class KeyedTable(Table):
    """A table with the plain statements that all tables need. A `key` maps columns to the values that they must equal.

    None equals nothing, as in SQL.
    """

    inherit_cache = True

    def find(self, connection: Connection, /, **key: object) -> Row[Any] | None:
        return self._run(connection, "select", key).first()

    def every(self, connection: Connection, order_by: str = "", /, **key: object) -> Sequence[Row[Any]]:
        return self._run(connection, "select", key, order_by).all()

    def value(self, connection: Connection, column: str, /, **key: object) -> Any:
        """Return one column of the row, or None if there is no such row."""
        return self._run(connection, "value", key, column).scalar()

    def values(self, connection: Connection, column: str, /, **key: object) -> Sequence[Any]:
        return self._run(connection, "value", key, column).scalars().all()

    def has(self, connection: Connection, /, **key: object) -> bool:
        return self._run(connection, "exists", key).first() is not None

    def add(self, connection: Connection, /, **row: object) -> None:
        self._run(connection, "insert", {}, values=row)

    def put(self, connection: Connection, /, **row: object) -> bool:
        """Add the row in place of any with its primary key. Return whether there was one."""
        replaced = self.remove(connection, **{column.name: row[column.name] for column in self.primary_key})
        self.add(connection, **row)
        return replaced

    def change(self, connection: Connection, key: Mapping[str, object], /, **values: object) -> bool:
        """Return whether a row has the key."""
        return self._run(connection, "update", key, values=values).rowcount > 0

    def remove(self, connection: Connection, /, **key: object) -> bool:
        return self._run(connection, "delete", key).rowcount > 0

    def _run(
        self,
        connection: Connection,
        verb: str,
        key: Mapping[str, object],
        column: str = "",
        values: Mapping[str, object] = {},
    ) -> CursorResult[Any]:
        parameters = {f"key_{name}": value for name, value in key.items()} | dict(values)
        return connection.execute(_statement(self, verb, tuple(key), column), parameters)


@cache
def _statement(table: Table, verb: str, key: tuple[str, ...], column: str) -> Executable:
    """Each is built once, because building a statement costs more than running it."""
    matches = [table.c[name] == bindparam(f"key_{name}") for name in key]
    match verb:
        case "select":
            return select(table).where(*matches).order_by(table.c.get(column))
        case "value":
            return select(table.c[column]).where(*matches)
        case "exists":
            return select(table.c[0]).where(*matches).limit(1)
        case "insert":
            return table.insert()
    return (table.update() if verb == "update" else table.delete()).where(*matches)


def now() -> datetime:
    return datetime.now(UTC)


def new_id(prefix: str) -> str:
    return f"{prefix}_{token_hex(8)}"


def numbers_by_id(connection: Connection, query: Select[str, int]) -> dict[str, int]:
    """Fetch them as one row, since SQLite's driver gives up the GIL for each row and must then queue for it."""
    id, number = query.selected_columns
    pairs = query.with_only_columns(func.aggregate_strings(id + " " + cast(number, String), " "))
    words = (connection.scalar(pairs) or "").split()
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))


def digest(token: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return sha256(token.encode(errors="replace")).hexdigest()


def to_text(value: object) -> str:
    return json.dumps(jsonable(value), separators=(",", ":"))


def from_text(shape: type[S], text: str) -> S:
    return shape.model_validate(json.loads(text))
