"""Whom a credential stands for: the owner of the server's token or, once there are accounts, a user."""

import hmac
from datetime import timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Semaphore
from typing import cast

from flask import Flask
from werkzeug.exceptions import TooManyRequests

from builder.app import App
from builder.resources.accounts import Accounts, folded, new_token
from builder.server import tickets
from builder.settings import Settings
from builder.store import tries
from builder.store.schema import now
from builder.store.users import digest
from contract.access import LOCAL, User
from contract.errors import Unavailable

TOKEN_FILE = "token"
OWNER = User(name=LOCAL, role="admin")
TRIES_A_NAME, TRIES_AN_ADDRESS, WINDOW_SECONDS = 5, 30, 300
HASHES_AT_ONCE = 2  # each takes 64 MB


class Door:
    def __init__(self, app: App, loopback: bool) -> None:
        """Beyond loopback the token is never good, even when the last account is removed."""
        self.accounts = Accounts(app.db)
        self.token = server_token(app.settings) if loopback else None
        # Browsers share cookies between ports, so two servers on one machine need two names.
        # Those that share a database need one, though each may know its host by another name.
        home = app.db.name.rpartition("/")[2] if app.db.is_shared else str(app.settings.data.resolve())
        self.cookie = f"sayflow_{digest(home)[:8]}"
        self._db, self._hashing = app.db, Semaphore(HASHES_AT_ONCE)
        self._redeemed: set[str] = set()

    def has_accounts(self) -> bool:
        return self.token is None or self.accounts.exist()

    def user(self, credential: str) -> User | None:
        """Asked anew for each request and socket message, so a changed role holds at once."""
        if self.token and hmac.compare_digest(digest(credential), digest(self.token)):
            return None if self.accounts.exist() else OWNER
        return self.accounts.for_token(credential)

    def redeem(self, ticket: str) -> str | None:
        """The server's token, for a ticket's first use."""
        if not self.token or ticket in self._redeemed or not tickets.is_valid(ticket, self.token):
            return None
        self._redeemed.add(ticket)
        return self.token

    def sign_in(self, name: str, password: str, address: str) -> str | None:
        """The credential for the cookie, if the password is right."""
        if not self.has_accounts():
            return password.strip() if self.user(password.strip()) else None
        limits = {f"name {folded(name)}": TRIES_A_NAME, f"address {address}": TRIES_AN_ADDRESS}
        until = now() + timedelta(seconds=WINDOW_SECONDS)
        with self._db.write(only=tries.SCOPE) as connection:  # counted first, so that many at once gain nothing
            if wait := tries.take(connection, limits, until):
                raise TooManyRequests(f"Too many wrong passwords. Try again in {wait} seconds.", retry_after=wait)
        with self._hashing:
            credential = self.accounts.sign_in(name, password)
        if credential:
            with self._db.write(only=tries.SCOPE) as connection:
                tries.forgive(connection, limits, until)
        return credential


def door_of(web: Flask) -> Door:
    return cast(Door, web.extensions["door"])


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
