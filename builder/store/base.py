"""Defines the metadata, column types and helpers that all tables share."""

import json
from datetime import UTC, datetime
from secrets import token_hex
from typing import TypeVar

from sqlalchemy import DateTime, Dialect, MetaData, TypeDecorator

from contract.shape import Shape, jsonable

S = TypeVar("S", bound=Shape)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)
TRANSIENT = {"transient": True}
"""Marks a table that only describes running processes, and is left out of backups."""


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


def now() -> datetime:
    return datetime.now(UTC)


def new_id(prefix: str) -> str:
    return f"{prefix}_{token_hex(8)}"


def to_text(value: object) -> str:
    return json.dumps(jsonable(value), separators=(",", ":"))


def from_text(shape: type[S], text: str) -> S:
    return shape.model_validate(json.loads(text))
