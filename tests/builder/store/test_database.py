import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from builder.store.database import FILE_NAME, Database
from builder.store.tables import metadata
from contract.errors import Unavailable


def is_declared(name, kind, _parents):
    """The search index and the queue are PostgreSQL's alone, and are made again from the other tables."""
    return kind != "table" or not name.startswith(("fulltext", "procrastinate"))


def test_the_migrations_make_exactly_the_tables_that_the_code_uses(app):
    with app.db.read() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_declared})
        assert compare_metadata(context, metadata) == []


@pytest.mark.sqlite
def test_commits_are_durable(db):
    with db.read() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_data_from_a_newer_version_is_refused_untouched(tmp_path):
    Database(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(Unavailable, match="newer Sayflow"):
        Database(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text("These are my notes. " * 50)
    with pytest.raises(Unavailable, match="not a database"):
        Database(tmp_path)
