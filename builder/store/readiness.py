"""Whether the database could take a run now."""

import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from builder.store import attempt_counts, backlog
from builder.store.database import Database
from builder.store.schema import now
from contract import limits
from contract.errors import Unavailable

ROOM_BYTES = limits.MB


def check(db: Database) -> None:
    """Raises Unavailable, with words that anyone may read."""
    try:
        with db.read() as connection:
            backlog.pending_turns(connection)
    except Unavailable as error:
        raise Unavailable("The database does not answer.") from error
    try:
        if db.is_shared:
            with db.write(only=attempt_counts.SCOPE) as connection:
                attempt_counts.take(connection, {"readiness": sys.maxsize}, now())
        else:
            _try_room(db.path)
    except (Unavailable, OSError) as error:
        raise Unavailable("The database cannot be written: its disk is full, or read-only.") from error


def _try_room(path: Path) -> None:
    """Not a commit, which would queue behind a burst, and may fit in the log's old pages when a run would not."""
    with TemporaryFile(dir=path.parent) as file:
        if sys.platform == "linux":  # from the log's end, to meet a limit on a file's size too; the hole takes no room
            with suppress(FileNotFoundError):
                file.seek(Path(f"{path}-wal").stat().st_size)
        file.write(bytes(ROOM_BYTES))
