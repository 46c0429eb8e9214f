"""Costs that nearly every test would pay, and that show nothing new the second time."""

import gc
import os
import shutil
import sys

from werkzeug.routing import Rule

from builder.store import sqlite
from builder.store.database import Database, known_schemas


def keep_bytecode():
    """Many containers forbid it, and then every child process compiles all of Sayflow again."""
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def spare_the_collector():
    """What has been imported stays, so there is no use in searching it for garbage again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def put_off_url_builders():
    """Werkzeug compiles two for each route of each new server, and Sayflow builds no URL from a route."""
    compile_now = Rule._compile_builder
    Rule._compile_builder = lambda _, unknown: lambda rule, **values: compile_now(rule, unknown)(rule, **values)


def quicken_sqlite(monkeypatch, migrated_file):
    """In this process, a new database starts as a copy of a migrated one, and commits do not wait for the disk."""
    migrate, configure = Database._migrate, sqlite._configure

    def copy_first(db, wanted):
        if not (db.is_shared or db.path.exists()) and wanted == known_schemas()[-1]:
            shutil.copy(migrated_file, db.path)
        migrate(db, wanted)

    def configure_without_syncing(connection, record):
        configure(connection, record)
        connection.execute("PRAGMA synchronous=OFF")

    monkeypatch.setattr(Database, "_migrate", copy_first)
    monkeypatch.setattr(sqlite, "_configure", configure_without_syncing)
