"""Checks that the database could accept a run now."""

import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from builder.store import attempt_counts, backlog
from builder.store.base import now
from builder.store.database import Database
from contract import limits
from contract.errors import Unavailable

FREE_BYTES = limits.MB


def check(db: Database) -> None:
    """Raise Unavailable with a message that is safe to show to anyone."""
    try:
        db.query(backlog.pending_turns)
    except Unavailable as error:
        raise Unavailable("The database does not answer.") from error
    try:
        if db.is_shared:
            with db.write(only=attempt_counts.SCOPE) as connection:
                attempt_counts.take(connection, {"readiness": sys.maxsize}, now())
        else:
            _check_free_space(db.path)
    except (Unavailable, OSError) as error:
        raise Unavailable("The database cannot be written: its disk is full, or read-only.") from error


def _check_free_space(path: Path) -> None:
    """Write a temporary file. A commit would queue behind other writes, and might fit where a run would not."""
    with TemporaryFile(dir=path.parent) as file:
        if sys.platform == "linux":  # Start at the log's size, to detect a file size limit too. The hole is free.
            with suppress(FileNotFoundError):
                file.seek(Path(f"{path}-wal").stat().st_size)
        file.write(bytes(FREE_BYTES))
