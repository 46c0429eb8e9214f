"""Backs up and restores the database, which is also how data moves between SQLite and PostgreSQL."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from sqlalchemy import Connection

from builder.resources.knowledge.bases import rebuild_index
from builder.resources.secret_key import SecretKey
from builder.settings import Settings
from builder.store import archive, interrupted_runs, secrets, seen_items, sessions
from builder.store.base import now
from builder.store.database import FILE_NAME, Database
from builder.store.tables import schedules
from contract.errors import BadInput, Unavailable
from contract.shape import replace

OPEN_FILES = "/proc/self/fd"
PRIVATE = 0o600
PAUSE_NOTE = (
    "It was paused when a backup was restored. The original may have gone on after the backup, "
    "so resuming it could repeat a write."
)
SCHEDULE_NOTE = "Restored from a backup. Times before that are not made up."


class BackupResult(NamedTuple):
    database: str
    rows: int
    secrets: int


class RestoreResult(NamedTuple):
    database: str
    rows: int
    secrets: int
    paused: int


def back_up(settings: Settings, path: Path, *, with_key: bool = False) -> BackupResult:
    """Write a consistent snapshot, even while others are writing. The file appears only when it is complete."""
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
            with _atomic_file(path) as file:
                rows = archive.write(connection, file, key.text() if with_key and sealed else None)
        except OSError as error:
            raise Unavailable(f"{path} cannot be written: {error.strerror}.") from error
    return BackupResult(db.name, rows, len(sealed))


def restore(settings: Settings, path: Path, *, without_key: bool = False, carry_on: bool = False) -> RestoreResult:
    """Restore a backup into an empty database, in one transaction.

    The original may have kept running after the backup, so due work is paused unless `carry_on` is set.
    """
    key = SecretKey(settings.data, settings.secret_key)
    with _unpacked(path, settings.data) as (unpacked, backup_key), unpacked.read() as source:
        sealed = [row.sealed for row in secrets.every(source).values()]
        adopts_key = bool(sealed and backup_key and not without_key and not key.exists())
        if sealed and not (without_key or adopts_key):
            _check_key(key, sealed[0], path)
        with closing(Database(settings.data, settings.database_url)) as db, db.write() as target:
            if filled := archive.filled(target):
                raise BadInput(
                    f"The database {db.name} is not empty (it has {', '.join(filled[:3])}), and was left untouched. "
                    "Restore into a new data folder or a new database."
                )
            rows = archive.copy(source, target)
            rebuild_index(target)
            paused = 0 if carry_on else _pause_work(target)
            if adopts_key:
                key.make(backup_key)
    return RestoreResult(db.name, rows, len(sealed), paused)


def _pause_work(connection: Connection) -> int:
    """Skip missed schedules, withdraw consent to real writes, and pause runs. Return the number of paused runs."""
    connection.execute(schedules.update().values(since=now(), last=SCHEDULE_NOTE))
    seen_items.mark_restored(connection)
    for session_id in sessions.unfinished(connection):
        stored = sessions.load(connection, session_id)
        if stored.ctx.consent:
            sessions.save(connection, replace(stored, ctx=replace(stored.ctx, consent=None)), seen=stored.version)
    return interrupted_runs.pause_all(connection, PAUSE_NOTE)


@contextmanager
def _unpacked(path: Path, data: Path) -> Iterator[tuple[Database, str]]:
    """Load the backup into a scratch database, so that it is checked and migrated before the real one is opened."""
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


def _check_key(key: SecretKey, sealed: bytes, path: Path) -> None:
    try:
        key.open(sealed)
    except Unavailable:
        raise BadInput(
            f"{path} holds secrets, and this machine has {'another' if key.exists() else 'no'} key. Set "
            "SAYFLOW_SECRET_KEY to the key that they were saved with (what secret.key held), or add --without-key "
            "to restore them unreadable. Nothing was restored."
        ) from None


@contextmanager
def _atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that appears only when it is complete. Raises FileExistsError if the name is taken by then."""
    with ExitStack() as stack:
        try:
            descriptors = os.open(OPEN_FILES, os.O_RDONLY)
            stack.callback(os.close, descriptors)
            # The file has no name until it is linked, so the system removes it however the process ends.
            descriptor, named = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, PRIVATE), None
        except (AttributeError, OSError):  # Only Linux has O_TMPFILE, and not on every file system.
            named = Path(stack.enter_context(TemporaryDirectory(prefix=".sayflow-", dir=path.parent)), "partial")
            descriptor = os.open(named, os.O_CREAT | os.O_WRONLY | getattr(os, "O_BINARY", 0), PRIVATE)
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
            if not named:
                os.link(str(descriptor), path, src_dir_fd=descriptors)
        if named:
            if os.path.lexists(path):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
            named.rename(path)
