"""Loads the key that encrypts secrets, from SAYFLOW_SECRET_KEY or else from a file in the data folder."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from contract.errors import Unavailable

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

KEY_FILE = "secret.key"
NO_SHARED_KEY = (
    "On a shared database the secrets need a key that every machine has. Make one with `openssl rand -base64 32`, "
    "and set it as SAYFLOW_SECRET_KEY on each."
)


class NoSecretKey(Unavailable):
    """The encryption key is missing or wrong."""


class SecretKey:
    def __init__(self, folder: Path, given: str = "") -> None:
        self.file, self._given = folder / KEY_FILE, given

    def exists(self) -> bool:
        return bool(self._given) or self.file.exists()

    def text(self) -> str:
        try:
            return self._given or self.file.read_text("ascii", errors="ignore").strip()
        except FileNotFoundError:
            raise self._lost("is missing, and SAYFLOW_SECRET_KEY is not set") from None
        except OSError as error:
            raise self._lost(f"cannot be opened ({error.strerror})") from None

    def make(self, key: str = "") -> None:
        """Writes the key file, with the given key or a new one."""
        from cryptography.fernet import Fernet

        try:
            with NamedTemporaryFile(dir=self.file.parent, delete=False) as file:  # Its mode is 600.
                file.write(key.encode() or Fernet.generate_key())
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(self.file)
        except OSError as error:
            raise Unavailable(f"The key file {self.file} cannot be made: {error.strerror}.") from error

    def seal(self, value: str) -> bytes:
        return self._cipher().encrypt(value.encode())

    def open(self, sealed: bytes) -> str:
        from cryptography.fernet import InvalidToken

        try:
            return self._cipher().decrypt(sealed).decode()
        except InvalidToken:
            raise self._lost("is not the one that they were saved with") from None

    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        try:
            return Fernet(self.text())
        except ValueError:
            raise self._lost("is damaged") from None

    def _lost(self, how: str) -> Unavailable:
        where = "the key in SAYFLOW_SECRET_KEY" if self._given else f"the key file {self.file}"
        return NoSecretKey(
            f"The secrets cannot be read: {where} {how}. Get the key from another machine or a backup; "
            "or give it up, remove each secret (`sayflow secrets remove NAME`) and set them again."
        )
