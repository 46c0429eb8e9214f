"""Connects to SQLite, and explains its errors in terms of what to do about them."""

import os
import sqlite3
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event

POOL_SIZE = 32  # Connections are kept, because each new one reads the whole schema.
CAUSES = {
    sqlite3.SQLITE_FULL: "its disk is full. Free some space",
    sqlite3.SQLITE_IOERR: "its disk refused a read or a write, as when it is full. Free some space, or check the disk",
    sqlite3.SQLITE_BUSY: "another program has it locked. Close that program",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only for this user. Make them writable",
}
PRIMARY_CODE = 0xFF


class Sqlite:
    concurrent_writers = None

    def __init__(self, path: Path, wait_seconds: float) -> None:
        self.name = str(path)
        self.engine: Engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": wait_seconds, "isolation_level": None},
            pool_size=POOL_SIZE,
            max_overflow=-1,
            pool_use_lifo=True,
        )
        event.listen(self.engine, "connect", _configure)

    def begin_read(self, connection: Connection) -> None:
        """BEGIN takes no lock and cannot fail, so it goes straight to the driver, which is ten times faster."""
        connection.begin()
        connection.connection.execute("BEGIN")

    def begin_write(self, connection: Connection, only: str) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")  # Deleted text is overwritten, in whichever way SQLite was built.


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
