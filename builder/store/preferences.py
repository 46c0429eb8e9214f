"""Stores workspace-wide settings, one row for each class."""

from sqlalchemy import Column, Connection, String, Table, Text, bindparam, select

from builder.store.base import S, from_text, metadata, to_text
from contract.shape import Shape

preferences = Table(
    "preferences",
    metadata,
    Column("name", String, primary_key=True),
    Column("content", Text, nullable=False),
)

_GET = select(preferences.c.content).where(preferences.c.name == bindparam("name"))


def get(connection: Connection, shape: type[S]) -> S:
    """Return the stored value, or the class's defaults if there is none."""
    content = connection.scalar(_GET, {"name": shape.__name__})
    return from_text(shape, content or "{}")


def put(connection: Connection, value: Shape) -> None:
    name = type(value).__name__
    connection.execute(preferences.delete().where(preferences.c.name == name))
    connection.execute(preferences.insert(), {"name": name, "content": to_text(value)})
