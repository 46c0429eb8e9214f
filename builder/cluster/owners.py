"""Tracks which processes are alive, so that the runs and turns of a dead one can be taken over."""

from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Protocol

from sqlalchemy import Connection

from builder.store.base import new_id
from contract.errors import Unavailable

if TYPE_CHECKING:
    from filelock import BaseFileLock


class OwnerRegistry(Protocol):
    name: str

    def register(self) -> str:
        """Mark this process as alive, and return its owner name."""

    def is_gone(self, owner: str | None) -> bool: ...

    def may_commit(self, connection: Connection, owner: str) -> bool:
        """Check, inside the transaction, that a name from `register` is still valid."""

    def close(self) -> None:
        """Let others take this process's work at once."""


class FileLockRegistry:
    """Each process holds a lock on a file in the data folder.

    The system releases the lock however the process ends. Unlike a process id, it is never reused, and it works across
    containers that share the folder.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.name = new_id("owner")
        self._held: BaseFileLock | None = None
        self._lock = Lock()

    def register(self) -> str:
        with self._lock:
            if self._held is None:
                self._held = self._acquire(self.name)
        return self.name

    def is_gone(self, owner: str | None) -> bool:
        return owner is None or not self._file(owner).exists() or self.has_died(owner)

    def may_commit(self, connection: Connection, owner: str) -> bool:
        return True

    def has_died(self, owner: str) -> bool:
        """Return whether the owner left an unlocked file here. The file is removed, so only one caller gets True."""
        if owner == self.name or not self._file(owner).exists():
            return False
        with self._lock:
            lock = self._acquire(owner)
            if lock:
                self._release(owner, lock)
        return lock is not None

    def close(self) -> None:
        with self._lock:
            if self._held:
                self._release(self.name, self._held)
                self._held = None

    def _acquire(self, owner: str) -> "BaseFileLock | None":
        from filelock import FileLock, Timeout

        lock = FileLock(self._file(owner), blocking=False, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            return None
        except OSError as error:
            raise Unavailable(f"The folder {self._folder} cannot be written: {error.strerror}.") from error
        return lock

    def _release(self, owner: str, lock: "BaseFileLock") -> None:
        lock.release()
        with suppress(OSError):
            self._file(owner).unlink()

    def _file(self, owner: str) -> Path:
        return self._folder / f"{owner}.lock"
