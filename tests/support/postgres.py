"""A database for each test, on the server that SAYFLOW_TEST_DATABASE_URL names."""

import os
from contextlib import ExitStack, contextmanager
from secrets import token_hex
from urllib.parse import urlsplit

from builder.store.database import Database

SERVER = os.environ.get("SAYFLOW_TEST_DATABASE_URL", "")
ON_BOTH = tuple(
    f"tests/builder/{area}"
    for area in ("store", "engine", "server", "sessions", "publishing", "resources", "test_pruning")
)
SECRET_KEY = "dGhlIGtleSB0aGF0IG9ubHkgdGhlIHRlc3RzIHVzZS4="


class Databases(ExitStack):
    def __init__(self, folder):
        import psycopg

        super().__init__()
        self._admin = self.enter_context(psycopg.connect(SERVER, autocommit=True))
        template = self.enter_context(self.empty())
        Database(folder, template).close()
        self._template = urlsplit(template).path[1:]

    def migrated(self):
        return self.empty(f"TEMPLATE {self._template}")

    @contextmanager
    def empty(self, options=""):
        name = f"sayflow_test_{token_hex(6)}"
        self._admin.execute(f"CREATE DATABASE {name} {options}")
        try:
            yield urlsplit(SERVER)._replace(path=f"/{name}").geturl()
        finally:
            self._admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
