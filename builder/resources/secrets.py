"""The secret store: values encrypted with a key file that is kept beside the database, not in it."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import Connection

from builder.resources.redaction import SHORTEST, Redactor, redact_logs
from builder.store import secrets
from builder.store.database import Database
from builder.store.secrets import Sealed
from contract import limits
from contract.errors import BadInput, NotFound, Unavailable
from contract.models import SecretInfo

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

T = TypeVar("T")
KEY_FILE = "secret.key"
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,79}")
KEY_VARIABLES = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "SAYFLOW_TOKEN", "SAYFLOW_METRICS_TOKEN")


class Secrets:
    """While it is open, the process's log is redacted too."""

    def __init__(self, db: Database, key_file: Path | None = None) -> None:
        self._db, self._key_file = db, key_file or db.path.with_name(KEY_FILE)
        self._known: tuple[object, Redactor] = (None, Redactor())
        self.redactor()
        self.close = redact_logs(lambda text: self.latest()(text))  # logging must not wait on the database

    def listing(self) -> list[SecretInfo]:
        rows = self._rows()
        values = self._readable(rows)
        return [
            SecretInfo(name=name, address=row.address, saved_at=row.at, problem=_problem(values.get(name)))
            for name, row in rows.items()
        ]

    def has(self, name: str, address: str | None = None) -> bool:
        row = self._rows().get(name)
        return row is not None and row.address in (None, address)

    def get(self, name: str, address: str | None = None) -> str:
        """The value, to be sent to `address`. One that was saved for an address is given for no other."""
        row = self._rows().get(name)
        if row is None:
            raise NotFound(f"There is no secret named {name}.")
        if row.address not in (None, address):
            raise BadInput(f"The secret {name} is sent only to {row.address}.")
        return self._open(row)

    def set(self, name: str, value: str, address: str | None = None) -> None:
        with self._db.write() as connection:
            self.put(connection, name, value, address)
        self.redactor()

    def put(self, connection: Connection, name: str, value: str, address: str | None = None) -> None:
        """`set`, as part of a larger write. With no address, a secret keeps the one it had."""
        if not NAME.fullmatch(name):
            raise BadInput("A secret's name starts with a letter, and has up to 80 letters, digits, _, - and dots.")
        if not value.strip():
            raise BadInput("The secret's value is empty.")
        if len(value) > limits.SECRET_CHARACTERS:
            raise BadInput(f"The secret is longer than the limit of {limits.SECRET_CHARACTERS:,} characters.")
        if re.search("[\ud800-\udfff]", value):
            raise BadInput("The secret's value is not valid text.")
        others = secrets.every(connection)
        before = others.pop(name, None)
        if others:
            self._open(next(iter(others.values())))  # a second key would make the first one useless if it is found
        elif not self._key_file.exists():
            self._make_key()
        secrets.put(
            connection, name, self._cipher().encrypt(value.encode()), address or (before.address if before else None)
        )

    def remove(self, name: str) -> None:
        with self._db.write() as connection:
            if not secrets.remove(connection, name):
                raise NotFound(f"There is no secret named {name}.")

    def redact(self, value: T) -> T:
        """A text, JSON or shape, with each secret's name in place of its value."""
        return self.redactor()(value)

    def redactor(self) -> Redactor:
        """`redact` for the secrets of this moment, for many values. Another process may have added one."""
        rows = self._rows()
        given = {name: os.environ.get(name, "").strip() for name in KEY_VARIABLES}
        state, redactor = self._known
        if state != (rows, given):
            values = self._readable(rows)
            redactor = Redactor({**{f"${name}": value for name, value in given.items()}, **values})
            self._known = ((rows, given) if len(values) == len(rows) else None, redactor)  # the key may come back
        return redactor

    def latest(self) -> Redactor:
        """The last one that `redactor` gave, with no look at the database."""
        return self._known[1]

    def _rows(self) -> dict[str, Sealed]:
        with self._db.read() as connection:
            return secrets.every(connection)

    def _readable(self, rows: Mapping[str, Sealed]) -> dict[str, str]:
        values = {}
        for name, row in rows.items():
            with suppress(Unavailable):  # what cannot be read cannot be sent anywhere either
                values[name] = self._open(row)
        return values

    def _open(self, row: Sealed) -> str:
        from cryptography.fernet import InvalidToken

        try:
            return self._cipher().decrypt(row.sealed).decode()
        except InvalidToken:
            raise self._lost("is not the one that they were saved with") from None

    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        try:
            return Fernet(self._key_file.read_bytes().strip())
        except FileNotFoundError:
            raise self._lost("is missing") from None
        except OSError as error:
            raise self._lost(f"cannot be opened ({error.strerror})") from None
        except ValueError:
            raise self._lost("is damaged") from None

    def _lost(self, how: str) -> Unavailable:
        return Unavailable(
            f"The secrets cannot be read: the key file {self._key_file} {how}. Put it back from a backup; "
            "or delete it, remove each secret (`sayflow secrets remove NAME`) and set them again."
        )

    def _make_key(self) -> None:
        from cryptography.fernet import Fernet

        try:
            with NamedTemporaryFile(dir=self._key_file.parent, delete=False) as file:  # made with mode 600
                file.write(Fernet.generate_key())
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(self._key_file)
        except OSError as error:
            raise Unavailable(f"The key file {self._key_file} cannot be made: {error.strerror}.") from error


def _problem(value: str | None) -> str | None:
    if value is None:
        return "It cannot be read: the key file is missing, or is another one."
    return f"It has under {SHORTEST} characters, too few to hide it in other text." if len(value) < SHORTEST else None
