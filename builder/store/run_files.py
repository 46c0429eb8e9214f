"""Stores the text files that a run's agents write, as rows, so that another machine can continue the run."""

from sqlalchemy import Column, Connection, ForeignKey, String, Table, Text, select

from builder.store.base import metadata
from builder.store.runs import runs

run_files = Table(
    "run_files",
    metadata,
    Column("run_id", ForeignKey(runs.c.run_id, ondelete="CASCADE"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("text", Text, nullable=False),
)


def names(connection: Connection, run_id: str) -> list[str]:
    return sorted(connection.scalars(select(run_files.c.name).filter_by(run_id=run_id)))


def read(connection: Connection, run_id: str, name: str) -> str | None:
    text: str | None = connection.scalar(select(run_files.c.text).filter_by(run_id=run_id, name=name))
    return text


def write(connection: Connection, run_id: str, name: str, text: str) -> None:
    connection.execute(run_files.delete().filter_by(run_id=run_id, name=name))
    connection.execute(run_files.insert(), {"run_id": run_id, "name": name, "text": text})
