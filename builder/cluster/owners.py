"""Who owns a run or a turn, and whether they are still there."""

from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Protocol

from sqlalchemy import Connection

from builder.store.database import Database
from builder.store.schema import new_id
from contract.errors import Unavailable

if TYPE_CHECKING:
    from filelock import BaseFileLock


class OwnerRegistry(Protocol):
    name: str

    def register(self) -> str:
        """This process's name, which from now on counts as there."""

    def is_gone(self, owner: str | None) -> bool: ...

    def may_commit(self, connection: Connection, owner: str) -> bool:
        """Whether a name that `me` gave still stands, asked inside the transaction."""

    def close(self) -> None:
        """Whatever this process owns may be taken at once."""


def registry_for(db: Database, lease_seconds: float) -> OwnerRegistry:
    folder = db.path.with_name("owners")
    if not db.is_shared:
        return FileLockRegistry(folder)
    from builder.cluster.leases import LeaseRegistry

    return LeaseRegistry(db.url, folder, lease_seconds)


class FileLockRegistry:
    """An owner holds a lock on a file in the data folder.

    The system lets go of it however the process ends, so unlike a process id it is never reused, and it means the
    same in every container that shares the folder.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.name = new_id("owner")
        self._held: BaseFileLock | None = None
        self._guard = Lock()

    def register(self) -> str:
        with self._guard:
            if self._held is None:
                self._held = self._take(self.name)
        return self.name

    def is_gone(self, owner: str | None) -> bool:
        return owner is None or not self._file(owner).exists() or self.has_died(owner)

    def may_commit(self, connection: Connection, owner: str) -> bool:
        return True

    def has_died(self, owner: str) -> bool:
        """Whether it has left its file here, unlocked. Only the first to ask finds it so."""
        if owner == self.name or not self._file(owner).exists():
            return False
        with self._guard:
            lock = self._take(owner)
            if lock:
                self._drop(owner, lock)
        return lock is not None

    def close(self) -> None:
        with self._guard:
            if self._held:
                self._drop(self.name, self._held)
                self._held = None

    def _take(self, owner: str) -> "BaseFileLock | None":
        from filelock import FileLock, Timeout

        lock = FileLock(self._file(owner), blocking=False, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            return None
        except OSError as error:
            raise Unavailable(f"The folder {self._folder} cannot be written: {error.strerror}.") from error
        return lock

    def _drop(self, owner: str, lock: "BaseFileLock") -> None:
        lock.release()
        with suppress(OSError):
            self._file(owner).unlink()

    def _file(self, owner: str) -> Path:
        return self._folder / f"{owner}.lock"
