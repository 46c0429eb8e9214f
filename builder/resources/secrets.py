"""Stores secrets, encrypted with a key that is never in the database."""

import os
import re
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

from sqlalchemy import Connection

from builder.resources.redaction import Redactor, redact_logs
from builder.resources.secret_key import NO_SHARED_KEY, NoSecretKey, SecretKey
from builder.store import audited_resources, secrets
from builder.store.database import Database
from builder.store.secrets import EncryptedSecret
from contract import limits
from contract.errors import BadInput, NotFound, Unavailable
from contract.models import SecretInfo

T = TypeVar("T")
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,79}")
UNREADABLE = "It cannot be read: the key is missing, or is another one."
KEY_VARIABLES = (
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "SAYFLOW_TOKEN",
    "SAYFLOW_SECRET_KEY",
    "SAYFLOW_DATABASE_URL",
    "SAYFLOW_METRICS_TOKEN",
)


class Secrets:
    """The secret store. It also redacts the process's log until it is closed."""

    def __init__(self, db: Database, key: str = "") -> None:
        self.db, self._key = db, SecretKey(db.path.parent, key)
        self._process_key = SecretKey(db.path.parent, urlsafe_b64encode(os.urandom(32)).decode())
        self._known: tuple[object, Redactor] = (None, Redactor())
        self.redactor()
        self.close = redact_logs(lambda text: self._known[1].for_errors(text))  # Logging must not wait on the database.

    def listing(self) -> list[SecretInfo]:
        rows = self._rows()
        values = self._readable(rows)
        return [
            SecretInfo(name=name, address=row.address, saved_at=row.at, problem=None if name in values else UNREADABLE)
            for name, row in rows.items()
        ]

    def has(self, name: str, address: str | None = None) -> bool:
        row = self._rows().get(name)
        return row is not None and row.address in (None, address)

    def get(self, name: str, address: str | None = None) -> str:
        """Returns a secret for sending to `address`. A secret that was saved for another address is refused."""
        rows = self._rows()
        self._redactor_for(rows)  # Another process may have saved the secret, so refresh the log's redactor.
        if (row := rows.get(name)) is None:
            raise NotFound(f"There is no secret named {name}.")
        if row.address not in (None, address):
            raise BadInput(f"The secret {name} is sent only to {row.address}.")
        return self._key.open(row.sealed)

    def set(self, name: str, value: str, address: str | None = None) -> None:
        with self.db.write() as connection:
            self.put(connection, name, value, address)
            if name.startswith("connection."):
                audited_resources.forget(connection, "connection", name.removeprefix("connection."))
        self.redactor()

    def put(self, connection: Connection, name: str, value: str, address: str | None = None) -> None:
        """Sets a secret inside the caller's transaction. With no address, the secret keeps its old one."""
        if not NAME.fullmatch(name):
            raise BadInput("A secret's name starts with a letter, and has up to 80 letters, digits, _, - and dots.")
        if not value.strip():
            raise BadInput("The secret's value is empty.")
        if len(value) > limits.SECRET_CHARACTERS:
            raise BadInput(f"The secret is longer than the limit of {limits.SECRET_CHARACTERS:,} characters.")
        if re.search("[\ud800-\udfff]", value):
            raise BadInput("The secret's value is not valid text.")
        others = secrets.every(connection)
        before = others.get(name) if self.db.is_shared else others.pop(name, None)
        if others:
            self._key.open(next(iter(others.values())).sealed)  # All secrets must share one encryption key.
        elif not self._key.exists() and self.db.is_shared:
            raise NoSecretKey(NO_SHARED_KEY)
        elif not self._key.exists():
            self._key.make()
        secrets.put(connection, name, self._key.seal(value), address or (before.address if before else None))

    def seal(self, value: str) -> bytes:
        """Encrypts a value for a run's record. If there can be no key, only this process can decrypt it."""
        if not (self._key.exists() or self.db.is_shared):
            with self.db.write() as connection:
                if not (self._key.exists() or secrets.every(connection)):
                    self._key.make()
        return (self._key if self._key.exists() else self._process_key).seal(value)

    def unseal(self, sealed: bytes) -> str:
        return (self._key if self._key.exists() else self._process_key).open(sealed)

    def check_key(self) -> None:
        """Raises unless this machine can read the secrets."""
        for row in self._rows().values():
            self._key.open(row.sealed)

    def remove(self, name: str) -> None:
        with self.db.write() as connection:
            if not secrets.remove(connection, name):
                raise NotFound(f"There is no secret named {name}.")

    def redact(self, value: T) -> T:
        """Replaces every secret's value with its name."""
        return self.redactor()(value)

    def redactor(self) -> Redactor:
        """Returns a redactor of all secrets. Use it on typed text and recordings, never on a run's data."""
        return self._redactor_for(self._rows())

    def _redactor_for(self, rows: Mapping[str, EncryptedSecret]) -> Redactor:
        given = {name: os.environ.get(name, "").strip() for name in KEY_VARIABLES}
        state, redactor = self._known
        if state != (rows, given):
            values = self._readable(rows)
            redactor = Redactor({**{f"${name}": value for name, value in given.items()}, **values})
            # Try again if the key was missing.
            self._known = ((rows, given) if len(values) == len(rows) else None, redactor)
        return redactor

    def _rows(self) -> dict[str, EncryptedSecret]:
        return self.db.query(secrets.every)

    def _readable(self, rows: Mapping[str, EncryptedSecret]) -> dict[str, str]:
        values = {}
        for name, row in rows.items():
            with suppress(Unavailable):  # An unreadable secret cannot leak either.
                values[name] = self._key.open(row.sealed)
        return values
