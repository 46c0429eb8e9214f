"""Whom a credential stands for: the owner of the server's token or, once there are accounts, a user."""

import math
import time
from hmac import compare_digest
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Lock, Semaphore
from typing import cast

from flask import Flask
from werkzeug.exceptions import TooManyRequests

from builder.app import App
from builder.resources.accounts import Accounts, folded, new_token
from builder.settings import Settings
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
        self.cookie = f"sayflow_{digest(str(app.settings.data.resolve()))[:8]}"
        self._throttle, self._hashing = Throttle(), Semaphore(HASHES_AT_ONCE)

    def has_accounts(self) -> bool:
        return self.token is None or self.accounts.exist()

    def user(self, credential: str) -> User | None:
        """Asked anew for each request and socket message, so a changed role holds at once."""
        if self.token and compare_digest(digest(credential), digest(self.token)):
            return None if self.accounts.exist() else OWNER
        return self.accounts.for_token(credential)

    def sign_in(self, name: str, password: str, address: str) -> str | None:
        """The credential for the cookie, if the password is right."""
        if not self.has_accounts():
            return password.strip() if self.user(password.strip()) else None
        limits = {f"name {folded(name)}": TRIES_A_NAME, f"address {address}": TRIES_AN_ADDRESS}
        tried = self._throttle.count(limits)
        with self._hashing:
            credential = self.accounts.sign_in(name, password)
        if credential:
            self._throttle.forgive(limits, tried)
        return credential


class Throttle:
    """A try counts from its start, so that many at once gain nothing."""

    def __init__(self) -> None:
        self._tries: dict[str, list[float]] = {}
        self._lock = Lock()

    def count(self, limits: dict[str, int]) -> float:
        now = time.time()
        with self._lock:
            recent = {key: [at for at in tries if at > now - WINDOW_SECONDS] for key, tries in self._tries.items()}
            self._tries = {key: tries for key, tries in recent.items() if tries}
            if full := [recent[key][0] for key, most in limits.items() if len(recent.get(key, ())) >= most]:
                wait = math.ceil(max(full) + WINDOW_SECONDS - now)
                raise TooManyRequests(f"Too many wrong passwords. Try again in {wait} seconds.", retry_after=wait)
            for key in limits:
                self._tries.setdefault(key, []).append(now)
        return now

    def forgive(self, limits: dict[str, int], tried: float) -> None:
        with self._lock:
            for key in limits:
                if tried in self._tries.get(key, ()):
                    self._tries[key].remove(tried)


def door_of(web: Flask) -> Door:
    return cast(Door, web.extensions["door"])


def server_token(settings: Settings) -> str:
    """The same one at each start, so that an open page outlives a restart."""
    if settings.token:
        return settings.token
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
