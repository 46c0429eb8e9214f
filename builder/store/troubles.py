"""What SQLite's errors mean for whoever looks after the machine. Each of these rolls its transaction back."""

import os
import sqlite3
from pathlib import Path

READ_ONLY = "it or its folder is read-only for this user. Nothing was changed; make them writable, and try again"
CAUSES = {
    sqlite3.SQLITE_FULL: "its disk is full. Nothing was changed; free some space, and try again",
    sqlite3.SQLITE_IOERR: "its disk refused a read or a write, as when it is full or over a quota. "
    "Nothing that was saved is lost; free some space, and try again",
    sqlite3.SQLITE_BUSY: "another program has it locked. Nothing was changed; close that program, and try again",
    sqlite3.SQLITE_READONLY: READ_ONLY,
}
PRIMARY_CODE = 0xFF


def cause(error: BaseException | None, path: Path) -> str | None:
    code = getattr(error, "sqlite_errorcode", 0) & PRIMARY_CODE
    if code == sqlite3.SQLITE_CANTOPEN and not os.access(path.parent, os.W_OK):
        return READ_ONLY
    return CAUSES.get(code)
