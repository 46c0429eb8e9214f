"""What SQLite's errors mean for whoever looks after the machine. Each of these rolls its transaction back."""

import os
import sqlite3
from pathlib import Path

CAUSES = {
    sqlite3.SQLITE_FULL: "its disk is full. Free some space",
    sqlite3.SQLITE_IOERR: "its disk refused a read or a write, as when it is full. Free some space, or check the disk",
    sqlite3.SQLITE_BUSY: "another program has it locked. Close that program",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only for this user. Make them writable",
}
PRIMARY_CODE = 0xFF


def cause(error: BaseException | None, path: Path) -> str | None:
    found = CAUSES.get(_code(error, path))
    return found and f"{found}; nothing that was saved is lost"


def is_read_only(error: BaseException | None, path: Path) -> bool:
    return _code(error, path) == sqlite3.SQLITE_READONLY


def _code(error: BaseException | None, path: Path) -> int:
    code = getattr(error, "sqlite_errorcode", 0) & PRIMARY_CODE
    if code == sqlite3.SQLITE_CANTOPEN and not os.access(path.parent, os.W_OK):
        return sqlite3.SQLITE_READONLY
    return code
