"""Whom a credential stands for: the owner of the server's token or, once there are accounts, a user."""

import hmac
from datetime import timedelta
from math import inf
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Semaphore
from time import time
from typing import cast

from flask import Flask
from werkzeug.exceptions import TooManyRequests

from builder.app import App
from builder.resources.accounts import Accounts, new_token, normalize_name
from builder.settings import Settings
from builder.store import attempt_counts
from builder.store.schema import now
from builder.store.users import digest
from contract.access import LOCAL, User
from contract.errors import Unavailable

TOKEN_FILE = "token"
OWNER = User(name=LOCAL, role="admin")
TRIES_A_NAME, TRIES_AN_ADDRESS, WINDOW_SECONDS = 5, 30, 300
HASHES_AT_ONCE = 2  # each takes 64 MB
SIGNATURE_LENGTH = 64
VALID_SECONDS = 300


class Authenticator:
    def __init__(self, app: App, loopback: bool) -> None:
        """Beyond loopback the token is never good, even when the last account is removed."""
        self.accounts = Accounts(app.db)
        self.token = server_token(app.settings) if loopback else None
        # Browsers share cookies between ports, so two servers on one machine need two names.
        # Those that share a database need one, though each may know its host by another name.
        self._home = app.db.name.rpartition("/")[2] if app.db.is_shared else str(app.settings.data.resolve())
        self._db, self._hashing = app.db, Semaphore(HASHES_AT_ONCE)
        self.tickets = Tickets()

    def cookie(self, page_key: str) -> str:
        """Its name. One server may be open on two ports, each with a key of its own."""
        return f"sayflow_{digest(self._home + page_key)[:8]}"

    def has_accounts(self) -> bool:
        return self.token is None or self.accounts.exist()

    def user(self, credential: str) -> User | None:
        """Asked anew for each request and socket message, so a changed role holds at once."""
        if self._is_token(credential) or self._is_signed(credential) or self.tickets.keep(credential):
            return None if self.accounts.exist() else OWNER
        return self.accounts.for_token(credential)

    def sign_in(self, name: str, password: str, address: str, page_key: str) -> str | None:
        """The cookie, if the password is right. The credential is the cookie followed by the page's key."""
        if not self.has_accounts():
            given = password.strip()
            return self._signature(page_key) if self._is_token(given) or self.tickets.redeem(given) else None
        limits = {f"name {normalize_name(name)}": TRIES_A_NAME, f"address {address}": TRIES_AN_ADDRESS}
        until = now() + timedelta(seconds=WINDOW_SECONDS)
        with self._db.write(only=attempt_counts.SCOPE) as connection:  # counted first, against parallel guesses
            if wait := attempt_counts.take(connection, limits, until):
                raise TooManyRequests(f"Too many wrong passwords. Try again in {wait} seconds.", retry_after=wait)
        with self._hashing:
            cookie = self.accounts.sign_in(name, password, page_key)
        if cookie:
            with self._db.write(only=attempt_counts.SCOPE) as connection:
                attempt_counts.forgive(connection, limits, until)
        return cookie

    def _is_token(self, given: str) -> bool:
        return self.token is not None and hmac.compare_digest(digest(given), digest(self.token))

    def _is_signed(self, credential: str) -> bool:
        cookie, page_key = credential[:SIGNATURE_LENGTH], credential[SIGNATURE_LENGTH:]
        return self.token is not None and hmac.compare_digest(digest(cookie), digest(self._signature(page_key)))

    def _signature(self, page_key: str) -> str:
        return hmac.new(f"{self.token}".encode(), f"cookie {digest(page_key)}".encode(), "sha256").hexdigest()


def door_of(web: Flask) -> Authenticator:
    return cast(Authenticator, web.extensions["door"])


def server_token(settings: Settings) -> str:
    """The same one at each start, so that an open page outlives a restart."""
    if settings.token:
        return settings.token
    if settings.database_url and settings.secret_key:  # so that every server has the same one
        return hmac.new(settings.secret_key.encode(), b"the server's token", "sha256").hexdigest()
    path = settings.data / TOKEN_FILE
    try:
        if path.exists() and (kept := path.read_text("ascii", errors="ignore").strip()):
            return kept
        with NamedTemporaryFile("w", dir=path.parent, delete=False) as file:  # made with mode 600
            file.write(f"{(token := new_token())}\n")
        Path(file.name).replace(path)
    except OSError as error:
        raise Unavailable(f"The token file {path} cannot be used: {error.strerror}.") from error
    return token


class Tickets:
    """They are good for a few minutes, and only in this process."""

    def __init__(self) -> None:
        self._single_use: dict[str, float] = {}
        self._reusable: dict[str, float] = {}

    def issue(self, *, single_use: bool) -> str:
        ticket = new_token()
        (self._single_use if single_use else self._reusable)[digest(ticket)] = time() + VALID_SECONDS
        return ticket

    def redeem(self, ticket: str) -> bool:
        return time() < (self._single_use.pop(digest(ticket), 0) or self._reusable.get(digest(ticket), 0))

    def keep(self, ticket: str) -> bool:
        """A script that started the server reads the link from it, and sends the ticket with every request."""
        if is_valid := time() < self._reusable.get(digest(ticket), 0):
            self._reusable[digest(ticket)] = inf
        return is_valid
