"""Finds and removes expired runs and uploads."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, exists, func, literal, or_, select, tuple_

from builder.store import blobs
from builder.store.base import UtcDateTime, now
from builder.store.tables import metadata, run_files, run_steps, runs, uploads
from contract import limits
from contract.runs import LIVE

Cursor = tuple[datetime, str]
"""A run's start time and id, by which runs are paged."""

_ORDER = (runs.c.started_at, runs.c.run_id)


def expired(connection: Connection, before: datetime, notice_prefix: str) -> list[ColumnElement[bool]]:
    """Build the conditions for a run that ended before then, is not a test, and is not needed any more.

    A foreign key from another table keeps a run, such as that of a write for an unfinished `only_new` item.
    A notification's run prevents a second notification, so it is kept while its cause may still be waiting.
    """
    others = (table for table in metadata.tables.values() if table not in (run_steps, run_files))
    keys = (key for table in others for key in table.foreign_keys)
    unneeded = [~exists().where(key.parent == runs.c.run_id) for key in keys if key.references(runs)]
    live = select(func.min(runs.c.started_at)).where(runs.c.status.in_(LIVE), ~runs.c.is_test)
    if first_live := connection.scalar(live):
        unneeded.append(or_(~runs.c.run_id.startswith(notice_prefix, autoescape=True), runs.c.started_at < first_live))
    ended = [runs.c.started_at < before, runs.c.finished_at < before, runs.c.status.not_in(LIVE)]
    return [~runs.c.is_test, *ended, *unneeded]


def count(connection: Connection, conditions: list[ColumnElement[bool]]) -> int:
    return connection.scalar(select(func.count()).select_from(runs).where(*conditions)) or 0


def next_batch(
    connection: Connection, conditions: list[ColumnElement[bool]], after: Cursor | None, limit: int
) -> list[Cursor]:
    query = select(*_ORDER).where(*conditions).order_by(*_ORDER).limit(limit)
    if after:
        query = query.where(tuple_(*_ORDER) > tuple_(literal(after[0], UtcDateTime), literal(after[1])))
    return [(started_at, run_id) for started_at, run_id in connection.execute(query)]


def remove(connection: Connection, conditions: list[ColumnElement[bool]], batch: list[Cursor]) -> int:
    """Delete runs with their steps and values. The conditions are rechecked, as a run may have been rerun meanwhile."""
    among = runs.c.run_id.in_([run_id for _, run_id in batch]), runs.c.started_at.between(batch[0][0], batch[-1][0])
    removed = connection.scalars(runs.delete().where(*among, *conditions).returning(runs.c.run_id)).all()
    blobs.release(connection, removed)
    return len(removed)


def expired_uploads(connection: Connection) -> list[str]:
    """Runs do not need these, because each keeps its own copy of its files."""
    return list(connection.scalars(select(uploads.c.id).where(uploads.c.at < oldest_upload_kept())))


def oldest_upload_kept() -> datetime:
    return now() - timedelta(hours=limits.UPLOAD_KEPT_HOURS)
