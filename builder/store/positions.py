"""Stores the positions of steps on the canvas. They are not part of the workflow, so moving a step changes no hash."""

from collections.abc import Mapping

from sqlalchemy import Connection

from builder.store.tables import positions
from builder.store.workflows import head
from contract.editing import Position


def every(connection: Connection, workflow_id: str) -> dict[str, Position]:
    head(connection, workflow_id)
    return {row.step: Position(x=row.x, y=row.y) for row in positions.every(connection, workflow_id=workflow_id)}


def move(connection: Connection, workflow_id: str, moved: Mapping[str, Position], *, only: bool = False) -> None:
    """Unless `only` is set, keep all other positions, even those of removed steps, which an undo may bring back."""
    head(connection, workflow_id)
    own = positions.delete().filter_by(workflow_id=workflow_id)
    connection.execute(own if only else own.where(positions.c.step.in_(moved)))
    if rows := [{"workflow_id": workflow_id, "step": step, "x": at.x, "y": at.y} for step, at in moved.items()]:
        connection.execute(positions.insert(), rows)
