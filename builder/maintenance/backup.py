"""Backing up and restoring, which is also how data moves between SQLite and PostgreSQL."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import Connection

from builder.maintenance.new_file import new_file
from builder.resources.knowledge.bases import index_anew
from builder.resources.secret_key import SecretKey
from builder.settings import Settings
from builder.store import archive, interrupted_runs, secrets, sessions, triggers
from builder.store.database import FILE_NAME, Database
from builder.store.schema import now
from contract.errors import BadInput, Unavailable
from contract.shape import replace

RESTORED = (
    "It was paused when a backup was restored. The original may have gone on after the backup, "
    "so resuming it could repeat a write."
)
NOT_MADE_UP = "Restored from a backup. Times before that are not made up."


class Copied(NamedTuple):
    database: str
    rows: int
    secrets: int


class Restored(NamedTuple):
    database: str
    rows: int
    secrets: int
    paused: int


def back_up(settings: Settings, path: Path, *, with_key: bool = False) -> Copied:
    """One moment of the database, while others write to it. The file appears only when it is whole."""
    if not settings.database_url and not (settings.data / FILE_NAME).exists():
        raise BadInput(f"There is no database in {settings.data}, and SAYFLOW_DATABASE_URL is not set.")
    if os.path.lexists(path):
        raise BadInput(f"{path} exists already, and is not overwritten. Name a new file.")
    key = SecretKey(settings.data, settings.secret_key)
    with closing(Database(settings.data, settings.database_url)) as db, db.read() as connection:
        sealed = [row.sealed for row in secrets.every(connection).values()]
        if with_key and sealed:
            key.open(sealed[0])
        try:
            with new_file(path) as file:
                rows = archive.write(connection, file, key.text() if with_key and sealed else None)
        except OSError as error:
            raise Unavailable(f"{path} cannot be written: {error.strerror}.") from error
    return Copied(db.name, rows, len(sealed))


def restore(settings: Settings, path: Path, *, without_key: bool = False, carry_on: bool = False) -> Restored:
    """All of it, in one transaction, into a database with no rows; or nothing.

    The original may have gone on after the backup. So nothing that was due goes on, unless told to `carry_on`.
    """
    key = SecretKey(settings.data, settings.secret_key)
    with _unpacked(path, settings.data) as (unpacked, its_key), unpacked.read() as source:
        sealed = [row.sealed for row in secrets.every(source).values()]
        takes_its_key = bool(sealed and its_key and not without_key and not key.exists())
        if sealed and not (without_key or takes_its_key):
            _check(key, sealed[0], path)
        with closing(Database(settings.data, settings.database_url)) as db, db.write() as target:
            if filled := archive.filled(target):
                raise BadInput(
                    f"The database {db.name} is not empty (it has {', '.join(filled[:3])}), and was left untouched. "
                    "Restore into a new data folder or a new database."
                )
            rows = archive.copy(source, target)
            index_anew(target)
            paused = 0 if carry_on else _hold_back(target)
            if takes_its_key:
                key.make(its_key)
    return Restored(db.name, rows, len(sealed), paused)


def _hold_back(connection: Connection) -> int:
    """Gives the number of runs that it paused."""
    connection.execute(triggers.schedules.update().values(since=now(), last=NOT_MADE_UP))
    for session_id in sessions.unfinished(connection):
        standing = sessions.load(connection, session_id)
        if standing.ctx.consent:  # to a test with real writes
            sessions.save(connection, replace(standing, ctx=replace(standing.ctx, consent=None)), seen=standing.version)
    return interrupted_runs.pause_all(connection, RESTORED)


@contextmanager
def _unpacked(path: Path, data: Path) -> Iterator[tuple[Database, str]]:
    """As a scratch database, so that all of it is checked and migrated before the real one is opened."""
    try:
        with path.open("rb") as file:
            reader = archive.ArchiveReader(file, str(path))
            data.mkdir(parents=True, exist_ok=True, mode=0o700)
            with TemporaryDirectory(prefix="restoring-", dir=data) as folder:
                with closing(Database(Path(folder), schema=reader.schema)) as old, old.write() as connection:
                    reader.load(connection)
                with closing(Database(Path(folder))) as migrated:
                    yield migrated, reader.key or ""
    except OSError as error:
        raise BadInput(f"{error.filename or path} cannot be used: {error.strerror}.") from error


def _check(key: SecretKey, sealed: bytes, path: Path) -> None:
    try:
        key.open(sealed)
    except Unavailable:
        raise BadInput(
            f"{path} holds secrets, and this machine has {'another' if key.exists() else 'no'} key. Set "
            "SAYFLOW_SECRET_KEY to the key that they were saved with (what secret.key held), or add --without-key "
            "to restore them unreadable. Nothing was restored."
        ) from None
