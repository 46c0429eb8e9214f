"""Stores workspace-wide settings, one row for each class."""

from sqlalchemy import Connection

from builder.store.base import S, from_text, to_text
from builder.store.tables import preferences
from contract.shape import Shape


def get(connection: Connection, shape: type[S]) -> S:
    """Return the stored value, or the class's defaults if there is none."""
    return from_text(shape, preferences.value(connection, "content", name=shape.__name__) or "{}")


def put(connection: Connection, value: Shape) -> None:
    preferences.put(connection, name=type(value).__name__, content=to_text(value))
