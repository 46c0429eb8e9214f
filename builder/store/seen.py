"""The items that a workflow's runs have let through as new."""

from collections.abc import Collection

from sqlalchemy import Column, ColumnElement, Connection, ForeignKey, Index, String, Table, select

from builder.store.runs import runs
from builder.store.schema import metadata

BATCH = 500

seen = Table(
    "seen",
    metadata,
    Column("run_id", ForeignKey(runs.c.run_id, ondelete="CASCADE"), primary_key=True),
    Column("place", String, primary_key=True),  # the workflow, and the step in it
    Column("key", String, primary_key=True),
    Index(None, "place", "key"),
)


def known(connection: Connection, place: str, keys: Collection[str]) -> set[str]:
    """An item counts as seen once its run has succeeded, so nothing has to be done when a run ends."""
    return _among(connection, keys, place, runs.c.status == "succeeded")


def note(connection: Connection, run_id: str, place: str, keys: Collection[str]) -> None:
    if keys := set(keys) - _among(connection, keys, place, runs.c.run_id == run_id):
        connection.execute(seen.insert(), [{"run_id": run_id, "place": place, "key": key} for key in keys])


def _among(connection: Connection, keys: Collection[str], place: str, of_runs: ColumnElement[bool]) -> set[str]:
    query, listed = select(seen.c.key).join(runs).where(seen.c.place == place, of_runs), list(keys)
    batches = (listed[start : start + BATCH] for start in range(0, len(listed), BATCH))
    return {key for batch in batches for key in connection.scalars(query.where(seen.c.key.in_(batch)))}
