"""Stores the positions of steps on the canvas. They are not part of the workflow, so moving a step changes no hash."""

from collections.abc import Mapping

from sqlalchemy import Column, Connection, Float, ForeignKey, String, Table, select

from builder.store.base import metadata
from builder.store.workflows import head, workflows
from contract.editing import Position

positions = Table(
    "positions",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("step", String, primary_key=True),
    Column("x", Float, nullable=False),
    Column("y", Float, nullable=False),
)


def every(connection: Connection, workflow_id: str) -> dict[str, Position]:
    head(connection, workflow_id)
    rows = connection.execute(select(positions).where(positions.c.workflow_id == workflow_id))
    return {row.step: Position(x=row.x, y=row.y) for row in rows}


def move(connection: Connection, workflow_id: str, moved: Mapping[str, Position]) -> None:
    """Keep all other positions, even those of removed steps, which an undo may bring back."""
    head(connection, workflow_id)
    connection.execute(positions.delete().where(positions.c.workflow_id == workflow_id, positions.c.step.in_(moved)))
    if rows := [{"workflow_id": workflow_id, "step": step, "x": at.x, "y": at.y} for step, at in moved.items()]:
        connection.execute(positions.insert(), rows)


def forget(connection: Connection, workflow_id: str) -> None:
    connection.execute(positions.delete().where(positions.c.workflow_id == workflow_id))
